"""In the child: real apps, through appscript's `aem` layer. The layer above it resends after some errors."""

import math
import struct
from collections.abc import Callable, Mapping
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


class RealApps:
    def __init__(self) -> None:
        self._paths: dict[App, str] = {}
        self._codecs: dict[App, Codecs] = {}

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
        if app not in self._paths:
            try:
                self._paths[app] = aem.findapp.byid(app.bundle_id)
            except aem.findapp.ApplicationNotFoundError as error:
                raise Refusal(NOT_INSTALLED) from error
        return self._paths[app]

    def _dictionary(self, app: App) -> Codecs:
        if app not in self._codecs:
            try:
                sdef = aem.ae.scriptingdefinitionfromurl(aem.ae.convertpathtourl(self._path(app), 0))
            except aem.ae.MacOSError as error:
                raise Unsupported(f"{app.name} has no scripting dictionary (error {error.args[0]}).") from error
            self._codecs[app] = Codecs(app, Terms(app.name, sdef))
        return self._codecs[app]
