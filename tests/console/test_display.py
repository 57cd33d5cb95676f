import re

import pytest

from gateway.console.untrusted import untrusted
from gateway.rules import Subject
from tests.support.browser import DESKTOP, press, sign_in
from tests.support.needs import ROOT, missing
from tests.support.notes import ask_to_mail, mail_step
from tests.support.owner import signed_in

AXE = ROOT / "build/axe/node_modules/axe-core/axe.min.js"
NASTY = "<img src=x onerror=alert(1)></dd>\u202eexe.png pаypal"
FITS = "document.documentElement.scrollWidth <= innerWidth"


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("pаypal", "а"),
        ("Go to аррӏе.com", "аррӏе"),
        ("Please сору it", "сору"),
        ("bob@exаmple.com и всё", "а"),
        ("https://gıthub.example", "ı"),
        ("ｐaypal and 𝐚pple", "ｐ𝐚"),
        ("Привет, это сор и PDF-файл отчёт.pdf", ""),
        ("Καλημέρα, café, Straße, İstanbul, 5 μm", ""),
        ("请写信给bob@example.com谢谢", ""),
    ],
)
def test_letters_that_pose_as_others_are_marked_and_ordinary_words_are_not(text, marked):
    assert "".join(re.findall('class="lookalike"[^>]*>(.)', untrusted(text))) == marked


def test_a_pile_of_accents_is_spelt_out():
    assert untrusted("e" + "\u0301" * 50).count(">U+0301<") == 47


@pytest.mark.parametrize("filler", ["word " * 20_000, "x" * 100_000, "\n" * 100_000, " " * 100_000], ids="wxns")
def test_a_long_text_shows_its_end_before_the_buttons(gateway, agent, page, filler):
    body = f"Start{filler}THE END"
    sign_in(page, gateway)
    page.goto(ask_to_mail(agent(), body).url)
    shown = page.locator("dt:text-is('Body') + dd")
    assert shown.text_content() == body
    assert shown.evaluate("dd => dd.scrollHeight <= dd.clientHeight && dd.scrollWidth <= dd.clientWidth")
    box = shown.bounding_box()
    assert page.get_by_role("button", name="Approve").bounding_box()["y"] > box["y"] + box["height"]
    assert page.evaluate(FITS)
    assert "Body: 100,012 characters" in page.inner_text(".recap")
    assert "someone@example.com" in page.inner_text(".recap")
    if filler.isspace():
        assert box["height"] < 200


def test_a_flood_of_invisible_characters_cannot_swamp_the_inbox_or_be_approved_unseen(own):
    request, owner = ask_to_mail(own.agent(), "\u200b" * 6000), signed_in(own)
    inbox, whole = owner.get("/").text, owner.get(request.url).text
    assert (inbox.count("U+200B"), "/approve" in inbox, "/deny" in inbox) == (0, False, True)
    assert (whole.count("U+200B"), "/approve" in whole) == (6000, True)


def test_an_agents_text_is_inert_and_in_view_wherever_it_appears(own, page):
    me = own.agent()
    request = me.ask("apple_mail.send", to="someone@example.com", subject=NASTY, body=NASTY)
    me.post("tools/call", {"name": NASTY, "arguments": {NASTY: NASTY + "x" * 100_000}})
    me.error("gateway.wait", approval_id='"><img src=x>')
    sign_in(page, own)
    for path in ("/", f"/approvals/{request.id}", "/activity", f"/agents/{me.record.id}"):
        page.goto(own.url + path)
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        text = page.inner_text("main")
        assert ("<img src=x" in text, "U+202E" in text, "\u202e" in text) == (True, True, False), path
        assert (page.locator("main img").count(), page.evaluate(FITS)) == (0, True), path
        assert page.locator("mark.lookalike").first.inner_text() == "а"
    page.goto(request.url)
    assert "Cyrillic Small Letter A" in page.locator(".warning").last.inner_text()


def test_axe_finds_no_serious_fault_and_nothing_is_blocked_or_foreign(own, page):
    if not AXE.exists():
        missing("axe-core is not installed (see docs/console.md)")
    me, faults, source = own.agent(tools=frozenset({"apple_mail", "hs_eval"})), [], AXE.read_text()
    done = ask_to_mail(me)
    done.approve()
    me.error("apple_notes.list")
    me.ok("apple_mail.unread_list")
    me.ask("gateway.batch", calls=[mail_step("a@example.com"), mail_step("b@example.com")])
    own.store.rules.add(me.record.id, "apple_mail.send", [Subject("recipient", NASTY)], 4e9)
    for _ in range(2):
        own.store.undo.keep(me.record.id, "apple_mail.draft", None, NASTY, "gone.gone", {})
    me.ask("hs_eval", code=NASTY + "\nreturn 1" * 30)
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(own.url) or faults.append(request.url))

    def audit(**options):
        found = page.evaluate("options => axe.run({ ...options, resultTypes: ['violations'] })", options)["violations"]
        return [(page.url, each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] != "minor"]

    def look(path):
        page.goto(own.url + path)
        page.evaluate(source)
        page.evaluate("document.querySelectorAll('.grant, fieldset > details').forEach((each) => (each.open = true))")
        page.emulate_media(color_scheme="light")
        faults.extend(audit())
        page.emulate_media(color_scheme="dark")
        faults.extend(audit(runOnly=["color-contrast"]))

    look("/")
    sign_in(page, own)
    agent = f"/agents/{me.record.id}"
    for path in (
        "/",
        "/agents",
        agent,
        f"{agent}/edit",
        f"{agent}/undo",
        f"{agent}/rules/new",
        "/activity",
        "/devices",
    ):
        look(path)
        assert (page.evaluate(FITS), page.get_by_role("button", name="Pause all").is_visible()) == (True, True), path
    page.goto(f"{own.url}{agent}/undo")
    press(page, "Undo 2 changes")
    look(page.url.removeprefix(own.url))
    page.set_viewport_size(DESKTOP)
    own.store.state.set_paused(True)
    for path in (f"/approvals/{done.id}", "/agents/new", "/status", "/nowhere"):
        look(path)
    assert faults == []

    page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert [fault[1] for fault in audit()] == ["button-name"]
