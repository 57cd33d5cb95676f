import pytest

from tests.support.events import arrange, editing, objects, sent

LETTER = {"to": "friend@example.com", "subject": "Hello", "body": "Sample text"}


def outbox(world):
    return objects(world, "Mail").children("sent message")


def addresses(message, field):
    return [each["address"] for each in message.children(f"{field} recipient")]


def test_the_owner_sees_the_whole_message_and_that_is_what_is_sent(agent, world):
    body = 'Dear "you",\n\\ <b>😀</b>\nBcc: other@example.com\n' + "long " * 5000
    to = '"Sample, Friend" <Friend@example.com>; second@example.com, friend@EXAMPLE.com,'
    request = agent("protected").ask("apple_mail.send", to=to, bcc=["third@example.com"], subject="-é", body=body)
    assert request.preview.facts == {
        "From": "owner@example.com",
        "To": "Friend@example.com, second@example.com",
        "Bcc": "third@example.com",
        "Subject": "-é",
        "Body": body,
    }
    assert sent(world, "make") == []
    result = request.approve()["result"]
    (message,) = outbox(world)
    assert (message["sender"], message["subject"], message["content"]) == ("owner@example.com", "-é", body)
    assert addresses(message, "to") == result["to"] == ["Friend@example.com", "second@example.com"]
    assert addresses(message, "bcc") == ["third@example.com"]
    assert "from" not in result


@pytest.mark.parametrize(
    "bad",
    [
        {"to": ""},
        {"to": "friend"},
        {"to": "a@example.com b@example.com"},
        {"to": "a@example.com\r\nBcc: b@example.com"},
        {"to": "a@example.com <b@example.com>"},
        {"to": "a@exаmple.com"},
        {"to": "=?utf-8?q?b=40example.org?=@example.com"},
        {"to": ",".join(f"a{number}@example.com" for number in range(51))},
        {"cc": "nobody"},
        {"subject": "a\nBcc: b@example.com"},
        {"subject": "a\u2028b"},
        {"from": "owner@example.com, alias@example.com"},
    ],
)
def test_a_bad_header_is_refused_before_mail_is_touched(agent, world, bad):
    error = agent("protected").error("apple_mail.send", **LETTER | bad)
    assert (error["code"], error["message"].split(":")[0]) == ("invalid_arguments", *bad)
    assert sent(world) == []


def test_the_sender_is_one_of_the_owners_addresses(agent, world):
    me = agent("protected")
    error = me.error("apple_mail.send", **LETTER, **{"from": "owner@old.example.com"})
    assert (error["code"], "example.com" in str(error)) == ("not_found", False)
    me.approved("apple_mail.send", **LETTER, **{"from": "OWNER@work.example.com"})
    assert outbox(world)[0]["sender"] == "owner@work.example.com"


def test_an_approval_is_void_if_its_account_is_gone(agent, world):
    request = agent("protected").ask("apple_mail.send", **LETTER)
    with editing(world, "Mail") as root:
        root.children("account")[1]["enabled"] = False
    assert (request.approve()["error"]["code"], outbox(world)) == ("conflict", [])


@pytest.mark.parametrize(
    ("extra", "status", "count"), [("owner@example.com", "ok", 1), ("other@example.com", "error", 0)]
)
def test_mail_may_add_no_recipient_but_the_sender(agent, world, extra, status, count):
    with editing(world, "Mail") as root:
        root["always bcc"] = [extra]
    assert agent("protected").ask("apple_mail.send", **LETTER).approve()["status"] == status
    assert (len(outbox(world)), objects(world, "Mail").children("outgoing message")) == (count, [])


def test_a_message_that_mail_did_not_keep_is_not_sent(agent, world):
    arrange(world, "Mail", ignores_writes=["make"])
    error = agent("protected").ask("apple_mail.send", **LETTER).approve()["error"]
    assert (error["code"], "No mail was sent" in error["message"], sent(world, "send")) == ("failed", True, [])


def test_a_message_that_mail_refuses_is_a_failure(agent, world):
    with editing(world, "Mail") as root:
        root["can send"] = False
    assert agent("protected").ask("apple_mail.send", **LETTER).approve()["error"]["code"] == "failed"
