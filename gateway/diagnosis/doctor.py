"""`doctor`: the checks made here, and those that the running service makes."""

from contextlib import nullcontext
from pathlib import Path

from gateway.checks import GROUPS, Check
from gateway.diagnosis import local
from gateway.errors import OwnerError
from gateway.home import server_is_running
from gateway.store import Store

SECONDS = 90


def examine(home: Path, silence: float) -> dict[str, list[Check]]:
    # First, since opening the state folder mends its mode.
    modes = [local.file_modes(home)] if home.exists() else []
    database = local.database(home)
    with Store(home) if database.state == "ok" else nullcontext() as store:
        service, asked = _ask(home, store, silence)
        if not (store and store.state.get("kind") == "demo"):
            service += local.installation(home)
        found = {"Service": [*service, local.settings(home, store), *modes, database], **asked}
        found["Tunnel"] = [*local.tunnel_program(home), *asked.get("Tunnel", [])]
        found["Access"] = [local.passkeys(store), local.unused_tokens(store)] if store else []
    return {group: checks for group, checks in found.items() if checks}


def _ask(home: Path, store: Store | None, silence: float) -> tuple[list[Check], dict[str, list[Check]]]:
    if not (home.exists() and server_is_running(home)):
        return [local.not_running(home)], {}
    if store is None:
        return [Check("Running", "unknown", "It cannot be asked without its database.", "Mend that first.")], {}
    try:
        groups = store.errands.ask("checks", SECONDS + silence, groups=list(GROUPS), silence=silence)
    except OwnerError as error:
        return [Check("Running", "fault", str(error), "Run `mac-gateway setup`, or start the gateway again.")], {}
    what = "The demo, with a simulated Mac," if store.state.get("kind") == "demo" else "The gateway"
    running = Check("Running", "ok", f"{what} answers at {store.state.get('local_url')}.")
    return [running], {group: [Check(**each) for each in checks] for group, checks in groups.items()}
