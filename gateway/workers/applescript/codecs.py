"""In the child: our values as Apple event descriptors, and back."""

from codecs import BOM_UTF16
from pathlib import Path
from typing import Any

import aem

from gateway.workers.applescript.events import App, Kind, Ref, Term, Test
from gateway.workers.applescript.terms import Terms

_COMPARISONS = {
    "=": "eq",
    "<": "lt",
    "<=": "le",
    ">": "gt",
    ">=": "ge",
    "contains": "contains",
    "begins with": "beginswith",
    "ends with": "endswith",
    "is in": "isin",
}
_SELECTORS = {"id": "byid", "name": "byname", "index": "byindex"}
_FORMS = {b"ID  ": "id", b"name": "name", b"indx": "index"}
_ORDINALS = {b"firs": 1, b"last": -1}
_MISSING = b"msng"
_ANY = b"****"


class Codecs(aem.Codecs):  # type: ignore[misc]
    def __init__(self, app: App, terms: Terms) -> None:
        super().__init__()
        self._app = app
        self.terms = terms
        self.decoders[b"obj "] = self._unpack_ref

    def to_aem(self, value: Any) -> Any:
        """A value in the form that appscript packs."""
        match value:
            case None:
                return aem.AEType(_MISSING)
            case list():
                return [self.to_aem(each) for each in value]
            case dict():
                return {aem.AEType(self.terms.code("property", k)): self.to_aem(v) for k, v in value.items()}
            case Path():
                return aem.mactypes.File(str(value))
            case Kind():
                return aem.AEType(self.terms.code("class", value.name))
            case Term():
                table = f"enumerator of {value.of}" if value.of else "enumerator"
                return aem.AEEnum(self.terms.code(table, value.name))
            case Ref():
                return self._specifier(value)
            case Test(operator="and" | "or" | "not"):
                first, *others = map(self.to_aem, value.operands)
                return getattr(first, value.operator.upper())(*others) if others else first.NOT
            case Test():
                left, right = map(self.to_aem, value.operands)
                return getattr(left, _COMPARISONS[value.operator])(right)
        return value

    def from_aem(self, value: Any) -> Any:
        """A value that appscript unpacked, in our form."""
        match value:
            case list() | tuple():
                return [self.from_aem(each) for each in value]
            case dict():
                return {self._field(key): self.from_aem(each) for key, each in value.items()}
            case aem.AETypeBase(code=code) if code == _MISSING:
                return None
            case aem.AEEnum():
                return Term(self.terms.name(value.code, "enumerator", "class"))
            case aem.AETypeBase():
                return Kind(self.terms.name(value.code, "class", "property", "enumerator"))
            case aem.mactypes.File() | aem.mactypes.Alias():
                return Path(value.path)
            case aem.mactypes.Units():
                return value.value
            case aem.ae.AEDesc():
                return bytes(value.data)
        return value

    def packstr(self, text: str) -> Any:
        """appscript drops a first character that looks like a byte order mark. A real mark before it keeps it."""
        data = text.encode("utf-16")
        return aem.ae.newdesc(b"utxt", data if text[:1] in ("\ufeff", "\ufffe") else data.removeprefix(BOM_UTF16))

    def unpackunicodetext(self, descriptor: Any) -> str:
        """Apps cut titles in the middle of an emoji, and one such title must not fail a whole list."""
        return str(descriptor.data, "utf-16", "replace")

    def unpacklongdatetime(self, descriptor: Any) -> Any:
        """Cocoa's "distant past" lies before Python's first day, and stands for no date."""
        try:
            return super().unpacklongdatetime(descriptor)
        except OverflowError:
            return None

    def _field(self, key: Any) -> str:
        return self.terms.name(key.code, "property") if isinstance(key, aem.AETypeBase) else str(key)

    def _specifier(self, ref: Ref) -> Any:
        query = aem.app if ref.app else aem.its
        for form, key in ref.path:
            match form:
                case "every":
                    query = query.elements(self.terms.code("class", key))
                case "prop":
                    query = query.property(self.terms.code("property", key))
                case "range":
                    query = query.byrange(*key)
                case "whose":
                    query = query.byfilter(self.to_aem(key))
                case "place":
                    query = getattr(query, key)
                case _:
                    query = getattr(query, _SELECTORS[form])(self.to_aem(key))
        return query

    def _unpack_ref(self, descriptor: Any) -> Ref:
        want, form, key, container = (
            self.unpack(descriptor.getparam(part, _ANY)) for part in (b"want", b"form", b"seld", b"from")
        )
        start = container if isinstance(container, Ref) else Ref(self._app)
        if form.code == b"prop":
            return start.prop(self.terms.name(key.code, "property"))
        every = start.every(self.terms.name(want.code, "class"))
        if form.code == b"indx" and not isinstance(key, int):
            return every if key.code == b"all " else every.at(_ORDINALS[key.code])
        return Ref(self._app, (*every.path, (_FORMS[form.code], self.from_aem(key))))
