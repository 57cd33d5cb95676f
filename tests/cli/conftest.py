import pytest

from gateway.cli import main


@pytest.fixture
def cli(gateway, monkeypatch, capsys):
    """Runs a command in this process, on the shared gateway's state, and gives what it printed."""
    monkeypatch.setenv("MAC_GATEWAY_HOME", str(gateway.home))

    def run(*arguments, status=0):
        try:
            ended = main(arguments)
        except SystemExit as stop:
            ended = stop.code
        printed = capsys.readouterr()
        assert ended == status, printed
        return printed.out + printed.err

    return run
