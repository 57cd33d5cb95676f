import pytest

from tests.support.machine import machine


def radio(world, **changes):
    machine(world, wifi=machine(world)["wifi"] | changes)


@pytest.mark.parametrize("name", ["hs_network", "hs_machine_status"])
def test_the_wifi_name_needs_read(agent, world, name):
    assert agent("observe").ok(name)["wifi"] == {"power": True, "interface": "en0", "signal_dbm": -48}
    assert agent("observe", "read").ok(name)["wifi"]["network"] == "Sample Home"
    machine(world, wifi=None)
    assert agent("observe").ok(name)["wifi"] is None


def test_nearby_networks_are_listed_once_each_with_the_strongest_first(agent):
    me = agent("read")
    assert [(each["network"], each["signal_dbm"]) for each in me.ok("hs_wifi")["nearby"]] == [
        ("Sample Home", -48),
        ("Sample Cafe", -71),
    ]
    assert me.ok("apple_system.wifi_network")["network"] == "Sample Home"


def test_hidden_names_and_a_failed_scan_are_unknown_and_not_none(agent, world):
    radio(world, location=False)
    found = agent("read").ok("hs_wifi")
    assert (found["network"], found["nearby"], "Location" in found["note"]) == (None, None, True)
    machine(world, stuck=True)
    assert "scan failed" in agent("read").ok("hs_wifi")["note"]
    machine(world, wifi=None)
    assert agent("read").error("hs_wifi")["code"] == "unsupported"


def test_wifi_is_turned_on(agent, world):
    me = agent("observe", "control")
    radio(world, power=False)
    assert me.ok("apple_system.wifi_status") == {"power": False}
    me.ok("apple_system.wifi_on")
    assert me.ok("apple_system.wifi_status") == {"power": True}


def test_bluetooth_is_switched_read_back_and_names_what_it_needs(agent, world):
    me = agent("control", "protected")
    me.approved("apple_system.bluetooth_off")
    assert machine(world, stuck=True)["bluetooth"] is False
    assert me.error("apple_system.bluetooth_on")["code"] == "failed"
    machine(world, stuck=False)
    me.ok("apple_system.bluetooth_on")
    machine(world, bluetooth_allowed=False)
    assert me.error("apple_system.bluetooth_on")["code"] == "permission_needed"
    assert machine(world, blueutil=False)["bluetooth"] is True
    assert "brew install blueutil" in me.error("apple_system.bluetooth_on")["hint"]


def test_addresses_are_sorted_by_kind_and_public_ones_need_read(agent, world):
    # Sample data only: the ranges reserved for documentation do not count as public.
    public = "2a00::20"
    machine(world, interfaces=machine(world)["interfaces"] | {"en1": {"IPv4": ["100.64.0.9"], "IPv6": [public]}})
    found = agent("read").ok("apple_sysinfo.ip")
    assert found["lan"] == ["192.168.1.20", "100.64.0.9"]
    assert (found["public"], found["tailscale"]) == ([public], ["100.100.1.2"])
    for name in ("hs_network", "apple_sysinfo.network_interfaces"):
        interfaces = agent("observe").ok(name)["interfaces"]
        assert interfaces[0] == {"interface": "en0", "primary": True, "ipv4": ["192.168.1.20"], "ipv6": ["fe80::20"]}
        assert public not in str(interfaces)
    assert machine(world)["looked_up"] == []


def test_a_host_is_looked_up_only_after_approval(agent, world):
    me = agent("protected")
    request = me.ask("hs_network", host=" Example.COM")
    assert machine(world)["looked_up"] == []
    expected = {"host": "example.com", "resolves": True, "addresses": ["192.0.2.10"], "routable": True}
    assert request.approve()["result"]["lookup"] == expected
    assert me.approved("hs_network", host="bücher.example")["lookup"]["resolves"] is False
    for host in ("https://example.com/", "-f", "a b", "a..b", " "):
        assert me.error("hs_network", host=host)["code"] == "invalid_arguments"
    assert machine(world)["looked_up"] == ["example.com", "xn--bcher-kva.example"]
