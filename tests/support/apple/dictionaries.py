"""The apps' real dictionaries, from the reference data."""

import itertools
import json
from collections import defaultdict
from functools import cache

from lxml import etree
from lxml.builder import E

from tests.support import needs

_UNIVERSAL = """<dictionary><suite>
<class name="item" code="cobj">
  <property name="class" code="pcls" type="type" access="r"/><property name="properties" code="pALL" type="record"/>
</class>
<command name="get"><direct-parameter type="specifier"/></command>
<command name="set"><direct-parameter type="specifier"/><parameter name="to" type="any"/></command>
<command name="count"><direct-parameter type="specifier"/><parameter name="each" type="type"/></command>
<command name="open location"><direct-parameter type="text"/></command>
<command name="activate"/><command name="reopen"/><command name="run"/><command name="quit"/>
</suite></dictionary>"""


@cache
def sdef(app):
    """The XML that macOS would give for an app, with its includes pointed at the reference copies."""
    folder = needs.shared("reference/sdef")
    path = folder / f"{app.replace(' ', '')}.sdef"
    if path.with_suffix(".json").exists():
        return etree.tostring(_from_listing(json.loads(path.with_suffix(".json").read_bytes())))
    root = etree.XML(path.read_bytes())
    for include in list(root.iter("{*}include")):
        local = folder / include.get("href").rpartition("/")[2]
        if local.exists():
            include.set("href", local.as_uri())
        else:
            include.getparent().remove(include)
    return etree.tostring(root)


def _from_listing(listing):
    """Preview and Spotify are known only from lists of terms. Where those give no code, one is made up."""
    numbers = itertools.count()

    def term(tag, name, code, *children, size=4, **attributes):
        given = {key: value for key, value in attributes.items() if value}
        return E(tag, *children, name=name, code=code or f"{next(numbers):0{size}}", **given)

    def typed(tag, name, about):
        types = [E.type(type=each) for each in about["type"] or ["any"]]
        optional = "yes" if about.get("optional") else None
        return term(tag, name, about.get("code"), *types, access=about.get("access"), optional=optional)

    suite = E.suite()
    for name, about in listing["classes"].items():
        members = [typed("property", *each) for each in about["properties"].items()]
        members += [E.element(type=each) for each in about["elements"]]
        suite.append(term("class", name, about["code"], *members, inherits=about["inherits"]))
    for name, about in listing["commands"].items():
        members = [typed("parameter", *each) for each in about["parameters"].items()]
        members += [typed("direct-parameter", "", about["direct"])] if about["direct"] else []
        suite.append(term("command", name, about["code"], *members, size=8))
    for name, about in listing["enumerations"].items():
        members = [term("enumerator", *each) for each in about["values"].items()]
        suite.append(term("enumeration", name, about["code"], *members))
    return E.dictionary(suite)


class Dictionary:
    def __init__(self, app):
        tree = etree.ElementTree(etree.XML(sdef(app)))
        tree.xinclude()
        self.classes, self.commands, self.enumerations = defaultdict(list), defaultdict(list), {}
        self._ids = {each.get("id"): each.get("name") for each in tree.iter("class") if each.get("id")}
        for node in itertools.chain(tree.iter(), etree.XML(_UNIVERSAL).iter()):
            if node.tag in ("class", "class-extension", "record-type"):
                self.classes[self.named(node.get("name") or node.get("extends"))].append(node)
            elif node.tag == "command":
                self.commands[node.get("name")].append(node)
            elif node.tag == "enumeration":
                self.enumerations[node.get("name")] = {e.get("name"): e.get("code") for e in node.iter("enumerator")}

    def named(self, name):
        return self._ids.get(name, name)

    def lineage(self, kind):
        """A class and all that it inherits from."""
        found = [kind]
        for each in found:
            parents = {self.named(node.get("inherits")) for node in self.classes.get(each, ())} | {"item"}
            found += parents - {None, *found}
        return found

    def members(self, kind, *tags):
        return [m for each in self.lineage(kind) for node in self.classes.get(each, ()) for m in node if m.tag in tags]

    def types(self, node):
        """The types that a property or parameter takes. A list is `list of` its items' type."""
        nested = [each for each in node if each.tag == "type"] or [node]
        return ["list of " * (each.get("list") == "yes") + self.named(each.get("type") or "any") for each in nested]


dictionary = cache(Dictionary)
