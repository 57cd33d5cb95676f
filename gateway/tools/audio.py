"""Sound devices, volume and muting. `hs_audio_volume` and `apple_volume` are two names for one implementation."""

from functools import partial
from operator import itemgetter
from typing import Annotated, Any, Literal

from pydantic import Field

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.action import Effect, Lower, Tool, single
from gateway.tools.call import Call
from gateway.tools.lists import pick
from gateway.tools.plan import Plan

Percent = Annotated[float, Field(ge=0, le=100)]
Direction = Literal["output", "input"]

STEP = 10
_UNDO = "Undo sets it back, unless it has been changed."

volume = Tool("apple_volume", "Output volume, 0 to 100.")


@single(
    Tier.CONTROL,
    lower=Lower(Tier.OBSERVE, without=("volume", "muted")),
    protected_if="it unmutes or raises the microphone",
    effects=[
        Effect("read_volume", lambda given: given["volume"] is None and given["muted"] is None),
        Effect("set_volume", lambda given: given["direction"] == "output" and given["volume"] is not None),
        Effect("mute", lambda given: given["direction"] == "output" and given["muted"] is True),
        Effect("unmute", lambda given: given["direction"] == "output" and given["muted"] is False),
    ],
)
async def hs_audio_volume(
    call: Call, volume: Percent | None = None, muted: bool | None = None, direction: Direction = "output"
) -> Plan:
    """Read or set volume and muting."""
    if volume is None and muted is None:
        return Plan(
            f"Read the {direction} volume.", {}, partial(default_device, call, direction), undo="It changes nothing."
        )
    facts = {} if volume is None else {"Volume": f"{volume:g}"}
    if muted is not None:
        facts["Muted"] = "yes" if muted else "no"
    run = partial(_change, call, direction, volume=volume, muted=muted)
    if direction == "output":
        return Plan("Change the speaker's volume.", facts, run, undo=_UNDO)
    now = await default_device(call, direction)
    opens = muted is False or (volume is not None and now["volume"] is not None and volume > now["volume"])
    return Plan(
        "Unmute or raise the microphone." if opens else "Mute or lower the microphone.",
        {"Microphone": now["device"], **facts},
        partial(run, uid=now["uid"], onlyLower=not opens),
        undo=_UNDO,
        state=now["uid"],
        warnings=["Whatever is recording, or on a call, will hear the room."] if opens else [],
        protected=opens,
    )


@single(Tier.OBSERVE, effects=["list_audio_devices"])
async def hs_audio_devices(call: Call) -> object:
    """List speakers and microphones."""
    return await devices(call)


@single(Tier.CONTROL, protected_if="it switches the microphone")
async def hs_audio_set_device(
    call: Call, name: Annotated[str, Field(min_length=1, max_length=1000)], direction: Direction = "output"
) -> Plan:
    """Choose a speaker or microphone.

    `name` is a device's name, a part that only one name has, or its `uid`.
    """
    known = (await devices(call))[direction]
    device = pick(call, f"{direction} device", name, known, itemgetter("device"), itemgetter("uid"), private=False)

    async def run() -> object:
        return _whole(await call.hs("audio.choose", direction=direction, uid=device["uid"]))

    listens = direction == "input"
    return Plan(
        "Switch the microphone." if listens else "Switch the speaker.",
        {"Device": device["device"]},
        run,
        undo="Switch it back.",
        pin={"name": device["uid"]},
        warnings=["Whatever is recording, or on a call, will hear through this device."] if listens else [],
        protected=listens,
    )


@volume.action(Tier.OBSERVE, effects=["read_volume"])
async def get(call: Call) -> object:
    """Read it."""
    return await default_device(call, "output")


@volume.action(Tier.CONTROL, effects=["set_volume"])
async def set_(call: Call, level: Percent) -> object:
    """Set it."""
    return await _change(call, "output", volume=level)


@volume.action(Tier.CONTROL, effects=["set_volume"])
async def up(call: Call) -> object:
    """Raise it by 10."""
    return await _change(call, "output", step=STEP)


@volume.action(Tier.CONTROL, effects=["set_volume"])
async def down(call: Call) -> object:
    """Lower it by 10."""
    return await _change(call, "output", step=-STEP)


@volume.action(Tier.CONTROL, effects=["mute"])
async def mute(call: Call) -> object:
    """Silence the output."""
    return await _change(call, "output", muted=True)


@volume.action(Tier.CONTROL, effects=["unmute"])
async def unmute(call: Call) -> object:
    """Restore the output."""
    return await _change(call, "output", muted=False)


@volume.action(Tier.OBSERVE, effects=["read_volume"])
async def info(call: Call) -> object:
    """Read output and input levels."""
    return {direction: _whole(state) if state else None for direction, state in (await call.hs("audio.both")).items()}


@volume.inverse(like="set")
async def set_back(call: Call, left: dict[str, Any], back: dict[str, Any]) -> Plan:
    plan = await _setting_back(call, "output", left, back)
    plan.effects = ["mute" if back["muted"] else "unmute"] if "muted" in back else []
    return plan


@hs_audio_volume.inverse(like=None)
async def set_input_back(call: Call, left: dict[str, Any], back: dict[str, Any]) -> Plan:
    return await _setting_back(call, "input", left, back)


async def _setting_back(call: Call, direction: Direction, left: dict[str, Any], back: dict[str, Any]) -> Plan:
    if await default_device(call, direction) != left:
        raise CallError("conflict", "The device or its level has been changed since.", "Set it by hand.")
    plan: Plan = await hs_audio_volume.actions[None].handler(call, direction=direction, **back)
    return plan


async def devices(call: Call) -> dict[str, list[dict[str, Any]]]:
    found = await call.hs("audio.devices")
    return {direction: [_whole(device) for device in found[direction]] for direction in ("output", "input")}


async def default_device(call: Call, direction: Direction) -> dict[str, Any]:
    return _whole(await call.hs("audio.get", direction=direction))


async def _change(call: Call, direction: Direction, **change: Any) -> dict[str, Any]:
    states = await call.hs("audio.set", direction=direction, **change)
    was, now = _whole(states["was"]), _whole(states["now"])
    if back := {name: was[name] for name in ("volume", "muted") if was[name] != now[name]}:
        words = [
            f"volume {value}" if name == "volume" else "muted" if value else "not muted" for name, value in back.items()
        ]
        what = f"Set {was['device']} back to {' and '.join(words)}."
        call.remember(what, set_back if direction == "output" else set_input_back, left=now, back=back)
    return now


def _whole(state: dict[str, Any]) -> dict[str, Any]:
    """A device without a control has null for it."""
    return {"volume": None, "muted": None} | state
