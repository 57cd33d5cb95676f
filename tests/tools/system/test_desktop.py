from gateway.tools.system import desktop
from tests.support.events import arrange, objects
from tests.support.machine import machine, prints


def test_dark_mode_is_flipped_or_set_and_read_back(agent, world):
    me = agent("control")
    assert [me.ok("apple_system.dark_mode", on=on)["dark_mode"] for on in (None, None, True, True)] == [1, 0, 1, 1]
    assert objects(world, "System Events").children("appearance preferences object")[0]["dark mode"] is True
    arrange(world, "System Events", ignores_writes=True)
    assert me.error("apple_system.dark_mode")["code"] == "failed"


def test_panes_come_from_a_fixed_list(agent, world):
    me = agent("control")
    for pane in ("com.apple.preference.security?Privacy_AllFiles", "https://example.com", "-a"):
        assert me.error("apple_system.open_prefs", pane=pane)["code"] == "invalid_arguments"
    me.ok("apple_system.open_prefs", pane="Wi-Fi")
    for pane in ("display", "sound", "network"):
        me.ok(f"apple_system.{pane}_settings")
    assert [each["urls"][0].removeprefix("x-apple.systempreferences:com.apple.") for each in world.read("opened")] == [
        "wifi-settings-extension",
        *(f"{pane}-Settings.extension" for pane in ("Displays", "Sound", "Network")),
    ]


def test_settings_airdrop_and_the_screen_saver_are_shown_and_displays_sleep(agent, world):
    me = agent("control")
    for action in ("open_prefs", "airdrop", "screen_saver", "sleep_display"):
        me.ok(f"apple_system.{action}")
    apps = [each["app"] for each in world.read("opened")]
    assert apps == ["com.apple.systempreferences", desktop.AIRDROP, "ScreenSaverEngine"]
    assert machine(world)["display_asleep"]


def test_login_items_and_backups_are_reported(agent, world):
    me = agent("observe")
    assert me.ok("apple_system.login_items") == {"login_items": ["Hammerspoon"]}
    assert me.ok("apple_system.time_machine") == {"running": False, "phase": None, "percent": None}
    prints(
        world, "tmutil", "status", '{\n BackupPhase = Copying;\n Progress = {\n Percent = "0.425";\n };\n Running = 1;'
    )
    assert me.ok("apple_system.time_machine") == {"running": True, "phase": "Copying", "percent": 42.5}
    prints(world, "tmutil", "status", "")
    assert me.error("apple_system.time_machine")["code"] == "failed"


def test_ejecting_leaves_the_startup_disk(agent):
    me = agent("observe", "protected")
    assert "/Volumes/Sample Stick" in [each["path"] for each in me.ok("hs_peripherals")["volumes"]]
    me.approved("apple_system.eject_all_disks")
    assert [each["path"] for each in me.ok("hs_peripherals")["volumes"]] == ["/"]
