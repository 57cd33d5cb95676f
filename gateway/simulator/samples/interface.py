"""The controls in the sample windows, the keyboard and the clipboard."""

from gateway.simulator.world import World


def _element(role: str, title: str = "", *children: object, **attributes: object) -> dict[str, object]:
    actions = ["AXPress"] if role in ("AXButton", "AXLink", "AXMenuItem", "AXMenuBarItem") else []
    return {"AXRole": role, "AXTitle": title, "AXChildren": children, "actions": actions, **attributes}


def fill(world: World) -> None:
    address, note = "https://example.com/", "Sample apples, sample pears"
    safari = [
        _element(
            "AXToolbar",
            "",
            _element("AXButton", AXDescription="Back", AXEnabled=False),
            _element("AXTextField", AXDescription="Address", AXValue=address),
            _element("AXButton", AXDescription="Reload"),
        ),
        _element("AXGroup", "", _element("AXWebArea", "", _element("AXLink", "Learn more"), AXURL=address)),
    ]
    notes = [
        _element("AXButton", "New Note"),
        _element("AXTextArea", "", _element("AXStaticText", note), AXDescription="Note body", AXValue=note),
    ]
    opens = {"pid": 502, "title": "Private Browsing", "frame": {"x": 140, "y": 100, "w": 1100, "h": 760}}
    private = _element("AXMenuItem", "New Private Window", AXMenuItemCmdChar="N", AXMenuItemCmdModifiers=1, opens=opens)
    menus = {
        app: [_element("AXMenuBarItem", "File", _element("AXMenu", "", _element("AXMenuItem", item), *more))]
        for app, item, *more in (("Safari", "New Tab", private), ("Notes", "New Folder"))
    }
    world.write("interface", {"windows": {"101": safari, "102": notes}, "menus": menus, "performed": []})
    world.write("input", {"keys": [], "caps_lock": False})
    world.write("clipboard", {"items": [{"public.utf8-plain-text": "Sample clipboard text"}], "count": 1})
