import base64
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.desktop import GATEWAY_TITLE, change, deny, lock, open_window

WALLPAPER, WINDOW = 96, 255
DECODE = """async ([url, points]) => {
    const image = await createImageBitmap(await (await fetch(url)).blob());
    const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d');
    canvas.drawImage(image, 0, 0);
    const shade = ([x, y]) => canvas.getImageData(x * image.width, y * image.height, 1, 1).data[0];
    return [image.width, image.height, ...points.map(shade)];
}"""


@pytest.fixture
def decode(page):
    """An image's size in a real decoder, and its shade at points given as fractions of it."""
    return lambda data, *points: page.evaluate(DECODE, [f"data:;base64,{data}", points])


def test_screens_windows_and_areas_come_as_scaled_pictures(agent, decode):
    me = agent("capture")

    def look(action, *points, **given):
        result = me.ok(f"apple_screenshot.{action}", **given)
        seen = decode(me.content[1]["data"], *points)
        assert (me.content[1]["mimeType"], [result["width"], result["height"]]) == ("image/jpeg", seen[:2])
        return seen

    assert look("full", (0.5, 0.5), (0.95, 0.95)) == [1568, 1018, WINDOW, WALLPAPER]
    assert look("timed", (0.3, 0.3), (0.7, 0.5), seconds=0, screenIndex=1, maxSize=800) == [800, 450, WINDOW, WALLPAPER]
    assert look("window", (0.05, 0.05), (0.95, 0.95), windowId=103) == [700, 476, WINDOW, WINDOW]
    assert look("window") == [1568, 1083]
    corner = {"x": -2100, "y": -300, "width": 200, "height": 200}
    assert look("area", (0.25, 0.25), (0.75, 0.75), **corner) == [200, 200, WALLPAPER, WINDOW]
    cut = me.ok("apple_screenshot.area", x=1400, y=-1, width=500, height=101)["bounds"]
    assert cut == {"x": 1400, "y": 0, "width": 112, "height": 100}


def test_a_detailed_screen_still_fits_in_700_kb(agent, world, decode):
    change(world, bytes_per_pixel=0.3)
    me = agent("capture")
    me.ok("apple_screenshot.full", maxSize=4000)
    assert 400_000 < len(me.content[1]["data"]) < 700_000
    assert decode(me.content[1]["data"], (0.5, 0.5))[2] == WINDOW


def test_a_file_gets_the_full_size_and_is_never_overwritten(agent, world, decode):
    me, file = agent("capture"), world.home / "Desktop" / "Shot.PNG"
    assert me.ok("apple_screenshot.full", path="~/Desktop/Shot.PNG")["path"] == "~/Desktop/Shot.PNG"
    saved = file.read_bytes()
    assert saved.startswith(b"\x89PNG")
    assert decode(base64.b64encode(saved).decode(), (0.5, 0.5), (0.95, 0.95)) == [3024, 1964, WINDOW, WALLPAPER]
    assert me.error("apple_screenshot.window", path="~/Desktop/shot.png")["code"] == "conflict"
    assert file.read_bytes() == saved


def test_the_clipboard_gets_the_full_size(agent, world):
    assert agent("capture").ok("apple_screenshot.clipboard")["clipboard"]
    assert world.read("clipboard")["items"] == [{"public.tiff": {"w": 3024, "h": 1964}}]


@pytest.mark.parametrize(
    ("action", "given", "code"),
    [
        ("full", {"path": "~/Library/Shot.png"}, "not_allowed"),
        ("timed", {"path": "~/Desktop/.Shot.png"}, "not_allowed"),
        ("area", {"x": 0, "y": 0, "width": 9, "height": 9, "path": "~/Shot.png"}, "not_allowed"),
        ("full", {"path": "~/Desktop/Shot.command"}, "invalid_arguments"),
        ("full", {"screenIndex": 2}, "not_found"),
        ("area", {}, "invalid_arguments"),
        ("area", {"x": 5000, "y": 0, "width": 9, "height": 9}, "invalid_arguments"),
        ("window", {"windowId": 104}, "conflict"),
        ("window", {"windowId": 110}, "not_allowed"),
    ],
)
def test_a_wrong_path_or_target_is_refused(agent, world, action, given, code):
    open_window(world, 110, 502, GATEWAY_TITLE)
    assert agent("capture").error(f"apple_screenshot.{action}", **given)["code"] == code


@pytest.mark.parametrize("action", ["full", "window"])
def test_a_missing_permission_and_a_locked_screen_have_their_own_errors(agent, world, action):
    me = agent("capture")
    deny(world, "screen_recording")
    error = me.error(f"apple_screenshot.{action}")
    assert (error["code"], "Screen Recording" in error["message"]) == ("permission_needed", True)
    lock(world)
    error = me.error(f"apple_screenshot.{action}")
    assert (error["code"], error["message"]) == ("unavailable", "The screen is locked.")


@pytest.mark.parametrize(("action", "given"), [("full", {"path": "~/Desktop/Shot.jpg"}), ("clipboard", {})])
def test_a_secret_that_appears_during_the_capture_reaches_no_file_or_clipboard(gateway, agent, world, action, given):
    change(world, capture_seconds=0.7)
    with ThreadPoolExecutor() as pool:
        error = pool.submit(agent("capture").error, f"apple_screenshot.{action}", **given)
        while not (world.read("desktop").get("capturing") or error.done()):
            pass
        gateway.store.sign_in.new_link(gateway.url)
    assert (error.result()["code"], error.result()["retry_after"] > 0) == ("unavailable", True)
    assert ((world.home / "Desktop" / "Shot.jpg").exists(), world.read("clipboard")["count"]) == (False, 1)


def test_pausing_during_the_wait_stops_a_timed_screenshot(gateway, agent, world):
    me = agent("capture")
    change(world, capture_seconds=0.01)
    with ThreadPoolExecutor() as pool:
        error = pool.submit(me.error, "apple_screenshot.timed", seconds=0.7)
        while not me.audit():
            pass
        gateway.store.agents.set_status(me.record, "paused")
    assert (error.result()["code"], "capturing" in world.read("desktop")) == ("paused", False)
