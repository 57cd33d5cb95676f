"""Music's library and playlists. Their names are private, and their ids are Music's persistent ones."""

from typing import Any

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.lists import Cursor, Limit, fold, page, pick
from gateway.tools.plan import Plan
from gateway.tools.players.controls import music as tool
from gateway.tools.players.music import current
from gateway.tools.players.player import MUSIC
from gateway.workers.applescript import AppError, Kind, Ref, Term, its
from gateway.workers.applescript.failures import NO_SUCH_OBJECT

Row = dict[str, Any]

_ID = "persistent ID"
_WRITE_DENIED = -10006
_PLAYLISTS = MUSIC.app.every("playlist")
_TRACKS = MUSIC.app.every("track")


@tool.action(Tier.READ)
async def list_playlists(call: Call, limit: Limit = 50, cursor: Cursor | None = None) -> object:
    """List playlists."""
    return page(await _playlists(call), limit, cursor, lambda row: {"id": row[_ID], "name": row["name"]})


@tool.action(Tier.READ)
async def search(call: Call, query: Name, limit: Limit = 20, cursor: Cursor | None = None) -> object:
    """Find library songs.

    The query is part of a title, an artist or an album.
    """
    title, artist, album = (its.prop(name).test("contains", query) for name in ("name", "artist", "album"))

    def show(row: Row) -> object:
        return {"id": row[_ID], "title": row["name"], "artist": row["artist"], "album": row["album"]}

    return page(await _tracks(call, _TRACKS.whose(title | artist | album)), limit, cursor, show)


@tool.action(Tier.CONTROL, effects=["music_play"])
async def play_song(call: Call, name: Name) -> object:
    """Play a song by title or id."""
    likely = _TRACKS.whose(its.prop("name").test("contains", name) | its.prop(_ID).test("=", name))
    song = _pick(call, "song", name, await _tracks(call, likely))
    await call.send(_TRACKS.by_id(song["id"]).do("play"))
    return await MUSIC.settle(
        call, lambda now: now["state"] == "playing" and (now["track"] or {}).get("id") == song[_ID], "play it"
    )


@tool.action(Tier.CONTROL, effects=["music_play"])
async def play_playlist(call: Call, name: Name) -> object:
    """Play a playlist."""
    playlist = _pick(call, "playlist", name, await _playlists(call))
    await call.send(_PLAYLISTS.by_id(playlist["id"]).do("play"))
    status = await MUSIC.settle(call, lambda now: now["state"] == "playing", "play it")
    await MUSIC.until(lambda: call.send(MUSIC.app.prop("current playlist").get(_ID)), playlist[_ID].__eq__, "play it")
    return status


@tool.action(Tier.WRITE)
async def create_playlist(call: Call, name: Name) -> Plan:
    """Make a playlist."""

    async def run() -> object:
        made = await call.send(MUSIC.app.make("user playlist", {"name": name}))
        found = [row for row in await _playlists(call) if row["id"] == made.key and fold(row["name"]) == fold(name)]
        if not found:
            raise CallError("failed", "Music did not make the playlist.", "List the playlists before you try again.")
        return {"id": found[0][_ID], "name": name}

    return Plan("Make an empty playlist.", {"Name": name}, run, undo="Delete the playlist.")


@tool.action(Tier.WRITE, protected_if="Music reports the playlist as shared")
async def add_to_playlist(call: Call, playlist_name: Name) -> Plan:
    """Add the current track.

    It must be in the library. Whether Music's `shared` flag covers collaborative playlists is unconfirmed.
    """
    playlist, ref = await _filled_by_hand(call, playlist_name)
    track, facts = await current(call)
    shared = await call.send(ref.get("shared")) is not False

    async def run() -> object:
        before = await call.send(ref.count("track"))
        try:
            await call.send(track.do("duplicate", to=ref))
        except AppError as error:
            if error.number != _WRITE_DENIED:
                raise
            hint = "It takes only songs that are in the library. Ask the owner to add the song there first."
            raise CallError("conflict", "Music refused to add the song to that playlist.", hint) from None
        await MUSIC.until(lambda: call.send(ref.count("track")), lambda count: count > before, "add the song")
        return {"added": facts["Song"], "playlist": playlist[_ID]}

    facts |= {"Playlist": playlist["name"]}
    pin = {"playlist_name": playlist[_ID]}
    return Plan("Add a song to a playlist.", facts, run, undo="Remove it again.", pin=pin, protected=shared)


@tool.action(Tier.PROTECTED)
async def remove_from_playlist(call: Call, track_name: Name, playlist_name: Name) -> Plan:
    """Remove a song from it.

    The song stays in the library. If it is in the playlist twice, the later one goes.
    """
    playlist, ref = await _filled_by_hand(call, playlist_name)
    entries = await _tracks(call, ref.every("track"))
    song = _pick(call, "song", track_name, list({row[_ID]: row for row in entries}.values()))

    async def run() -> object:
        await call.send(ref.every("track").by_id(song["id"]).delete())
        await MUSIC.until(lambda: call.send(ref.count("track")), lambda count: count < len(entries), "remove the song")
        return {"removed": song[_ID], "playlist": playlist[_ID]}

    facts = {"Song": song["name"], "Artist": song["artist"] or "", "Playlist": playlist["name"]}
    pin = {"track_name": song[_ID], "playlist_name": playlist[_ID]}
    return Plan("Remove a song from a playlist.", facts, run, undo="Add it again in Music.", pin=pin)


@tool.action(Tier.PROTECTED)
async def delete_playlist(call: Call, name: Name) -> Plan:
    """Delete a playlist.

    Its songs stay in the library. A folder of playlists is refused.
    """
    playlist, ref = await _editable(call, name)

    async def run() -> object:
        await call.send(ref.delete())
        await MUSIC.until(lambda: call.send(ref.exists()), lambda there: not there, "delete the playlist")
        return {"deleted": playlist[_ID]}

    facts = {"Playlist": playlist["name"], "Songs": str(await call.send(ref.count("track")))}
    return Plan("Delete a playlist.", facts, run, undo=None, pin={"name": playlist[_ID]})


async def _playlists(call: Call) -> list[Row]:
    rows: list[Row] = await call.send(_PLAYLISTS.read("name", _ID, "class", "special kind"))
    return [row for row in rows if row["class"] != Kind("library playlist")]


async def _editable(call: Call, wanted: str) -> tuple[Row, Ref]:
    """Only one of the owner's own. Removing a song from a built-in playlist would remove it from the library."""
    playlist = _pick(call, "playlist", wanted, await _playlists(call))
    if playlist["class"] != Kind("user playlist") or playlist["special kind"] != Term("none"):
        raise CallError(
            "conflict", "That is a folder, or a playlist that Music manages.", "Name one that the owner made."
        )
    return playlist, MUSIC.app.every("user playlist").by_id(playlist["id"])


async def _filled_by_hand(call: Call, wanted: str) -> tuple[Row, Ref]:
    """A smart playlist passes for an ordinary one, but is a view of the library as the built-in ones are."""
    playlist, ref = await _editable(call, wanted)
    if await call.send(ref.get("smart")) is not False:
        raise CallError("conflict", "That is a smart playlist, whose rules choose its songs.", "Name an ordinary one.")
    return playlist, ref


async def _tracks(call: Call, tracks: Ref) -> list[Row]:
    try:
        rows: list[Row] = await call.send(tracks.read("name", _ID, "artist", "album"), deadline=45)
    except AppError as error:
        # Music's way of saying that a list is empty, which `exists` confirms.
        if error.number == NO_SUCH_OBJECT and not await call.send(tracks.exists()):
            return []
        raise
    return rows


def _pick(call: Call, kind: str, wanted: str, rows: list[Row]) -> Row:
    return pick(call, kind, wanted, rows, lambda row: row["name"] or "", lambda row: row[_ID])
