import json
import os
import pty
import re
import signal
import subprocess
import termios
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.agents import http_client
from tests.support.gateways import ProcessGateway
from tests.support.oauth import pairing_code
from tests.support.servers import web_server

QUIET = "DISABLE_TELEMETRY DISABLE_ERROR_REPORTING DISABLE_AUTOUPDATER CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"
CODEX = """\
check_for_update_on_startup = false
mcp_oauth_credentials_store = "file"
[analytics]
enabled = false
"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with ProcessGateway(tmp_path_factory.mktemp("demo"), launcher=("-m", "tests.clients.demo")) as gateway:
        yield gateway


@pytest.fixture
def start(demo, tmp_path):
    """Starts a program with a scratch HOME, and a proxy that refuses whatever is not for loopback."""
    (tmp_path / ".codex").mkdir()
    (tmp_path / ".codex/config.toml").write_text(CODEX)
    programs = []
    with web_server(lambda request: (403, [], b"")) as port:
        variables = dict.fromkeys([*QUIET.split(), "DO_NOT_TRACK", "NO_COLOR"], "1")
        variables |= dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY"], f"http://127.0.0.1:{port}")
        variables |= {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "NO_PROXY": "localhost,127.0.0.1"}
        variables |= {"BROWSER": "true", "MCP_AUTO_OPEN_ENABLED": "false", "MCP_INSPECTOR_SECRET_STORE": "file"}

        def start(*command):
            programs.append(Program(demo, command, variables))
            return programs[-1]

        yield start
        for program in programs:
            program.stop()


class Program:
    """A program in a terminal, with the owner at the keyboard."""

    def __init__(self, demo, command, variables):
        self._demo, self._read, self.output = demo, 0, ""
        self._terminal, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (50, 2000))
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
        self._process = subprocess.Popen(
            list(map(str, command)), env=variables, cwd=variables["HOME"], start_new_session=True, **streams
        )
        os.close(theirs)

    def expect(self, pattern):
        while not (found := re.compile(pattern).search(self.output, self._read)):
            assert self._more(), self.output
        self._read = found.end()
        return found

    def type(self, line):
        os.write(self._terminal, f"{line}\r".encode())

    def consent(self, *options, paste=False):
        """Opens the link that the program prints, allows its pairing code, and takes the answer back to it."""
        link = self.expect(rf"({self._demo.url}/oauth/authorize\?[!-~]+)[^!-~]")[1]
        asked = dict(parse_qsl(urlsplit(link).query))
        document = {"client_id": asked["client_id"], "redirect_uris": [re.sub(r":\d+", "", asked["redirect_uri"])]}
        (self._demo.home / "document.json").write_text(json.dumps(document))
        with http_client(self._demo.url) as browser:
            allowed = self._demo.command("agents", "allow", pairing_code(browser.get(link)), *options, "--json")
            callback = browser.get(link).headers["location"]
            assert urlsplit(callback).hostname in ("localhost", "127.0.0.1")
            self.type(callback) if paste else browser.get(callback)
        return json.loads(allowed.stdout)["agent"]

    def finish(self, check=True):
        while self._more():
            pass
        assert self._process.wait(60) == 0 or not check, self.output
        return self.output

    def stop(self):
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._terminal)

    def _more(self):
        chunk = b""
        with suppress(OSError):  # Linux reports the end of a terminal as an error.
            chunk = os.read(self._terminal, 65536)
        self.output += chunk.decode(errors="replace")
        print(chunk.decode(errors="replace"), end="")
        return bool(chunk)
