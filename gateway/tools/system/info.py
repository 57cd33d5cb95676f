"""`apple_sysinfo`, and the two Hammerspoon tools that describe the machine."""

import asyncio
import re
from ipaddress import ip_address, ip_network
from operator import itemgetter
from typing import Any

from gateway import clock
from gateway.agents import Tier
from gateway.tools import audio
from gateway.tools.action import Tool, single
from gateway.tools.call import Call
from gateway.tools.lists import Limit
from gateway.tools.system import network, reports
from gateway.workers.commands import Flag

PROFILER = "/usr/sbin/system_profiler"
_TAILSCALE = (ip_network("100.64.0.0/10"), ip_network("fd7a:115c:a1e0::/48"))

tool = Tool("apple_sysinfo")


@single(Tier.OBSERVE)
async def hs_machine_status(call: Call) -> object:
    """Power, display, Wi-Fi and sound.

    The Wi-Fi name needs `read`.
    """
    status = await call.hs("machine.status")
    return {**status, "wifi": await network.wifi(call, optional=True), "audio": await audio.info(call)}


@single(Tier.OBSERVE)
async def hs_peripherals(call: Call) -> object:
    """List USB devices, cameras, disks."""
    return await call.hs("machine.peripherals")


@tool.action(Tier.OBSERVE, resource="apple://system-info")
async def summary(call: Call) -> object:
    """Battery, disk, load, memory."""
    power, used = await battery(call), await memory(call)
    space, since = await asyncio.gather(disk(call), uptime(call))
    return {"battery": power, "disk": space, "memory": used, "uptime": since}


@tool.action(Tier.OBSERVE)
async def battery(call: Call) -> object:
    """Charge, source."""
    return await call.hs("machine.battery")


@tool.action(Tier.OBSERVE)
async def disk(call: Call) -> object:
    """Free space.

    That of the startup disk. What macOS could purge counts as used.
    """
    return reports.disk((await call.command("/bin/df", Flag("-k"), "/")).text())


@tool.action(Tier.OBSERVE)
async def uptime(call: Call) -> object:
    """And load."""
    booted, load = await _sysctl(call, "kern.boottime", "vm.loadavg")
    with reports.understanding("sysctl"):
        since = int(re.findall(r"\bsec = (\d+)", booted)[0])
    return {"booted_at": clock.iso(since), "seconds": int(clock.now() - since), "load_averages": _load(load)}


@tool.action(Tier.OBSERVE)
async def cpu(call: Call) -> object:
    """Chip, cores, load."""
    names = ("machdep.cpu.brand_string", "machdep.cpu.core_count", "machdep.cpu.thread_count", "vm.loadavg")
    name, cores, threads, load = await _sysctl(call, *names)
    return {"name": name, "cores": int(cores), "threads": int(threads), "load_averages": _load(load)}


@tool.action(Tier.OBSERVE)
async def memory(call: Call) -> object:
    """Size and use.

    `used_bytes` is apps', wired and compressed memory together.
    """
    counts = await call.hs("machine.memory")
    pages = {
        "app": counts["anonymousPages"] - counts["pagesPurgeable"],
        "wired": counts["pagesWiredDown"],
        "compressed": counts["pagesUsedByVMCompressor"],
    }
    pages |= {"used": sum(pages.values()), "cached": counts["fileBackedPages"], "free": counts["pagesFree"]}
    return {"total_bytes": counts["memSize"]} | {f"{kind}_bytes": n * counts["pageSize"] for kind, n in pages.items()}


@tool.action(Tier.READ, crosses=["app"])
async def top_processes(call: Call, limit: Limit = 10) -> object:
    """The busiest.

    Command lines often hold passwords and tokens, so they are never read. A name is the kernel's, cut at 16 characters.
    """
    found = reports.processes((await call.command("/bin/ps", Flag("-axo"), "pid=,pcpu=,rss=,ucomm=")).text())
    busiest = sorted(found, key=itemgetter("cpu_percent", "memory_bytes"), reverse=True)
    return {"processes": busiest[:limit], "total": len(found)}


@tool.action(Tier.READ)
async def ip(call: Call) -> object:
    """Own addresses.

    No outside service is asked, so `public` has only what the Mac itself holds, and not its router's address.
    """
    found: dict[str, list[str]] = {"lan": [], "public": [], "tailscale": []}
    for each in await network.interfaces(call):
        for address in map(ip_address, each["ipv4"] + each["ipv6"]):
            # Carriers use the same IPv4 range, though not on a tunnel.
            if each["interface"].startswith("utun") and any(address in block for block in _TAILSCALE):
                found["tailscale"].append(str(address))
            elif not (address.is_loopback or address.is_link_local):
                found["public" if address.is_global else "lan"].append(str(address))
    return {**found, "note": "A router's public address is not known here: no outside service is asked."}


@tool.action(Tier.OBSERVE)
async def network_interfaces(call: Call) -> object:
    """Adapters.

    Public addresses need `read`.
    """
    return {"interfaces": await network.interfaces(call)}


@tool.action(Tier.OBSERVE)
async def macos_version(call: Call) -> object:
    """And build."""
    host = await call.hs("machine.host")
    return {"version": host["macos"], "build": host.get("build")}


@tool.action(Tier.OBSERVE)
async def hostname(call: Call) -> object:
    """The Mac's names."""
    return {"name": (await call.hs("machine.host"))["name"], "hostname": (await _sysctl(call, "kern.hostname"))[0]}


@tool.action(Tier.OBSERVE)
async def displays(call: Call) -> object:
    """With pixel sizes."""
    return {"displays": await call.hs("machine.displays")}


@tool.action(Tier.OBSERVE)
async def resolution(call: Call) -> object:
    """Desktop bounds.

    The rectangle, in points, that holds every screen.
    """
    screens = await call.hs("machine.displays")
    bounds = {}
    for start, size in (("x", "width"), ("y", "height")):
        bounds[start] = min((each[start] for each in screens), default=0)
        bounds[size] = max((each[start] + each[size] for each in screens), default=0) - bounds[start]
    return bounds | {"screens": len(screens)}


@tool.action(Tier.OBSERVE, effects=["list_audio_devices"])
async def audio_devices(call: Call) -> object:
    """List them."""
    return await audio.devices(call)


@tool.action(Tier.OBSERVE)
async def usb_devices(call: Call) -> object:
    """List them."""
    return {"devices": await call.hs("machine.usb")}


@tool.action(Tier.OBSERVE)
async def bluetooth_devices(call: Call) -> object:
    """List them."""
    return reports.bluetooth((await call.command(PROFILER, Flag("-json"), "SPBluetoothDataType")).text())


@tool.action(Tier.OBSERVE)
async def printers(call: Call) -> object:
    """List them."""
    return {"printers": (await call.command("/usr/bin/lpstat", Flag("-e"))).text().split()}


@tool.action(Tier.OBSERVE)
async def model(call: Call) -> object:
    """Kind of Mac."""
    return await _hardware(call, name="Model Name", identifier="Model Identifier", memory="Memory")


@tool.action(Tier.READ)
async def serial_number(call: Call) -> object:
    """The Mac's."""
    return await _hardware(call, serial_number="Serial Number (system)")


async def _hardware(call: Call, **labels: str) -> dict[str, Any]:
    found = reports.fields((await call.command(PROFILER, "SPHardwareDataType")).text())
    with reports.understanding("system_profiler"):
        return {key: found[label] for key, label in labels.items()}


async def _sysctl(call: Call, *names: str) -> list[str]:
    found = reports.fields((await call.command("/usr/sbin/sysctl", *names)).text())
    with reports.understanding("sysctl"):
        return [found[name] for name in names]


def _load(value: str) -> list[float]:
    with reports.understanding("sysctl"):
        return [float(each) for each in value.strip("{}").split()]
