import json
import signal
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from gateway import clock
from tests.support.agents import TestAgent, expect
from tests.support.gateways import ProcessGateway, environment_for, run_command
from tests.support.notes import ask_to_mail, sent_mail


def created(cli, gateway, name, *options):
    made = json.loads(cli("token", "create", name, *options, "--json"))
    return TestAgent(gateway, gateway.store.agents.named(made["agent"]), made["token_id"], made["token"])


def test_each_change_to_an_agent_holds_from_its_next_call(cli, gateway):
    me = created(cli, gateway, "Changing", "--scope", "Observe,CONTROL", "--tool", "apple_volume", "--expires", "30d")
    me.ok("apple_volume.get")
    assert me.error("hs_health")["code"] == "not_allowed"
    cli("agents", "edit", "changing", "--tool", "all")
    me.ok("hs_health")
    shown = json.loads(cli("agents", "show", "Changing", "--json"))
    assert (shown["scopes"], shown["tokens"], bool(shown["expires_at"])) == (
        ["observe", "control"],
        [me.token_id],
        True,
    )
    for pause, resume in ((["agents", "pause", "Changing"], ["agents", "resume", "Changing"]), (["pause"], ["resume"])):
        cli(*pause)
        assert me.error("hs_health")["code"] == "paused"
        cli(*resume)
        me.ok("hs_health")
    cli("agents", "edit", "Changing", "--dry-run")
    assert me.call("apple_volume.mute")["status"] == "dry_run"
    cli("agents", "edit", "Changing", "--calls-per-minute", "1")
    assert me.error("hs_health")["code"] == "rate_limited"
    cli("agents", "revoke", "Changing")
    assert me.post("tools/list").status_code == 401
    assert "final" in cli("agents", "resume", "Changing", status=1)
    assert "revoked" in cli("agents", "list")
    created(cli, gateway, "Changing", "--scope", "observe").ok("hs_health")
    assert me.post("tools/list").status_code == 401


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [
        ("90m", 5400),
        ("12H", 43200),
        ("30 days", 2592000),
        ("1.5h", 5400),
        ("2w", 1209600),
        ("45s", 45),
        ("Never", None),
    ],
)
def test_an_expiry_is_read_as_people_type_it(cli, gateway, typed, seconds):
    expires_at = created(cli, gateway, f"for {typed}", "--scope", "read", "--expires", typed).record.grant.expires_at
    assert (expires_at and expires_at - clock.now()) == pytest.approx(seconds, abs=10)


def test_an_expiry_date_lasts_to_the_end_of_that_day(cli, gateway):
    me = created(cli, gateway, "dated", "--scope", "read", "--expires", "2099-06-30")
    assert clock.iso(me.record.grant.expires_at).startswith("2099-07-01T00:00:00")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("token create a", 2, "--scope"),
        ("token create a --scope raed", 1, "'raed' is not a tier"),
        ("token create a --scope blocked", 1, "'blocked' is not a tier"),
        ("token create a --scope ,", 1, "at least one tier"),
        ("token create a --scope read --tool apple_note", 1, "Did you mean apple_notes?"),
        ("token create a --scope read --expires 30", 1, "not an expiry"),
        ("token create a --scope read --expires 03/04/2099", 1, "not an expiry"),
        ("token create a --scope read --expires 2001-01-01", 1, "already passed"),
        ("token create a --scope read --calls-per-minute 0", 2, "whole number"),
        ("token create <b>\u202e --scope read", 1, "cannot be an agent's name"),
        ("agents show nobody", 1, "no agent named 'nobody'"),
        ("audit --agent nobody", 1, "no agent named 'nobody'"),
        ("approvals approve req_0", 1, "no request 'req_0'"),
        ("open --public", 1, "public_url"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(cli, gateway, arguments, status, words):
    before = gateway.store.agents.all()
    assert words in cli(*arguments.split(), status=status)
    assert gateway.store.agents.all() == before


def test_two_live_agents_cannot_share_a_name(cli, agent):
    assert "already an agent" in cli("token", "create", agent().name.upper(), "--scope", "read", status=1)


def test_requests_are_listed_shown_approved_and_denied_at_the_mac(cli, agent, world):
    me = agent()
    first, second = ask_to_mail(me, "One\x1b[2J\u202e\nThis can be undone."), ask_to_mail(me, "Two")
    waiting = [(each["id"], each["agent"], each["status"]) for each in json.loads(cli("approvals", "list", "--json"))]
    assert waiting == [(first.id, me.name, "pending"), (second.id, me.name, "pending")]
    assert "  | One<U+001B>[2J<U+202E>\n  | This can be undone.\n" in cli("approvals", "show", first.url)
    assert "Approved and done" in cli("approvals", "approve", first.id)
    assert "no longer waiting" in cli("approvals", "approve", first.id, status=1)
    cli("approvals", "deny", second.id, "--note", "Not now")
    assert "Not now" in second.wait()["error"]["message"]
    assert (cli("approvals", "list"), len(sent_mail(world))) == ("Nothing is waiting.\n", 1)


def test_no_agents_text_steers_the_terminal_through_the_log(cli, agent):
    me = agent()
    me.error("\x1b[2J\nforged\x9b", text="\x1b]0;x\x07")
    table, lines = cli("audit", "--agent", me.name), cli("audit", "--agent", me.name, "--json", "--last", "1")
    assert len(table.splitlines()) == 3
    assert not set(table + lines) & set("\x1b\x9b\x07")
    assert json.loads(lines)["arguments"] == {"text": "\x1b]0;x\x07"}


def test_serve_starts_without_workers_says_how_to_mend_them_and_never_loads_the_simulator(tmp_path):
    code = "import sys; from gateway.cli import main; main(['serve', '--port', '0']); print(sorted(sys.modules))"
    with subprocess.Popen(
        [sys.executable, "-c", code], env=environment_for(tmp_path), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().split()[-1]
            made = json.loads(run_command(tmp_path, "token", "create", "a", "--scope", "observe", "--json").stdout)
            me = TestAgent(
                type("Real", (), {"url": url}), type("Agent", (), {"name": "a"}), made["token_id"], made["token"]
            )
            assert me.error("apple_volume.get")["code"] == "unavailable"
            assert me.ok("gateway.status")["workers"]["hammerspoon"] == "unavailable"
            assert "already running" in run_command(tmp_path, "serve", "--port", "0", check=False).stderr
            modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (tmp_path, *tmp_path.glob("[gh]*"))}
        finally:
            server.send_signal(signal.SIGTERM)
        printed = server.stdout.read()
    assert server.returncode == 0
    assert set(modes.values()) == {0o700, 0o600}, modes
    assert "init.lua" in printed
    assert "gateway.app" in printed
    assert [name for name in ("gateway.simulator", "mcp.client", "authlib", "jinja2") if f"'{name}'" in printed] == []
    assert "real state" in run_command(tmp_path, "demo", "--port", "0", check=False).stderr


def test_the_demo_prints_a_working_token_keeps_the_owners_files_and_never_becomes_real(tmp_path):
    (tmp_path / "mac/Documents").mkdir(parents=True)
    (tmp_path / "mac/Documents/mine.txt").write_text("mine")
    with ProcessGateway(tmp_path) as demo:
        client = json.loads(next(line for line in demo.greeting.splitlines() if "mcpServers" in line))["mcpServers"][
            "mac"
        ]
        me = demo.agent()
        me.http.headers.update(client["headers"])
        assert (client["url"], me.ok("gateway.status")["agent"]) == (f"{demo.url}/mcp", "demo")
        assert me.ok("apple_notes.list")["items"]
    assert [path.read_text() for path in (tmp_path / "mac/Documents").iterdir()] == ["mine"]
    assert "demo state" in run_command(tmp_path / "state", "serve", "--port", "0", check=False).stderr
    assert "No gateway is running" in run_command(tmp_path / "state", "open", check=False).stderr


def test_the_demo_refuses_the_real_state_folder_and_the_real_home(tmp_path):
    assert "never mix" in run_command(tmp_path / ".mac-gateway", "demo", check=False, HOME=str(tmp_path)).stderr
    refused = run_command(
        tmp_path / "s", "demo", "--port", "0", "--mac-home", tmp_path, check=False, HOME=str(tmp_path)
    )
    assert "real home" in refused.stderr


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} cannot be used" in run_command(tmp_path, "serve", "--port", port, check=False).stderr


def test_sigterm_answers_those_who_wait_and_keeps_their_requests(tmp_path):
    with ProcessGateway(tmp_path) as demo, ThreadPoolExecutor() as pool:
        me = demo.agent()
        request = ask_to_mail(me)
        waiting = pool.submit(request.wait)
        while me.ok("gateway.status")["allowance"]["gateway"]["used"] == len(me.audit()) - 1:
            assert not waiting.done()
        demo.stop()
        expect("pending", waiting.result())
        assert (demo.process.returncode, request.stored.status) == (0, "pending")
