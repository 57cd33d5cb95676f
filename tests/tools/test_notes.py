import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gateway.simulator.apps.notes import identifier, note
from tests.support.events import arrange, editing, objects, sent

GROCERIES, PACKING, RECEIPT, DIARY, MEETING, _, HOLIDAY, OLD_DRAFT, SOUP = (identifier("Note", n) for n in range(1, 10))
TRASH = "iCloud/Recently Deleted"
WHEN = datetime(2026, 1, 2, tzinfo=UTC)


def find(root, kind, wanted):
    return next((each for each in root.descendants(kind) if wanted in (each["id"], each["name"])), None)


def stored(world, wanted):
    return find(objects(world, "Notes"), "note", wanted)


def titles(listing):
    return [item["title"] for item in listing["items"]]


def test_notes_are_listed_newest_first_in_pages_and_without_the_trash(agent):
    me = agent("read")
    first = me.ok("apple_notes.list", limit=5)
    rest = me.ok("apple_notes.list", limit=5, cursor=first["next_cursor"])
    assert (first["partial"], rest["partial"], first["total"]) == (True, False, 8)
    assert titles(first) == ["Groceries", "Packing list", "Receipt", "Diary", "Meeting notes"]
    assert titles(rest) == ["Meeting notes", "Holiday ideas", "Soup recipe"]
    assert datetime.fromisoformat(first["items"][0]["modified"]).tzinfo
    assert [(item["id"], item["deleted"]) for item in me.ok("apple_notes.list", folder=TRASH)["items"]] == [
        (OLD_DRAFT, True)
    ]


def test_folders_and_counts_agree(agent):
    me = agent("read")
    folders = {f"{each['account']}/{each['name']}": each for each in me.ok("apple_notes.folders")["items"]}
    assert (folders["iCloud/Family"]["shared"], folders[TRASH]["trash"], folders["iCloud/Notes"]["notes"]) == (
        True,
        True,
        4,
    )
    assert me.ok("apple_notes.count") == {"count": 8}
    assert me.ok("apple_notes.count", folder="icloud/notes") == {"count": 4}
    assert me.error("apple_notes.count", folder="Notes")["code"] == "ambiguous"


def test_search_looks_in_titles_and_text_but_not_in_locked_or_deleted_notes(agent):
    me = agent("read")
    assert [(item["id"], item["snippet"]) for item in me.ok("apple_notes.search", query="EGGS")["items"]] == [
        (GROCERIES, "Eggs")
    ]
    assert titles(me.ok("apple_notes.search", query="diary")) == ["Diary"]
    assert titles(me.ok("apple_notes.search", query="longer needed")) == []
    hidden = me.ok("apple_notes.search", query="secret")
    assert (hidden["items"], hidden["locked_notes"]) == ([], 1)
    assert me.error("apple_notes.search", query=" ")["code"] == "invalid_arguments"


def test_read_gives_the_whole_text_by_title_or_id(agent, world):
    text = "Long\n" + "word " * 20_000
    with editing(world, "Notes") as root:
        find(root, "folder", "Work").add(note(50, text, WHEN))
    me = agent("read")
    assert me.ok("apple_notes.read", title="long")["text"] == text
    assert me.ok("apple_notes.read", id=RECEIPT)["attachments"] == ["sample-receipt.pdf"]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"title": "Meeting notes"}, "ambiguous"),
        ({"title": "Old draft"}, "not_found"),
        ({"title": " "}, "not_found"),
        ({"id": "nothing"}, "not_found"),
        ({"title": ""}, "invalid_arguments"),
        ({}, "invalid_arguments"),
        ({"title": "Groceries", "id": SOUP}, "invalid_arguments"),
    ],
)
def test_a_note_must_be_named_exactly_once(agent, arguments, code):
    me = agent()
    assert me.error("apple_notes.read", **arguments)["code"] == code
    assert me.error("apple_notes.delete", **arguments)["code"] == code


def test_a_locked_note_stays_closed(agent):
    me = agent()
    assert "locked" in me.error("apple_notes.read", id=DIARY)["message"]
    assert "locked" in me.error("apple_notes.append", id=DIARY, text="a")["message"]


def test_a_failure_is_not_an_empty_list(agent, world):
    arrange(world, "Notes", permitted=False)
    assert agent("read").error("apple_notes.list")["code"] == "permission_needed"


def test_any_text_reads_back_unchanged(agent):
    me = agent("read", "write")
    texts = st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufffc"), min_size=1)

    @settings(max_examples=10)
    @given(texts, texts)
    @example("<b>&amp;</b> <img src=x>  \t\"'\\ ]] 😀\n\n  indented>\n", "\n-x </div><script>&lt")
    def check(body, more):
        id = me.ok("apple_notes.create", title="<T> & co", body=body)["id"]
        assert me.ok("apple_notes.append", id=id, text=more)["title"] == "<T> & co"
        assert me.ok("apple_notes.read", id=id)["text"] == f"<T> & co\n{body}\n{more}"

    check()


def test_create_files_the_note_and_cleans_line_ends(agent, world):
    me = agent("write")
    me.ok("apple_notes.create", title="Plan", body="a\r\nb")
    me.ok("apple_notes.create", title="Filed", folder="Work")
    assert (stored(world, "Plan")["plaintext"], stored(world, "Plan").parent["name"]) == ("Plan\na\nb", "Notes")
    assert stored(world, "Filed").parent["name"] == "Work"
    for bad in ({"title": "a\nb"}, {"title": " "}, {"title": "a", "body": "\0"}):
        assert me.error("apple_notes.create", **bad)["code"] == "invalid_arguments"


@pytest.mark.parametrize(
    "content",
    [
        {"body": "<div>A</div><ul><li>b</li></ul>"},
        {"body": "<div>A</div><div><u>b</u></div>"},
        {"body": "<div>A</div><object><table><tr><td>b</td></tr></table></object>"},
        {"body": '<div>A</div><div>b<img src="data:,"></div>'},
        {"plaintext": "A\nb\ufffc"},
        {"body": "<div>A</div>"},
        {"body": None},
    ],
)
def test_append_refuses_a_note_that_is_rich_or_may_be(agent, world, content):
    with editing(world, "Notes") as root:
        find(root, "folder", "Work").add(note(50, "A\nb", WHEN, **content))
    for title in ("A", "Receipt"):
        assert agent("write").error("apple_notes.append", title=title, text="c")["code"] == "unsupported"
    assert sent(world, "set") == []


def test_simultaneous_appends_lose_nothing(agent, world):
    writers = {f"line {number}": agent("write") for number in range(5)}
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda line: writers[line].ok("apple_notes.append", id=GROCERIES, text=line), writers))
    assert sorted(stored(world, GROCERIES)["plaintext"].split("\n")[4:]) == list(writers)


def test_move_refiles_and_restores(agent, world):
    me = agent("write")
    for id in (GROCERIES, OLD_DRAFT):
        assert me.ok("apple_notes.move", id=id, folder="Archive") == {"id": id}
        assert stored(world, id).parent["name"] == "Archive"


@pytest.mark.parametrize(
    ("action", "arguments", "warning"),
    [
        ("move", {"id": GROCERIES, "folder": TRASH}, "Recently Deleted"),
        ("move", {"id": GROCERIES, "folder": "Scratch"}, "another account"),
        ("move", {"id": GROCERIES, "folder": "Family"}, "share"),
        ("move", {"id": HOLIDAY, "folder": "Work"}, "share"),
        ("create", {"title": "New", "folder": TRASH}, "Recently Deleted"),
        ("create", {"title": "New", "folder": "Scratch"}, "another account"),
        ("create", {"title": "New", "folder": "Family"}, "share"),
        ("append", {"id": OLD_DRAFT, "text": "a"}, "Recently Deleted"),
        ("append", {"id": SOUP, "text": "a"}, "another account"),
        ("append", {"id": HOLIDAY, "text": "a"}, "share"),
    ],
)
def test_the_trash_other_accounts_and_shared_places_are_protected(agent, world, action, arguments, warning):
    before = world.read("notes")
    assert agent("write").error(f"apple_notes.{action}", **arguments)["code"] == "not_allowed"
    request = agent("write", "protected").ask(f"apple_notes.{action}", **arguments)
    assert warning in " ".join(request.preview.warnings)
    assert world.read("notes") == before
    assert stored(world, request.approve()["result"]["id"])
    assert world.read("notes") != before


@pytest.mark.parametrize(("default", "trash"), [("Notizen", "Zuletzt gelöscht"), ("Nodiadau", "Wedi'u dileu")])
def test_the_trash_is_protected_in_any_language(agent, world, default, trash):
    with editing(world, "Notes") as root:
        find(root, "folder", "Notes")["name"], find(root, "folder", "Recently Deleted")["name"] = default, trash
    assert agent("write").error("apple_notes.move", id=GROCERIES, folder=trash)["code"] == "not_allowed"
    assert agent().ask("apple_notes.delete", id=OLD_DRAFT).preview.undo.startswith("Undo keeps its text")


def test_blocking_delete_also_blocks_moving_to_the_trash(start_gateway):
    me = start_gateway(blocked=["apple_notes.delete"]).agent()
    assert me.error("apple_notes.move", id=GROCERIES, folder=TRASH)["code"] == "blocked"
    assert me.ok("apple_notes.move", id=GROCERIES, folder="Work")["id"] == GROCERIES


def test_delete_shows_the_note_and_says_when_it_is_for_good(agent, world):
    me = agent("read", "protected")
    request = me.ask("apple_notes.delete", title="grocer")
    assert (request.preview.facts["Note"], request.preview.facts["In"]) == ("Groceries", "iCloud/Notes")
    assert request.approve()["result"] == {"id": GROCERIES, "title": "Groceries", "recoverable": True}
    assert stored(world, GROCERIES).parent["name"] == "Recently Deleted"
    again = me.ask("apple_notes.delete", id=GROCERIES)
    assert "a new note" in again.preview.undo
    assert "for good" in again.preview.warnings[0]
    assert again.approve()["result"]["recoverable"] is False
    assert stored(world, GROCERIES) is None


@pytest.mark.parametrize("change", ["edited", "trashed", "replaced"])
def test_an_approval_is_void_if_the_note_changed(agent, world, change):
    request = agent().ask("apple_notes.delete", title="Groceries")
    with editing(world, "Notes") as root:
        target = find(root, "note", GROCERIES)
        if change == "trashed":
            find(root, "folder", "Recently Deleted").add(target)
        else:
            target["plaintext" if change == "edited" else "id"] = "Another"
    assert request.approve()["error"]["code"] == "conflict"
    assert sent(world, "delete") == []


def test_a_write_that_notes_ignored_is_not_a_success(agent, world):
    arrange(world, "Notes", ignores_writes=True)
    me = agent()
    errors = [
        me.error("apple_notes.create", title="New"),
        me.error("apple_notes.append", id=GROCERIES, text="a"),
        me.error("apple_notes.append", id=GROCERIES, text=" "),
        me.error("apple_notes.move", id=GROCERIES, folder="Work"),
        me.ask("apple_notes.delete", id=GROCERIES).approve()["error"],
    ]
    assert {error["code"] for error in errors} == {"failed"}


def test_without_read_nothing_private_is_learnt(agent):
    me = agent("write", "protected")
    assert me.error("apple_notes.append", title="Grocer", text="a")["code"] == "not_found"
    assert me.error("apple_notes.move", id=GROCERIES, folder="Wor")["code"] == "not_found"
    answers = [
        me.error("apple_notes.delete", title="meeting NOTES"),
        me.ok("apple_notes.append", id=GROCERIES, text="a"),
        agent("write", "protected", dry_run=True).call("apple_notes.delete", id=GROCERIES),
        me.approved("apple_notes.delete", id=GROCERIES),
    ]
    assert not [word for word in ("Groceries", "Milk", "Meeting", MEETING, "iCloud") if word in json.dumps(answers)]


def test_events_do_not_grow_with_the_notes(agent, world):
    me = agent()

    def events():
        before = len(sent(world))
        me.ok("apple_notes.create", title="Probe")
        for action, arguments in {"list": {}, "count": {}, "folders": {}, "search": {"query": "a"}}.items():
            me.ok(f"apple_notes.{action}", **arguments)
        for action, arguments in {"read": {}, "append": {"text": "a"}, "move": {"folder": "Work"}}.items():
            me.ok(f"apple_notes.{action}", title="Probe", **arguments)
        me.approved("apple_notes.delete", title="Probe")
        return len(sent(world)) - before

    few = events()
    with editing(world, "Notes") as root:
        work = find(root, "folder", "Work")
        for number in range(500):
            work.add(note(10_000 + number, f"Note {number}\nSample text", WHEN))
    assert events() == few
