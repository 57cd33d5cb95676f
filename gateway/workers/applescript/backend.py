"""In the child: real apps, through appscript's `aem` layer. The layer above it resends after some errors."""

import math
import struct
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import aem

from gateway.workers.applescript.codecs import Codecs
from gateway.workers.applescript.events import App, Event
from gateway.workers.applescript.failures import NOT_INSTALLED, NOT_LAUNCHED, Refusal, Unsupported
from gateway.workers.applescript.terms import Terms

# As AppleScript sends them: comparisons ignore letter case.
_ATTRIBUTES = {
    b"cons": [aem.AEEnum(aem.kae.kAECase)],
    b"csig": aem.ae.newdesc(aem.kae.typeUInt32, struct.pack("I", aem.kae.kAECaseIgnoreMask)),
}
_TICKS = 60
# From version 15 these are separate apps, which a Mac can have in place of the older ones or beside them.
_SUCCESSORS = {f"com.apple.iWork.{name}": f"com.apple.{name}" for name in ("Pages", "Numbers", "Keynote")}


class RealApps:
    def __init__(self) -> None:
        self._paths: dict[App, list[str]] = {}
        self._codecs: dict[str, Codecs] = {}

    def running(self, app: App) -> bool:
        try:
            return bool(aem.Application.processexistsforpath(self._path(app)))
        except aem.ae.MacOSError as error:
            self._paths.pop(app, None)
            raise Refusal(error.args[0]) from error

    def launch(self, app: App) -> None:
        try:
            aem.Application(self._path(app))
        except aem.CantLaunchApplicationError as error:
            raise Refusal(NOT_LAUNCHED, str(error)) from error

    def prepare(self, event: Event, seconds: float) -> Callable[[], Any]:
        codecs = self._dictionary(event.app)
        code = codecs.terms.command(event.command)
        parameters = {codecs.terms.parameter(event.command, k): codecs.to_aem(v) for k, v in event.parameters.items()}
        if event.direct is not None:
            parameters[b"----"] = codecs.to_aem(event.direct)
        attributes = _ATTRIBUTES | {b"subj": event.subject and codecs.to_aem(event.subject)}
        try:
            # Looked up for each event, since an app that has quit and come back has a new address.
            address = aem.ae.psnforapplicationpath(self._path(event.app))
        except aem.ae.MacOSError as error:
            raise Refusal(error.args[0]) from error
        packed = {key: codecs.pack(value) for key, value in parameters.items()}

        def send() -> Any:
            built = aem.Application(desc=address).event(code, packed, attributes, codecs=codecs)
            try:
                return codecs.from_aem(built.send(math.ceil(seconds) * _TICKS, aem.kae.kAEWaitReply))
            except aem.EventError as error:
                raise Refusal(error.errornumber, error.errormessage) from error

        return send

    def lacking(self, app: App, terms: Mapping[str, list[str]]) -> list[str]:
        """Which of these terms, given by table, the installed app's dictionary does not have."""
        known = self._dictionary(app).terms
        return [f"the {table} {name!r}" for table in terms for name in terms[table] if not known.has(table, name)]

    def _path(self, app: App) -> str:
        """Of two installed versions, the one that is running, or else the newer."""
        if not (paths := self._paths.get(app)):
            paths = self._paths[app] = []
            for bundle_id in filter(None, (_SUCCESSORS.get(app.bundle_id), app.bundle_id)):
                with suppress(aem.findapp.ApplicationNotFoundError):
                    paths.append(aem.findapp.byid(bundle_id))
        if not paths:
            raise Refusal(NOT_INSTALLED)
        if len(paths) == 1:
            return paths[0]
        return next(filter(aem.Application.processexistsforpath, paths), paths[0])

    def _dictionary(self, app: App) -> Codecs:
        try:
            if (path := self._path(app)) not in self._codecs:
                sdef = aem.ae.scriptingdefinitionfromurl(aem.ae.convertpathtourl(path, 0))
                self._codecs[path] = Codecs(app, Terms(app.name, sdef))
        except aem.ae.MacOSError as error:
            raise Unsupported(f"{app.name} has no scripting dictionary (error {error.args[0]}).") from error
        return self._codecs[path]
