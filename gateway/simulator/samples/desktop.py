"""A sample desktop: two screens, a few apps and windows, audio devices, and Hammerspoon's configuration."""

from gateway.simulator.world import World

INIT = 'hs.loadSpoon("MacGateway")\nspoon.MacGateway:start({ allowEval = true })\n'


def _frame(x: int, y: int, w: int, h: int) -> dict[str, int]:
    return {"x": x, "y": y, "w": w, "h": h}


def fill(world: World) -> None:
    screens = [
        {
            "id": 1,
            "name": "Built-in Display",
            "full_frame": _frame(0, 0, 1512, 982),
            "frame": _frame(0, 38, 1512, 874),
            "scale": 2,
            "spaces": [{"id": 3, "type": "user"}, {"id": 41, "type": "fullscreen"}, {"id": 7, "type": "user"}],
            "active_space": 3,
        },
        {
            "id": 2,
            "name": "Sample Monitor",
            "full_frame": _frame(-2560, -458, 2560, 1440),
            "frame": _frame(-2560, -433, 2560, 1415),
            "spaces": [{"id": 12, "type": "user"}],
            "active_space": 12,
        },
    ]
    apps: list[dict[str, object]] = [
        {"name": "Finder", "bundle_id": "com.apple.finder", "pid": 501},
        {"name": "Safari", "bundle_id": "com.apple.Safari", "pid": 502},
        {"name": "Notes", "bundle_id": "com.apple.Notes", "pid": 503},
        {"name": "Terminal", "bundle_id": "com.apple.Terminal", "pid": 504},
        {"name": "Calculator", "bundle_id": "com.apple.calculator"},
        {"name": "Hammerspoon", "bundle_id": "org.hammerspoon.Hammerspoon", "pid": 505, "kind": 0},
    ]
    windows = [
        {"id": 101, "pid": 502, "title": "Example Domain", "frame": _frame(120, 80, 1100, 760)},
        {
            "id": 102,
            "pid": 503,
            "title": "Sample shopping list",
            "frame": _frame(300, 160, 900, 600),
            "min_size": {"w": 600, "h": 400},
        },
        {
            "id": 103,
            "pid": 504,
            "title": "sample — zsh",
            "frame": _frame(-2000, -200, 700, 476),
            "grid": {"w": 7, "h": 17},
        },
        {"id": 104, "pid": 501, "title": "Documents", "frame": _frame(200, 200, 800, 500), "minimized": True},
    ]
    devices = [
        {"uid": "speakers", "name": "Built-in Speakers", "output": {"volume": 50, "muted": False}},
        {"uid": "microphone", "name": "Built-in Microphone", "input": {"volume": 60, "muted": False}},
        {
            "uid": "headset",
            "name": "Sample Headset",
            "output": {"volume": 25, "muted": False},
            "input": {"volume": 80, "muted": True},
        },
        {"uid": "monitor", "name": "Sample Monitor", "output": {}},
    ]
    desktop = {
        "permissions": {"accessibility": True, "automation": True, "screen_recording": True},
        "session": {"locked": False, "requests": []},
        "screens": screens,
        "apps": apps,
        "front": 502,
        "last_pid": 600,
        "gateway_host": 504,
        "processes": [],
        "windows": windows,
        "audio": {"output": "speakers", "input": "microphone", "devices": devices},
    }
    world.write("desktop", desktop)
    for app in apps:
        (world.home / "Applications" / f"{app['name']}.app").mkdir(parents=True, exist_ok=True)
    configuration = world.home / ".hammerspoon"
    configuration.mkdir(exist_ok=True)
    (configuration / "init.lua").write_text(INIT)
