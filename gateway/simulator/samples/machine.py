"""A sample laptop: its hardware, networks and shortcuts, what its commands print, and a tiny API reference."""

import time

import orjson

from gateway.simulator.events.objects import Node, install, node
from gateway.simulator.world import World

_MACHINE = {
    # A stuck Mac ignores each change that it is asked for.
    "stuck": False,
    "name": "Sample Mac",
    "battery": {"percent": 82, "charging": False, "cycles": 120, "minutes": 310},
    "brightness": 50,
    "display_held": False,
    "display_asleep": False,
    "idle_seconds": 42,
    "memory": {
        "memSize": 16 << 30,
        "pageSize": 16384,
        "anonymousPages": 400_000,
        "pagesPurgeable": 10_000,
        "pagesWiredDown": 150_000,
        "pagesUsedByVMCompressor": 60_000,
        "fileBackedPages": 300_000,
        "pagesFree": 100_000,
    },
    "processes": [(1, 0.1, 14_000, "launchd"), (502, 31.5, 420_000, "Safari"), (610, 7.2, 90_000, "Sample Helper")],
    "usb": [{"productName": "Sample Keyboard", "vendorName": "Sample Maker", "vendorID": 4660, "productID": 1}],
    "cameras": [{"name": "Built-in Camera", "in_use": False}],
    "wifi": {
        "power": True,
        "location": True,
        "networks": [
            {"ssid": "Sample Home", "rssi": -48},
            {"ssid": "Sample Cafe", "rssi": -71},
            {"ssid": "Sample Home", "rssi": -80},
        ],
    },
    "bluetooth": True,
    "blueutil": True,
    "bluetooth_allowed": True,
    "interfaces": {
        "lo0": {"IPv4": ["127.0.0.1"], "IPv6": ["::1"]},
        "en0": {"IPv4": ["192.168.1.20"], "IPv6": ["fe80::20"]},
        "en1": {},
        "utun4": {"IPv4": ["100.100.1.2"]},
    },
    "primary_interface": "en0",
    "hosts": {"example.com": ["192.0.2.10"]},
    "looked_up": [],
    "handlers": {"http": ["com.apple.Safari", "com.google.Chrome"]},
    "default_handlers": {"http": "com.apple.Safari", "https": "com.apple.Safari", "mailto": "com.apple.mail"},
    "preferences": {},
    "spoken": [],
    "speech_seconds": 0.02,
}

_BLUETOOTH = {
    "controller_properties": {"controller_state": "attrib_on"},
    "device_connected": [{"Sample Headset": {"device_address": "00:00:5E:00:53:01", "device_minorType": "Headset"}}],
    "device_not_connected": [{"Sample Mouse": {"device_address": "00:00:5E:00:53:02", "device_minorType": "Mouse"}}],
}
_HARDWARE = """Hardware:

    Hardware Overview:

      Model Name: MacBook Pro
      Model Identifier: Mac15,3
      Memory: 16 GB
      Serial Number (system): SAMPLE0001
"""
_PRINTED = {
    "df": {
        "-k /": "Filesystem 1024-blocks Used Available Capacity iused ifree %iused Mounted on\n"
        "/dev/disk3s1s1 500000000 11000000 200000000 6% 400000 2000000000 0% /\n"
    },
    "lpstat": {"-e": "Sample_Printer\n"},
    "say": {"-v ?": "Daniel    en_GB    # A sample.\nSamantha  en_US    # A sample.\nThomas    fr_FR    # Un essai.\n"},
    "system_profiler": {
        "SPHardwareDataType": _HARDWARE,
        "-json SPBluetoothDataType": orjson.dumps({"SPBluetoothDataType": [_BLUETOOTH]}).decode(),
    },
    "tmutil": {"status": 'Backup session status:\n{\n    Percent = "-1";\n    Running = 0;\n}\n'},
}
_SYSCTL = {
    "kern.hostname": "Sample-Mac.local",
    "machdep.cpu.brand_string": "Apple M3",
    "machdep.cpu.core_count": "8",
    "machdep.cpu.thread_count": "8",
    "vm.loadavg": "{ 1.50 1.25 1.00 }",
}
_API = {
    "hs.alert": {"show": ("hs.alert.show(text)", "Sample entry: puts a message on the screen.")},
    "hs.window": {
        "focusedWindow": ("hs.window.focusedWindow()", "Sample entry: gives the window in front."),
        "setFrame": ("hs.window:setFrame(rect)", "Sample entry: moves and resizes a window."),
    },
}


def _shortcut(number: int, name: str, steps: int, output: str | None = None) -> Node:
    id = f"00000000-0000-4000-8000-{number:012}"
    return node("shortcut", {"id": id, "name": name, "action count": steps, "runs": 0, "output": output and [output]})


def _module(name: str, members: dict[str, tuple[str, str]]) -> dict[str, object]:
    items = [{"name": key, "signature": form, "desc": text, "doc": text} for key, (form, text) in members.items()]
    return {"name": name, "desc": "A sample module.", "doc": "A sample module.", "items": items}


def fill(world: World) -> None:
    world.write("machine", _MACHINE)
    booted = f"{{ sec = {int(time.time()) - 3 * 86400}, usec = 0 }}"
    world.write("printed", _PRINTED | {"sysctl": _SYSCTL | {"kern.boottime": booted}})
    world.write("api_reference", [_module(*each) for each in _API.items()])
    appearance = node("appearance preferences object", {"dark mode": False})
    install(world, "System Events", {}, appearance, node("login item", {"name": "Hammerspoon"}))
    install(
        world,
        "Shortcuts Events",
        {},
        _shortcut(1, "Sample Greeting", 3, "Sample output"),
        _shortcut(2, "Gateway Focus On", 1),
        _shortcut(3, "Gateway Focus Off", 1),
    )
