"""Network adapters, Wi-Fi and Bluetooth."""

import ipaddress
import re
from operator import itemgetter
from typing import Annotated, Any

from pydantic import Field

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.rules import Subject
from gateway.tools.action import Lower, single
from gateway.tools.call import Call
from gateway.tools.plan import Plan
from gateway.tools.system import tool
from gateway.workers.commands import Brewed, Flag

UNKNOWN = "Null means unknown: macOS hides network names unless Hammerspoon has the Location Services permission."
_BLUEUTIL_DENIED = 134


@single(Tier.PROTECTED, lower=Lower(Tier.OBSERVE, without=("host",)))
async def hs_network(call: Call, host: Annotated[str, Field(min_length=1, max_length=253)] | None = None) -> Plan:
    """List adapters; look a host up.

    Public addresses and the Wi-Fi name need `read`. A look-up tells whether `host` resolves and whether the Mac has a
    route to it, and sends the host nothing. It needs approval because the name itself leaves the Mac.
    """
    name = host and _host_name(host)

    async def run() -> object:
        found = {"interfaces": await interfaces(call), "wifi": await wifi(call, optional=True)}
        return found | ({"lookup": await call.hs("network.lookUp", host=name, deadline=35)} if name else {})

    if not name:
        return Plan("List the network adapters.", {}, run, undo="It changes nothing.")
    warnings = ["Whoever runs that domain's name servers will see the name."]
    return Plan(
        "Look a host name up.", {"Host": name}, run, undo=None, warnings=warnings, subjects=[Subject("host", name)]
    )


@single(Tier.READ, effects=["read_wifi_name"])
async def hs_wifi(call: Call) -> object:
    """Wi-Fi state and nearby networks.

    A scan takes some seconds. A null `network` or `nearby` means unknown, not none.
    """
    state = await wifi(call) or {}
    found = await call.hs("network.scan", deadline=30) if state["power"] else []
    if found is False:
        return state | {"nearby": None, "note": "The scan failed. Try again shortly."}
    named = sorted((each for each in found if each.get("network")), key=itemgetter("signal_dbm"))
    if found and not named:
        return state | {"nearby": None, "note": UNKNOWN}
    strongest = {each["network"]: each for each in named}
    return state | {"nearby": sorted(strongest.values(), key=itemgetter("signal_dbm"), reverse=True)}


@tool.action(Tier.OBSERVE)
async def wifi_status(call: Call) -> object:
    """Is Wi-Fi on?"""
    return {"power": (await call.hs("network.wifi"))["power"]}


@tool.action(Tier.READ, effects=["read_wifi_name"])
async def wifi_network(call: Call) -> object:
    """Name the network.

    With Wi-Fi on, a null `network` means unknown, not disconnected.
    """
    return await wifi(call)


@tool.action(Tier.CONTROL)
async def wifi_on(call: Call) -> object:
    """Turn Wi-Fi on."""
    return await call.hs("network.wifiOn")


@tool.action(Tier.PROTECTED)
async def wifi_off(call: Call) -> Plan:
    """Turn it off."""

    async def run() -> object:
        await call.hs("network.wifiOff")
        return {"requested": "wifi_off", "note": "It starts in a second. macOS may require an administrator for it."}

    return Plan("Turn Wi-Fi off.", {}, run, undo="Turn it on again, at the Mac.", cuts_link=True)


@tool.action(Tier.CONTROL)
async def bluetooth_on(call: Call) -> object:
    """Turn Bluetooth on.

    This needs `brew install blueutil`.
    """
    return await _bluetooth(call, 1)


@tool.action(Tier.PROTECTED)
async def bluetooth_off(call: Call) -> Plan:
    """Turn it off.

    This needs `brew install blueutil`.
    """
    warnings = ["A Bluetooth keyboard, mouse or trackpad will stop working."]
    return Plan("Turn Bluetooth off.", {}, lambda: _bluetooth(call, 0), undo="Turn it on again.", warnings=warnings)


async def interfaces(call: Call) -> list[dict[str, Any]]:
    """A public address tells where the owner is, so it needs `read`."""
    found: list[dict[str, Any]] = await call.hs("network.interfaces")
    for each in found:
        for family in ("ipv4", "ipv6"):
            shown = [
                address for address in each[family] if call.may_read or not ipaddress.ip_address(address).is_global
            ]
            if shown != each[family]:
                each |= {family: shown, "note": "Public addresses need the read tier."}
    return sorted(found, key=lambda each: (not each["primary"], each["interface"]))


async def wifi(call: Call, optional: bool = False) -> dict[str, Any] | None:
    """None on a Mac without Wi-Fi, which is an error unless `optional`."""
    state: dict[str, Any] = await call.hs("network.wifi", optional=optional)
    if not state:
        return None
    network = state.pop("network", None)
    if not call.may_read:
        return state
    return state | {"network": network} | ({"note": UNKNOWN} if state["power"] and network is None else {})


def _host_name(typed: str) -> str:
    try:
        name = typed.strip().encode("idna").decode().lower()
    except UnicodeError:
        name = ""
    if len(name) > 253 or not re.fullmatch(r"[a-z0-9_][a-z0-9_.-]*|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*", name):
        raise CallError("invalid_arguments", "That is not a host name.", "Give one such as example.com, with no URL.")
    return name


async def _bluetooth(call: Call, power: int) -> object:
    hint = "Ask the owner to allow the gateway in System Settings > Privacy & Security > Bluetooth."
    switched = await call.command(Brewed("blueutil"), Flag("--power"), power)
    if switched.status == _BLUEUTIL_DENIED:
        raise CallError("permission_needed", "macOS does not let the gateway use Bluetooth.", hint)
    switched.check()
    if (await call.command(Brewed("blueutil"), Flag("--power"))).text().strip() != str(power):
        raise CallError("failed", "Bluetooth did not take the change.", hint)
    return {"power": bool(power)}
