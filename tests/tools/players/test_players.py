import json

import pytest

from gateway.tools.players import player
from gateway.workers.applescript import Term
from tests.support.agents import expect
from tests.support.events import arrange, editing, objects, sent

BOTH = pytest.mark.parametrize(("tool", "app"), [("apple_music", "Music"), ("apple_spotify", "Spotify")])
TRACK = f"spotify:track:{2:022}"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(player, "SETTLE_SECONDS", 0)


def playlist(world, name):
    return next(each for each in objects(world, "Music").children("user playlist") if each["name"] == name)


def titles(world, name):
    return [track["name"] for track in playlist(world, name).children("track")]


@BOTH
def test_the_transport_and_the_volume(agent, world, tool, app):
    me = agent("observe", "control")
    first = me.ok(f"{tool}.now_playing")
    assert (first["state"], first["position"], first["track"]["seconds"]) == (
        "paused",
        42,
        202 if app == "Music" else 180,
    )
    assert me.ok(f"{tool}.play")["state"] == objects(world, app)["player state"].name == "playing"
    assert me.ok(f"{tool}.next")["track"]["id"] != first["track"]["id"]
    assert me.ok(f"{tool}.prev")["track"] == first["track"]
    assert me.ok(f"{tool}.pause")["state"] == objects(world, app)["player state"].name == "paused"
    assert (
        me.ok(f"{tool}.set_volume", level=30)["volume"]
        == objects(world, app)["sound volume"]
        == pytest.approx(30, abs=1)
    )
    for action, state in [
        ("playpause", "playing"),
        ("pause", "paused"),
        ("play", "playing"),
        ("next", "playing"),
        ("previous", "playing"),
    ]:
        assert me.ok("hs_music_control", player=app.lower(), action=action)["state"] == state
    assert me.ok("hs_music_status")["now_playing"]["player"] == app.lower()


@BOTH
def test_only_play_launches_a_closed_player(agent, world, tool, app):
    me = agent()
    arrange(world, app, running=False)
    assert (
        me.ok(f"{tool}.now_playing")["state"]
        == me.ok("hs_music_status", player=app.lower())["players"][0]["state"]
        == "not running"
    )
    assert (
        me.error(f"{tool}.next")["code"]
        == me.error("hs_music_control", player=app.lower(), action="play")["code"]
        == "unavailable"
    )
    assert (sent(world), world.read(app.lower())["running"]) == ([], False)
    assert me.ok(f"{tool}.play")["state"] == "playing"


@BOTH
@pytest.mark.parametrize(("action", "arguments"), [("play", {}), ("next", {}), ("set_volume", {"level": 5})])
def test_a_command_that_did_not_take_is_an_error(agent, world, impatient, tool, app, action, arguments):
    arrange(world, app, ignores_writes=True)
    assert agent().error(f"{tool}.{action}", **arguments)["code"] == "failed"


def test_the_resource_falls_back_to_spotify_and_a_refusal_is_not_silence(agent, world):
    me = agent("observe", "control")
    me.ok("apple_spotify.play")
    text = me.rpc("resources/read", {"uri": "apple://now-playing"})["contents"][0]["text"]
    assert json.loads(text)["result"]["now_playing"]["player"] == "spotify"
    arrange(world, "Spotify", installed=False)
    assert me.ok("hs_music_status")["now_playing"] is None
    arrange(world, "Music", permitted=False)
    assert me.error("hs_music_status")["code"] == "permission_needed"


def test_blocking_one_name_blocks_the_other(start_gateway):
    me = start_gateway(blocked=["apple_music.play"]).agent()
    assert me.error("hs_music_control", player="music", action="playpause")["code"] == "blocked"
    me.ok("hs_music_control", player="spotify", action="play")


@pytest.mark.parametrize(
    ("name", "key", "before", "after"),
    [
        ("apple_music.shuffle_on", "shuffle enabled", False, True),
        ("apple_music.shuffle_off", "shuffle enabled", True, False),
        ("apple_music.repeat_one", "song repeat", Term("off"), Term("one")),
        ("apple_music.repeat_all", "song repeat", Term("off"), Term("all")),
        ("apple_music.repeat_off", "song repeat", Term("all"), Term("off")),
        ("apple_music.restart", "player position", 42.0, 0),
        ("apple_music.stop", "player state", Term("playing"), Term("stopped")),
        ("apple_spotify.playpause", "player state", Term("playing"), Term("paused")),
        ("apple_spotify.shuffle", "shuffling", True, False),
        ("apple_spotify.repeat_on", "repeating", False, True),
        ("apple_spotify.repeat_off", "repeating", True, False),
    ],
)
def test_each_setting(agent, world, name, key, before, after):
    app = "Music" if "music" in name else "Spotify"
    with editing(world, app) as root:
        root[key] = before
    agent("control").ok(name)
    assert objects(world, app)[key] == after


def test_spotify_plays_uris_and_links_and_nothing_else(agent, impatient):
    me = agent("control", "observe")
    assert me.ok("apple_spotify.play_track", uri=TRACK)["track"]["id"] == TRACK
    link = f"https://open.spotify.com/intl-de/playlist/{9:022}?si=abc"
    assert me.ok("apple_spotify.play_playlist", name=link)["track"]["title"] == "Sample Stream 3"
    assert me.ok("apple_spotify.current_album") | me.ok("apple_spotify.current_artist") == {
        "album": "Sample Streams",
        "artist": "Sample Band",
    }
    for wrong in ("file:///etc/hosts", "https://example.com/track/" + "a" * 22, f"{TRACK}\nx", "Road trip"):
        assert me.error("apple_spotify.play_track", uri=wrong)["code"] == "invalid_arguments"
    assert me.error("apple_spotify.play_track", uri=f"spotify:track:{7:022}")["code"] == "failed"


def test_a_station_has_no_track(agent, world, impatient):
    me = agent()
    assert me.ok("apple_music.get_lyrics")["lyrics"] == "La la la"
    assert (me.ok("apple_music.radio")["state"], me.ok("apple_music.now_playing")["track"]) == ("playing", None)
    assert me.error("apple_music.get_lyrics")["code"] == me.error("apple_music.love")["code"] == "not_found"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("apple_music.queue_next", {"name": "x"}), ("apple_spotify.like", {}), ("apple_spotify.list_playlists", {})],
)
def test_what_macos_cannot_do_says_so_and_is_not_listed(agent, name, arguments):
    me, (tool, _, action) = agent(), name.partition(".")
    error = me.error(name, **arguments)
    assert (error["code"], bool(error["hint"])) == ("unsupported", True)
    assert action not in me.tools()[tool]["inputSchema"]["properties"]["action"]["enum"]


def test_the_library_is_searched_and_played(agent):
    me = agent("read", "control")
    assert [each["name"] for each in me.ok("apple_music.list_playlists", limit=3)["items"]] == [
        "Music",
        "Sample Mix",
        "Sample Party",
    ]
    found = me.ok("apple_music.search", query="CHOIR")["items"]
    assert [each["title"] for each in found] == ["Sample Ballad", "Sample Finale"]
    assert me.ok("apple_music.search", query='"nothing" & ')["items"] == []
    assert me.error("apple_music.play_song", name="Sample Ballad")["code"] == "ambiguous"
    assert me.ok("apple_music.play_song", name=found[0]["id"])["track"]["artist"] == "Sample Choir"
    assert me.ok("apple_music.play_song", name="overture")["track"]["title"] == "Sample Overture"
    assert me.ok("apple_music.play_playlist", name="mix")["track"]["title"] == "Sample Finale"


def test_without_read_only_a_whole_name_finds_a_playlist(agent):
    me = agent("control")
    assert me.error("apple_music.play_playlist", name="Sample")["code"] == "not_found"
    assert "Mix" not in str(me.content)
    me.ok("apple_music.play_playlist", name="sample mix")


@pytest.mark.parametrize(("action", "flag"), [("love", "favorited"), ("dislike", "disliked")])
def test_the_current_song_is_marked(agent, world, action, flag):
    agent("write").ok(f"apple_music.{action}")
    assert [track[flag] for track in objects(world, "Music").children("track")] == [True, False, False, False]


def test_a_playlist_is_made_filled_emptied_and_deleted(agent, world):
    me = agent()
    made = me.ok("apple_music.create_playlist", name='New "list"')["id"]
    me.ok("apple_music.add_to_playlist", playlist_name=made)
    assert titles(world, 'New "list"') == ["Sample Overture"]
    me.approved("apple_music.remove_from_playlist", track_name="overture", playlist_name=made)
    assert (titles(world, 'New "list"'), len(objects(world, "Music").children("track"))) == ([], 4)
    me.approved("apple_music.delete_playlist", name='New "list"')
    assert made not in [each["id"] for each in me.ok("apple_music.list_playlists")["items"]]


def test_a_shared_playlist_needs_approval_which_binds_to_the_song_that_was_shown(agent, world):
    me = agent()
    request = me.ask("apple_music.add_to_playlist", playlist_name="Sample Party")
    me.ok("apple_music.next")
    assert expect("error", request.approve())["error"]["code"] == "conflict"
    assert titles(world, "Sample Party") == ["Sample Overture"]


@pytest.mark.parametrize(
    ("name", "code"),
    [("Music", "conflict"), ("Sample Folder", "conflict"), ("Library", "not_found"), ("Sample", "ambiguous")],
)
def test_only_one_of_the_owners_own_playlists_can_lose_anything(agent, name, code):
    me = agent()
    assert me.error("apple_music.delete_playlist", name=name)["code"] == code
    assert me.error("apple_music.remove_from_playlist", track_name="Sample Finale", playlist_name=name)["code"] == code


def test_a_deletion_that_did_not_take_is_an_error(agent, world, impatient):
    request = agent().ask("apple_music.delete_playlist", name="Sample Mix")
    arrange(world, "Music", ignores_writes=True)
    assert request.approve()["error"]["code"] == "failed"


@pytest.mark.parametrize("number", [-1728, -1731])
def test_a_song_that_music_does_not_name_can_still_be_skipped_and_restarted(agent, world, impatient, number):
    with editing(world, "Music") as music:
        music["withholds"] = number
    me = agent()
    assert me.ok("apple_music.now_playing") == {"player": "music", "state": "paused", "position": 42, "track": None}
    assert "outside its library" in me.error("apple_music.love")["hint"]
    assert (me.ok("apple_music.next")["position"], objects(world, "Music")["place"]) == (0, 1)
    assert me.ok("apple_music.restart") == {"position": 0}


def test_a_song_outside_the_library_cannot_join_a_playlist(agent, world):
    with editing(world, "Music") as music:
        music["streamed"] = music.children("track")[0]["persistent ID"]
    error = agent().error("apple_music.add_to_playlist", playlist_name="Sample Mix")
    assert (error["code"], "in the library" in error["hint"]) == ("conflict", True)


def test_a_smart_playlists_songs_are_left_alone(agent, world):
    with editing(world, "Music") as music:
        next(each for each in music.children("user playlist") if each["name"] == "Sample Mix")["smart"] = True
    me, mix = agent(), {"playlist_name": "Sample Mix"}
    assert "smart" in me.error("apple_music.add_to_playlist", **mix)["message"]
    assert "smart" in me.error("apple_music.remove_from_playlist", track_name="Sample Finale", **mix)["message"]
