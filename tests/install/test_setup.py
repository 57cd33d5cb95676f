import json
import plistlib
import shutil

import lupa.lua54
import pytest

from gateway.errors import OwnerError
from gateway.home import sole_server
from gateway.install import hammerspoon, runtime
from gateway.install.steps import Steps
from gateway.store import Store
from tests.support.standins import TAILNET

SERVICE, AWAKE = "local.mac-gateway", "local.mac-gateway.awake"


def test_setup_a_second_setup_and_uninstall(scratch, monkeypatch):
    dotfile, own = scratch.home / "dot files/hammerspoon.lua", b"-- mine\nhs.alert('hello')\n"
    for folder in (dotfile.parent, scratch.init.parent):
        folder.mkdir()
    dotfile.write_bytes(own)
    scratch.init.symlink_to(dotfile)

    said = scratch.run("setup", "--keep-awake")
    assert f"Agents connect to http://localhost:{scratch.port}/mcp" in said
    assert "Hammerspoon has not connected" in said
    assert "mgw_" not in said
    assert scratch.init.is_symlink()
    assert dotfile.read_bytes().startswith(own + b'-- mac-gateway: begin\nhs.loadSpoon("MacGateway")\n')
    assert scratch.init.with_name("init.lua.backup-1").read_bytes() == own
    assert (scratch.init.parent / "Spoons/MacGateway.spoon/operations/audio.lua").is_file()
    assert scratch.job(SERVICE)["ProgramArguments"][0] == str(scratch.state / "runtime/bin/python")
    assert scratch.job(AWAKE)["ProgramArguments"] == ["/usr/bin/caffeinate", "-s"]
    scratch.run("token", "create", "kept", "--scope", "observe")

    dotfile.write_text(dotfile.read_text().replace("socket =", "allowEval = true, socket ="))
    files, jobs = scratch.files(), scratch.world["jobs"]
    assert "Now:" not in scratch.run("setup")
    assert (scratch.files(), scratch.world["jobs"]) == (files, jobs)

    def doctor():
        return {each["name"]: each["state"] for each in json.loads(scratch.run("doctor", "--json", status=1))["checks"]}

    sound = ("Running", "Interpreter", "Version", "Spoon version", "Settings", "File modes", "Database")
    assert doctor().items() >= (dict.fromkeys(sound, "ok") | {"Hammerspoon": "fault"}).items()

    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    said = scratch.run("setup", typed="skip\nNotez\nfunnel\nTailscale\n\n\n")
    assert "'notez' is not one of those apps" in said
    assert opened[0].startswith(f"https://{TAILNET}/sign-in?link=mgw_")
    assert f"https://{TAILNET}/mcp" in scratch.run("connect", "claude-code")

    assert "Would stop local.mac-gateway" in scratch.run("setup", "--uninstall", "--dry-run")
    assert scratch.world["jobs"].keys() == {SERVICE, AWAKE}
    scratch.run("setup", "--uninstall")
    assert (scratch.world["jobs"], scratch.world["served"], list(scratch.agents.iterdir())) == ({}, {}, [])
    assert (scratch.init.is_symlink(), dotfile.read_bytes()) == (True, own)
    assert not any(path.exists() for path in (scratch.state / "runtime", hammerspoon.spoon_folder()))
    assert "kept" in scratch.run("agents", "list")
    assert "# not the usual one" in scratch.config.read_text()


def test_a_dry_run_changes_nothing(scratch):
    shutil.rmtree(scratch.state)
    said = scratch.run("setup", "--dry-run", "--keep-awake", "--tunnel", "cloudflare", "--hostname", "mac.example.com")
    assert all(change in said for change in ("Would copy the Spoon", f"Would start {SERVICE}", "Would point mac."))
    assert (scratch.files(), scratch.state.exists()) == ({}, False)
    assert {call[1] for call in scratch.world["calls"]} <= {"print"}


def test_an_upgrade_that_cannot_be_fetched_leaves_the_service_as_it_was(scratch):
    (scratch.state / "runtime").mkdir()
    (scratch.state / "runtime/old").touch()
    scratch.arrange(offline=True, jobs={SERVICE: None})
    with pytest.raises(OwnerError, match="Failed to fetch"):
        runtime.install(Steps(), scratch.state)
    assert [path.name for path in scratch.state.glob("runtime*/*")] == ["old"]
    assert SERVICE in scratch.world["jobs"]


def test_doctor_notices_a_changed_interpreter_an_old_spoon_and_a_stopped_service(scratch):
    scratch.agents.mkdir(parents=True)
    job = {"EnvironmentVariables": {"MAC_GATEWAY_HOME": str(scratch.state)}}
    (scratch.agents / f"{SERVICE}.plist").write_bytes(plistlib.dumps(job))
    python = runtime.python(scratch.state)
    python.parent.mkdir(parents=True)
    python.write_text("3.12")
    stamp = {"code": "older", "interpreter": runtime.interpreter_of(python)}
    (scratch.state / "runtime/installed.json").write_text(json.dumps(stamp))
    python.write_text("3.13")
    hammerspoon.install(Steps(), scratch.state / "socket")
    (hammerspoon.spoon_folder() / "json.lua").write_text("-- older")
    said = scratch.run("doctor", status=1)
    for line in ("fault    Interpreter", "warning  Version", "fault    Spoon version", "installed, but not running"):
        assert line in said


@pytest.mark.parametrize(
    "source",
    [b"", b"x = 1 -- no newline", b"x = 1\r\n", b"x = 1\nreturn x\n", b'-- hs.loadSpoon("MacGateway")\n', b"-- \xe9\n"],
)
def test_the_lines_run_once_whatever_init_lua_looks_like(scratch, source):
    scratch.init.parent.mkdir()
    scratch.init.write_bytes(source)
    socket = scratch.state / 'a "quoted" \\ socket'
    assert [hammerspoon.install(Steps(), socket) for _ in range(2)] == [True, False]
    lua, started = lupa.lua54.LuaRuntime(), []
    lua.globals().note = started.append
    lua.execute("hs = {loadSpoon = function() spoon = {MacGateway = {start = function(_, o) note(o.socket) end}} end}")
    lua.execute(scratch.init.read_bytes())
    assert started == [str(socket)]
    hammerspoon.uninstall(Steps())
    assert scratch.init.read_bytes().strip() == source.strip()


def test_lines_that_the_owner_wrote_are_left_alone_with_their_spoon(scratch):
    moved = scratch.home / "config/main.lua"
    preferences = scratch.home / "Library/Preferences/org.hammerspoon.Hammerspoon.plist"
    for path, content in (
        (moved, b"hs.loadSpoon('MacGateway'):start()"),
        (preferences, plistlib.dumps({"MJConfigFile": "~/config/main.lua"})),
    ):
        path.parent.mkdir(parents=True)
        path.write_bytes(content)
    hammerspoon.install(Steps(), scratch.state / "socket")
    assert "still loads the Spoon" in scratch.run("setup", "--uninstall")
    assert moved.read_bytes() == b"hs.loadSpoon('MacGateway'):start()"
    assert (moved.parent / "Spoons/MacGateway.spoon/init.lua").exists()


@pytest.mark.parametrize(
    ("variables", "config", "words"),
    [
        ({"SUDO_USER": "owner"}, "", "without sudo"),
        ({"MAC_GATEWAY_DRY_RUN": "1"}, "", "would not see MAC_GATEWAY_DRY_RUN"),
        ({"PATH": ""}, "", "needs macOS"),
        ({}, "port = 0", "port cannot be 0"),
        ({}, "prot = 1", "no setting 'prot'"),
    ],
)
def test_setup_refuses_before_it_changes_anything(scratch, monkeypatch, variables, config, words):
    scratch.config.write_text(config)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    files = scratch.files()
    assert words in scratch.run("setup", status=1)
    assert scratch.files() == files


def test_setup_refuses_the_demos_state_and_a_gateway_that_runs_by_hand(scratch):
    with sole_server(scratch.state):
        assert "running by hand" in scratch.run("setup", status=1)
    with Store(scratch.state) as store:
        store.state.set("kind", "demo")
    assert "never mix" in scratch.run("setup", status=1)
