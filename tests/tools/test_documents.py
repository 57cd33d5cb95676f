"""TextEdit, Preview and the iWork apps."""

import pytest

from gateway.simulator.events.documents import document
from tests.support.events import arrange, editing, objects, sent

NOTES, REPORT = "~/Documents/Sample notes.txt", "~/Documents/Sample report.pdf"
IWORK = {"pages": "Sample letter.pages", "numbers": "Sample costs.numbers", "keynote": "Sample talk.key"}
OUT_OF_REACH = [".hammerspoon/init.lua", None, "Library/Mobile Documents/com~apple~TextEdit/Documents/Untitled.rtf"]


def owner_opens(world, app, place, text="", **more):
    with editing(world, app) as root:
        root.add(document(len(root.children("document")) + 1, place, text, **more), 0)


def open_in(world, app, what="name"):
    return [each[what] for each in objects(world, app).children("document")]


@pytest.mark.parametrize(
    "action", ["apple_textedit.open", "apple_preview.open", *(f"apple_iwork.{app}_open" for app in IWORK)]
)
def test_opening_refuses_programs_and_what_is_out_of_reach(agent, world, action):
    me = agent("read")
    (world.home / "Desktop/run.command").write_text("#!/bin/sh\n")
    (world.home / "Desktop/link.txt").symlink_to(world.home / ".hammerspoon/init.lua")
    for path in ("~/Desktop/run.command", "~/Desktop/link.txt", "~/Library/a.pdf"):
        assert me.error(action, path=path)["code"] == "not_allowed"
    assert sent(world, "open") == []


def test_a_text_file_is_opened_read_changed_saved_and_closed(agent, world):
    me, file = agent(), world.home / NOTES[2:]
    assert me.ok("apple_textedit.open", path=NOTES.upper()) == {"id": NOTES, "name": "Sample notes.txt"}
    assert me.ok("apple_textedit.get_text")["text"] == file.read_text()
    request = me.ask("apple_textedit.set_text", text='New "text"\n🎉')
    assert request.preview.facts == {"Document": NOTES, "Text now": file.read_text(), "New text": 'New "text"\n🎉'}
    request.approve()
    assert me.ok("apple_textedit.list_open")["items"][0]["unsaved_changes"]
    me.approved("apple_textedit.save", document="documents/sample notes.txt")
    assert file.read_text() == 'New "text"\n🎉'
    assert not me.approved("apple_textedit.close")["discarded_changes"]
    assert open_in(world, "TextEdit") == []


@pytest.mark.parametrize("place", OUT_OF_REACH)
def test_an_open_document_out_of_reach_is_neither_named_nor_touched(agent, world, place):
    me = agent()
    owner_opens(world, "TextEdit", place, "Private", name="Private")
    for action, arguments in {"get_text": {}, "set_text": {"text": "a"}, "save": {}, "close": {}}.items():
        error = me.error(f"apple_textedit.{action}", **arguments)
        assert (error["code"], "Private" in str(error)) == ("not_allowed", False)
    for name in ("Private", "untitled-1"):
        assert me.error("apple_textedit.get_text", document=name)["code"] == "not_found"
    listed = me.ok("apple_textedit.list_open")
    assert (listed["items"], listed["withheld"]) == ([], 1)


def test_an_unsaved_document_belongs_to_the_agent_that_made_it(agent, world):
    me = agent()
    made = me.ok("apple_textedit.create", text="Draft")
    assert me.ok("apple_textedit.get_text", document=made["id"])["text"] == "Draft"
    assert agent().error("apple_textedit.get_text")["code"] == "not_allowed"
    with editing(world, "TextEdit") as root:
        root.children("document")[0]["place"] = OUT_OF_REACH[2]
    assert me.ok("apple_textedit.get_text")["text"] == "Draft"
    with editing(world, "TextEdit") as root:
        root.children("document")[0].remove()
    owner_opens(world, "TextEdit", None, "Private")
    assert me.error("apple_textedit.get_text")["code"] == "not_allowed"


def test_a_new_document_is_saved_only_at_a_free_path(agent, world):
    me = agent()
    me.ok("apple_textedit.create", text="Draft")
    for path, code in {None: "invalid_arguments", NOTES: "conflict", "~/.zshrc": "not_allowed"}.items():
        assert me.error("apple_textedit.save", path=path)["code"] == code
    assert me.approved("apple_textedit.save", path="~/Desktop/a.txt")["id"] == "~/Desktop/a.txt"
    assert ((world.home / "Desktop/a.txt").read_text(), open_in(world, "TextEdit")) == ("Draft", ["a.txt"])


def test_an_approval_stays_with_the_document_that_was_in_front(agent, world):
    owner_opens(world, "TextEdit", NOTES[2:], "First")
    request = agent().ask("apple_textedit.set_text", text="New")
    owner_opens(world, "TextEdit", "Desktop/Sample to-do.txt", "Second")
    assert request.approve()["status"] == "ok"
    assert open_in(world, "TextEdit", "text") == ["Second", "New"]


def test_closing_tells_the_owner_of_unsaved_changes_and_is_void_after_more(agent, world):
    me = agent()
    owner_opens(world, "TextEdit", NOTES[2:], "Typed", modified=True)
    request = me.ask("apple_textedit.close")
    assert ("will be lost" in request.preview.warnings[0], request.preview.undo) == (True, None)
    with editing(world, "TextEdit") as root:
        root.children("document")[0]["text"] = "Typed more"
    assert request.approve()["error"]["code"] == "conflict"
    assert me.approved("apple_textedit.close")["discarded_changes"]
    assert open_in(world, "TextEdit") == []


def test_text_that_textedit_did_not_take_is_a_failure(agent, world):
    owner_opens(world, "TextEdit", NOTES[2:], "Old")
    arrange(world, "TextEdit", ignores_writes=True)
    assert agent().ask("apple_textedit.set_text", text="New").approve()["error"]["code"] == "failed"


def test_listing_leaves_a_closed_app_closed(agent, world):
    arrange(world, "Preview", running=False)
    assert agent("read").ok("apple_preview.list_open")["items"] == []
    assert not world.read("preview")["running"]


def test_preview_closes_only_what_is_saved_and_within_reach(agent, world):
    me, closer = agent("read"), agent("control")
    me.ok("apple_preview.open", path=REPORT)
    assert [each["id"] for each in me.ok("apple_preview.list_open")["items"]] == [REPORT]
    assert closer.error("apple_preview.close", document="report")["code"] == "not_found"
    assert closer.ok("apple_preview.close") == {"closed": True}
    assert open_in(world, "Preview") == []
    me.ok("apple_preview.open", path=REPORT)
    owner_opens(world, "Preview", "Library/Private.pdf")
    assert closer.error("apple_preview.close")["code"] == "not_allowed"
    owner_opens(world, "Preview", "Pictures/Sample picture.png", modified=True)
    assert closer.error("apple_preview.close")["code"] == "conflict"
    assert closer.ok("apple_preview.close_all") == {"closed": 1, "left_open": 2}
    assert open_in(world, "Preview") == ["Sample picture.png", "Private.pdf"]


@pytest.mark.parametrize(("app", "name"), IWORK.items())
def test_each_iwork_app_creates_opens_and_exports(agent, world, app, name):
    me, export = agent("control", "read", "write"), f"apple_iwork.{app}_export_pdf"
    blank = me.ok(f"apple_iwork.{app}_create")
    assert me.ok(f"apple_iwork.{app}_open", path=f"~/Documents/{name}")["name"] == name
    assert open_in(world, app) == [name, "Untitled"]
    me.ok(export, path="~/Movies/front.pdf")
    me.ok(export, path="~/Movies/blank.pdf", document=blank["id"])
    for file, source in (("front.pdf", name), ("blank.pdf", "Untitled")):
        assert (world.home / "Movies" / file).read_text().endswith(f"%%EOF\n% {source}\n")
    refused = {REPORT: "conflict", "~/.a.pdf": "not_allowed", "~/iCloud Drive/a.pdf": "not_allowed"}
    for path, code in (refused | {"~/Movies/a.command": "invalid_arguments"}).items():
        assert me.error(export, path=path)["code"] == code
    arrange(world, app, ignores_writes=True)
    assert me.error(export, path="~/Movies/b.pdf")["code"] == "failed"
    for place in ("Library/Private.pages", None):
        owner_opens(world, app, place)
        assert me.error(export, path="~/Movies/b.pdf")["code"] == "not_allowed"
    assert len(list((world.home / "Movies").iterdir())) == 2


def test_a_file_that_numbers_imports_can_be_exported(agent, world):
    me = agent("read", "write")
    assert me.ok("apple_iwork.numbers_open", path="~/Downloads/Sample budget.csv")["name"] == "Sample budget"
    me.ok("apple_iwork.numbers_export_pdf", path="~/Desktop/a.pdf")
    assert (world.home / "Desktop/a.pdf").read_text().endswith("Sample budget\n")


def test_a_slideshow_starts_and_stops(agent, world):
    me = agent("control")
    assert me.error("apple_iwork.keynote_start_slideshow")["code"] == "not_found"
    owner_opens(world, "Keynote", "Documents/Sample talk.key")
    for verb, playing in (("start", True), ("stop", False), ("stop", False)):
        assert me.ok(f"apple_iwork.keynote_{verb}_slideshow") == {"playing": playing}
        assert objects(world, "Keynote")["playing"] == playing
    owner_opens(world, "Keynote", "Library/Private.key")
    assert me.error("apple_iwork.keynote_start_slideshow")["code"] == "not_allowed"


def test_an_apps_icloud_folder_is_reached_only_if_a_root_names_it(start_gateway):
    cloud = "Library/Mobile Documents/com~apple~"
    gateway = start_gateway(file_roots=["~", f"~/{cloud}Pages/Documents", f"~/{cloud}Numbers", f"~/{cloud}mail"])
    me, world, letter = gateway.agent(), gateway.world, f"{cloud}Pages/Documents/Letter.pages"
    closed = [f"{cloud}{each}/a.txt" for each in ("Pages", "Numbers/Documents", "TextEdit/Documents", "mail")]
    for place in (letter, *closed):
        (world.home / place).parent.mkdir(parents=True, exist_ok=True)
        (world.home / place).write_text("Sample")
    for place in closed:
        assert me.error("apple_textedit.open", path=f"~/{place}")["code"] == "not_allowed"
    assert me.ok("apple_iwork.pages_open", path=f"~/{letter}")["id"] == f"~/{letter}"
    request = me.ask("apple_iwork.pages_export_pdf", path=f"~/{cloud}Pages/Documents/Letter.pdf")
    assert "may share" in request.preview.warnings[0]
    assert request.approve()["result"]["document"] == f"~/{letter}"
