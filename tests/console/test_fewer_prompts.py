"""The owner's side of limits, rules, batches and undo, as whole jobs in Chromium with a passkey."""

from datetime import datetime, timedelta

import pytest

from gateway import clock
from gateway.simulator.samples import fill_all
from gateway.simulator.samples.mail import RECEIPTS
from tests.support.agents import TestAgent, expect
from tests.support.browser import press
from tests.support.mail import PICNIC, REPORT, deliver, ids, with_file
from tests.support.notes import mail_step, sent_mail
from tests.support.passkeys import enrol


@pytest.fixture(autouse=True)
def _enrolled(own, page):
    fill_all(own.world)
    enrol(page, own)


def test_moving_the_meeting_and_telling_the_attendee_takes_one_approval(own, page):
    me = own.agent("read", "protected")
    (meeting,) = me.ok("apple_calendar.search", query="budget")["items"]
    guest = meeting["attendees"][0]["address"]
    start = (datetime.fromisoformat(meeting["start"]) + timedelta(days=1)).isoformat()
    move = {"tool": "apple_calendar", "arguments": {"action": "modify_event", "id": meeting["id"], "start": start}}
    request = me.ask("gateway.batch", calls=[move, mail_step("everyone@example.com"), mail_step(guest)])

    page.goto(own.url)
    first, _, last = page.locator(".step").all_inner_texts()
    assert ("Budget meeting" in first, "cannot be undone" in first) == (True, False)
    assert (guest in last, "cannot be undone" in last, page.locator(".grant").count()) == (True, True, 0)
    page.get_by_role("checkbox", name="2.").press("Enter")
    page.get_by_role("checkbox", name="2.").uncheck()
    press(page, "Approve")
    expect("ok", request.wait())
    page.get_by_text("Approved and done").wait_for()
    assert page.locator(".step .pill").all_inner_texts() == ["Done", "Left out", "Done"]
    assert me.ok("apple_calendar.get", id=meeting["id"])["start"] == start
    (sent,) = sent_mail(own.world)
    assert [each["address"] for each in sent.children("to recipient")] == [guest]
    assert [row["result"] for row in me.audit()].count("approved") == 1


def test_a_nightly_job_files_invoices_unasked_reaches_nothing_else_and_is_undone_in_one_step(own, page):
    folder = own.world.home / "Documents/Invoices"
    folder.mkdir()
    for month in ("May", "June"):
        deliver(own.world, with_file(f"Invoice {month}.pdf"), box=RECEIPTS)
    page.goto(f"{own.url}/agents/new?preset=reader")
    page.get_by_label("Name", exact=True).fill("Nightly")
    page.get_by_label("Add things").check()
    page.get_by_text("Only some calendars").click()
    for words, name in {"mailboxes": "Receipts", "file folders": "~/Documents/Invoices", "apps": "Mail"}.items():
        page.get_by_label(f"Only these {words}").fill(name)
    press(page, "Create, and show its token")
    job = TestAgent(own, own.store.agents.named("Nightly"), None, page.inner_text("#token"))

    def file(message, into="~/Documents/Invoices"):
        parts = job.ok("apple_mail.read_body", id=message).get("attachments", [])
        return [
            job.call("apple_mail.save_attachment", id=message, attachment=each["id"], folder=into) for each in parts
        ]

    found = ids(job.ok("apple_mail.search", mailbox="all"))
    assert [answer["status"] for message in found for answer in file(message)] == ["ok", "ok"]
    assert sorted(path.name for path in folder.iterdir()) == ["Invoice June.pdf", "Invoice May.pdf"]
    assert file(found[0], into="~/Desktop")[0]["error"]["code"] == "not_allowed"
    assert job.error("apple_mail.read_body", id=REPORT)["code"] == "not_found"
    assert job.error("apple_notes.list")["code"] == "not_allowed"
    assert not any(row.get("approval_id") for row in job.audit())

    page.get_by_role("link", name="Done").click()
    page.get_by_text("Only Receipts").wait_for()
    press(page, "Preview")
    assert "Move ~/Documents/Invoices/Invoice May.pdf to the Trash." in page.inner_text(".changes")
    press(page, "Undo 2 changes")
    page.get_by_text("Undid 2 changes.").wait_for()
    assert list(folder.iterdir()) == []


def test_reading_a_mail_and_then_sending_a_file_to_a_new_address_shows_both_signals(own, page):
    me = own.agent("read", "protected")
    me.ok("apple_mail.read_body", id=PICNIC)
    me.ok("apple_finder.desktop_files")
    mail = {"to": "stranger@example.net", "subject": "Sample", "body": "Here it is."}
    page.goto(me.ask("apple_mail.send", **mail, attachments=["~/Documents/Sample report.pdf"]).url)
    warnings = " ".join(page.locator(".warning").all_inner_texts())
    assert "stranger@example.net is not in Contacts, and you have never written to it" in warnings
    assert "It read incoming mail" in warnings
    assert page.locator(".before li:visible").count() == 2
    assert f"id: {PICNIC}" in page.locator(".before li.warn").inner_text()


def test_a_timed_grant_and_a_standing_rule_cover_what_their_pages_say_until_they_are_ended(own, page):
    me = own.agent("protected", name="Sender")

    def status(to, body):
        return me.call("apple_mail.send", to=to, subject="Sample", body=body)["status"]

    page.goto(me.ask("apple_mail.send", to="a@example.com", subject="Sample", body="One").url)
    page.get_by_text("Allow this for a while").click()
    assert "in Mail to a@example.com again without asking" in page.inner_text(".grant")
    press(page, "An hour")
    (grant,) = own.store.rules.live(me.record.id)
    assert grant.expires_at == pytest.approx(clock.now() + 3600, abs=60)
    assert (status("a@example.com", "Two"), status("b@example.com", "Three")) == ("ok", "pending")

    page.goto(f"{own.url}/agents/{me.record.id}")
    press(page, "End")
    page.get_by_role("link", name="New rule").click()
    page.get_by_label("It may do this").select_option("apple_mail.send")
    page.get_by_label("Recipients").fill("c@example.com\nd@example.com\n")
    press(page, "Add the rule")
    assert "to c@example.com or d@example.com" in page.inner_text("main")
    assert (status("a@example.com", "Four"), status("d@example.com", "Five")) == ("pending", "ok")

    page.goto(f"{own.url}/activity")
    for sentence in (
        "You gave Sender a timed grant for “Send a plain-text email” in Mail to a@example.com.",
        "Sender used “Send a plain-text email” in Mail without asking, under your standing rule.",
        "You ended a timed grant of Sender’s.",
    ):
        assert sentence in page.inner_text("main")
