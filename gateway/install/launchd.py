"""The launchd agents, each made from its file in deploy/launchd."""

import os
import plistlib
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from gateway.disk import is_there
from gateway.errors import OwnerError
from gateway.install.steps import DEPLOY, Steps, run, wait_for


def require() -> None:
    if shutil.which("launchctl") is None:
        raise OwnerError("This needs macOS, and there is no launchctl here. Try `mac-gateway demo`, or --dry-run.")


@dataclass(frozen=True)
class Job:
    label: str

    @property
    def file(self) -> Path:
        return Path.home() / "Library/LaunchAgents" / f"{self.label}.plist"

    @property
    def target(self) -> str:
        return f"gui/{os.getuid()}/{self.label}"

    def installed(self) -> dict[str, Any]:
        return plistlib.loads(self.file.read_bytes()) if is_there(self.file) else {}

    def loaded(self) -> bool:
        return self._status() is not None

    def running(self) -> bool:
        return re.search(r"(?m)^\s*pid = \d+", self._status() or "") is not None

    def install(self, steps: Steps, *, restart: bool = False, command: list[str] | None = None, **values: Path) -> None:
        job = _fill(plistlib.loads((DEPLOY / "launchd" / self.file.name).read_bytes()), values)
        changed = steps.write(self.file, plistlib.dumps(job | ({"ProgramArguments": command} if command else {})))
        if (changed or restart or not self.loaded()) and steps.take(f"start {self.label}"):
            self.restart()

    def restart(self) -> None:
        self.stop()
        run("launchctl", "enable", self.target)
        run("launchctl", "bootstrap", f"gui/{os.getuid()}", self.file)

    def stop(self) -> None:
        if self.loaded():
            # It returns before the job has ended, and loading the job again fails until then.
            run("launchctl", "bootout", self.target, check=False)
            if not wait_for(lambda: not self.loaded(), 60):
                raise OwnerError(f"launchd did not stop {self.label}. See `launchctl print {self.target}`.")

    def uninstall(self, steps: Steps) -> None:
        if self.loaded() and steps.take(f"stop {self.label}"):
            self.stop()
        steps.remove(self.file)

    def _status(self) -> str | None:
        return run("launchctl", "print", self.target, check=False) if shutil.which("launchctl") else None


GATEWAY, TUNNEL, AWAKE = Job("local.mac-gateway"), Job("local.mac-gateway.tunnel"), Job("local.mac-gateway.awake")


def served_home() -> Path | None:
    """The state folder of the installed service."""
    home = GATEWAY.installed().get("EnvironmentVariables", {}).get("MAC_GATEWAY_HOME")
    return Path(home) if home else None


def _fill(value: Any, values: dict[str, Path]) -> Any:
    """Filled after parsing, so that a path needs no escaping."""
    match value:
        case dict():
            return {key: _fill(each, values) for key, each in value.items()}
        case list():
            return [_fill(each, values) for each in value]
        case str():
            return Template(value).substitute(values)
    return value
