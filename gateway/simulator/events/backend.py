"""Stands where macOS would: delivers each event to the app's model, and keeps its document."""

import importlib
import threading
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import orjson

from gateway.simulator.events.model import Model
from gateway.simulator.events.objects import document_name, unmodelled
from gateway.simulator.world import World
from gateway.workers.applescript.events import App, Event
from gateway.workers.applescript.failures import NOT_INSTALLED, NOT_PERMITTED, NOT_RUNNING, Refusal
from gateway.workers.applescript.wire import encode


def journal_path(world: World) -> Path:
    """While this file exists, each event is added to it as a line."""
    return world.folder / "events.journal"


class SimulatedApps:
    def __init__(self, world: World) -> None:
        self._world = world
        self._cache: dict[App, tuple[bytes, Model]] = {}

    def running(self, app: App) -> bool:
        document = self._model(app).document
        if not document["installed"]:
            raise Refusal(NOT_INSTALLED)
        return bool(document["running"])

    def launch(self, app: App) -> None:
        with self._world.edit(document_name(app.name)) as document:
            document["running"] = True

    def prepare(self, event: Event, seconds: float) -> Callable[[], Any]:
        return lambda: self._deliver(event)

    def _deliver(self, event: Event) -> Any:
        if (path := journal_path(self._world)).exists():
            with path.open("ab", buffering=0) as journal:
                journal.write(orjson.dumps(encode(event), option=orjson.OPT_APPEND_NEWLINE))
        with self._world.lock(document_name(event.app.name)):
            model = self._model(event.app)
            if not model.document["running"]:
                raise Refusal(NOT_RUNNING)
            if not model.document["permitted"]:
                raise Refusal(NOT_PERMITTED, f"Not authorized to send Apple events to {event.app.name}.")
            if not _applies(model.document["hangs"], event):
                return model.perform(event) if event.command in model.READS else self._write(model, event)
        return threading.Event().wait()

    def _write(self, model: Model, event: Event) -> Any:
        # Out of the cache first: a write that fails or is ignored must leave no trace.
        del self._cache[event.app]
        ignored = _applies(model.document["ignores_writes"], event)
        answer = model.perform(event)
        if not ignored:
            model.changed()
            self._world.write(document_name(event.app.name), model.document)
            self._cache[event.app] = self._stored(event.app), model
        return answer

    def _model(self, app: App) -> Model:
        stored = self._stored(app)
        if app not in self._cache or self._cache[app][0] != stored:
            module = f"gateway.simulator.apps.{document_name(app.name)}"
            if find_spec(module) is None:
                raise unmodelled(f"the app {app.name}")
            self._cache[app] = stored, importlib.import_module(module).Simulated(app, self._world, orjson.loads(stored))
        return self._cache[app][1]

    def _stored(self, app: App) -> bytes:
        """The bytes are what is compared, since two quick writes can share a size, a time and an inode."""
        try:
            return self._world.path(document_name(app.name)).read_bytes()
        except FileNotFoundError:
            raise unmodelled(f"the app {app.name}") from None


def _applies(condition: bool | list[str], event: Event) -> bool:
    return condition if isinstance(condition, bool) else event.command in condition
