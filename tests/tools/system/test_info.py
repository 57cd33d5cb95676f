import orjson
import pytest

from gateway.tools.system import reports
from tests.support.machine import machine, prints
from tests.support.needs import shared

URI = {"uri": "apple://system-info"}
KEYBOARD = {"name": "Sample Keyboard", "vendor": "Sample Maker", "vendor_id": 4660, "product_id": 1}
EXPECTED = {
    "battery": {"percent": 82, "source": "Battery Power", "charging": False, "minutes_left": 310},
    "disk": {"total_bytes": 512_000_000_000, "used_bytes": 307_200_000_000},
    "uptime": {"seconds": pytest.approx(3 * 86400, abs=300), "load_averages": [1.5, 1.25, 1.0]},
    "cpu": {"name": "Apple M3", "cores": 8},
    "memory": {"total_bytes": 16 << 30, "used_bytes": 600_000 * 16384},
    "macos_version": {"version": "15.7.1", "build": "24G231"},
    "hostname": {"name": "Sample Mac", "hostname": "Sample-Mac.local"},
    "resolution": {"x": -2560, "y": -458, "width": 4072, "height": 1440},
    "usb_devices": {"devices": [KEYBOARD]},
    "printers": {"printers": ["Sample_Printer"]},
    "bluetooth_devices": {
        "devices": [
            {"name": "Sample Headset", "kind": "Headset", "connected": True},
            {"name": "Sample Mouse", "kind": "Mouse", "connected": False},
        ]
    },
}


def real(name):
    return shared(f"reference/cli/{name}.txt").read_text()


@pytest.mark.parametrize("action", EXPECTED)
def test_each_figure_is_reported(agent, action):
    found = agent("observe").ok(f"apple_sysinfo.{action}")
    assert {key: found[key] for key in EXPECTED[action]} == EXPECTED[action]


def test_the_machine_and_what_is_attached_are_described(agent, world):
    me = agent("observe")
    status = me.ok("hs_machine_status")
    assert (status["host"]["name"], status["brightness"], status["audio"]["output"]["volume"]) == ("Sample Mac", 50, 50)
    found = me.ok("hs_peripherals")
    assert (found["usb"], found["cameras"]) == ([KEYBOARD], [{"name": "Built-in Camera", "in_use": False}])
    with world.edit("desktop") as desktop:
        desktop["screens"][0]["scale"] = 2
    assert me.ok("apple_sysinfo.displays")["displays"][0]["pixel_width"] == 3024
    machine(world, battery=None, usb=None)
    assert me.ok("apple_sysinfo.battery") == {"source": "AC Power", "has_battery": False}
    assert me.error("apple_sysinfo.usb_devices")["code"] == "failed"


def test_the_busiest_processes_come_without_command_lines(agent):
    assert agent("read").ok("apple_sysinfo.top_processes", limit=2)["processes"] == [
        {"pid": 502, "name": "Safari", "cpu_percent": 31.5, "memory_bytes": 420_000 * 1024},
        {"pid": 610, "name": "Sample Helper", "cpu_percent": 7.2, "memory_bytes": 90_000 * 1024},
    ]


def test_real_output_is_understood(agent, world):
    me = agent("observe", "read")
    prints(world, "df", "-k /", real("df"))
    prints(world, "system_profiler", "SPHardwareDataType", real("system_profiler-hardware-software"))
    assert me.ok("apple_sysinfo.disk")["free_bytes"] == 660310352 * 512
    assert me.ok("apple_sysinfo.model") == {"name": "MacBook Pro", "identifier": "MacBookPro11,4", "memory": "16 GB"}
    assert me.ok("apple_sysinfo.serial_number") == {"serial_number": "123456789AAA"}
    with world.edit("printed") as printed:
        printed["sysctl"] |= reports.fields(real("sysctl-m1"))
    assert me.ok("apple_sysinfo.cpu")["name"] == "Apple M1"


@pytest.mark.parametrize(
    ("action", "program", "arguments", "text"),
    [
        ("disk", "df", "-k /", "Filesystem Size Used Avail\n/dev/disk1 466Gi 144Gi 315Gi"),
        ("model", "system_profiler", "SPHardwareDataType", ""),
        ("bluetooth_devices", "system_profiler", "-json SPBluetoothDataType", '{"SPBluetoothDataType": [{}]}'),
    ],
)
def test_output_of_another_form_is_an_error(agent, world, action, program, arguments, text):
    prints(world, program, arguments, text)
    assert "does not know" in agent("observe").error(f"apple_sysinfo.{action}")["message"]


def test_the_summary_is_also_a_resource(agent):
    me = agent("observe")
    assert URI["uri"] in [each["uri"] for each in me.rpc("resources/list")["resources"]]
    read = orjson.loads(me.rpc("resources/read", URI)["contents"][0]["text"])["result"]
    assert read.keys() == me.ok("apple_sysinfo.summary").keys() == {"battery", "disk", "memory", "uptime"}
    assert read["battery"]["percent"] == 82
    assert [row["action"] for row in me.audit()] == ["summary", "summary"]


def test_the_resource_is_refused_as_its_action_is(agent):
    def refusal(me):
        return me.post("resources/read", URI).json()["error"]["data"]["error"]["code"]

    for me in (agent("read"), agent("observe", tools=frozenset({"hs_health"}))):
        assert URI["uri"] not in str(me.rpc("resources/list"))
        assert refusal(me) == "not_allowed"
    limited = agent("observe", calls_per_minute=1)
    limited.ok("hs_health")
    assert refusal(limited) == "rate_limited"
