import io
import sys

import pytest

from gateway.cli import main
from tests.support.standins import Scratch


@pytest.fixture
def scratch(tmp_path, monkeypatch, capsys):
    """Its `run` is the command, with only the stand-ins on the PATH. Giving `typed` makes the input a terminal."""
    scratch = Scratch(tmp_path)
    monkeypatch.setattr("gateway.install.vendors._TAILSCALE_APP", str(tmp_path / "absent"))
    for name in ("UV", "SUDO_USER"):
        monkeypatch.delenv(name, raising=False)
    for name, value in scratch.environment.items():
        monkeypatch.setenv(name, value)

    def run(*arguments, status=0, typed=None):
        with io.StringIO(typed or "") as keyboard:
            if typed is not None:
                keyboard.isatty = lambda: True
            monkeypatch.setattr(sys, "stdin", keyboard)
            ended = main(arguments)
        said = "".join(capsys.readouterr())
        assert ended == status, said
        return said

    scratch.run = run
    yield scratch
    scratch.stop()
