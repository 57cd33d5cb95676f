"""Sample songs, podcasts and books."""

from functools import cache

from gateway.simulator import mirror
from gateway.simulator.events.objects import Node, install, node
from gateway.simulator.world import World
from gateway.workers.applescript.events import Term

_PODCASTS = "Library/Group Containers/243LU875E5.groups.com.apple.podcasts/Documents/MTLibrary.sqlite"
_BOOKS = "Library/Containers/com.apple.iBooksX/Data/Documents/BKLibrary/BKLibrary-1-091020131601.sqlite"
_SONGS = [
    ("Sample Overture", "Sample Band"),
    ("Sample Ballad", "Sample Band"),
    ("Sample Ballad", "Sample Choir"),
    ("Sample Finale", "Sample Choir"),
]


def _song(number: int, id: int) -> Node:
    title, artist = _SONGS[number]
    properties = {
        "id": id,
        "persistent ID": f"{0xA0 + number:016X}",
        "name": title,
        "artist": artist,
        "album": "Sample Album",
    }
    return node(
        "track",
        properties | {"duration": 201.5, "lyrics": "" if number else "La la la", "favorited": False, "disliked": False},
    )


def _playlist(
    id: int, name: str, *songs: int, kind: str = "user playlist", special: str = "none", shared: bool = False
) -> Node:
    properties = {
        "id": id,
        "persistent ID": f"{id:016X}",
        "name": name,
        "special kind": Term(special),
        "shared": shared,
        "smart": False,
    }
    return node(kind, properties, *(_song(number, id * 10 + place) for place, number in enumerate(songs)))


def _stream(number: int, *lists: str) -> Node:
    properties = {"id": f"spotify:track:{number:022}", "name": f"Sample Stream {number}", "artist": "Sample Band"}
    return node("track", properties | {"album": "Sample Streams", "duration": 180_000, "lists": lists})


@cache
def _stores() -> dict[str, bytes]:
    shows = [(1, "Sample Science", 1), (2, "Sample History", 1), (3, "Sample Unfollowed", 0)]
    episodes = [
        (1, 1, "Sample episode one", 8e8, 8.1e8),
        (2, 1, "Sample episode two", 8.05e8, None),
        (3, 2, "Sample pilot", 7e8, 7e8),
    ]
    podcasts = mirror.image(
        "CREATE TABLE ZMTPODCAST (Z_PK INTEGER PRIMARY KEY, ZTITLE, ZAUTHOR, ZSUBSCRIBED);"
        "CREATE TABLE ZMTEPISODE (Z_PK INTEGER PRIMARY KEY, ZPODCAST, ZTITLE, ZPUBDATE, ZLASTDATEPLAYED,"
        " ZDURATION, ZPLAYHEAD);",
        [
            ("ZMTPODCAST", {"Z_PK": id, "ZTITLE": title, "ZAUTHOR": "Sample Host", "ZSUBSCRIBED": on})
            for id, title, on in shows
        ]
        + [
            (
                "ZMTEPISODE",
                dict(
                    zip(("Z_PK", "ZPODCAST", "ZTITLE", "ZPUBDATE", "ZLASTDATEPLAYED"), each, strict=True),
                    ZDURATION=1800,
                    ZPLAYHEAD=0,
                ),
            )
            for each in episodes
        ],
    )
    columns = "ZASSETID", "ZTITLE", "ZCONTENTTYPE", "ZREADINGPROGRESS", "ZISFINISHED", "ZLASTOPENDATE"
    titles = [
        ("B1", "Sample Novel", 1, 0.42, None, 8e8),
        ("B2", "Sample Atlas", 3, 1, 1, 7e8),
        ("B3", "Sample Manual", 1, 0, None, None),
        ("B4", "Sample Series", 5, 0, None, None),
    ]
    books = mirror.image(
        f"CREATE TABLE ZBKLIBRARYASSET (Z_PK INTEGER PRIMARY KEY, ZAUTHOR, ZISHIDDEN, {', '.join(columns)});"
        "CREATE TABLE ZBKCOLLECTION (Z_PK INTEGER PRIMARY KEY, ZCOLLECTIONID, ZTITLE, ZDELETEDFLAG, ZHIDDEN, ZSORTKEY);"
        "CREATE TABLE ZBKCOLLECTIONMEMBER (Z_PK INTEGER PRIMARY KEY, ZCOLLECTION, ZASSET);",
        [
            *(("ZBKLIBRARYASSET", dict(zip(columns, each, strict=True), ZAUTHOR="Sample Author")) for each in titles),
            ("ZBKCOLLECTION", {"Z_PK": 1, "ZCOLLECTIONID": "C1", "ZTITLE": "Sample Shelf"}),
            ("ZBKCOLLECTION", {"Z_PK": 2, "ZCOLLECTIONID": "C2", "ZTITLE": "Sample Deleted Shelf", "ZDELETEDFLAG": 1}),
            ("ZBKCOLLECTIONMEMBER", {"ZCOLLECTION": 1, "ZASSET": 1}),
        ],
    )
    return {_PODCASTS: podcasts, _BOOKS: books}


def fill(world: World) -> None:
    paused = {"player state": Term("paused"), "player position": 42.0, "place": 0, "sound volume": 80}
    install(
        world,
        "Music",
        paused
        | {"playlist": None, "shuffle enabled": False, "song repeat": Term("off"), "streamed": None, "withholds": None},
        *(_song(number, number + 1) for number in range(len(_SONGS))),
        _playlist(10, "Library", kind="library playlist", special="Library"),
        _playlist(11, "Music", 0, 1, 2, 3, special="Music"),
        _playlist(12, "Sample Mix", 3, 1),
        _playlist(13, "Sample Party", 0, shared=True),
        _playlist(14, "Sample Folder", kind="folder playlist", special="folder"),
    )
    streams = _stream(1), _stream(2), _stream(3, f"spotify:playlist:{9:022}")
    install(world, "Spotify", paused | {"shuffling": False, "repeating": False}, *streams)
    for path, data in _stores().items():
        mirror.replace(world.home / path, data)
