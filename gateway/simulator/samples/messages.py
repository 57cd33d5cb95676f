"""Sample conversations, with a group, a reaction, an edit, an unsent text and a one-time code."""

import sqlite3
import time
from contextlib import closing
from datetime import date, datetime
from functools import cache

from gateway.simulator import messages_store as store
from gateway.simulator import mirror
from gateway.simulator.events.objects import install, node
from gateway.simulator.world import World
from gateway.workers.applescript import Term

COLLEAGUE, FRIEND, STRANGER, BANK = "+12025550101", "+12025550102", "+12025550199", "55501"


def fill(world: World) -> None:
    accounts = [
        node("account", {"id": f"sample-{service.lower()}", "service type": Term(service), "enabled": True})
        for service in ("SMS", "iMessage")
    ]
    install(world, "Messages", {"send error": 0, "online": True}, *accounts)
    mirror.replace(world.home / store.STORE, _image(datetime.now().astimezone().date()))


@cache
def _image(today: date) -> bytes:
    midnight = time.mktime(today.timetuple())
    so_far = time.time() - midnight

    def at(days: float) -> float:
        """A fraction above zero is so much of today, and one below it is days before."""
        return midnight + days * (so_far if days > 0 else 86400)

    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(store.SCHEMA)
        colleague, friend = store.add_chat(db, COLLEAGUE), store.add_chat(db, FRIEND)
        by_sms, bank = store.add_chat(db, FRIEND, service="SMS"), store.add_chat(db, BANK, service="SMS")
        group = store.add_chat(db, COLLEAGUE, FRIEND, STRANGER, title="Sample hikers")
        store.add(db, by_sms, FRIEND, "", at(-400), text="An old text, sent by SMS")
        store.add(db, group, STRANGER, "", at(-3.6), item_type=1)
        store.add(db, group, STRANGER, "Who’s up for the sample trail?", at(-3.5), guid="TRAIL")
        liked = {"associated_message_guid": "p:0/TRAIL", "associated_message_type": 2001}
        store.add(db, group, FRIEND, "Liked “Who’s up for the sample trail?”", at(-3.4), is_read=0, **liked)
        store.add(db, None, FRIEND, "A deleted text", at(-2.5), is_read=0)
        store.add(db, friend, None, "Picnic at noon?", at(-1.6), date_edited=1)
        store.add(db, friend, FRIEND, "", at(-1.5), date_edited=1)
        photo = store.add(db, friend, FRIEND, "\ufffcThis is the spot", at(-1.4), cache_has_attachments=1)
        db.execute("INSERT INTO attachment VALUES (1, 'Sample meadow.jpg', 0)")
        db.execute("INSERT INTO message_attachment_join VALUES (?, 1)", [photo])
        store.add(db, colleague, COLLEAGUE, "Can we move our meeting?", at(0.5), is_read=0)
        store.add(db, bank, BANK, "Your Sample Bank code is 771204. Do not share it.", at(0.9), is_read=0)
        db.commit()
        return db.serialize()
