import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.agents import PLACES, SCOPES, Grant
from gateway.calls.policy import Policy
from gateway.settings import Settings
from gateway.simulator.samples.mail import RECEIPTS
from gateway.tools.registry import declared_actions
from tests.support import desktop, mail, tabs
from tests.support.events import editing
from tests.support.places import files, limits

PROJECT = "~/Documents/Sample project"
PLAN, NOTES = f"{PROJECT}/Plan.md", "~/Documents/Sample notes.txt"

WITHOUT_AN_APP = {
    "hs",
    "apple_apps",
    "apple_windows",
    "apple_keyboard",
    "apple_screenshot",
    "apple_clipboard",
    "apple_volume",
    "apple_notification",
    "apple_system",
    "apple_sysinfo",
    "apple_brightness",
    "apple_tts",
}


def paths(listing):
    return [item["path"] for item in listing["items"]]


@pytest.mark.parametrize(
    "typed", [PROJECT, "Documents/Sample project/", "{home}/Documents/Sample project", "~/documents/SAMPLE PROJECT"]
)
def test_a_folder_limit_holds_however_the_owner_typed_it(agent, world, typed):
    me = agent(places=limits(folder=typed.format(home=world.home)))
    assert paths(me.ok("apple_finder.list_folder", path=PROJECT)) == [PLAN]
    assert paths(me.ok("apple_finder.search", query="a", by="name")) == [PLAN]
    assert me.error("apple_finder.read_file", path=NOTES) == me.error(
        "apple_finder.read_file", path="~/Documents/None.txt"
    )


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("apple_finder.list_folder", {"path": "~/Documents"}),
        ("apple_finder.desktop_files", {}),
        ("apple_finder.read_file", {"path": f"{PROJECT}/../Sample notes.txt"}),
        ("apple_finder.read_file", {"path": f"{PROJECT}/Link.txt"}),
        ("apple_finder.copy", {"path": NOTES, "destination": PROJECT}),
        ("apple_finder.move", {"path": PLAN, "destination": "~/Desktop"}),
        ("apple_finder.create_folder", {"name": "Sample project 2", "location": "~/Documents"}),
        ("apple_finder.delete", {"path": PROJECT}),
        ("apple_finder.empty_trash", {}),
        ("apple_finder.trash_count", {}),
        ("apple_finder.eject_all", {}),
        ("apple_textedit.open", {"path": NOTES}),
        ("apple_photos.import", {"path": "~/Pictures/Sample picture.png"}),
        ("apple_mail.save_attachment", {"id": mail.REPORT, "attachment": "2"}),
        ("apple_mail.send", {"to": "a@example.com", "subject": "Sample", "body": "", "attachments": NOTES}),
    ],
)
def test_nothing_outside_the_folders_is_touched(agent, world, name, arguments):
    (world.home / PROJECT[2:] / "Link.txt").symlink_to(world.home / NOTES[2:])
    before = files(world)
    assert agent(places=limits(folder=PROJECT)).error(name, **arguments)["code"] == "not_allowed"
    assert files(world) == before


def test_a_folder_limit_opens_nothing_that_the_roots_close(agent, world):
    inside = world.home / "Documents/Thing/Contents"
    inside.mkdir(parents=True)
    (inside / "Info.plist").write_text("Sample")
    me = agent(places=limits(folder=["~/Library", "~/.hammerspoon", "~/Documents/Thing/Contents"]))
    for path in ("~/Library/Simulator", "~/.hammerspoon/init.lua", "~/Documents/Thing/Contents/Info.plist"):
        assert me.error("apple_finder.file_info", path=path)["code"] == "not_allowed"
    wide = agent(places=limits(folder="~"))
    assert NOTES in paths(wide.ok("apple_finder.search", query="notes", by="name"))
    assert wide.error("apple_finder.list_folder", path="~")["code"] == "not_allowed"


def test_selections_and_open_documents_outside_the_folders_are_not_even_counted(agent, world):
    me = agent(places=limits(folder=PROJECT))
    nothing_open = me.error("apple_textedit.get_text")
    agent().ok("apple_textedit.open", path=NOTES)
    assert me.error("apple_textedit.get_text") == nothing_open
    with editing(world, "Finder") as finder:
        finder["selection"] = [NOTES[2:], PLAN[2:]]
    selection, documents = me.ok("apple_finder.get_selection"), me.ok("apple_textedit.list_open")
    assert (paths(selection), selection["total"], documents["items"]) == ([PLAN], 1, [])
    assert "withheld" not in selection | documents


def test_a_tab_that_shows_a_file_is_hidden_from_an_agent_with_a_folder_limit(agent, world):
    tabs.show(world, "apple_safari", "file:///Users/sample/Taxes.pdf")
    assert "Taxes" in str(agent().ok("apple_safari.list_tabs"))
    assert "Taxes" not in str(agent(places=limits(folder=PROJECT)).ok("apple_safari.list_tabs"))


def test_every_action_names_its_app_or_is_known_to_have_none():
    unnamed = {action.tool for action in declared_actions() if not action.apps and action.supported}
    assert {"hs" if tool.startswith("hs_") else tool for tool in unnamed} == WITHOUT_AN_APP


def test_an_app_limit_unlists_and_refuses_the_other_apps(agent):
    assert "apple_mail" in agent().tools()
    me = agent(places=limits(app=["notes.app", "Pages", "Spotify"]))
    tools = me.tools()
    assert ("apple_notes" in tools, "apple_mail" in tools, "apple_finder" in tools) == (True, False, False)
    assert {name.partition("_")[0] for name in tools["apple_iwork"]["inputSchema"]["properties"]["action"]["enum"]} == {
        "pages"
    }
    assert len(me.ok("hs_music_status")["players"]) == 1
    for name in ("apple_mail.search", "apple_windows.minimize_all", "apple_windows.hide_others"):
        assert me.error(name)["code"] == "not_allowed"
    assert me.error("hs_music_control", player="music", action="play")["code"] == "not_allowed"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("hs_move_window", {"id": 101, "x": 5}),
        ("hs_focus_window", {"id": 101}),
        ("hs_focus_window", {"title": "Example Domain"}),
        ("apple_windows.close", {"windowId": 101}),
        ("apple_screenshot.window", {"windowId": 101}),
        ("hs_ui_inspect", {"app": "502"}),
        ("hs_focus_app", {"name": "Safa"}),
        ("apple_apps.quit", {"name": "com.apple.Safari"}),
        ("apple_apps.open", {"name": "Safari"}),
    ],
)
def test_another_app_and_its_windows_look_as_if_they_did_not_exist(agent, world, name, arguments):
    me = agent(places=limits(app="Notes"))
    refused = me.error(name, **arguments)
    with world.edit("desktop") as state:
        state["apps"].remove(desktop.app(world, "Safari"))
        state["windows"], state["front"] = state["windows"][1:], 503
    (world.home / "Applications/Safari.app").rmdir()
    assert (refused["code"], refused) == ("not_found", me.error(name, **arguments))


def test_lists_of_apps_and_windows_hold_only_the_agents_own(agent):
    me = agent(places=limits(app=["Notes", "Calculator"]))
    assert [app["name"] for app in me.ok("hs_list_apps")["items"]] == ["Notes"]
    assert [window["title"] for window in me.ok("hs_list_windows")["items"]] == ["Sample shopping list"]
    assert not me.ok("apple_apps.is_running", name="Safari")["running"]
    assert me.error("apple_windows.maximize")["code"] == me.error("apple_windows.frontmost_app")["code"] == "not_found"
    assert me.ok("apple_screenshot.window", windowId=102)["bounds"]["width"] == 900
    assert me.ok("apple_apps.open", name="Calculator")["frontmost"]


@pytest.mark.parametrize("kind", PLACES)
def test_any_limit_closes_the_whole_screen_the_clipboard_and_unsafe(agent, kind):
    me = agent(places=limits(**{kind: "Safari"}))
    assert {"hs_eval", "hs_applescript", "apple_keyboard", "hs_ui_press"}.isdisjoint(me.tools())
    for name in ("apple_screenshot.full", "apple_screenshot.area", "apple_clipboard.get", "apple_keyboard.copy"):
        assert me.error(name)["code"] == "not_allowed"
    seen = [me.call(name)["status"] == "ok" for name in ("apple_screenshot.window", "hs_ui_inspect")]
    assert [*seen, "title" in me.ok("hs_list_windows")["items"][0]] == [kind == "app"] * 3


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("read_body", {}),
        ("thread", {}),
        ("move_to_trash", {}),
        ("reply", {"body": "Sample"}),
        ("forward", {"to": "a@example.com"}),
        ("save_attachment", {"attachment": "2"}),
    ],
)
def test_a_message_in_another_mailbox_looks_like_one_that_does_not_exist(agent, name, arguments):
    me = agent(places=limits(mailbox="receipts"))
    assert me.error(f"apple_mail.{name}", id=mail.REPORT, **arguments) == me.error(
        f"apple_mail.{name}", id=9, **arguments
    )


def test_a_mailbox_limit_filters_lists_searches_and_counts(agent):
    me = agent(places=limits(mailbox="receipts"))
    assert [box["name"] for box in me.ok("apple_mail.mailboxes")["items"]] == ["Receipts"]
    assert mail.ids(me.ok("apple_mail.search", query="sample", mailbox="all")) == [mail.RECEIPT]
    assert me.ok("apple_mail.unread_count", mailbox="all")["unread"] == 0
    for name, arguments in [
        ("search", {}),
        ("mark_all_read", {}),
        ("mailboxes", {"account": "Work"}),
        ("read_body", {"subject": "Sample picnic"}),
    ]:
        assert me.error(f"apple_mail.{name}", **arguments)["code"] == "not_found"
    assert me.error("apple_mail.draft", to="a@example.com", subject="Sample", body="")["code"] == "not_allowed"


def test_a_label_gives_its_messages_and_a_thread_gives_no_others(agent, world):
    filed = mail.deliver(world, box=RECEIPTS, conversation_id=1)
    me = agent(places=limits(mailbox="work/inbox"))
    assert mail.ids(me.ok("apple_mail.search", mailbox="all")) == [mail.REPORT, mail.QUESTION]
    assert mail.ids(me.ok("apple_mail.thread", id=mail.REPORT)) == [mail.REPORT, mail.QUESTION]
    assert me.ok("apple_mail.read_body", id=mail.REPORT)["mailbox"] == "INBOX"
    assert {me.error("apple_mail.read_body", id=id)["code"] for id in (mail.ARCHIVED, mail.PICNIC, filed)} == {
        "not_found"
    }


NAMES = [
    "~",
    "/",
    "Documents",
    PROJECT,
    "~/Library",
    "~/Desktop/..",
    "inbox",
    "Receipts",
    "Trash",
    "Mail",
    "Finder",
    "Safari",
]
PLACINGS = st.dictionaries(st.sampled_from(list(PLACES)), st.frozensets(st.sampled_from(NAMES), min_size=1, max_size=3))


@given(tiers=st.frozensets(st.sampled_from(list(SCOPES))), before=PLACINGS, added=PLACINGS)
def test_adding_a_limit_never_makes_the_policy_allow_more(tmp_path, tiers, before, added):
    policy = Policy(Settings(home=tmp_path, enable_unsafe=True), declared_actions())
    for action in declared_actions():
        wide, narrow = (
            policy.at(action.tier, Grant(tiers, places=places), action) for places in (before, added | before)
        )
        assert narrow.refused or narrow == wide


def reached(me):
    lists = [
        ("apple_finder.search", {"query": "a", "by": "name"}, "path"),
        ("apple_finder.list_folder", {"path": "~/Library"}, "path"),
        ("apple_mail.search", {"mailbox": "all"}, "id"),
        ("apple_mail.mailboxes", {}, "id"),
        ("hs_list_windows", {}, "id"),
    ]
    return {
        item[key] for name, given, key in lists for item in me.call(name, **given).get("result", {}).get("items", ())
    }


@given(before=PLACINGS, added=PLACINGS)
def test_adding_a_limit_never_shows_more(agent, before, added):
    assert reached(agent(places=added | before)) <= reached(agent(places=before))


@pytest.mark.parametrize(
    ("kind", "names", "action", "arguments"),
    [
        ("mailbox", ["Reciepts"], "apple_mail.search", {"mailbox": "all"}),
        ("mailbox", ["inbox", "Work/Reciepts"], "apple_mail.unread_count", {}),
        ("folder", ["Desktop", "~/Documents/Invioces"], "apple_finder.search", {"query": "a", "by": "name"}),
        ("folder", ["Desktop", "~/Documnets"], "apple_finder.get_selection", {}),
        ("app", ["Safrai"], "hs_list_windows", {}),
        ("app", ["Safrai"], "hs_list_apps", {}),
    ],
)
def test_a_limit_that_matches_nothing_never_looks_like_an_empty_list(agent, kind, names, action, arguments):
    error = agent(places=limits(**{kind: names})).error(action, **arguments)
    assert (error["code"], names[-1] in error["message"] + error["hint"]) == ("not_allowed", True)
