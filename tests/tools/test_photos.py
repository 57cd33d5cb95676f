import base64
import io
from datetime import UTC, datetime

from PIL import Image

from gateway.simulator.samples.photos import media_item
from tests.support.events import arrange, editing, objects, sent

PICTURE = "~/Pictures/Sample picture.png"


def numbers(result):
    return [int(item["filename"][4:8]) for item in result["items"]]


def add(world, *filenames):
    with editing(world, "Photos") as photos:
        for number, filename in enumerate(filenames, 100):
            photos.add(media_item(number, filename, datetime(2020, 1, 1, tzinfo=UTC)))


def test_the_library_is_listed_and_searched(agent):
    me = agent("read")
    assert me.ok("apple_photos.count") == {"count": 3}
    assert [each["name"] for each in me.ok("apple_photos.albums")["items"]] == ["Sample holiday", "Sample birthdays"]
    first = me.ok("apple_photos.recent", limit=2)
    assert numbers(first) + numbers(me.ok("apple_photos.recent", cursor=first["next_cursor"])) == [2, 3, 1]
    assert numbers(me.ok("apple_photos.favorites")) == [1]
    assert numbers(me.ok("apple_photos.album_contents", name="birthdays")) == [2]
    assert me.error("apple_photos.album_contents", name="Sample")["code"] == "ambiguous"
    for query, found in {"BEACH": [1], "cake": [2], "dog": [3], "img_": [2, 3, 1], '"': []}.items():
        assert numbers(me.ok("apple_photos.search", query=query)) == found


def test_events_do_not_grow_with_the_library(agent, world):
    me = agent("read")
    me.ok("apple_photos.recent")
    few = len(sent(world))
    add(world, *(f"IMG_{number}.png" for number in range(1000, 1200)))
    assert (me.ok("apple_photos.recent")["total"], len(sent(world))) == (203, 2 * few)


def test_a_photo_comes_scaled(agent, world):
    me = agent("read")
    assert me.ok("apple_photos.view", filename="SAMPLE-1/L0/001")["filename"] == "IMG_0001.png"
    assert Image.open(io.BytesIO(base64.b64decode(me.content[1]["data"]))).size == (1568, 1176)
    add(world, "Clip.MOV")
    assert me.error("apple_photos.view", filename="clip")["message"] == "That is a video."


def test_an_export_takes_one_exact_item_and_overwrites_nothing(agent, world):
    me, file = agent("write"), world.home / "Desktop/IMG_0001.png"
    assert me.ok("apple_photos.export", filename="img_0001.PNG") == {"id": "SAMPLE-1/L0/001"}
    assert Image.open(file).size == (2000, 1500)
    file.write_text("mine")
    assert me.error("apple_photos.export", filename="IMG_0001.png")["code"] == "conflict"
    assert file.read_text() == "mine"
    assert me.error("apple_photos.export", filename="0002")["code"] == "not_found"
    for closed in ("~/Library", "~/iCloud Drive"):
        assert me.error("apple_photos.export", filename="IMG_0002.png", destination=closed)["code"] == "not_allowed"
    add(world, "IMG_0002.png")
    assert me.error("apple_photos.export", filename="IMG_0002.png")["code"] == "ambiguous"


def test_files_are_imported_into_the_library_and_into_a_new_album(agent, world):
    me = agent("write")
    album = me.ok("apple_photos.create_album", name='New "album"')
    assert me.error("apple_photos.create_album", name="sample BIRTHDAYS")["code"] == "conflict"
    loose = me.ok("apple_photos.import", path=PICTURE)
    filed = me.ok("apple_photos.add_to_album", path=PICTURE, album='new "album"')
    photos, content = objects(world, "Photos"), (world.home / PICTURE[2:]).read_bytes()
    imported = {each["id"]: each["data"] for each in photos.children("media item")[3:]}
    assert imported == {loose["id"]: content, filed["id"]: content}
    assert [each["holds"] for each in photos.children("album") if each["id"] == album["id"]] == [[filed["id"]]]


def test_only_pictures_within_reach_are_imported(agent, world):
    me = agent("write")
    (world.home / "Desktop/link.png").symlink_to(world.home / ".hammerspoon/init.lua")
    for path in ("~/Desktop/link.png", "~/Documents/Sample notes.txt", "~/Pictures", "~/Library/a.png"):
        assert me.error("apple_photos.import", path=path)["code"] == "not_allowed"
        assert me.error("apple_photos.add_to_album", path=path, album="Sample holiday")["code"] == "not_allowed"
    assert sent(world, "import") == []


def test_what_photos_only_claims_to_have_done_is_a_failure(agent, world):
    me = agent("write")
    arrange(world, "Photos", ignores_writes=True)
    assert me.error("apple_photos.import", path=PICTURE)["code"] == "failed"
    assert me.error("apple_photos.create_album", name="New")["code"] == "failed"
    assert me.error("apple_photos.export", filename="IMG_0001.png")["code"] == "failed"
