"""Holds an event against its app's dictionary, and has the real appscript build it."""

from datetime import datetime
from functools import cache
from pathlib import Path

from gateway.workers.applescript import Kind, Ref, Term
from gateway.workers.applescript.wire import decode, encode
from tests.support.apple import ae
from tests.support.apple.dictionaries import dictionary, sdef

_PLAIN = {
    str: {"text", "string", "rich text", "Unicode text"},
    bool: {"boolean"},
    int: {"integer", "double integer", "real", "number"},
    float: {"real", "number"},
    datetime: {"date"},
    type(Path()): {"file", "alias", "file specification"},
    type(None): {"missing value"},
    bytes: {"data", "raw data", "picture"},
    Kind: {"type"},
}
_NUMBER_LISTS = {"point": 2, "rectangle": 4, "bounding rectangle": 4, "RGB color": 3}
_SPECIFIERS = {"specifier", "location specifier", "reference"}
_ID = "ID  "


class Mistake(AssertionError):
    pass


def require(condition, message):
    if not condition:
        raise Mistake(message)


def check_terms(event):
    _Check(dictionary(event.app.name)).event(event)


def build(event):
    """The Apple event that the shipped backend makes, as the stand-in for macOS receives it."""
    backend = _backend()
    before, ae.mac = ae.mac, ae.Mac()
    try:
        ae.mac.sdefs[event.app.bundle_id], ae.mac.pids[event.app.bundle_id] = sdef(event.app.name), 1
        backend.prepare(decode(encode(event)), 1)()
        (built,) = ae.mac.sent
        return built
    finally:
        ae.mac = before


_backend = cache(ae.real_backend)


class _Check:
    def __init__(self, terms):
        self.terms = terms

    def event(self, event):
        overloads = self.terms.commands.get(event.command)
        require(overloads, f"there is no command {event.command!r}")
        _any_passes(overloads, lambda command: self.command(command, event))
        if event.subject:
            self.ref(event.subject)
        if event.command == "set":
            require(event.direct.path[-1][0] == "prop", "only a property can be set")
            self.assign(self.ref(_parent(event.direct)), event.direct.key, event.parameters["to"])
        elif event.command == "count":
            self.ref(event.direct.every(event.parameters["each"].name))
        elif event.command == "make":
            kind = event.parameters["new"].name
            place = event.parameters.get("at", Ref(event.app))
            # Finder takes a path for the place. Photos has a `make` of its own, for elements that it calls read-only.
            if isinstance(place, Ref) and "named" not in event.parameters:
                self.insert(kind, place)
            for name, value in event.parameters.get("with properties", {}).items():
                self.assign([kind], name, value)
        elif event.command == "move" and isinstance(event.direct, Ref):
            _any_passes(self.ref(event.direct), lambda kind: self.insert(kind, event.parameters["to"]))
        elif event.command == "delete" and isinstance(event.direct, Ref):
            require(event.direct.path[-1][0] != "prop", "a property cannot be deleted")
            self.insert(self.ref(event.direct)[0], _container(event.direct))

    def command(self, command, event):
        declared = {each.get("name") or "(direct)": each for each in command.iter("parameter", "direct-parameter")}
        given = dict(event.parameters) | ({} if event.direct is None else {"(direct)": event.direct})
        for name, value in given.items():
            require(name in declared, f"{event.command!r} has no parameter {name!r}")
            self.value(value, self.terms.types(declared[name]), f"the parameter {name!r}")
        for name, node in declared.items():
            require(name in given or node.get("optional") == "yes", f"{event.command!r} needs {name!r}")

    def insert(self, kind, place):
        if place.path and place.path[-1][0] == "place":
            inside = place.key in ("beginning", "end") and place.path[-2:-1] and place.path[-2][0] != "every"
            place = _parent(place) if inside else _container(_parent(place))
        element = self.element(self.ref(place), kind)
        require("w" in element.get("access", "rw"), f"the {kind} elements are read-only")

    def assign(self, kinds, name, value):
        node = self.property(kinds, name)
        require("w" in node.get("access", "rw"), f"{name!r} is read-only")
        self.value(value, self.terms.types(node), repr(name))

    def property(self, kinds, name):
        for node in self.members(kinds, "property", "contents"):
            if node.get("name", "contents") == name:
                return node
        raise Mistake(f"{' or '.join(kinds)} has no property {name!r}")

    def element(self, kinds, kind):
        require(kind in self.terms.classes, f"there is no class {kind!r}")
        lineage = [each for each in self.terms.lineage(kind) if each != "item" or kind == "item"]
        for node in self.members(kinds, "element"):
            if self.terms.named(node.get("type")) in lineage:
                return node
        raise Mistake(f"{' or '.join(kinds)} has no {kind} elements")

    def members(self, kinds, *tags):
        """An object may be of any subclass of its declared class."""
        related = [each for each in self.terms.classes if set(kinds) & set(self.terms.lineage(each)[:-1])]
        anything = list(self.terms.classes) if {"specifier", "item", "any"} & set(kinds) else []
        return [node for kind in [*kinds, *related, *anything] for node in self.terms.members(kind, *tags)]

    def ref(self, ref, its=None):
        """The types that a specifier can refer to."""
        require(ref.app or its, "`its` is used outside `whose`")
        kinds, many = ["application"] if ref.app else its, False
        for form, key in ref.path:
            kinds = [kind.removeprefix("list of ") for kind in kinds]
            if form == "prop":
                kinds = self.terms.types(self.property(kinds, key))
            elif form == "every":
                self.element(kinds, key)
                kinds = [key]
            elif form != "place":
                require(many, f"{form!r} must follow `every`")
                self.select(kinds, form, key)
            many = form in ("every", "whose", "range")
        return kinds

    def select(self, kinds, form, key):
        if form == "id":
            ids = [node for node in self.members(kinds, "property") if node.get("code") == _ID]
            require(ids, f"{kinds[0]} has no id")
            self.value(key, self.terms.types(ids[0]), "the id")
        elif form == "name":
            self.value(key, self.terms.types(self.property(kinds, "name")), "the name")
        elif form == "whose":
            self.test(kinds, key)
        else:
            indexes = key if form == "range" else [key]
            require(all(type(index) is int and index for index in indexes), "an index is a whole number, and not 0")

    def test(self, kinds, test):
        if test.operator in ("and", "or", "not"):
            for each in test.operands:
                self.test(kinds, each)
            return
        left, right = test.operands
        types = self.ref(left, kinds)
        self.value(right, [f"list of {each}" for each in types] if test.operator == "is in" else types, "the test")

    def value(self, value, types, what):
        require(any(self.fits(value, each) for each in types), f"{what} takes {' or '.join(types)}, not {value!r}")

    def fits(self, value, wanted):
        single = wanted.removeprefix("list of ")
        if isinstance(value, Ref):
            kinds = [kind.removeprefix("list of ") for kind in self.ref(value)]
            related = any(single in self.terms.lineage(k) or k in self.terms.lineage(single)[:-1] for k in kinds)
            return related or single in _SPECIFIERS or single == "any"
        if isinstance(value, list):
            if wanted in _NUMBER_LISTS:
                return len(value) == _NUMBER_LISTS[wanted] and all(type(each) is int for each in value)
            item = "any" if wanted in ("list", "any") else single
            return (item == "any" or single != wanted or wanted in _SPECIFIERS) and all(
                self.fits(v, item) for v in value
            )
        if isinstance(value, Term) and single != "any":
            codes = self.terms.enumerations
            chosen = value.of or next((name for name in codes if value.name in codes[name]), None)
            code = codes.get(single, {}).get(value.name)
            require(not code or codes[chosen][value.name] == code, f"write Term({value.name!r}, of={single!r})")
            return bool(code)
        if isinstance(value, dict) and single in self.terms.classes:
            for name, each in value.items():
                self.assign([single], name, each)
            return True
        if isinstance(value, Path) and single in _SPECIFIERS:
            return True
        return single == "any" or single in ({"record"} if isinstance(value, dict) else _PLAIN.get(type(value), ()))


def _parent(ref):
    return Ref(ref.app, ref.path[:-1])


def _container(ref):
    """What holds the elements that a specifier picks."""
    while ref.path and ref.path[-1][0] != "every":
        ref = _parent(ref)
    return _parent(ref)


def _any_passes(choices, attempt):
    mistakes = []
    for choice in choices:
        try:
            return attempt(choice)
        except Mistake as mistake:
            mistakes.append(mistake)
    raise mistakes[0]
