from contextlib import ExitStack

from gateway.install import guide
from tests.support.events import arrange
from tests.support.privacy import access_denied


def test_the_walk_opens_each_pane_and_has_the_service_look_again(gateway, world, scratch, monkeypatch, capsys):
    def allow_accessibility(allowed):
        with world.edit("desktop") as desktop:
            desktop["permissions"]["accessibility"] = allowed

    allow_accessibility(False)
    arrange(world, "Mail", permitted=False)
    # As on a Mac, Full Disk Access holds only from the service's next start.
    with ExitStack() as until_restart:
        until_restart.enter_context(access_denied(world.home / "Library/Mail"))
        monkeypatch.setattr(guide.service, "restart", lambda settings: until_restart.close())
        owner = iter([lambda: allow_accessibility(True), lambda: "", lambda: "notes, Mail"])
        monkeypatch.setattr("sys.stdin.isatty", lambda: True)
        monkeypatch.setattr("builtins.input", lambda question: next(owner)() or "")
        guide.permissions(gateway.settings, reload=False)
    said = capsys.readouterr().out
    assert [call[0].partition("Privacy_")[2] for call in scratch.calls("open")] == ["Accessibility", "AllFiles"]
    assert said.index("Hammerspoon cannot move") < said.index("Hammerspoon can move")
    assert said.index("The gateway cannot read") < said.index("The gateway can read")
    assert "Notes: The gateway can control it." in said
    assert "Mail: macOS does not let the gateway control Mail." in said
