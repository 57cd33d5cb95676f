import json

import pytest

from gateway.simulator.samples.mail import RECEIPTS
from tests.support import mail
from tests.support.agents import TestAgent
from tests.support.gateways import run_command
from tests.support.notes import ask_to_mail
from tests.support.places import allow, files

NOTES = "~/Documents/Sample notes.txt"


@pytest.mark.parametrize("typed", ["~/Documents/", "Documents", "{home}/Desktop/../Documents"])
def test_a_standing_rule_is_added_listed_and_removed(cli, agent, world, typed):
    me, folder = agent(), typed.format(home=world.home)
    added = json.loads(
        cli("rules", "add", me.name, "Apple_Finder.delete", "--folder", folder, "--expires", "2h", "--json")
    )
    assert "apple_finder.delete within ~/Documents" in cli("rules", "list", "--agent", me.name)
    me.ok("apple_finder.delete", path=NOTES)
    me.ask("apple_finder.delete", path="~/Desktop/Sample to-do.txt")
    cli("rules", "remove", added["id"])
    me.ask("apple_finder.delete", path="~/Documents/Sample report.pdf")
    assert "There is no rule" in cli("rules", "remove", added["id"], status=1)


@pytest.mark.parametrize(
    ("action", "expires", "cause"),
    [
        ("apple_mail.snd", "1d", "Did you mean apple_mail.send?"),
        ("hs_eval", "1d", "unsafe"),
        ("apple_mail.send", "never", "needs an expiry"),
    ],
)
def test_a_rule_that_cannot_hold_is_refused(cli, agent, action, expires, cause):
    assert cause in cli("rules", "add", agent().name, action, "--expires", expires, status=1)


def test_approving_for_a_time_gives_a_grant_of_a_day_at_most(cli, agent):
    me = agent()
    request = ask_to_mail(me)
    assert "a day at most" in cli("approvals", "approve", request.id, "--for", "3d", status=1)
    assert "apple_mail.send to someone@example.com" in cli("approvals", "approve", request.id, "--for", "15m")
    me.ok("apple_mail.send", to="someone@example.com", subject="Another", body="")
    assert "timed grant" in cli("rules", "list", "--agent", me.name)


def test_a_request_is_shown_with_its_advice_and_what_led_up_to_it(cli, agent):
    me = agent()
    me.ok("apple_mail.read_body", id=mail.PICNIC)
    agent().ok("hs_screens")
    request = ask_to_mail(me, attachments=NOTES)
    me.ok("hs_list_apps")
    shown, before = cli("approvals", "show", request.id).split("Just before it asked:\n")
    assert "someone@example.com is not in Contacts" in shown
    assert [line.split(maxsplit=1)[1] for line in before.splitlines()] == [
        f"apple_mail.read_body (ok) id={mail.PICNIC}"
    ]


def test_explain_names_the_rule_and_runs_nothing(cli, agent, world):
    me, before = agent(), files(world)
    question = "explain", me.name, "apple_finder.delete", f"path={NOTES}"
    assert cli(*question).startswith("It would wait for your approval (tier protected).")
    rule = allow(me, "apple_finder.delete", folder="Documents")
    assert json.loads(cli(*question, "--json"))["rule"] == rule.id
    assert "out of reach" in cli(*question[:3], '{"path": "~/Library"}')
    assert "It would run" in cli("explain", me.name, "apple_volume.set", "level=5")
    assert (files(world), me.audit()) == (before, [])


def test_explain_without_a_server_says_what_it_could_not_look_up(tmp_path):
    run_command(tmp_path, "token", "create", "sample", "--scope", "protected", "--app", "Finder")
    said = run_command(tmp_path, "explain", "sample", "apple_finder.delete", f"path={NOTES}").stdout
    assert ("wait for your approval" in said, "No gateway is running" in said) == (True, True)
    said = run_command(tmp_path, "explain", "sample", "apple_mail.move_to_trash", "id=1").stdout
    assert "not among this agent's apps" in said


def test_undo_goes_on_past_a_conflict_and_works_for_a_paused_agent(cli, agent, world):
    me = agent()
    for name in "ABC":
        me.ok("apple_finder.create_folder", name=name)
    (world.home / "Desktop/B/Mine.txt").write_text("The owner's")
    cli("agents", "pause", me.name)
    latest = json.loads(cli("undo", "list", me.name, "--json"))[0]["id"]
    assert cli("undo", "one", latest) == "Undone: Move ~/Desktop/C to the Trash.\n"
    assert "undone already" in cli("undo", "one", latest, status=1)
    assert "Not undone: Move ~/Desktop/B" in cli("undo", "all", me.name, "--since", "1h", status=1)
    assert [name for name in "ABC" if (world.home / "Desktop" / name).exists()] == ["B"]


def test_a_nightly_job_files_invoices_unasked_touches_nothing_else_and_is_undone_in_one_step(cli, gateway, world):
    (world.home / "Documents/Invoices").mkdir()
    for number in "123":
        mail.deliver(world, mail.with_file("Invoice.pdf", number.encode()), box=RECEIPTS)
    before, only = files(world), ["--mailbox", "Receipts", "--folder", "Documents/Invoices", "--app", "Mail", "Finder"]
    made = json.loads(cli("token", "create", "nightly", "--scope", "read", "write", "protected", *only, "--json"))
    cli("rules", "add", "nightly", "apple_finder.rename", "--folder", "~/Documents/Invoices", "--expires", "30d")
    me = TestAgent(gateway, gateway.store.agents.named("nightly"), made["token_id"], made["token"])

    me.ok("apple_finder.create_folder", name="Filed", location="~/Documents/Invoices")
    for each in me.ok("apple_mail.search", mailbox="all")["items"]:
        if each["attachments"]:
            saved = me.ok(
                "apple_mail.save_attachment",
                id=each["id"],
                attachment="Invoice.pdf",
                folder="~/Documents/Invoices/Filed",
            )
            me.ok("apple_finder.rename", path=saved["path"], new_name=f"{each['id']}.pdf")
    assert sorted(path.read_text() for path in (world.home / "Documents/Invoices/Filed").iterdir()) == list("123")
    assert not gateway.store.approvals.open(me.record.id)

    assert me.error("apple_mail.read_body", id=mail.PICNIC)["code"] == "not_found"
    for name, arguments in [
        ("apple_finder.read_file", {"path": NOTES}),
        ("apple_finder.empty_trash", {}),
        ("apple_notes.list", {}),
    ]:
        assert me.error(name, **arguments)["code"] == "not_allowed"
    ask_to_mail(me)

    assert cli("undo", "all", "nightly", "--since", "today").count("Undone:") == 7
    assert files(world) == before
    me.http.close()


def test_the_owner_is_told_of_each_limit_that_matches_nothing(gateway, agent):
    me = agent()
    right = {"mailbox": "Work/INBOX", "folder": "~", "app": "Mail", "calendar": "work", "note-folder": "Work"}
    typed = [word for kind, name in right.items() for word in (f"--{kind}", name, f"Wrong {kind}")]
    told = run_command(gateway.home, "agents", "edit", me.name, *typed, "--reminder-list", "Work").stderr
    assert sorted(line.partition("matches ")[2] for line in told.splitlines()) == [
        f"“Wrong {kind}”. Correct the limit, or make it before the agent calls." for kind in sorted(right)
    ]
