import os

import pytest

from gateway.tools.paths import Item
from gateway.tools.paths.native import rename_exclusively
from tests.support.events import arrange, editing, objects, sent

NOTES, PROJECT, PICTURE = "~/Documents/Sample notes.txt", "~/Documents/Sample project", "~/Pictures/Sample picture.png"
CLOSED = "~/.hammerspoon/init.lua"
TAKING_A_PATH = {
    **{name: {} for name in ("open_folder", "reveal", "file_info", "tags", "list_folder", "read_file", "delete")},
    **{name: {"destination": "~/Desktop"} for name in ("copy", "move", "create_alias")},
    "set_wallpaper": {},
    "set_tag": {"tag": "Red"},
    "rename": {"new_name": "b.txt"},
}


def at(world, path):
    return world.home / path[2:]


def test_every_path_and_destination_passes_the_guard(agent, world):
    me = agent()
    at(world, "~/Desktop/link.png").symlink_to(at(world, CLOSED))
    for path in (CLOSED, "~/Desktop/link.png", "~/Documents/../Library", "~/.Trash"):
        calls = [(action, {"path": path, **rest}) for action, rest in TAKING_A_PATH.items()]
        calls += [(action, {"path": NOTES, "destination": path}) for action in ("copy", "move", "create_alias")]
        calls += [("create_folder", {"name": "a", "location": path}), ("search", {"query": "a", "folder": path})]
        for action, arguments in calls:
            assert me.error(f"apple_finder.{action}", **arguments)["code"] == "not_allowed", (action, arguments)
    assert (sent(world), world.read("opened")) == ([], [])


def test_only_plain_folders_are_opened(agent, world):
    me = agent("control")
    for name in ("Tool.app", "Odd.xyz"):
        at(world, f"~/Desktop/{name}").mkdir()
    assert me.error("apple_finder.open_folder", path="~/Desktop/Tool.app")["code"] == "not_allowed"
    assert me.error("apple_finder.open_folder", path=NOTES)["code"] == "invalid_arguments"
    assert me.ok("apple_finder.open_folder", path=PROJECT) == {"shown": "opened"}
    assert me.ok("apple_finder.open_folder", path="~/Desktop/Odd.xyz") == {"shown": "selected"}
    me.ok("apple_finder.reveal", path=NOTES)
    assert [(each["app"], each["flags"], each["paths"]) for each in world.read("opened")] == [
        ("com.apple.finder", [], [str(at(world, PROJECT))]),
        (None, ["-R"], [str(at(world, "~/Desktop/Odd.xyz"))]),
        (None, ["-R"], [str(at(world, NOTES))]),
    ]


def test_a_folder_is_made_once(agent, world):
    me = agent("read", "write")
    assert me.ok("apple_finder.create_folder", name='A "b" $(c)')["path"] == '~/Desktop/A "b" $(c)'
    assert at(world, '~/Desktop/A "b" $(c)').is_dir()
    assert me.error("apple_finder.create_folder", name='a "B" $(c)')["code"] == "conflict"
    assert me.error("apple_finder.create_folder", name="../b")["code"] == "invalid_arguments"


def test_a_copy_is_whole_and_keeps_dates_modes_and_links(agent, world):
    plan = at(world, f"{PROJECT}/Plan.md")
    plan.chmod(0o640)
    os.utime(plan, (1000, 1000))
    at(world, f"{PROJECT}/Inner").mkdir()
    at(world, f"{PROJECT}/Inner/link").symlink_to("../Plan.md")
    assert agent("write").ok("apple_finder.copy", path=PROJECT, destination="~/Desktop") == {"copied": True}
    copy = at(world, "~/Desktop/Sample project/Plan.md")
    assert (copy.read_bytes(), copy.stat().st_mode, copy.stat().st_mtime) == (plan.read_bytes(), 0o100640, 1000)
    assert (copy.parent / "Inner/link").resolve() == copy


def test_a_copy_that_cannot_be_made_leaves_nothing(agent, world):
    me = agent("write")
    assert me.error("apple_finder.copy", path=PROJECT, destination=PROJECT)["code"] == "invalid_arguments"
    os.mkfifo(at(world, f"{PROJECT}/pipe"))
    assert me.error("apple_finder.copy", path=PROJECT, destination="~/Movies")["code"] == "not_allowed"
    os.truncate(at(world, NOTES), 11 << 30)
    assert "10 GB" in me.error("apple_finder.copy", path=NOTES, destination="~/Movies")["message"]
    assert list(at(world, "~/Movies").iterdir()) == []


def test_writing_where_others_may_see_it_needs_approval(agent, world):
    writer, cloud = agent("write"), "~/iCloud Drive"
    assert writer.error("apple_finder.create_folder", name="a", location=cloud)["code"] == "not_allowed"
    for action in ("copy", "create_alias"):
        assert writer.error(f"apple_finder.{action}", path=NOTES, destination=cloud)["code"] == "not_allowed"
    request = agent().ask("apple_finder.copy", path=NOTES, destination=cloud)
    assert "Other people" in request.preview.warnings[0]
    assert at(world, request.approve()["result"]["path"]).read_bytes() == at(world, NOTES).read_bytes()


def test_nothing_is_overwritten(agent, world):
    me, there = agent(), at(world, "~/Desktop/SAMPLE NOTES.TXT")
    late = me.ask("apple_finder.move", path=NOTES, destination="~/Desktop")
    there.write_text("mine")
    assert late.approve()["status"] == "error"
    for action in ("copy", "move", "create_alias"):
        assert me.error(f"apple_finder.{action}", path=NOTES, destination="~/desktop")["code"] == "conflict"
    assert me.error("apple_finder.rename", path=NOTES, new_name="sample REPORT.pdf")["code"] == "conflict"
    assert (there.read_text(), at(world, NOTES).exists()) == ("mine", True)


def test_the_rename_itself_refuses_a_name_taken_at_the_last_moment(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(name)
    folder = os.open(tmp_path, os.O_RDONLY)
    with pytest.raises(FileExistsError):
        rename_exclusively(folder, "a", folder, "b")
    os.close(folder)
    assert [(tmp_path / name).read_text() for name in "ab"] == ["a", "b"]


def test_items_are_moved_and_renamed_after_approval(agent, world):
    me = agent()
    request = me.ask("apple_finder.move", path=PROJECT, destination="~/Desktop")
    assert (request.preview.facts["Folder"], request.preview.facts["To"]) == (PROJECT, "~/Desktop/Sample project")
    assert at(world, PROJECT).exists()
    assert request.approve()["result"]["path"] == "~/Desktop/Sample project"
    me.approved("apple_finder.rename", path="~/Desktop/Sample project", new_name="SAMPLE PROJECT")
    assert [path.parent.name for path in world.home.glob("D*/*/Plan.md")] == ["SAMPLE PROJECT"]
    assert "ending changes" in me.ask("apple_finder.rename", path=NOTES, new_name="a.command").preview.warnings[0]


def test_a_rename_cannot_lay_a_document_package_open(agent, world):
    at(world, "~/Desktop/Deck.key").mkdir()
    assert agent().error("apple_finder.rename", path="~/Desktop/Deck.key", new_name="Deck")["code"] == "not_allowed"


@pytest.mark.parametrize("action", ["move", "rename", "delete", "set_wallpaper"])
@pytest.mark.parametrize("target", [CLOSED, "~/Desktop/other.png"])
def test_a_link_swapped_in_voids_the_approval(agent, world, action, target):
    at(world, "~/Desktop/other.png").write_bytes(at(world, PICTURE).read_bytes())
    request = agent().ask(f"apple_finder.{action}", path=PICTURE, **TAKING_A_PATH[action])
    at(world, PICTURE).unlink()
    at(world, PICTURE).symlink_to(at(world, target))
    assert request.approve()["error"]["code"] in ("conflict", "not_allowed")
    assert (at(world, PICTURE).is_symlink(), at(world, target).exists()) == (True, True)
    assert not any("wallpaper" in screen for screen in world.read("desktop")["screens"])


@pytest.mark.parametrize("action", ["move", "rename", "delete", "set_wallpaper"])
def test_a_link_swapped_in_after_the_approval_was_checked_is_not_followed(agent, world, monkeypatch, action):
    request = agent().ask(f"apple_finder.{action}", path=PICTURE, **TAKING_A_PATH[action])
    state = Item.state

    def swap_after(item):
        digest = state(item)
        item.path.rename(at(world, "~/Movies/moved.png"))
        item.path.symlink_to(at(world, NOTES))
        return digest

    monkeypatch.setattr(Item, "state", swap_after)
    assert request.approve()["error"]["message"] == "The item changed while it was being used."
    assert (at(world, PICTURE).is_symlink(), at(world, NOTES).exists()) == (True, True)


def test_a_destination_swapped_for_a_link_voids_the_approval(agent, world):
    at(world, "~/Desktop/Out").mkdir()
    request = agent().ask("apple_finder.move", path=NOTES, destination="~/Desktop/Out")
    at(world, "~/Desktop/Out").rmdir()
    at(world, "~/Desktop/Out").symlink_to(at(world, "~/Downloads"))
    assert request.approve()["error"]["code"] == "conflict"
    assert at(world, NOTES).exists()


def test_an_alias_is_made_and_is_not_followed(agent, world):
    me = agent("read", "write")
    assert me.ok("apple_finder.create_alias", path=NOTES, destination="~/Documents")["path"] == f"{NOTES} alias"
    assert at(world, f"{NOTES} alias").read_bytes().endswith(NOTES[2:].encode())
    assert "alias" in me.error("apple_finder.read_file", path=f"{NOTES} alias")["message"]
    arrange(world, "Finder", ignores_writes=True)
    assert me.error("apple_finder.create_alias", path=NOTES, destination="~/Desktop")["code"] == "failed"


def test_a_tag_joins_the_others_which_a_writer_does_not_learn(agent):
    report, me = "~/Documents/Sample report.pdf", agent("read")
    for _ in range(2):
        assert agent("write").ok("apple_finder.set_tag", path=report, tag="It's red") == {"added": "It's red"}
    assert me.ok("apple_finder.tags", path=report)["tags"] == ["It's red", "Sample work"]
    assert me.ok("apple_finder.tags", path=NOTES)["tags"] == []
    assert agent("write").error("apple_finder.set_tag", path=report, tag="a\n6")["code"] == "invalid_arguments"


def test_an_agent_without_read_does_not_learn_where_a_link_leads(agent, world):
    me = agent("control", "write")
    at(world, "~/Desktop/link").symlink_to(at(world, PROJECT))
    answers = [
        me.ok("apple_finder.reveal", path="~/Desktop/link"),
        me.ok("apple_finder.create_folder", name="a", location="~/Desktop/link"),
        me.ok("apple_finder.copy", path=NOTES, destination="~/Desktop/link"),
        me.ok("apple_finder.create_alias", path="~/Desktop/link", destination="~/Movies"),
    ]
    assert "Sample" not in str(answers)


def test_the_wallpaper_changes_on_every_screen(agent, world):
    assert agent().error("apple_finder.set_wallpaper", path=NOTES)["code"] == "not_allowed"
    assert agent().approved("apple_finder.set_wallpaper", path=PICTURE)["screens"] == 2
    assert {screen["wallpaper"] for screen in world.read("desktop")["screens"]} == {at(world, PICTURE).as_uri()}


def test_deleting_moves_to_the_trash_and_says_where(agent, world):
    me, content = agent(), at(world, NOTES).read_bytes()
    at(world, "~/.Trash/Sample notes.txt").write_text("older")
    result = me.approved("apple_finder.delete", path=NOTES)
    assert result == {"moved_to": "Trash", "path": "~/.Trash/Sample notes 2.txt", "was": NOTES}
    assert (at(world, result["path"]).read_bytes(), at(world, NOTES).exists()) == (content, False)
    assert agent("observe").ok("apple_finder.trash_count") == {"count": 3}
    assert me.error("apple_finder.delete", path="~/Documents")["code"] == "not_allowed"


def test_nothing_is_deleted_on_a_volume_without_a_trash(agent, world):
    with editing(world, "Finder") as finder:
        finder.children("disk")[-1]["URL"] = at(world, "~/Documents").as_uri()
    assert "no Trash" in agent().error("apple_finder.delete", path=NOTES)["message"]


def test_emptying_the_trash_shows_what_it_holds_and_is_void_if_that_changes(agent, world):
    me, trash = agent(), at(world, "~/.Trash")
    request = me.ask("apple_finder.empty_trash")
    assert (request.preview.facts["In the Trash"], request.preview.undo) == ("Sample old draft.txt", None)
    (trash / "late.txt").touch()
    assert request.approve()["error"]["code"] == "conflict"
    assert len(list(trash.iterdir())) == 2
    assert me.approved("apple_finder.empty_trash") == {"erased": 2}
    assert list(trash.iterdir()) == []
    assert me.approved("apple_finder.empty_trash") == {"erased": 0}


def disks(world):
    return [disk["name"] for disk in objects(world, "Finder").children("disk")]


def test_disks_are_listed_and_ejected(agent, world):
    me = agent()
    listed = agent("observe").ok("apple_finder.disk_info")["disks"]
    assert [(each["name"], each["ejectable"]) for each in listed] == [
        ("Macintosh HD", False),
        ("Sample Stick", True),
        ("Sample Server", True),
    ]
    assert (listed[1]["path"], listed[1]["free_bytes"]) == ("/Volumes/Sample Stick", 8 * 10**9)
    assert me.error("apple_finder.eject_disk", name="Macintosh HD")["code"] == "not_allowed"
    assert me.error("apple_finder.eject_disk", name="Sample")["code"] == "ambiguous"
    assert me.approved("apple_finder.eject_disk", name="sample stick") == {"ejected": ["Sample Stick"]}
    assert me.approved("apple_finder.eject_all") == {"ejected": ["Sample Server"]}
    assert disks(world) == ["Macintosh HD", "home"]


def test_a_disk_in_use_is_reported_and_the_others_are_ejected(agent, world):
    with editing(world, "Finder") as finder:
        finder.children("disk")[2]["in use"] = True
    error = agent().ask("apple_finder.eject_all").approve()["error"]
    assert error["message"] == "Ejected 1 of 2. Still mounted: 'Sample Stick'."
    assert disks(world) == ["Macintosh HD", "home", "Sample Stick"]
