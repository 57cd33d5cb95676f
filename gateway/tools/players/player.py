"""What Music and Spotify have in common. Each change is read back, since both report success for anything."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from gateway.errors import CallError
from gateway.tools import waiting
from gateway.tools.call import Call
from gateway.workers.applescript import AppError, NotRunning, Ref, Term, application
from gateway.workers.applescript.failures import NO_SUCH_OBJECT, NOT_INSTALLED

Status = dict[str, Any]
Transport = Literal["play", "pause", "playpause", "stop", "next track", "previous track"]

_UNKNOWN_TYPE = -1731

SETTLE_SECONDS = 3.0
"""A player's state follows a command after about a quarter of a second, and a stream takes longer."""


@dataclass(frozen=True)
class Player:
    name: str
    app: Ref
    track_id: str
    ticks_per_second: int
    """Of a track's `duration`."""

    async def status(self, call: Call) -> Status:
        """Never launches the player."""
        try:
            return await self._status(call)
        except (NotRunning, AppError) as error:
            if isinstance(error, AppError) and error.number != NOT_INSTALLED:
                raise
            return {"player": self.name, "state": "not running", "position": None, "track": None}

    async def track(self, call: Call) -> dict[str, Any]:
        status = await self.status(call)
        track: dict[str, Any] | None = status["track"]
        if track is None and status["position"] is not None:
            message = f"{self.name.title()} does not tell which track this is."
            raise CallError("not_found", message, "Music tells neither of a station nor of a song outside its library.")
        if track is None:
            raise CallError("not_found", f"{self.name.title()} has no current track.", "Play one first.")
        return track

    async def transport(self, call: Call, command: Transport, launch: bool = False) -> Status:
        before = await self._status(call, launch)
        await call.send(self.app.do(command).without_launching())
        return await self.settle(call, lambda now: _took(command, before, now), f"carry out “{command}”")

    async def set(self, call: Call, name: str, value: object, margin: int = 0) -> Any:
        """Sets a property of the running player, and gives what it then is."""
        await call.send(self.app.set(name, value).without_launching())

        def holds(now: Any) -> bool:
            return bool(abs(now - value) <= margin if margin else now == value)

        return await self.until(lambda: call.send(self.app.get(name).without_launching()), holds, f"change its {name}")

    async def settle(self, call: Call, holds: Callable[[Status], object], what: str) -> Status:
        return await self.until(lambda: self._status(call), holds, what)

    async def until[T](self, read: Callable[[], Awaitable[T]], holds: Callable[[T], object], what: str) -> T:
        async def held() -> tuple[T] | None:
            return (now,) if holds(now := await read()) else None

        if not (found := await waiting.until(SETTLE_SECONDS, held)):
            raise CallError("failed", f"{self.name.title()} did not {what}.", "Look at what it is doing now.")
        return found[0]

    async def _status(self, call: Call, launch: bool = False) -> Status:
        asked = self.app.read("player state", "player position")
        player = await call.send(asked if launch else asked.without_launching())
        state = player["player state"].name if isinstance(player["player state"], Term) else "unknown"
        track = None if state == "stopped" else await self._track(call)
        position = None if state == "stopped" else player["player position"]
        return {"player": self.name, "state": state, "position": position and round(position, 1), "track": track}

    async def _track(self, call: Call) -> dict[str, Any] | None:
        asked = self.app.prop("current track").read(self.track_id, "name", "artist", "album", "duration")
        try:
            row = await call.send(asked.without_launching())
        except AppError as error:
            # Music has no current track on a station, nor from macOS 26 for a song outside its library.
            if error.number in (NO_SUCH_OBJECT, _UNKNOWN_TYPE):
                return None
            raise
        seconds = row["duration"] and round(row["duration"] / self.ticks_per_second)
        return {
            "id": row[self.track_id],
            "title": row["name"],
            "artist": row["artist"],
            "album": row["album"],
            "seconds": seconds,
        }


def _took(command: Transport, before: Status, now: Status) -> bool:
    playing: bool = now["state"] == "playing"
    if command in ("next track", "previous track"):
        # With one song repeating, or at the start of a list, the same track begins again.
        began_again = now["position"] is not None and now["position"] < max(before["position"] or 0, 1)
        return bool(now["track"] != before["track"] or began_again)
    if command == "playpause":
        return playing != bool(before["state"] == "playing")
    return playing == (command == "play")


MUSIC = Player("music", application("Music", "com.apple.Music"), "persistent ID", 1)
SPOTIFY = Player("spotify", application("Spotify", "com.spotify.client"), "id", 1000)
