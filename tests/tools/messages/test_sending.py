import pytest

from gateway.simulator import messages_store as store
from gateway.simulator.samples.messages import COLLEAGUE, FRIEND, STRANGER
from gateway.tools import waiting
from tests.support.events import arrange, editing, sent


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(waiting, "PATIENCE", 0)


def latest(me):
    return me.ok("apple_messages.recent", limit=1)["items"][0]


def test_a_text_goes_to_the_persons_latest_chat_as_the_owner_saw_it(agent, world):
    me, text = agent("read", "protected"), 'Hello "you" & \\ 😀\n' + "long " * 100
    request = me.ask("apple_messages.send", to="sample friend", text=text)
    assert request.preview.facts == {"To": f"Sample Friend ({FRIEND})", "Service": "iMessage", "Text": text}
    assert sent(world) == []
    id = request.approve()["result"]["id"]
    assert [latest(me)[name] for name in ("id", "from", "chat_id", "text")] == [id, "me", f"iMessage;-;{FRIEND}", text]


def test_a_group_shows_its_members_and_a_new_one_voids_the_approval(agent, world):
    me = agent("read", "protected")
    me.approved("apple_messages.send", to="Sample hikers", text="Count me in")
    assert latest(me)["chat"] == "Sample hikers"
    request = me.ask("apple_messages.send", to="Sample hikers", text="When?")
    assert request.preview.facts["Members"] == f"Sample Colleague ({COLLEAGUE}), Sample Friend ({FRIEND}), {STRANGER}"
    with store.opened(world.home) as db:
        db.execute("INSERT INTO chat_handle_join SELECT 5, ROWID FROM handle WHERE id = '55501'")
    assert request.approve()["error"]["code"] == "conflict"


@pytest.mark.parametrize(
    ("to", "handle"), [("+44 7700 900123", "+447700900123"), ("New@Example.com", "new@example.com")]
)
def test_a_new_recipient_is_pointed_out(agent, to, handle):
    request = agent("protected").ask("apple_messages.send", to=to, text="Hello")
    assert (request.preview.facts["To"], len(request.preview.warnings)) == (handle, 1)
    assert request.approve()["result"] == {"sent": True}
    assert latest(agent("read"))["chat_id"] == f"iMessage;-;{handle}"


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"to": "Sample Namesake"}, "ambiguous"),
        ({"to": "Sample Fiancée"}, "ambiguous"),
        ({"to": "hikers"}, "not_found"),
        ({"to": "Colleague"}, "not_found"),
        ({"to": "555 0177"}, "invalid_arguments"),
        ({"to": "a@example.com, b@example.com"}, "invalid_arguments"),
        ({"text": " \n"}, "invalid_arguments"),
    ],
)
def test_an_unclear_recipient_is_refused_without_telling_who_might_be_meant(agent, arguments, code):
    error = agent("protected").error("apple_messages.send", **{"to": FRIEND, "text": "Hello"} | arguments)
    assert (error["code"], "namesake@" in str(error), "0143" in str(error)) == (code, False, False)


@pytest.mark.parametrize(
    ("fault", "code"),
    [(None, "outcome_unknown"), (("online", False), "outcome_unknown"), (("send error", 22), "failed")],
)
def test_only_a_new_row_marked_as_sent_counts_as_success(agent, world, fault, code):
    if fault:
        with editing(world, "Messages") as root:
            root[fault[0]] = fault[1]
    else:
        arrange(world, "Messages", ignores_writes=True)
    answer = agent("protected").ask("apple_messages.send", to=FRIEND, text="Picnic at noon?").approve()
    assert (answer["error"]["code"], len(sent(world, "send"))) == (code, 1)
