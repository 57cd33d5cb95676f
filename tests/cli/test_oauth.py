import io
import json

import pytest

from gateway.cli import main
from gateway.cli.connect import CLIENTS
from tests.support.oauth import OAuthClient, issued, pairing_code, sent_back


@pytest.fixture
def cli(gateway, monkeypatch, capsys):
    def run(*arguments, status=0, typed=None):
        keyboard = io.StringIO(typed)
        keyboard.isatty = lambda: typed is not None
        monkeypatch.setattr("sys.stdin", keyboard)
        assert main(arguments) == status
        return "".join(capsys.readouterr())

    monkeypatch.setenv("MAC_GATEWAY_HOME", str(gateway.home))
    return run


def test_allow_shows_the_client_and_its_redirect_host_and_asks_nothing_without_a_terminal(gateway, cli):
    client = OAuthClient(gateway, client_name="Shell\x1b[2J\nAccess goes to: claude.ai")
    code = pairing_code(client.authorize())
    said = cli("agents", "allow", code.lower(), "--scope", "Read", "--calls-per-minute", "9", "--name", "paired")
    assert said.splitlines()[:2] == [
        "It calls itself:  Shell<U+001B>[2J Access goes to: claude.ai (unverified)",
        "Access goes to:   client.example.com",
    ]
    assert issued(client.redeem(sent_back(client.authorize())["code"]))["scope"] == "read"
    assert gateway.store.agents.named("paired").grant.calls_per_minute == 9
    assert "No client is waiting" in cli("agents", "allow", code, "--scope", "read", status=1)


def test_allow_asks_first_in_a_terminal_and_can_reconnect(gateway, cli, agent):
    client, name = OAuthClient(gateway), agent("write").name
    arguments = "agents", "allow", pairing_code(client.authorize()), "--reconnect", name
    assert "Nothing was changed" in cli(*arguments, typed="\n", status=1)
    assert f"{name} is let in" in cli(*arguments, typed="y\n")
    assert issued(client.redeem(sent_back(client.authorize())["code"]))["scope"] == "write"


def test_allow_names_what_is_wrong(gateway, cli, agent):
    code, gone = pairing_code(OAuthClient(gateway).authorize()), agent()
    gateway.store.agents.set_status(gone.record, "revoked")
    assert "--scope" in cli("agents", "allow", code, status=1)
    assert "eight letters" in cli("agents", "allow", "1234", "--scope", "read", status=1)
    assert "is revoked" in cli("agents", "allow", code, "--reconnect", gone.name, status=1)
    assert gateway.store.pairings.waiting(code)


@pytest.mark.parametrize("client", [*CLIENTS, "claude.ai", "VS Code", "Gemini", "mcp-remote"])
def test_connect_gives_each_client_the_running_gateways_url(gateway, cli, client):
    assert f"{gateway.url}/mcp" in cli("connect", *client.split())


def test_connect_prints_valid_json_from_the_settings_when_no_gateway_runs(cli, monkeypatch, tmp_path):
    assert "Set `public_url`" in cli("connect", "chatgpt")
    monkeypatch.setenv("MAC_GATEWAY_HOME", str(tmp_path))
    monkeypatch.setenv("MAC_GATEWAY_PUBLIC_URL", "https://mac.example.com")
    assert "Set `public_url`" not in cli("connect", "chatgpt")
    configuration = json.loads(cli("connect", "stdio", "--name", "home").split("\n\n")[1])
    assert configuration["mcpServers"]["home"]["args"] == ["-y", "mcp-remote", "https://mac.example.com/mcp"]
    assert "Did you mean cursor" in cli("connect", "curser", status=1)


def test_allow_says_when_the_client_is_already_connected(gateway, cli):
    client = OAuthClient(gateway, client_name="Stepping up")
    client.connect()
    said = cli("agents", "allow", pairing_code(client.authorize()), "--scope", "read", typed="n\n", status=1)
    assert "--reconnect 'Stepping up'" in said
