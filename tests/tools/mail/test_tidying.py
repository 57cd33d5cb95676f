import pytest

from tests.support import mail as m
from tests.support.events import arrange, editing, sent
from tests.support.mail import deliver, ids
from tests.support.places import allow, approve_for


def test_marking_read_covers_the_inboxes_and_spares_mail_that_came_since(agent, world):
    me = agent("read", "protected")
    for _ in range(5):
        deliver(world)
    request = me.ask("apple_mail.mark_all_read")
    assert request.preview.facts == {"Inboxes": "Personal, Work", "Unread messages": "8"}
    later = deliver(world)
    assert request.approve()["result"] == {"marked": 8}
    assert ids(me.ok("apple_mail.unread_list", mailbox="all")) == [later, m.ARCHIVED]
    assert len(sent(world, "set")) == 2


def test_a_message_goes_to_the_trash_by_the_id_that_was_approved(agent, world):
    me = agent("read", "protected")
    request = me.ask("apple_mail.move_to_trash", subject="picnic")
    assert request.preview.facts["From"] == "Sample Friend <friend@example.com>"
    twin = deliver(world, m.letter("Sample picnic"))
    assert request.approve()["result"] == {"trashed": m.PICNIC}
    assert ids(me.ok("apple_mail.search", query="picnic")) == [twin]
    assert ids(me.ok("apple_mail.search", query="picnic", mailbox="trash")) == [m.PICNIC]
    me.approved("apple_mail.move_to_trash", id=m.REPORT)
    assert ids(me.ok("apple_mail.search", account="Work")) == [m.QUESTION]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"subject": ""}, "invalid_arguments"),
        ({"subject": "  "}, "invalid_arguments"),
        ({}, "invalid_arguments"),
        ({"subject": "Sample"}, "ambiguous"),
        ({"subject": "archived"}, "not_found"),
        ({"id": m.TRASHED}, "not_allowed"),
    ],
)
def test_an_unclear_target_or_one_that_would_be_erased_is_refused(agent, arguments, code):
    assert agent("read", "protected").error("apple_mail.move_to_trash", **arguments)["code"] == code


def test_an_account_without_a_trash_loses_nothing(agent, world):
    with editing(world, "Mail") as root:
        root.children("account")[1]["move deleted messages to trash"] = False
    assert agent("protected").error("apple_mail.move_to_trash", id=m.PICNIC)["code"] == "not_allowed"


def test_an_agent_without_read_names_mail_by_id_and_learns_nothing(agent):
    me = agent("protected")
    assert me.error("apple_mail.move_to_trash", subject="Sample picnic")["code"] == "not_allowed"
    assert me.approved("apple_mail.move_to_trash", id=m.PICNIC) == {"trashed": m.PICNIC}
    assert me.approved("apple_mail.mark_all_read") == {"marked": True}


@pytest.mark.parametrize(("action", "arguments"), [("mark_all_read", {}), ("move_to_trash", {"id": m.PICNIC})])
def test_a_change_that_mail_ignores_is_not_called_done(agent, world, action, arguments):
    arrange(world, "Mail", ignores_writes=True)
    assert agent("protected").ask(f"apple_mail.{action}", **arguments).approve()["error"]["code"] == "outcome_unknown"


def test_a_timed_grant_for_one_accounts_inbox_leaves_out_the_others(agent):
    me = agent()
    assert approve_for(me.ask("apple_mail.mark_all_read", account="Work"), 600)["status"] == "ok"
    me.ask("apple_mail.mark_all_read", account="Personal")
    allow(other := agent(), "apple_mail.mark_all_read", mailbox="personal/inbox")
    other.ok("apple_mail.mark_all_read", account="Personal")
