"""What only Spotify does. It plays by URI, and tells nothing of playlists, likes or search results."""

import re
from typing import NoReturn
from urllib.parse import quote

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.players.controls import spotify as tool
from gateway.tools.players.player import SPOTIFY, Status
from gateway.workers.commands import Flag

_ADDRESS = re.compile(
    r"(?:spotify:|https://open\.spotify\.com/(?:intl-[a-z-]+/)?)"
    r"(track|episode|album|artist|playlist|show)[:/]([0-9A-Za-z]{22})(?:\?\S*)?"
)


@tool.action(Tier.CONTROL, effects=["spotify_play", "spotify_pause"])
async def playpause(call: Call) -> object:
    """Toggle."""
    return await SPOTIFY.transport(call, "playpause")


@tool.action(Tier.CONTROL)
async def shuffle(call: Call) -> object:
    """Toggle shuffle."""
    before = await call.send(SPOTIFY.app.get("shuffling").without_launching())
    return {"shuffle": await SPOTIFY.set(call, "shuffling", not before)}


@tool.action(Tier.CONTROL)
async def repeat_on(call: Call) -> object:
    """Repeat."""
    return {"repeat": await SPOTIFY.set(call, "repeating", True)}


@tool.action(Tier.CONTROL)
async def repeat_off(call: Call) -> object:
    """Stop repeating."""
    return {"repeat": await SPOTIFY.set(call, "repeating", False)}


@tool.action(Tier.OBSERVE, effects=["spotify_status"])
async def current_album(call: Call) -> object:
    """The track's album."""
    return {"album": (await SPOTIFY.track(call))["album"]}


@tool.action(Tier.OBSERVE, effects=["spotify_status"])
async def current_artist(call: Call) -> object:
    """The track's artist."""
    return {"artist": (await SPOTIFY.track(call))["artist"]}


@tool.action(Tier.CONTROL, effects=["spotify_play"])
async def play_track(call: Call, uri: Name) -> object:
    """Play a spotify: URI.

    It can name a track, episode, album, artist, playlist or show. An open.spotify.com link does as well.
    """
    return await _play(call, uri, "uri should be like spotify:track: and 22 letters and digits.")


@tool.action(Tier.CONTROL, effects=["spotify_play"])
async def play_playlist(call: Call, name: Name) -> object:
    """Play a playlist's URI or link.

    Spotify cannot find a playlist by its name. `search` shows the matches in the app.
    """
    return await _play(
        call, name, "Spotify cannot find a playlist by name. Give its spotify:playlist: URI or its link."
    )


@tool.action(Tier.CONTROL)
async def search(call: Call, query: Name) -> object:
    """Show a search in the app.

    Spotify gives no results back.
    """
    address = f"spotify:search:{quote(query, safe='')}"
    (await call.command("/usr/bin/open", Flag("-b"), "com.spotify.client", address)).check()
    return {"shown_in": "Spotify"}


@tool.action(Tier.CONTROL)
async def list_playlists(call: Call) -> NoReturn:
    """Spotify tells nothing of playlists. `play_playlist` takes a playlist's URI or link."""
    raise CallError("unsupported", "Spotify does not tell its playlists.", "Use play_playlist with a playlist's link.")


@tool.action(Tier.WRITE)
async def like(call: Call) -> NoReturn:
    """Spotify's `starred` is read-only. Save the id from `now_playing` in a note instead."""
    raise CallError("unsupported", "Spotify offers no way to like a track.", "Save the id from now_playing in a note.")


async def _play(call: Call, typed: str, complaint: str) -> Status:
    found = _ADDRESS.fullmatch(typed.strip())
    if found is None:
        raise CallError("invalid_arguments", complaint, "")
    uri, before = f"spotify:{found[1]}:{found[2]}", await SPOTIFY.status(call)
    await call.send(SPOTIFY.app.do("play track", uri))

    def started(now: Status) -> bool:
        if now["state"] != "playing" or now["track"] is None:
            return False
        # The id of what plays can differ from the one asked for, where Spotify has another release in this country.
        return bool(
            now["track"]["id"] == uri or now["track"] != before["track"] or now["position"] < before["position"]
        )

    return await SPOTIFY.settle(call, started, "play that")
