import unicodedata

import pytest

from gateway.simulator import mail_store as store
from gateway.simulator.samples.mail import ALL_MAIL, WORK_INBOX
from gateway.tools.mail import index, reading
from tests.support import mail as m
from tests.support.events import arrange, editing, objects, sent
from tests.support.mail import deliver, ids, letter
from tests.support.privacy import access_denied

INBOX = [m.CODE, m.REPORT, m.PICNIC, m.QUESTION, m.NEWSLETTER]


@pytest.fixture
def me(agent):
    return agent("read")


def test_mailboxes_have_ids_accounts_roles_and_counts(me):
    boxes = me.ok("apple_mail.mailboxes", account="OWNER@work.example.com")["items"]
    assert boxes[0] == {"id": "box-5", "name": "INBOX", "account": "Work", "role": "inbox", "messages": 2, "unread": 1}
    assert [box["role"] for box in boxes] == ["inbox", None, "sent", "drafts", "trash"]
    assert me.ok("apple_mail.mailboxes")["items"][-1]["account"] == "On My Mac"


def test_unread_mail_follows_labels_and_leaves_out_deleted_rows(me):
    assert me.ok("apple_mail.unread_count") == {"unread": 3}
    assert me.ok("apple_mail.unread_count", account="work", mailbox="all") == {"unread": 2}
    found = me.ok("apple_mail.unread_list")
    assert ids(found) == [m.CODE, m.REPORT, m.PICNIC]
    assert found["items"][1] | {"date": ""} == {
        "id": m.REPORT,
        "date": "",
        "from": "Sample Colleague <colleague@example.com>",
        "subject": "Re: Sample budget",
        "snippet": "Here is the report.",
        "unread": True,
        "flagged": False,
        "attachments": 1,
        "mailbox": "INBOX",
        "account": "Work",
    }
    assert ids(me.ok("apple_mail.unread_list", since="today")) == [m.CODE, m.REPORT]


@pytest.mark.parametrize("few", [1, 1000], ids=["walking dates", "fetching by id"])
def test_a_search_takes_words_people_dates_accounts_and_mailboxes(me, monkeypatch, few):
    monkeypatch.setattr(index, "_FEW", few)
    for arguments, expected in [
        ({}, INBOX),
        ({"query": "BUDGET colleague@"}, [m.REPORT, m.QUESTION]),
        ({"query": "re: budget", "mailbox": "all"}, [m.REPORT, m.ANSWER]),
        ({"query": "colleague", "mailbox": "Sent"}, [m.ANSWER]),
        ({"query": '"on saturday"'}, [m.PICNIC]),
        ({"query": '"saturday on"'}, []),
        ({"query": "CAFÉ"}, [m.NEWSLETTER]),
        ({"query": "%"}, []),
        ({"query": "x' OR 1 --"}, []),
        ({"query": "erased", "mailbox": "all"}, []),
        ({"query": "old", "mailbox": "all"}, []),
        ({"query": "old", "mailbox": "trash"}, [m.TRASHED]),
        ({"mailbox": "receipts"}, [m.RECEIPT]),
        ({"mailbox": "All Mail"}, [m.REPORT, m.ARCHIVED, m.QUESTION]),
        ({"mailbox": "box-5"}, [m.REPORT, m.QUESTION]),
        ({"account": "Personal", "since": "yesterday", "until": "yesterday"}, [m.PICNIC]),
    ]:
        assert ids(me.ok("apple_mail.search", **arguments)) == expected, arguments
    assert ids(me.ok("apple_mail.unread_list")) == INBOX[:3]


def test_a_search_ignores_letter_case_and_unicode_form_in_any_script(me, world):
    id = deliver(world, letter(unicodedata.normalize("NFD", "ОТЧЁТ für οδος Écu 会议 [draft*]")))
    for query in ("отчёт", "FÜR", "ΟΔΟΣ", "éCU", "会议", "[draft*]"):
        assert ids(me.ok("apple_mail.search", query=query)) == [id]


def test_pages_neither_repeat_nor_skip_when_mail_arrives_or_shares_a_second(me, world):
    same = [deliver(world, at=2_000_000_000) for _ in range(3)]
    seen, cursor = [], None
    while not seen or cursor:
        page = me.ok("apple_mail.search", limit=2, cursor=cursor)
        seen, cursor = seen + ids(page), page["next_cursor"]
        deliver(world, at=2_000_000_001)
    assert seen == same[::-1] + INBOX


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"mailbox": "Nowhere"}, "not_found"),
        ({"account": "Nobody"}, "not_found"),
        ({"cursor": "1 OR 1"}, "invalid_arguments"),
        ({"query": " "}, "invalid_arguments"),
        ({"since": "03/04/2027"}, "invalid_arguments"),
        ({"since": "tomorrow", "until": "yesterday"}, "invalid_arguments"),
    ],
)
def test_a_wrong_filter_is_an_error_and_not_an_empty_list(me, arguments, code):
    assert me.error("apple_mail.search", **arguments)["code"] == code


def test_a_message_is_read_by_id_or_by_the_one_subject_that_fits(me):
    report = me.ok("apple_mail.read_body", id=str(m.REPORT))
    assert (report["body"], report["cc"]) == ("Here is the report.", ["team@example.com"])
    assert [(each["id"], each["name"], each["bytes"] > 0) for each in report["attachments"]] == [
        ("2", "Sample report.pdf", True)
    ]
    assert me.ok("apple_mail.read_body", subject="sample BUDGET")["id"] == m.QUESTION
    error = me.error("apple_mail.read_body", subject="budget")
    assert (error["code"], f"id {m.REPORT}" in error["message"]) == ("ambiguous", True)
    assert me.error("apple_mail.read_body", id=m.ERASED)["code"] == "not_found"


def test_html_only_mail_reads_as_what_the_owner_sees(me):
    news = me.ok("apple_mail.read_body", id=m.NEWSLETTER)
    assert news["body"] == "Café news\nCrème brûlée is back. See the menu <https://example.com/menu>"
    assert news["hidden_text_removed"]


def test_of_two_alternatives_the_one_that_mail_shows_is_read(me, world):
    message = letter(body="Only a program reads this.")
    message.add_alternative("<p>The owner reads this.</p>", subtype="html")
    assert me.ok("apple_mail.read_body", id=deliver(world, message))["body"] == "The owner reads this."


def test_any_charset_is_decoded(me, world):
    for label, codec, text in [
        ("iso-8859-1", "cp1252", "“Grüße” €"),
        ("koi8-r", "koi8-r", "Привет"),
        ("ISO-2022-JP", "iso2022_jp", "こんにちは"),
        ("gb2312", "gbk", "你好镕"),
        ("ks_c_5601-1987", "cp949", "안녕"),
        ("no-such-charset", "utf-8", "é"),
    ]:
        source = f"To: <broken, @\r\nContent-Type: text/plain; charset={label}\r\n\r\n{text}\r\n".encode(codec)
        assert me.ok("apple_mail.read_body", id=deliver(world, source=source))["body"] == text


def test_a_long_body_comes_whole_in_pieces(me, world):
    body = " ".join(f"w{number % 100}" for number in range(7000))
    id = deliver(world, letter(body=body))
    first = me.ok("apple_mail.read_body", id=id)
    rest = me.ok("apple_mail.read_body", id=id, cursor=first["next_cursor"])
    assert (first["body"] + rest["body"], first["partial"], rest["partial"]) == (body, True, False)


def test_a_message_that_is_only_on_the_server_is_asked_of_mail(me, world):
    with store.opened(world.home) as db:
        id = store.add(db, ALL_MAIL, letter(), 1, [WORK_INBOX])
    assert me.error("apple_mail.read_body", id=id)["code"] == "unavailable"
    with editing(world, "Mail") as root:
        root["on the server"] = {str(id): letter(body="Fetched.").as_string()}
    assert me.ok("apple_mail.read_body", id=id)["body"] == "Fetched."


def test_a_thread_holds_both_sides_and_pages(me):
    first = me.ok("apple_mail.thread", id=m.QUESTION, limit=2)
    assert [each["body"] for each in first["items"]] == ["Here is the report.", "Yes, send it over."]
    assert ids(me.ok("apple_mail.thread", id=m.QUESTION, cursor=first["next_cursor"])) == [m.QUESTION]


def test_a_code_is_masked_everywhere_and_no_search_finds_it(me, agent):
    answers = [
        me.ok("apple_mail.unread_list"),
        me.ok("apple_mail.search", query="bank code"),
        me.ok("apple_mail.read_body", id=m.CODE),
        me.ok("apple_mail.thread", id=m.CODE),
    ]
    for answer in answers:
        assert "4829" not in str(answer)
        assert "•••••• is your Sample Bank code" in str(answer)
    for guess in ("4", "482913", '"is 48"'):
        assert me.ok("apple_mail.search", query=guess) == me.ok("apple_mail.search", query="999999")
    assert me.error("apple_mail.read_body", subject="4829") == me.error("apple_mail.read_body", subject="9999")
    allowed = agent("read", one_time_codes=True)
    assert ids(allowed.ok("apple_mail.search", query="482913")) == [m.CODE]
    assert "482913" in allowed.ok("apple_mail.read_body", id=m.CODE)["body"]
    assert "48151623" in me.ok("apple_mail.read_body", id=m.RECEIPT)["body"]


def test_reading_leaves_a_closed_mail_closed_and_says_so(me, world):
    arrange(world, "Mail", running=False)
    found = me.ok("apple_mail.search")
    assert (ids(found), "Mail is closed" in found["notes"][0]) == (INBOX, True)
    assert not world.read("mail")["running"]


def test_reading_needs_no_automation_permission(me, world):
    arrange(world, "Mail", permitted=False)
    assert ids(me.ok("apple_mail.search")) == INBOX


def test_an_account_whose_inbox_is_not_recognised_is_named(me, world):
    with store.opened(world.home) as db:
        db.execute("UPDATE mailboxes SET url = 'ews://sample-work/Innhólf' WHERE ROWID = ?", [WORK_INBOX])
    assert "Work" in me.ok("apple_mail.unread_count")["notes"][0]


def test_without_full_disk_access_or_with_another_schema_the_error_gives_the_fix(me, world):
    with access_denied(world.home / "Library/Mail"):
        error = me.error("apple_mail.unread_list")
    assert (error["code"], "Full Disk Access" in error["hint"]) == ("permission_needed", True)
    with store.opened(world.home) as db:
        db.execute("ALTER TABLE messages DROP COLUMN flagged")
    error = me.error("apple_mail.unread_list")
    assert (error["code"], "update mac-gateway" in error["hint"]) == ("unsupported", True)


def test_check_asks_mail_to_fetch(agent, world):
    agent("control").ok("apple_mail.check")
    assert objects(world, "Mail")["checks"] == len(sent(world)) == 1


def test_a_search_of_bodies_goes_a_stretch_at_a_time_and_counts_what_it_could_not_read(me, world, monkeypatch):
    deep = deliver(world, source=letter(body="Filler. " * 500 + "A zeppelin. Your code is 771234.").as_bytes(), at=1e9)
    with store.opened(world.home) as db:
        (world.home / store.file_of(db, m.PICNIC)).unlink()
    assert ids(me.ok("apple_mail.search", query="zeppelin")) == []
    found = me.ok("apple_mail.search", query="ZEPPELIN sender", bodies=True)
    assert (ids(found), found["partial"], found["bodies_not_read"]) == ([deep], True, 1)
    assert "A zeppelin" in found["items"][0]["snippet"]
    for query, expected in {"771234": [], "hidden program": [], "brûlée": [m.NEWSLETTER], "picnic": [m.PICNIC]}.items():
        assert ids(me.ok("apple_mail.search", query=query, bodies=True)) == expected
    monkeypatch.setattr(reading, "_BODIES", 3)
    first = me.ok("apple_mail.search", query="zeppelin", bodies=True)
    rest = me.ok("apple_mail.search", query="zeppelin", bodies=True, cursor=first["next_cursor"])
    assert (ids(first), first["partial"], ids(rest), rest["partial"]) == ([], True, [deep], False)
