import json
from contextlib import closing, suppress
from dataclasses import astuple
from http.client import HTTPConnection

import pytest

from gateway.cli import main
from gateway.diagnosis import probe
from gateway.diagnosis.edge import name_checks
from gateway.store.passkeys import Passkey
from tests.support.gateways import ThreadGateway
from tests.support.servers import buffered, web_server

HTML = ("Content-Type", "text/html")


class Edge:
    """A tunnel on loopback. `rule` answers a request itself, or gives None to let it through."""

    def __call__(self, request):
        return self.rule(request) or self.forward(request)

    def forward(self, request):
        if not request.path.startswith("/healthz/"):
            return buffered(request, self.port)
        connection = HTTPConnection("127.0.0.1", self.port, timeout=10)
        connection.request("GET", request.path, headers=dict(request.headers))
        with connection.getresponse() as response:
            # The first event, as soon as it comes.
            return response.status, [], response.readline()


@pytest.fixture(scope="module")
def behind(tmp_path_factory):
    edge = Edge()
    with (
        web_server(edge) as port,
        ThreadGateway(tmp_path_factory.mktemp("edge"), public_url=f"http://localhost:{port}") as gateway,
    ):
        edge.port, edge.gateway = gateway.settings.port, gateway
        yield edge


@pytest.fixture
def edge(behind):
    behind.rule = lambda request: None
    return behind


@pytest.fixture
def doctor(edge, monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))

    def doctor(*options, home=edge.gateway.home):
        monkeypatch.setenv("MAC_GATEWAY_HOME", str(home))
        status, report = main(["doctor", "--json", *options]), json.loads(capsys.readouterr().out)
        assert status == (not report["ok"]) == any(each["state"] == "fault" for each in report["checks"])
        assert all(each["fix"] for each in report["checks"] if each["state"] != "ok")
        return {each["name"]: f"{each['state']}: {each['detail']} {each['fix']}" for each in report["checks"]}

    return doctor


def test_a_sound_tunnel_passes_and_the_walk_leaves_nothing_behind(doctor, edge):
    found = doctor()
    names = ("Hammerspoon", "Public address", "Discovery", "AI clients", "Browsers", "Host", "Event streams")
    assert [name for name in names if not found[name].startswith("ok")] == []
    assert not any(each.startswith("fault") for each in found.values())
    assert edge.gateway.store.db.execute("SELECT count(*) FROM oauth_clients").fetchone()[0] == 0


def agent_is(word, answer):
    return lambda request, port: answer if word in request.headers["User-Agent"] else None


def at(path, answer):
    return lambda request, port: answer if request.path.startswith(path) else None


def without_challenge(request, port):
    if request.path == "/mcp":
        status, headers, body = buffered(request, port)
        return status, [each for each in headers if each[0].lower() != "www-authenticate"], body
    return None


def with_header(name, value):
    def rule(request, port):
        del request.headers[name]
        request.headers[name] = value

    return rule


WARNING = 200, [HTML, ("ngrok-error-code", "ERR_NGROK_6024")], b"You are about to visit"
FAULTS = [
    (agent_is("Claude-User", (403, [HTML], b"Blocked")), "AI clients", "fault: The tunnel turns away Claude-User."),
    (at("/", (403, [("cf-mitigated", "challenge")], b"")), "Public address", "Cloudflare challenge"),
    (at("/oauth/", (403, [("cf-mitigated", "challenge")], b"")), "Discovery", "fault: /oauth/register shows a Cloud"),
    (lambda request, port: buffered(request, port), "Event streams", "warning: The tunnel holds event streams back"),
    (at("/.well-known", WARNING), "Discovery", "is not JSON. Use a paid ngrok plan"),
    (agent_is("Mozilla", WARNING), "Browsers", "warning: ngrok shows its warning page before links"),
    (at("/", (404, [("ngrok-error-code", "ERR_NGROK_3200")], b"")), "Public address", "ngrok's error ERR_NGROK_3200"),
    (with_header("Tailscale-User-Login", "owner@example.com"), "Outsiders", "unknown: These requests stayed inside"),
    (with_header("Host", "localhost"), "Host", "ok: The tunnel rewrites the Host"),
    (with_header("Host", "other.example.com"), "Public address", "a Host that the gateway does not know"),
    (at("/mcp", (307, [("Location", "/mcp/")], b"")), "Discovery", "fault: /mcp asks for a sign-in of its own, or"),
    (without_challenge, "Discovery", "lost its WWW-Authenticate"),
    (at("/.well-known", (200, [], b'{"resource": "https://old.example.com/mcp"}')), "Discovery", "old.example.com"),
    (at("/healthz/", (404, [], b"")), "Identity", "fault: Something else answers"),
    (at("/", (502, [], b"")), "Public address", "Start the tunnel"),
]


@pytest.mark.parametrize(("rule", "name", "words"), FAULTS, ids=[words for _, _, words in FAULTS])
def test_each_tunnel_fault_is_recognised(doctor, edge, monkeypatch, rule, name, words):
    monkeypatch.setattr(probe, "HOLD_SECONDS", 0.2)
    edge.rule = lambda request: rule(request, edge.port)
    assert words in doctor()[name]


def test_a_tunnel_that_cuts_silent_answers_is_recognised(doctor, edge):
    def impatient(request):
        with suppress(TimeoutError), closing(HTTPConnection("127.0.0.1", edge.port, timeout=0.3)) as connection:
            connection.request("GET", request.path)
            return connection.getresponse().close()
        return 524, [], b""

    assert doctor("--silence", "1")["Silent answers"].startswith("ok")
    edge.rule = lambda request: impatient(request) if request.path.startswith("/healthz/") else None
    assert "warning: The tunnel cuts a request" in doctor("--silence", "1")["Silent answers"]


def test_names_that_strand_passkeys_are_recognised(doctor, edge):
    assert "changes at each start" in name_checks("https://some-words.trycloudflare.com")[0].detail
    assert "no passkey at 127.0.0.1" in name_checks("http://127.0.0.1:1")[0].detail
    assert name_checks("https://mac.example.com") == []
    key = Passkey("id", "old.example.com", "Phone", b"", 0, 0)
    edge.gateway.store.db.execute("INSERT INTO passkeys VALUES (?, ?, ?, ?, ?, ?, ?)", astuple(key))
    assert "none for localhost. Those for old.example.com do not work there" in doctor()["Passkey"]


def test_a_token_that_was_never_used_is_named(doctor, edge, skip_ahead):
    edge.gateway.agent(name="stuck")
    edge.gateway.agent(name="busy").ok("apple_volume.get")
    assert doctor()["Tokens"].startswith("ok")
    skip_ahead(120)
    assert "warning: Issued and never used: stuck." in doctor()["Tokens"]


def test_loose_modes_broken_settings_and_a_damaged_database_need_no_service(doctor, tmp_path):
    home = tmp_path / "state"
    assert doctor(home=home)["Running"].startswith("fault")
    assert not home.exists()
    home.mkdir()
    home.chmod(0o755)
    (home / "config.toml").write_text("prot = 1")
    (home / "gateway.db").write_text("not a database" * 100)
    found = doctor(home=home)
    assert f"chmod go= {home}" in found["File modes"]
    assert "no setting 'prot'" in found["Settings"]
    assert "fault" in found["Database"]
