"""What only Music's player does."""

from typing import NoReturn

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.plan import Plan
from gateway.tools.players.controls import music as tool
from gateway.tools.players.player import MUSIC
from gateway.workers.applescript import Ref, Term
from gateway.workers.commands import Flag

_STATION = "music://music.apple.com/us/station/apple-music-1/ra.978194965"
_CURRENT = MUSIC.app.prop("current track")


@tool.action(Tier.CONTROL, effects=["music_pause"])
async def stop(call: Call) -> object:
    """Stop."""
    return await MUSIC.transport(call, "stop")


@tool.action(Tier.CONTROL)
async def restart(call: Call) -> object:
    """Back to the track's start."""
    if (await MUSIC.status(call))["position"] is None:
        raise CallError("not_found", "Music has no current track.", "Play one first.")
    return {"position": await MUSIC.set(call, "player position", 0, margin=3)}


@tool.action(Tier.CONTROL)
async def shuffle_on(call: Call) -> object:
    """Shuffle."""
    return {"shuffle": await MUSIC.set(call, "shuffle enabled", True)}


@tool.action(Tier.CONTROL)
async def shuffle_off(call: Call) -> object:
    """Play in order."""
    return {"shuffle": await MUSIC.set(call, "shuffle enabled", False)}


@tool.action(Tier.CONTROL)
async def repeat_off(call: Call) -> object:
    """Stop repeating."""
    return await _repeat(call, "off")


@tool.action(Tier.CONTROL)
async def repeat_one(call: Call) -> object:
    """Repeat the track."""
    return await _repeat(call, "one")


@tool.action(Tier.CONTROL)
async def repeat_all(call: Call) -> object:
    """Repeat the list."""
    return await _repeat(call, "all")


@tool.action(Tier.OBSERVE)
async def get_lyrics(call: Call) -> object:
    """The track's stored lyrics.

    They are null for most streamed songs, whose lyrics Music does not give out.
    """
    track = await MUSIC.track(call)
    return {"title": track["title"], "lyrics": await call.send(_CURRENT.get("lyrics").without_launching()) or None}


@tool.action(Tier.CONTROL, effects=["music_play"])
async def radio(call: Call) -> object:
    """Play Apple Music 1.

    That opening the station's address starts it is unconfirmed. If it does not, the answer is `failed`.
    """
    before = await MUSIC.status(call)
    (await call.command("/usr/bin/open", Flag("-b"), "com.apple.Music", _STATION)).check()

    async def status() -> dict[str, object]:
        return await MUSIC.status(call)

    def started(now: dict[str, object]) -> bool:
        return now["state"] == "playing" and (now["track"] is None or now["track"] != before["track"])

    return await MUSIC.until(status, started, "start the station")


@tool.action(Tier.CONTROL)
async def queue_next(call: Call, name: Name) -> NoReturn:
    """Music has no command for its queue. `play_song` starts a song at once."""
    raise CallError("unsupported", "Music offers no way to add to its queue.", "Use play_song to start it now.")


@tool.action(Tier.WRITE)
async def love(call: Call) -> Plan:
    """Favourite the track."""
    return await _mark(call, "favorited", "Mark the current song as a favourite.")


@tool.action(Tier.WRITE)
async def dislike(call: Call) -> Plan:
    """Suggest less like it."""
    return await _mark(call, "disliked", "Mark the current song as disliked.")


async def current(call: Call) -> tuple[Ref, dict[str, str]]:
    """The current track, by a reference that still means it when the next one has begun, and the facts about it."""
    await MUSIC.track(call)
    track: Ref = await call.send(_CURRENT.get().without_launching())
    row = await call.send(track.read("name", "artist"))
    return track, {"Song": row["name"] or "", "Artist": row["artist"] or ""}


async def _mark(call: Call, flag: str, summary: str) -> Plan:
    track, facts = await current(call)

    async def run() -> object:
        await call.send(track.set(flag, True))
        await MUSIC.until(lambda: call.send(track.get(flag)), bool, "keep the mark")
        return {"title": facts["Song"], flag: True}

    return Plan(summary, facts, run, undo="Take the mark off in Music.")


async def _repeat(call: Call, mode: str) -> object:
    await MUSIC.set(call, "song repeat", Term(mode, of="eRpt"))
    return {"repeat": mode}
