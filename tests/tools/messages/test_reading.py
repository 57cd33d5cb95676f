import json
import time

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gateway.simulator import messages_store as store
from gateway.simulator.samples.messages import COLLEAGUE, FRIEND, STRANGER
from tests.support import needs
from tests.support.events import sent
from tests.support.mail import ids
from tests.support.privacy import access_denied

CODE, MEETING = "Your Sample Bank code is ••••••. Do not share it.", "Can we move our meeting?"
TRAIL, WITH_FRIEND = "Who’s up for the sample trail?", ["This is the spot", "", "Picnic at noon?"]
OLD = "An old text, sent by SMS"


@pytest.fixture
def me(agent):
    return agent("read")


def texts(listing):
    return [item["text"] for item in listing["items"]]


def receive(world, words, at=None, chat=1, sender=COLLEAGUE, **columns):
    with store.opened(world.home) as db:
        return store.add(db, chat, sender, words, at or time.time(), **columns)


def test_recent_texts_read_as_messages_shows_them(me, world):
    found = me.ok("apple_messages.recent")
    assert texts(found) == [CODE, MEETING, *WITH_FRIEND, TRAIL, OLD]
    _, meeting, photo, unsent, edited, trail, _ = found["items"]
    assert (meeting["from"], meeting["chat"]) == (f"Sample Colleague ({COLLEAGUE})", "Sample Colleague")
    assert (photo["attachments"], unsent["unsent"], "edited" in unsent) == (["Sample meadow.jpg"], True, False)
    assert (edited["from"], edited["edited"]) == ("me", True)
    assert (trail["from"], trail["chat"]) == (STRANGER, "Sample hikers")
    assert trail["reactions"] == [{"from": f"Sample Friend ({FRIEND})", "reaction": "like"}]
    assert texts(me.ok("apple_messages.recent", since="today")) == [CODE, MEETING]
    assert texts(me.ok("apple_messages.recent", until="yesterday", limit=1)) == WITH_FRIEND[:1]
    assert sent(world) == []


def test_a_reaction_can_be_an_emoji_or_be_taken_back(me, world):
    target = {"associated_message_guid": "p:0/TRAIL", "chat": 5}
    receive(world, "Removed a like", sender=FRIEND, associated_message_type=3001, **target)
    receive(world, "Reacted", sender=None, associated_message_type=2006, associated_message_emoji="🥾", **target)
    (trail,) = me.ok("apple_messages.conversation", contact="hikers")["items"]
    assert trail["reactions"] == [{"from": "me", "reaction": "🥾"}]


def test_unread_counts_neither_reactions_nor_deleted_texts(me):
    found = me.ok("apple_messages.unread", limit=1)
    assert (found["unread"], texts(found), found["partial"]) == (2, [CODE], True)


def test_a_conversation_is_named_in_any_usual_way(me):
    for contact in ("sample friend", "Friend", "(202) 555-0102", "+1 202 555 0102"):
        assert texts(me.ok("apple_messages.conversation", contact=contact)) == [*WITH_FRIEND, OLD]
    assert texts(me.ok("apple_messages.conversation", contact=f"SMS;-;{FRIEND}")) == [OLD]
    assert texts(me.ok("apple_messages.conversation", contact="Sample Hikers")) == [TRAIL]
    for contact, code in [
        ("Sample", "ambiguous"),
        ("Nobody", "not_found"),
        ("5550102", "not_found"),
        (" ", "not_found"),
    ]:
        assert me.error("apple_messages.conversation", contact=contact)["code"] == code


def test_a_name_that_fits_a_person_and_a_group_is_ambiguous(me, world):
    with store.opened(world.home) as db:
        store.add_chat(db, COLLEAGUE, STRANGER, title="Sample Friend")
    assert me.error("apple_messages.conversation", contact="Sample Friend")["code"] == "ambiguous"


def test_chats_list_their_members_latest_first(me):
    first = me.ok("apple_messages.chats", limit=2)
    found = first["items"] + me.ok("apple_messages.chats", cursor=first["next_cursor"])["items"]
    assert [each["name"] for each in found] == [
        "55501",
        "Sample Colleague",
        "Sample Friend",
        "Sample hikers",
        "Sample Friend",
    ]
    assert found[3]["members"] == [f"Sample Colleague ({COLLEAGUE})", f"Sample Friend ({FRIEND})", STRANGER]


@pytest.mark.parametrize("arguments", [{"action": "recent"}, {"action": "conversation", "contact": FRIEND}])
def test_pages_neither_repeat_nor_skip(me, world, arguments):
    for chat in (2, 3, 2):
        receive(world, "At once", at=2_000_000_000, chat=chat, sender=FRIEND)
    expected, seen, cursor = ids(me.ok("apple_messages", **arguments)), [], None
    while not seen or cursor:
        page = me.ok("apple_messages", **arguments, limit=2, cursor=cursor)
        seen, cursor = seen + ids(page), page["next_cursor"]
        receive(world, "Later", at=2_000_000_001, chat=2, sender=FRIEND)
    assert seen == expected


def test_a_search_sees_archived_and_plain_text_but_not_the_archives_own_words(me):
    for arguments, expected in [
        ({"query": "TRAIL who's"}, [TRAIL]),
        ({"query": "sms"}, [OLD]),
        ({"query": "the", "contact": "Sample Friend"}, WITH_FRIEND[:1]),
        ({"query": "sample", "since": "today"}, [CODE]),
        *(({"query": query}, []) for query in ("NSString", "dictionary", "liked", "deleted", "_", "%")),
    ]:
        assert texts(me.ok("apple_messages.search", **arguments)) == expected, arguments


def test_any_text_of_any_length_is_whole_and_can_be_found(agent, world):
    me = agent("read", one_time_codes=True)

    @given(
        st.text(st.characters(categories=["L", "N", "S"], exclude_characters="\ufffc"), min_size=1, max_size=6),
        st.sampled_from([0, 200, 40_000]),
    )
    @example("привет", 0)
    @example("冄", 200)
    def check(word, padding):
        text = "." * padding + " " + word
        id = receive(world, text)
        (first,) = me.ok("apple_messages.search", query=word, limit=1)["items"]
        assert (first["id"], first["text"]) == (id, text)

    check()


def test_real_archives_decode_and_can_be_found(me, world):
    folder = needs.shared("reference/messages")
    for name, text in json.loads((folder / "expected.json").read_text()).items():
        id, words = receive(world, "", attributedBody=(folder / name).read_bytes()), text.replace("\ufffc", "")
        (first,) = me.ok("apple_messages.search", query=words.split()[-1], limit=1)["items"]
        assert (first["id"], first["text"]) == (id, words)


def test_a_damaged_archive_is_marked_and_spoils_nothing_else(me, world):
    receive(world, "", attributedBody=store.archived("Cut short")[:76])
    first, second = me.ok("apple_messages.recent", limit=2)["items"]
    assert (first["text"], first["unreadable"], second["text"]) == (None, True, CODE)


def test_no_search_finds_a_masked_code(me, agent):
    for guess in ("7", "771204", '"is 77"'):
        assert me.ok("apple_messages.search", query=guess) == me.ok("apple_messages.search", query="999999")
    assert "771204" in texts(agent("read", one_time_codes=True).ok("apple_messages.search", query="7712"))[0]


def test_texts_can_be_read_without_contacts(me, world):
    with access_denied(world.home / "Library/Application Support/AddressBook"):
        found = me.ok("apple_messages.conversation", contact=COLLEAGUE)
        assert (found["items"][0]["from"], "Names are missing" in found["notes"][0]) == (COLLEAGUE, True)
        assert texts(me.ok("apple_messages.conversation", contact="Sample hikers")) == [TRAIL]
        assert me.error("apple_messages.conversation", contact="Sample Friend")["code"] == "permission_needed"


def test_without_full_disk_access_or_with_another_schema_the_error_gives_the_fix(me, world):
    with access_denied(world.home / "Library/Messages"):
        error = me.error("apple_messages.recent")
    assert (error["code"], "Full Disk Access" in error["hint"]) == ("permission_needed", True)
    with store.opened(world.home) as db:
        db.execute("ALTER TABLE message DROP COLUMN attributedBody")
    assert me.error("apple_messages.recent")["code"] == "unsupported"
