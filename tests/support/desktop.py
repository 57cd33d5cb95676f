"""Looking at the simulated desktop, and changing it as its owner would."""

GATEWAY_TITLE = "Approve · mac-gateway - Google Chrome"


def window(world, id):
    return next((each for each in world.read("desktop")["windows"] if each["id"] == id), None)


def app(world, name):
    return next(each for each in world.read("desktop")["apps"] if each["name"] == name)


def front(world):
    desktop = world.read("desktop")
    return next(each["name"] for each in desktop["apps"] if each.get("pid") == desktop["front"])


def change(world, target=None, **fields):
    """Sets fields of a window (by id), an app (by name) or the desktop itself."""
    with world.edit("desktop") as desktop:
        records = {None: desktop} | {each["id"]: each for each in desktop["windows"]}
        (records | {each["name"]: each for each in desktop["apps"]})[target].update(fields)


def open_window(world, id, pid, title):
    """A new window, in front."""
    with world.edit("desktop") as desktop:
        frame = {"x": 0, "y": 38, "w": 800, "h": 600}
        desktop["windows"].insert(0, {"id": id, "pid": pid, "title": title, "frame": frame})
        desktop["front"] = pid


def show_address(world, id, address):
    """Fills a window with a page that has no title."""
    link = {"AXRole": "AXButton", "AXTitle": "Approve", "actions": ["AXPress"]}
    with world.edit("interface") as interface:
        interface["windows"][str(id)] = [{"AXRole": "AXWebArea", "AXURL": address, "AXChildren": [link]}]


def lock(world):
    with world.edit("desktop") as desktop:
        desktop["session"]["locked"] = True


def deny(world, permission):
    with world.edit("desktop") as desktop:
        desktop["permissions"][permission] = False
