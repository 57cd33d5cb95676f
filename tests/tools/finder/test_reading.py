import base64
import io
import os
import random

import pytest
from PIL import Image
from pillow_heif import register_heif_opener

from gateway.credentials import new_secret
from gateway.tools.files import PAGE
from tests.support.events import editing, sent
from tests.support.privacy import access_denied

REPORT = "~/Documents/Sample report.pdf"


def names(result):
    return [item["name"] for item in result["items"]]


def test_a_folder_is_listed_in_pages_without_what_is_out_of_reach(agent, world):
    me, desktop = agent("read"), world.home / "Desktop"
    (desktop / ".env").write_text("hidden")
    (desktop / "init.lua").symlink_to(world.home / ".hammerspoon/init.lua")
    (desktop / "Tool.app").mkdir()
    (desktop / "a.txt").write_text("12345")
    os.utime(desktop / "a.txt", (0, 0))
    first = me.ok("apple_finder.desktop_files", limit=2)
    assert (names(first), first["partial"], first["total"]) == (["a.txt", "Sample to-do.txt"], True, 3)
    assert (first["items"][0]["path"], first["items"][0]["size"]) == ("~/Desktop/a.txt", 5)
    (last,) = me.ok("apple_finder.list_folder", path="desktop", cursor=first["next_cursor"])["items"]
    assert (last["name"], last["kind"]) == ("Tool.app", "package")
    assert names(me.ok("apple_finder.list_folder", path="~/Desktop", sort="newest"))[-1] == "a.txt"


def test_a_folder_that_macos_refuses_does_not_look_empty(agent, world):
    me = agent("read")
    with access_denied(world.home / "Documents"):
        assert me.error("apple_finder.list_folder", path="~/Documents")["code"] == "permission_needed"
        found = me.ok("apple_finder.search", query="report", by="name")
    assert (found["items"], found["partial"], found["not_searched"][0]["folder"]) == ([], True, "~/Documents")


def test_file_info_describes_a_file(agent, world):
    info = agent("read").ok("apple_finder.file_info", path=REPORT.lower())
    size = (world.home / REPORT[2:]).stat().st_size
    assert (info["path"], info["kind"], info["size"], info["media_type"]) == (REPORT, "file", size, "application/pdf")


def test_the_selection_costs_one_event_and_withholds_what_is_out_of_reach(agent, world):
    (world.home / "Desktop/1:2.txt").touch()
    with editing(world, "Finder") as finder:
        finder["selection"] = [REPORT[2:], ".hammerspoon/init.lua", "Desktop/1:2.txt"]
    selected = agent("read").ok("apple_finder.get_selection")
    assert (names(selected), selected["withheld"], len(sent(world))) == (["Sample report.pdf", "1:2.txt"], 1, 1)


def test_text_comes_whole_in_pages_and_no_cursor_splits_a_secret(agent, world):
    me, text, secret = agent("read"), "é🎉\r\n" * 20_000, new_secret()
    (world.home / "Desktop/long.md").write_bytes(text.encode("utf-8-sig"))
    first = me.ok("apple_finder.read_file", path="~/Desktop/long.md")
    second = me.ok("apple_finder.read_file", path="~/Desktop/long.md", cursor=first["next_cursor"])
    assert (len(first["text"]), first["text"] + second["text"], second["partial"]) == (PAGE, text, False)
    (world.home / "Desktop/token").write_text(secret)
    assert secret[-20:] not in me.ok("apple_finder.read_file", path="~/Desktop/token", cursor="2")["text"]


@pytest.mark.parametrize(
    ("name", "content", "size", "says"),
    [
        ("a.txt", b"caf\xe9", 4, "neither UTF-8"),
        ("a.bin", b"a\0b", 3, "neither UTF-8"),
        ("a.pdf", b"%PDF-", 5, "neither UTF-8"),
        ("a.log", b"", 1 << 30, "larger than 16 MB"),
        ("a.png", b"", 1 << 30, "larger than 200 MB"),
        ("a.png", b"words", 5, "cannot read that file as a picture"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(agent, world, name, content, size, says):
    (world.home / "Desktop" / name).write_bytes(content)
    os.truncate(world.home / "Desktop" / name, size)
    assert says in agent("read").error("apple_finder.read_file", path=f"~/Desktop/{name}")["message"]


@pytest.mark.parametrize(("name", "size"), [("small.png", (40, 30)), ("noise.bmp", (1800, 1700)), ("a.HEIC", (64, 48))])
def test_an_image_comes_decodable_small_and_never_enlarged(agent, world, name, size):
    register_heif_opener()
    Image.frombytes("RGB", size, random.Random(1).randbytes(3 * size[0] * size[1])).save(world.home / "Pictures" / name)
    me = agent("read")
    result = me.ok("apple_finder.read_file", path=f"~/Pictures/{name}")
    block = me.content[1]
    image = Image.open(io.BytesIO(base64.b64decode(block["data"])))
    image.load()
    assert len(block["data"]) < 700_000
    assert block["mimeType"] == image.get_format_mimetype() in ("image/png", "image/jpeg")
    assert image.size == (result["width"], result["height"])
    assert (result["original_width"], result["original_height"]) == size
    assert image.size == size or max(image.size) <= 1568 < max(size)


def test_search_finds_names_and_contents_within_reach_only(agent, world):
    me, documents = agent("read"), world.home / "Documents"
    for hidden in (".git/budget.txt", "Tool.app/budget.txt", "Deck.key/budget.txt", "Old/.budget"):
        (documents / hidden).parent.mkdir()
        (documents / hidden).write_text("budget")
    (documents / "budget link").symlink_to(world.home / ".hammerspoon")
    assert sorted(names(me.ok("apple_finder.search", query="BUDGET"))) == ["Plan.md", "Sample budget.csv"]
    assert names(me.ok("apple_finder.search", query="budget sample", by="name")) == ["Sample budget.csv"]
    found = me.ok("apple_finder.search", query="revi budg", by="content", folder="~/Documents")
    assert (names(found), found["partial"]) == (["Plan.md"], False)


@pytest.mark.parametrize("query", ['x" || kMDItemFSName == "*', "-live $time.now \\", "* ?a"])
def test_a_query_stays_text_in_spotlight(agent, world, query):
    (world.home / 'Desktop/odd "name\\.txt').touch()
    found = agent("read").ok("apple_finder.search", query=query, by="content", folder="~/Desktop")
    assert (found["items"], found["not_searched"]) == ([], [])


def test_an_unindexed_folder_does_not_look_like_no_results(agent, world):
    me = agent("read")
    world.write("spotlight", {"unindexed": ["Documents/Sample project", "Desktop"]})
    found = me.ok("apple_finder.search", query="review")
    assert (found["items"], found["partial"]) == ([], True)
    assert [gap["folder"] for gap in found["not_searched"]] == ["~/Desktop", "~/Documents/Sample project"]
    assert "not indexed" in me.error("apple_finder.search", query="plants", folder="~/Desktop")["message"]
    assert names(me.ok("apple_finder.search", query="to-do", folder="~/Desktop")) == ["Sample to-do.txt"]


def test_a_search_that_stops_early_says_so(agent, monkeypatch):
    monkeypatch.setattr("gateway.tools.finder.search.MAX_FOUND", 2)
    found = agent("read").ok("apple_finder.search", query="sample", by="name")
    assert (len(found["items"]), found["partial"]) == (2, True)
