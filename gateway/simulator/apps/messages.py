"""Messages: sending. Chats and their history live in chat.db."""

import time
from collections.abc import Mapping
from typing import ClassVar

from gateway.simulator import messages_store as store
from gateway.simulator.events.model import Model
from gateway.simulator.events.objects import unmodelled
from gateway.workers.applescript.events import Event, Ref
from gateway.workers.applescript.failures import NO_SUCH_OBJECT, Refusal


class Simulated(Model):
    ELEMENTS: ClassVar[Mapping[str, tuple[str, ...]]] = {"application": ("account",)}
    _outgoing: tuple[int | str, str] | None = None
    """A chat's row or a new handle, and the text. It waits for `changed`, so that an ignored event leaves no row."""

    def do_send(self, event: Event) -> None:
        to = event.parameters["to"]
        if to.path[-2] == ("every", "participant"):
            self.targets(Ref(self.app, to.path[:-2]))
            self._outgoing = to.key, event.direct
        elif to.path[:-1] == (("every", "chat"),):
            with store.opened(self.world.home) as db:
                if not (chat := db.execute("SELECT ROWID FROM chat WHERE guid = ?", [to.key]).fetchone()):
                    raise Refusal(NO_SUCH_OBJECT, "Can’t get chat.")
            self._outgoing = chat[0], event.direct
        else:
            raise unmodelled("sending to that")

    def changed(self) -> None:
        if self._outgoing:
            (to, text), self._outgoing = self._outgoing, None
            with store.opened(self.world.home) as db:
                chat = store.add_chat(db, to) if isinstance(to, str) else to
                error, online = self.root["send error"], self.root["online"]
                store.add(db, chat, None, text, time.time(), error=error, is_sent=online and not error)
