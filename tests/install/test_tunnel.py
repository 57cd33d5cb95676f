import pytest

from gateway.diagnosis.local import tunnel_program
from gateway.settings import load_settings
from tests.support.standins import TAILNET

JOB = "local.mac-gateway.tunnel"


@pytest.fixture
def signed_in(scratch):
    for name in (".cloudflared/cert.pem", "Library/Application Support/ngrok/ngrok.yml"):
        (scratch.home / name).parent.mkdir(parents=True)
        (scratch.home / name).write_text("authtoken: sample")
    return scratch


def public_url(scratch):
    return load_settings(scratch.state).public_url


def test_tailscale_opens_a_funnel_once_and_off_closes_it(scratch):
    own = b"\xef\xbb\xbf# Limits\r\n[rate_limit]  # mine\r\nglobal_per_min = 9\r\n"
    scratch.config.write_bytes(own)
    scratch.run("tunnel", "tailscale")
    assert scratch.config.read_bytes() == f'public_url = "https://{TAILNET}"\r\n'.encode() + own[3:]
    assert scratch.world["served"]["Web"][f"{TAILNET}:443"]["Handlers"]["/"]["Proxy"] == "http://127.0.0.1:8765"
    assert "Now:" not in scratch.run("tunnel", "tailscale")
    assert tunnel_program(scratch.state)[0].state == "ok"
    scratch.arrange(served=scratch.world["served"] | {"AllowFunnel": None})
    assert "Funnel is off" in tunnel_program(scratch.state)[0].detail
    scratch.run("tunnel", "off")
    assert (scratch.world["served"], scratch.config.read_bytes()) == ({}, own[3:])


def test_cloudflare_makes_a_named_tunnel_that_launchd_runs(signed_in):
    signed_in.run("tunnel", "cloudflare", "--hostname", " HTTPS://Mac.Example.com/mcp")
    config = signed_in.state / "cloudflared.yml"
    assert public_url(signed_in) == "https://mac.example.com"
    assert signed_in.job(JOB)["ProgramArguments"] == [
        str(signed_in.bin / "cloudflared"),
        "tunnel",
        "--config",
        str(config),
        "run",
    ]
    assert f'hostname: "mac.example.com"\n    service: "http://127.0.0.1:{signed_in.port}"' in config.read_text()
    assert f'credentials-file: "{signed_in.state}/cloudflared-mac.example.com.json"' in config.read_text()
    assert signed_in.calls("cloudflared")[-1][-4:] == ["route", "dns", "sample-id", "mac.example.com"]
    assert "Now:" not in signed_in.run("tunnel", "cloudflare")
    signed_in.arrange(crashing=True)
    assert "To see why, run:" in tunnel_program(signed_in.state)[0].fix


def test_changing_vendor_closes_the_old_tunnel_and_says_what_to_redo(signed_in):
    signed_in.config.write_text('public_url = "https://old.example.com"  # for now\n')
    signed_in.run("tunnel", "tailscale")
    said = signed_in.run("tunnel", "ngrok", "--hostname", "sample.ngrok.example")
    assert f"The address was https://{TAILNET}. Passkeys and clients" in said
    assert signed_in.config.read_text() == 'public_url = "https://sample.ngrok.example"  # for now\n'
    assert (signed_in.world["served"], signed_in.job(JOB)["ProgramArguments"][1]) == ({}, "start")
    assert 'url: "https://sample.ngrok.example"' in (signed_in.state / "ngrok.yml").read_text()
    signed_in.run("tunnel", "tailscale")
    assert signed_in.world["jobs"] == {}


PRIVATE = {"TCP": {"443": {}}, "Web": {f"{TAILNET}:443": {"Handlers": {"/photos": {"Path": "/Volumes/Photos"}}}}}
BUSY = [{"name": "mac-gateway-mac-example-com", "connections": [{}]}]


@pytest.mark.parametrize(
    ("command", "facts", "words"),
    [
        ("tailscale", {"served": PRIVATE}, "already serves something else"),
        ("tailscale", {"backend": "NeedsLogin"}, "not connected"),
        ("tailscale", {"funnel_forbidden": True}, "did not open the funnel"),
        ("tailscale --hostname mac.example.com", {}, "leave out --hostname"),
        ("cloudflare", {}, "Give --hostname"),
        ("cloudflare --hostname mac.example.com", {"name_taken": True}, "already exists"),
        ("cloudflare --hostname mac.example.com", {"tunnels": BUSY}, "running elsewhere"),
        ("cloudflare --hostname=--help.example.com", {}, "--hostname cannot be"),
        ("ngrok --hostname mac.example.com:8443", {}, "--hostname cannot be"),
        ("ngrok --hostname mac.example.com/path", {}, "no path"),
    ],
)
def test_a_tunnel_that_cannot_be_set_up_says_why_and_sets_no_address(signed_in, command, facts, words):
    signed_in.arrange(**facts)
    assert words in signed_in.run("tunnel", *command.split(), status=1)
    assert (public_url(signed_in), signed_in.world["jobs"]) == (None, {})
    assert signed_in.world["served"] == facts.get("served", {})


@pytest.mark.parametrize(("vendor", "words"), [("cloudflare", "cloudflared tunnel login"), ("ngrok", "add-authtoken")])
def test_without_a_terminal_signing_in_is_left_to_the_owner(scratch, vendor, words):
    assert words in scratch.run("tunnel", vendor, "--hostname", "mac.example.com", status=1)
    (scratch.bin / words.split()[0].replace("add-authtoken", "ngrok")).unlink()
    assert "brew install" in scratch.run("tunnel", vendor, "--hostname", "mac.example.com", status=1)
