"""The actions that both players have, under `apple_music`, `apple_spotify` and the `hs_music_*` names."""

from typing import Literal

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.action import Effect, Tool, single
from gateway.tools.audio import Percent
from gateway.tools.call import Call
from gateway.tools.players.player import MUSIC, SPOTIFY, Player, Transport

PlayerName = Literal["spotify", "music"]

music = Tool("apple_music", app="Music")
spotify = Tool("apple_spotify", app="Spotify")

_PLAYERS = {"music": MUSIC, "spotify": SPOTIFY}
_APPS = ("Music", "Spotify")
_COMMANDS: dict[str, Transport] = {
    "play": "play",
    "pause": "pause",
    "playpause": "playpause",
    "next": "next track",
    "previous": "previous track",
}
_EFFECTS = {"play": ("play", "playpause"), "pause": ("pause", "playpause"), "next": ("next",), "prev": ("previous",)}


@single(Tier.OBSERVE, effects=["music_status", "spotify_status"], resource="apple://now-playing", apps=_APPS)
async def hs_music_status(call: Call, player: PlayerName | None = None) -> object:
    """What is playing.

    `now_playing` is the player that is playing, with Music first. Asking never launches one.
    """
    players = [await each.status(call) for each in _reachable(call, player)]
    return {"now_playing": next((each for each in players if each["state"] == "playing"), None), "players": players}


def _reachable(call: Call, player: str | None) -> list[Player]:
    if found := [each for name, each in _PLAYERS.items() if player in (None, name) and call.within("app", name)]:
        return found
    raise CallError("not_allowed", "That player is not among this agent's apps.", "Use the other one.")


def _effect(player: str, name: str, actions: tuple[str, ...]) -> Effect:
    return Effect(f"{player}_{name}", lambda given: given["player"] == player and given["action"] in actions)


@single(Tier.CONTROL, effects=[_effect(player, *each) for player in _PLAYERS for each in _EFFECTS.items()], apps=_APPS)
async def hs_music_control(
    call: Call, player: PlayerName, action: Literal["play", "pause", "playpause", "next", "previous"]
) -> object:
    """Control a running player."""
    return await _reachable(call, player)[0].transport(call, _COMMANDS[action])


def _declare(tool: Tool, player: Player) -> None:
    @tool.action(Tier.CONTROL, effects=[f"{player.name}_play"])
    async def play(call: Call) -> object:
        """Resume.

        It launches the player if that is closed.
        """
        return await player.transport(call, "play", launch=True)

    @tool.action(Tier.CONTROL, effects=[f"{player.name}_pause"])
    async def pause(call: Call) -> object:
        """Pause."""
        return await player.transport(call, "pause")

    @tool.action(Tier.CONTROL, effects=[f"{player.name}_next"])
    async def next_(call: Call) -> object:
        """Next track."""
        return await player.transport(call, "next track")

    @tool.action(Tier.CONTROL, effects=[f"{player.name}_prev"])
    async def prev(call: Call) -> object:
        """Previous track."""
        return await player.transport(call, "previous track")

    @tool.action(Tier.OBSERVE, effects=[f"{player.name}_status"])
    async def now_playing(call: Call) -> object:
        """Track and state.

        Asking never launches the player. Music gives no track on a station, nor from macOS 26 for a song outside
        its library.
        """
        return await player.status(call)

    @tool.action(Tier.CONTROL)
    async def set_volume(call: Call, level: Percent) -> object:
        """Its own volume."""
        # Spotify reads back one less than it was given.
        return {"volume": await player.set(call, "sound volume", round(level), margin=1)}


_declare(music, MUSIC)
_declare(spotify, SPOTIFY)
