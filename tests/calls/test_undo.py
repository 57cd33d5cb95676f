import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.simulator.samples import fill_all
from gateway.store.undo import KEEP_SECONDS
from tests.support import desktop, mail
from tests.support.agents import expect
from tests.support.places import allow, files, limits, undo_all

NOTES, PROJECT = "~/Documents/Sample notes.txt", "~/Documents/Sample project"

CHANGES = {
    "move": {"path": NOTES, "destination": "~/Desktop"},
    "rename": {"path": NOTES, "new_name": "SAMPLE NOTES.txt"},
    "delete": {"path": PROJECT},
    "copy": {"path": PROJECT, "destination": "~/Desktop"},
    "create_folder": {"name": "New"},
}


def unasked(agent, **grant):
    me = agent(**grant)
    for name in ("move", "rename", "delete"):
        allow(me, f"apple_finder.{name}", folder="~")
    return me


def state(world):
    now = world.read("desktop")
    windows = {
        each["id"]: (each["frame"], bool(each.get("minimized")), bool(each.get("full_screen")))
        for each in now["windows"]
    }
    return files(world), windows, now["audio"]


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_to_files_is_undone_with_approval_and_only_once(agent, world, name):
    me, before = agent(), files(world)
    (me.ok if name in ("copy", "create_folder") else me.approved)(f"apple_finder.{name}", **CHANGES[name])
    (change,) = me.ok("gateway.status")["undoable"]
    request = me.ask("gateway.undo")
    assert files(world) != before
    expect("ok", request.approve())
    assert files(world) == before
    assert me.error("gateway.undo", id=change["id"])["code"] == "conflict"


def test_every_other_way_to_make_a_file_is_undone_too(agent, world):
    me, before = agent(), files(world)
    me.ok("apple_mail.save_attachment", id=mail.REPORT, attachment="2")
    me.ok("apple_screenshot.full", path="~/Desktop/Screen.png")
    me.ok("apple_photos.export", filename=me.ok("apple_photos.recent")["items"][0]["id"])
    me.ok("apple_iwork.pages_create")
    me.ok("apple_iwork.pages_export_pdf", path="~/Desktop/Page.pdf")
    me.ok("apple_textedit.create", text="Sample")
    me.approved("apple_textedit.save", path="~/Desktop/Text.txt")
    assert (undo_all(me), files(world)) == ([None] * 5, before)


@pytest.mark.parametrize(
    ("name", "meddle"),
    [
        ("move", lambda home: (home / "Desktop/Sample notes.txt").write_text("Edited")),
        ("move", lambda home: (home / "Desktop/Sample notes.txt").unlink()),
        ("move", lambda home: (home / "Documents/sample NOTES.txt").write_text("A newcomer")),
        ("copy", lambda home: (home / "Desktop/Sample project/Plan.md").write_text("Edited")),
        ("create_folder", lambda home: (home / "Desktop/New/Mine.txt").write_text("The owner's")),
        ("delete", lambda home: (home / PROJECT[2:]).mkdir()),
        ("delete", lambda home: (home / ".Trash/Sample project").rename(home / "Desktop/Rescued")),
        ("delete", lambda home: (home / ".Trash/Sample project/Plan.md").unlink()),
    ],
)
def test_undo_leaves_alone_what_has_changed_since(agent, world, name, meddle):
    me = unasked(agent)
    me.ok(f"apple_finder.{name}", **CHANGES[name])
    meddle(world.home)
    before = files(world)
    assert (me.error("gateway.undo")["code"], files(world)) == ("conflict", before)


def test_namesakes_in_the_trash_and_names_that_no_agent_could_choose_come_back(agent, world):
    (world.home / "Desktop/Sample notes.txt").write_text("Another")
    (world.home / "Desktop/1:2.txt").write_text("Finder shows a slash")
    me, before = unasked(agent), files(world)
    me.ok("apple_finder.delete", path=NOTES)
    me.ok("apple_finder.delete", path="~/Desktop/Sample notes.txt")
    me.ok("apple_finder.rename", path="~/Desktop/1:2.txt", new_name="Half.txt")
    assert (undo_all(me), files(world)) == ([None] * 3, before)


def test_undo_gains_no_tier_and_no_place_and_is_the_agents_own_for_a_week(agent, gateway, skip_ahead):
    me = agent("write")
    me.ok("apple_finder.create_folder", name="New")
    (change,) = me.ok("gateway.status")["undoable"]
    assert me.error("gateway.undo")["code"] == "not_allowed"
    assert agent().error("gateway.undo", id=change["id"])["code"] == "not_found"
    gateway.store.agents.edit(me.record, agent(places=limits(folder="Documents")).record.grant)
    assert me.error("gateway.undo")["message"] == "That path is out of reach."
    skip_ahead(KEEP_SECONDS)
    assert me.error("gateway.undo", id=change["id"])["code"] == "not_found"


def test_windows_and_volume_are_undone_without_approval_latest_first(agent, world):
    me, before = agent("control"), state(world)
    me.ok("hs_window_layout", preset="left-half", windowId=103, screenIndex=0)
    assert me.error("apple_windows.resize", width=100, height=100, windowId=102)["code"] == "failed"
    me.ok("apple_volume.set", level=7)
    me.ok("apple_windows.minimize_all")
    for _ in range(4):
        assert state(world) != before
        me.ok("gateway.undo")
    assert (state(world), me.error("gateway.undo")["code"]) == (before, "not_found")


def test_a_window_or_a_volume_that_the_owner_has_changed_is_a_conflict(agent, world):
    me = agent("control")
    me.ok("apple_windows.maximize")
    desktop.change(world, 101, frame={"x": 9, "y": 99, "w": 500, "h": 500})
    assert me.error("gateway.undo")["code"] == "conflict"
    me.ok("apple_volume.set", level=25)
    with world.edit("desktop") as now:
        now["audio"]["output"] = "headset"
    assert me.error("gateway.undo")["code"] == "conflict"


def test_undoing_a_mute_of_the_microphone_needs_approval(agent, world):
    me, before = agent(), state(world)
    me.ok("hs_audio_volume", direction="input", muted=True)
    request = me.ask("gateway.undo")
    assert request.preview.summary == "Unmute or raise the microphone."
    assert (request.approve()["status"], state(world)) == ("ok", before)


FOLDERS = st.sampled_from(["~/Desktop", "~/Documents", "~/Desktop/A", PROJECT])
STEPS = st.one_of(
    st.tuples(
        st.sampled_from(["apple_finder.move", "apple_finder.copy"]),
        st.fixed_dictionaries({"path": st.integers(0, 20), "destination": FOLDERS}),
    ),
    st.tuples(
        st.just("apple_finder.rename"),
        st.fixed_dictionaries({"path": st.integers(0, 20), "new_name": st.sampled_from("AaB")}),
    ),
    st.tuples(st.just("apple_finder.delete"), st.fixed_dictionaries({"path": st.integers(0, 20)})),
    st.tuples(
        st.just("apple_finder.create_folder"),
        st.fixed_dictionaries({"name": st.sampled_from("AB"), "location": FOLDERS}),
    ),
    st.tuples(
        st.sampled_from(
            [f"apple_windows.{name}" for name in ("left_half", "maximize", "center", "minimize", "fullscreen")]
        ),
        st.fixed_dictionaries({"windowId": st.sampled_from([101, 103])}),
    ),
    st.tuples(st.sampled_from([f"apple_volume.{name}" for name in ("up", "down", "mute", "unmute")]), st.just({})),
)


@given(steps=st.lists(STEPS, min_size=4, max_size=10))
def test_any_changes_undone_latest_first_restore_the_state(agent, world, steps):
    fill_all(world)
    me, before = unasked(agent), state(world)
    for name, arguments in steps:
        # The latest arrivals come first, so that one thing is often changed several times.
        known = sorted(files(world), key=lambda path: (path in before[0], path))
        me.call(name, **arguments | ({"path": known[arguments["path"] % len(known)]} if "path" in arguments else {}))
    assert (set(undo_all(me)) - {None}, state(world)) == (set(), before)
