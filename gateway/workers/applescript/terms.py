"""In the child: an app's dictionary, as tables between its terms and their codes.

appscript's own tables rename terms (`end_`, `with_properties`), merge properties with elements and leave out
`<contents>`. These keep each term as the dictionary spells it.
"""

from typing import Any

from appscript import defaultterminology
from appscript.sdefparser import tocode, toeventcode
from lxml import etree

from gateway.workers.applescript.failures import Unsupported

_TABLES = {
    "class": "class",
    "record-type": "class",
    "value-type": "class",
    "property": "property",
    "contents": "property",
    "enumerator": "enumerator",
}


class Terms:
    def __init__(self, app: str, sdef: bytes) -> None:
        self._app = app
        self._codes: dict[tuple[str, str], bytes] = {}
        self._names: dict[tuple[str, bytes], str] = {}
        self._commands: dict[str, tuple[bytes, dict[str, bytes]]] = {}
        tree = etree.ElementTree(etree.XML(sdef))
        tree.xinclude()
        # Where two terms share a name or a code, the first that is not hidden wins.
        for node in sorted(tree.iter(*_TABLES, "command"), key=lambda node: node.get("hidden") == "yes"):
            self._learn(node)
        self._learn_defaults()

    def code(self, table: str, name: str) -> bytes:
        if name.startswith("«"):
            return name[1:-1].encode("macroman")
        if (table, name) not in self._codes:
            raise self._unknown(table, name)
        return self._codes[table, name]

    def name(self, code: bytes, *tables: str) -> str:
        """A code that the dictionary lacks is named `«code»`, and can be sent back so."""
        names = (self._names[table, code] for table in tables if (table, code) in self._names)
        return next(names, None) or f"«{code.decode('macroman')}»"

    def command(self, name: str) -> bytes:
        if name not in self._commands:
            raise self._unknown("command", name)
        return self._commands[name][0]

    def parameter(self, command: str, name: str) -> bytes:
        if name not in self._commands[command][1]:
            raise self._unknown(f"parameter of {command!r} called", name)
        return self._commands[command][1][name]

    def has(self, table: str, name: str) -> bool:
        """Besides the tables of `code`, there are `command` and `parameter of COMMAND`."""
        if table.startswith("parameter of "):
            return name in self._commands.get(table.removeprefix("parameter of "), (b"", {}))[1]
        return name in self._commands if table == "command" else name.startswith("«") or (table, name) in self._codes

    def _unknown(self, what: str, name: str) -> Unsupported:
        return Unsupported(f"This version of {self._app} has no {what} {name!r}.")

    def _learn(self, node: Any) -> None:
        if node.tag == "command":
            parameters = {each.get("name"): tocode(each.get("code")) for each in node.iter("parameter")}
            self._learn_command(node.get("name"), toeventcode(node.get("code")), parameters)
            return
        name, code = node.get("name", "contents"), tocode(node.get("code", "pcnt"))
        self._add(_TABLES[node.tag], name, code)
        if node.tag == "enumerator":
            self._add(f"enumerator of {node.getparent().get('name')}", name, code)

    def _learn_command(self, name: str, code: bytes, parameters: dict[str, bytes]) -> None:
        known_code, known = self._commands.get(name, (code, {}))
        if known_code == code:
            self._commands[name] = code, parameters | known

    def _learn_defaults(self) -> None:
        """What every app understands, and dictionaries leave out."""
        enumerators = [each for _, group in defaultterminology.enumerations for each in group]
        defaults = {"class": defaultterminology.types, "property": defaultterminology.properties}
        for table, terms in (defaults | {"enumerator": enumerators}).items():
            for name, code in terms:
                self._add(table, _spaced(name), code)
        self._add("class", "text", b"ctxt")
        for name, code, parameters in defaultterminology.commands:
            self._learn_command(_spaced(name), code, dict(parameters))
        # Some dictionaries leave out `each`, though AppleScript sends it with every `count`.
        self._learn_command("count", b"corecnte", {"each": b"kocl"})

    def _add(self, table: str, name: str, code: bytes) -> None:
        self._codes.setdefault((table, name), code)
        self._names.setdefault((table, code), name)


def _spaced(identifier: str) -> str:
    return identifier.replace("_", " ").strip()
