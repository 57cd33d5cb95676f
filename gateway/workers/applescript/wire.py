"""Events and values as JSON. Every JSON object is a tag, so no text or record can pass for something else."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from gateway.workers.applescript.events import App, Event, Kind, Ref, Term, Test


def encode(value: object) -> Any:
    match value:
        case str() | int() | float() | None:
            return value
        case list() | tuple():
            return [encode(each) for each in value]
        case datetime():
            # Apple events carry whole seconds of local time, without an offset.
            local = value.astimezone().replace(tzinfo=None) if value.tzinfo else value
            return {"date": local.isoformat(timespec="seconds")}
        case Ref():
            return {"ref": encode([value.app, value.path])}
        case Mapping():
            return {"record": {name: encode(each) for name, each in value.items()}}
        case Term():
            return {"term": [value.name, value.of]}
        case Kind():
            return {"kind": value.name}
        case Path():
            return {"file": str(value)}
        case bytes():
            return {"data": b64encode(value).decode()}
        case Test():
            return {"test": encode([value.operator, value.operands])}
        case Event():
            fields = [value.app, value.command, value.direct, value.parameters, value.subject, value.launch]
            return {"event": encode([*fields, value.columns])}
    raise TypeError(f"An Apple event cannot carry a {type(value).__name__}")


def decode(data: Any) -> Any:
    if type(data) is list:
        return [decode(each) for each in data]
    if type(data) is dict:
        ((tag, content),) = data.items()
        return _DECODERS[tag](content)
    return data


_DECODERS: dict[str, Callable[[Any], object]] = {
    "date": datetime.fromisoformat,
    "ref": lambda parts: Ref(parts[0] and App(*parts[0]), tuple((form, decode(key)) for form, key in parts[1])),
    "record": lambda fields: {name: decode(each) for name, each in fields.items()},
    "term": lambda parts: Term(*parts),
    "kind": Kind,
    "file": Path,
    "data": b64decode,
    "test": lambda parts: Test(parts[0], tuple(decode(parts[1]))),
    "event": lambda parts: Event(App(*parts[0]), *decode(parts[1:])),
}
