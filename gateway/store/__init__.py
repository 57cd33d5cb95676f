"""State in one SQLite database, which the server and the commands share."""

import sqlite3
from pathlib import Path
from typing import Self

from gateway.errors import OwnerError
from gateway.home import make_private
from gateway.store.activity import Activity
from gateway.store.agents import Agents
from gateway.store.approvals import Approvals
from gateway.store.audit import AuditLog
from gateway.store.clients import Clients
from gateway.store.connections import Connections
from gateway.store.database import Database
from gateway.store.errands import Errands
from gateway.store.pairings import Pairings
from gateway.store.passkeys import Passkeys
from gateway.store.rules import Rules
from gateway.store.sign_in import SignIn
from gateway.store.state import State
from gateway.store.subscriptions import Subscriptions
from gateway.store.tokens import Tokens
from gateway.store.undo import Undoables


class Store:
    def __init__(self, home: Path, wait: float = 5) -> None:
        make_private(home)
        path = home / "gateway.db"
        try:
            self.db = Database(path, wait)
        except (sqlite3.Error, OSError) as error:
            raise OwnerError(f"{path} cannot be opened: {error}.") from None
        self.audit = AuditLog(self.db)
        self.state = State(self.db, self.audit)
        self.rules = Rules(self.db, self.audit)
        self.undo = Undoables(self.db)
        self.errands = Errands(self.db)
        self.approvals = Approvals(self.db, self.audit, self.rules)
        self.agents = Agents(self.db, self.audit, self.approvals)
        self.tokens = Tokens(self.db, self.agents)
        self.clients = Clients(self.db, self.tokens)
        self.pairings = Pairings(self.db, self.audit, self.agents)
        self.connections = Connections(self.db, self.audit, self.approvals, self.tokens)
        self.sign_in = SignIn(self.db)
        self.passkeys = Passkeys(self.db, self.audit, self.sign_in)
        self.subscriptions = Subscriptions(self.db, self.audit)
        self.activity = Activity(self.db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()
