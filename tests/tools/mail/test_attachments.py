import os
import shutil

import pytest

from gateway.tools.mail import attachments
from tests.support import mail as m
from tests.support.events import editing, sent
from tests.support.mail import deliver, ids, letter, with_file
from tests.support.notes import ask_to_mail, sent_mail

NOTES = "~/Documents/Sample notes.txt"
LETTER = {"to": "colleague@example.com", "subject": "The report", "body": ""}


def test_the_job_of_mailing_a_local_file(agent, world):
    me, data = agent("read", "protected"), (world.home / "Documents/Sample report.pdf").read_bytes()
    (colleague,) = {item["from"] for item in me.ok("apple_mail.search", query="budget")["items"]}
    request = me.ask(
        "apple_mail.send",
        **{"to": colleague, "cc": "team@example.com", "from": "owner@work.example.com"},
        subject="The report",
        body="It is attached.",
        attachments="~/documents/sample REPORT.pdf",
    )
    assert request.preview.facts == {
        "From": "owner@work.example.com",
        "To": "colleague@example.com",
        "Cc": "team@example.com",
        "Subject": "The report",
        "Attachment 1": f"~/Documents/Sample report.pdf ({len(data)} bytes)",
        "Body": "It is attached.",
    }
    assert sent_mail(world) == []
    assert request.approve()["result"]["attachments"] == ["Sample report.pdf"]
    assert sent_mail(world)[0].children("attachment")[0]["data"] == data
    (id,) = ids(me.ok("apple_mail.search", query="attached", mailbox="sent"))
    (file,) = me.ok("apple_mail.read_body", id=id)["attachments"]
    assert (file["name"], file["bytes"]) == ("Sample report.pdf", len(data))


@pytest.mark.parametrize("change", ["content", "link"])
def test_an_approval_is_void_if_a_file_changes(agent, world, change):
    request = ask_to_mail(agent("read", "protected"), attachments=[NOTES])
    path = world.home / NOTES[2:]
    before = path.stat()
    if change == "content":
        path.write_bytes(path.read_bytes().upper())
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    else:
        path.unlink()
        path.symlink_to(world.home / "Desktop/Sample to-do.txt")
    assert (request.approve()["error"]["code"], sent(world, "make")) == ("conflict", [])


@pytest.mark.parametrize("action", ["send", "draft"])
def test_attaching_takes_the_path_guard_and_the_read_tier(agent, world, monkeypatch, action):
    def refusal(me, path):
        return me.error(f"apple_mail.{action}", **LETTER, attachments=[path])["code"]

    me = agent("read", "write", "protected")
    assert refusal(me, "~/Documents/../Library/Mail/V10/MailData/Envelope Index") == "not_allowed"
    assert refusal(me, "~/Documents") == "invalid_arguments"
    assert refusal(agent("write", "protected"), NOTES) == "not_allowed"
    monkeypatch.setattr(attachments, "MAX_BYTES", 10)
    assert (refusal(me, NOTES), sent(world)) == ("invalid_arguments", [])


def test_mail_that_lost_its_attachment_is_not_sent(agent, world):
    with editing(world, "Mail") as root:
        root["drops attachments"] = True
    error = agent("read", "protected").ask("apple_mail.send", **LETTER, attachments=[NOTES]).approve()["error"]
    assert (error["code"], "No mail was sent" in error["message"], sent_mail(world)) == ("failed", True, [])


def test_a_saved_attachment_overwrites_nothing_and_is_marked_as_downloaded(agent, world):
    taken = world.home / "Downloads/sample REPORT.pdf"
    taken.write_text("The owner's own")
    saved = agent("read", "write").ok("apple_mail.save_attachment", id=m.REPORT, attachment="report")
    data = (world.home / "Documents/Sample report.pdf").read_bytes()
    assert saved == {"path": "~/Downloads/Sample report 2.pdf", "bytes": len(data)}
    assert ((world.home / saved["path"][2:]).read_bytes(), taken.read_text()) == (data, "The owner's own")
    assert "com.apple.quarantine" in world.read("attributes")["Sample report 2.pdf"]


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("../../.ssh/authorized_keys", "authorized_keys"),
        (".zshrc", "zshrc"),
        ("..", "Attachment"),
        ("a:b\u202efdp.app", "a_bfdp.app_"),
        ("é" * 200 + ".txt", "é" * 90 + ".txt"),
    ],
    ids=range(5),
)
def test_a_senders_file_name_is_only_a_name(agent, world, given, kept):
    id = deliver(world, with_file(given))
    saved = agent("read", "write").ok("apple_mail.save_attachment", id=id, attachment="2", folder="~/Desktop")
    assert saved["path"] == f"~/Desktop/{kept}"
    assert (world.home / "Desktop" / kept).read_bytes() == b"Sample data"


def test_saving_needs_read_a_folder_within_reach_and_a_downloaded_file(agent, world):
    me, arguments = agent("read", "write"), {"id": m.REPORT, "attachment": "2"}
    assert agent("write").error("apple_mail.save_attachment", **arguments)["code"] == "not_allowed"
    assert me.error("apple_mail.save_attachment", **arguments, folder="~/Library")["code"] == "not_allowed"
    shutil.rmtree(next((world.home / "Library/Mail").rglob("Attachments")))
    assert me.ok("apple_mail.read_body", id=m.REPORT)["attachments"][0]["bytes"] is None
    assert me.error("apple_mail.save_attachment", **arguments)["code"] == "unavailable"


def test_a_code_does_not_get_out_in_an_attachment_or_its_name(agent, world):
    me, inner = agent("read", "write", "protected"), letter(body="Your code is 550123")
    inner.set_content("Your code is 550123", cte="base64")
    wrapper = letter()
    wrapper.add_attachment(inner)
    for message in (wrapper, with_file("a.eml", inner.as_bytes()), with_file("a.txt", b"PIN: 5501", "text/plain")):
        id = deliver(world, message)
        assert me.error("apple_mail.save_attachment", id=id, attachment="2")["code"] == "not_allowed"
        assert me.error("apple_mail.forward", id=id, to="friend@example.com")["code"] == "not_allowed"
    allowed = agent("read", "write", one_time_codes=True)
    assert allowed.ok("apple_mail.save_attachment", id=id, attachment="2")["bytes"] == 9
    id = deliver(world, with_file("Code 550123.pdf"))
    assert me.ok("apple_mail.read_body", id=id)["attachments"][0]["name"] == "Code ••••••.pdf"
    assert me.error("apple_mail.save_attachment", id=id, attachment="5501")["code"] == "not_found"
