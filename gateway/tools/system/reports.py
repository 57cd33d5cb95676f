"""Reading what the system's commands print."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import orjson

from gateway.errors import CallError


@contextmanager
def understanding(program: str) -> Iterator[None]:
    try:
        yield
    except LookupError, ValueError, TypeError, AttributeError:
        message = f"{program} answered in a form that the gateway does not know."
        raise CallError("failed", message, "Tell the owner.") from None


def fields(printed: str) -> dict[str, str]:
    """The `name: value` lines of sysctl and system_profiler."""
    return dict(re.findall(r"^ *([^:\n]+): (.*\S)", printed, re.MULTILINE))


def disk(printed: str) -> dict[str, int]:
    """df's first volume. Its own `Used` leaves out the other volumes of an APFS container, the owner's data too."""
    with understanding("df"):
        heading, row, *_ = printed.splitlines()
        block = int(heading.split()[1].removesuffix("-blocks"))
        total, _used, free = (int(column) * block for column in row.split()[1:4])
        return {"total_bytes": total, "used_bytes": total - free, "free_bytes": free}


def processes(printed: str) -> list[dict[str, Any]]:
    with understanding("ps"):
        rows = [line.split(None, 3) for line in printed.splitlines()]
        return [
            {"pid": int(pid), "name": "".join(name).strip(), "cpu_percent": float(cpu), "memory_bytes": int(rss) * 1024}
            for pid, cpu, rss, *name in rows
        ]


def bluetooth(printed: str) -> dict[str, Any]:
    """Without addresses and serial numbers, by which a device can be followed."""
    with understanding("system_profiler"):
        (report,) = orjson.loads(printed)["SPBluetoothDataType"]
        devices = [
            {"name": name, "kind": about.get("device_minorType"), "connected": group == "device_connected"}
            for group in ("device_connected", "device_not_connected")
            for entry in report.get(group, ())
            for name, about in entry.items()
        ]
        return {"power": report["controller_properties"]["controller_state"] == "attrib_on", "devices": devices}
