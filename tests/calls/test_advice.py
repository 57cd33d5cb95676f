import pytest

from gateway.calls import advice
from gateway.simulator.samples.mail import SENT
from gateway.simulator.samples.messages import STRANGER
from tests.support import mail
from tests.support.places import limits
from tests.support.privacy import access_denied

LETTER = {"subject": "Sample", "body": "Sample text."}
UNKNOWN = "{} is not in Contacts, and you have never written to it from this Mac."


def test_only_a_recipient_who_is_in_neither_contacts_nor_sent_mail_is_pointed_out(agent, world):
    mail.deliver(world, mail.letter(to="Old@example.com"), box=SENT)
    mail.deliver(world, mail.letter(sender="new@example.com", to="new@example.com"))
    me = agent(places=limits(mailbox="Receipts"))
    request = me.ask("apple_mail.send", to="fiancee@example.com, old@example.com", bcc="new@example.com", **LETTER)
    assert request.stored.advice == [UNKNOWN.format("new@example.com")]
    assert "Contacts" not in str([request.wait(0), me.content, request.preview, me.audit()])
    mail.deliver(world, mail.letter(to="new@example.com"), box=SENT)
    assert request.approve()["status"] == "ok"


def test_a_batch_is_advised_on_each_member_of_a_group(agent):
    text = {"tool": "apple_messages", "arguments": {"action": "send", "to": "Sample hikers", "text": "Sample"}}
    assert agent().ask("gateway.batch", calls=[text]).stored.advice == [UNKNOWN.format(STRANGER)]


def test_a_number_that_was_texted_before_is_known(agent):
    me = agent()
    me.approved("apple_messages.send", to="+12025550177", text="One")
    assert me.ask("apple_messages.send", to="+1 (202) 555-0177", text="Two").stored.advice == []


def test_an_agent_cannot_silence_the_warning_by_making_a_card(agent):
    me = agent()
    me.ok("apple_contacts.create", first_name="Sample", last_name="Planted", email="new@example.com")
    said = me.ask("apple_mail.send", to="new@example.com", **LETTER).stored.advice
    assert said == ["This agent put new@example.com into Contacts in the last day."]


@pytest.mark.parametrize("folder", ["Library/Mail", "Library/Application Support/AddressBook"])
def test_a_check_that_could_not_be_made_says_so(agent, world, folder):
    with access_denied(world.home / folder):
        (said,) = agent().ask("apple_mail.send", to="new@example.com", **LETTER).stored.advice
    assert said.startswith("Whether you know new@example.com could not be checked.")
    assert "Full Disk Access" in said


@pytest.mark.parametrize(("name", "value"), [("directory", None), ("SECONDS", 0)])
def test_a_fault_or_a_delay_in_checking_does_not_fail_the_request(agent, monkeypatch, name, value):
    monkeypatch.setattr(advice, name, value)
    assert "could not be checked" in agent().ask("apple_mail.send", to="a@example.com", **LETTER).stored.advice[0]
