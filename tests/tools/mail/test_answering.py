import pytest

from tests.support import mail as m
from tests.support.events import arrange, editing, objects
from tests.support.mail import deliver, ids, letter
from tests.support.notes import sent_mail


def recipients(message):
    return [each["address"] for each in message.children("to recipient", "cc recipient", "bcc recipient")]


def test_a_draft_is_open_and_saved_and_nothing_is_sent(agent, world):
    me = agent("read", "write")
    me.ok("apple_mail.draft", to="friend@example.com", subject="Later", body="Not yet.")
    assert objects(world, "Mail").children("outgoing message")[0]["visible"]
    (id,) = ids(me.ok("apple_mail.search", mailbox="drafts"))
    assert (me.ok("apple_mail.read_body", id=id)["body"], sent_mail(world)) == ("Not yet.", [])
    arrange(world, "Mail", ignores_writes=["save"])
    assert me.error("apple_mail.draft", to="friend@example.com", subject="", body="")["code"] == "outcome_unknown"


@pytest.mark.parametrize("threaded", [True, False])
def test_a_reply_is_sent_as_shown_whether_or_not_mail_keeps_text_in_its_own(agent, world, threaded):
    with editing(world, "Mail") as root:
        root["keeps reply text"] = threaded
    me = agent("read", "protected")
    request = me.ask("apple_mail.reply", id=m.REPORT, body="Thanks.")
    facts = request.preview.facts
    assert [facts[name] for name in ("From", "To", "Subject")] == [
        "owner@work.example.com",
        "colleague@example.com",
        "Re: Sample budget",
    ]
    assert facts["Body"].endswith("Sample Colleague <colleague@example.com> wrote:\n> Here is the report.")
    assert request.approve()["result"]["threaded"] is threaded
    (message,) = sent_mail(world)
    assert (message["content"], recipients(message)) == (facts["Body"], ["colleague@example.com"])
    assert objects(world, "Mail").children("outgoing message") == []
    assert len(me.ok("apple_mail.thread", id=m.REPORT)["items"]) == 3 + threaded


def test_a_reply_to_all_shows_where_it_really_goes(agent, world):
    headers = {"to": "Alias@example.com, a@example.com", "cc": "b@example.com", "reply_to": "elsewhere@example.org"}
    request = agent("protected").ask("apple_mail.reply", id=deliver(world, letter(**headers)), body="Yes.", all=True)
    assert [request.preview.facts[name] for name in ("From", "To", "Cc")] == [
        "alias@example.com",
        "elsewhere@example.org",
        "a@example.com, b@example.com",
    ]
    assert "other than its sender" in request.preview.warnings[0]
    assert request.approve()["result"] == {"sent": True, "threaded": False}
    assert recipients(sent_mail(world)[0]) == ["elsewhere@example.org", "a@example.com", "b@example.com"]


def test_a_reply_to_the_owners_own_message_goes_to_its_recipients(agent):
    assert agent("protected").ask("apple_mail.reply", id=m.ANSWER, body="P.S.").preview.facts["To"] == (
        "colleague@example.com"
    )


def test_an_address_that_cannot_be_answered_is_not_told_to_an_agent_without_read(agent, world):
    id = deliver(world, letter(reply_to="private@localhost"))
    error = agent("protected").error("apple_mail.reply", id=id, body="Hello")
    assert (error["code"], "private" in str(error)) == ("failed", False)


def test_a_forward_carries_the_text_and_files_that_were_shown(agent, world):
    me, data = agent("protected"), (world.home / "Documents/Sample report.pdf").read_bytes()
    request = me.ask("apple_mail.forward", id=m.REPORT, to="friend@example.com", body="See below.")
    facts = request.preview.facts
    assert (facts["Subject"], facts["Attachment 1"]) == (
        "Fwd: Re: Sample budget",
        f"Sample report.pdf ({len(data)} bytes)",
    )
    assert facts["Body"].startswith("See below.\n\nBegin forwarded message:\n\nFrom: Sample Colleague")
    assert "Sample" not in str(request.approve())
    (message,) = sent_mail(world)
    assert (message["content"].strip(), message.children("attachment")[0]["data"]) == (facts["Body"], data)
    bare = me.ask("apple_mail.forward", id=m.REPORT, to="friend@example.com", text_only=True)
    assert "Attachment 1" not in bare.preview.facts


@pytest.mark.parametrize(
    ("action", "arguments"),
    [("reply", {"body": "Hello"}), ("forward", {"to": "friend@example.com"}), ("move_to_trash", {})],
)
def test_a_code_is_in_neither_a_preview_nor_what_is_sent(agent, world, action, arguments):
    preview = agent("read", "protected", dry_run=True).call(f"apple_mail.{action}", id=m.CODE, **arguments)["preview"]
    assert ("••••••" in str(preview), "482913" in str(preview)) == (True, False)
    agent("protected").approved(f"apple_mail.{action}", id=m.CODE, **arguments)
    assert "482913" not in str([message.data for message in sent_mail(world)])
