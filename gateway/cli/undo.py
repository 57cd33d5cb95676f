"""`undo`: taking agents' changes back."""

from gateway import clock
from gateway.cli.common import Commands, Options, command, group, one_line, open_store, print_json, print_table
from gateway.errors import OwnerError
from gateway.home import server_is_running, state_folder
from gateway.spans import parse_since
from gateway.store import Store

SECONDS_EACH = 60


def add_commands(commands: Commands) -> None:
    undo = group(commands, "undo", "Take back what an agent changed in the last seven days.")
    listing, every = command(undo, "list", list_changes, as_json=True), command(undo, "all", undo_all)
    for parser in (listing, every):
        parser.add_argument("agent", metavar="AGENT")
        parser.add_argument(
            "--since", metavar="WHEN", required=parser is every, help="such as 2h, today or 2027-06-30T09:00"
        )
    command(undo, "one", undo_one).add_argument("id", metavar="ID")


def list_changes(options: Options) -> None:
    """List an agent's changes that can be undone, latest first."""
    with open_store() as store:
        changes = store.undo.kept(
            store.agents.named(options.agent).id, parse_since(options.since) if options.since else 0
        )
    rows = [(change.id, clock.iso(change.created_at), change.action, change.what) for change in changes]
    if options.json:
        print_json([dict(zip(("id", "at", "action", "what"), row, strict=True)) for row in rows])
    else:
        print_table(("ID", "TIME", "ACTION", "UNDOING IT WOULD"), rows, "There is nothing to undo.")


def undo_one(options: Options) -> int:
    """Undo one change, unless the thing has changed since."""
    with open_store() as store:
        if store.undo.get(options.id) is None:
            raise OwnerError(f"There is no change {options.id[:80]!r}. `mac-gateway undo list AGENT` shows them.")
        return _undo(store, [options.id])


def undo_all(options: Options) -> int:
    """Undo all that an agent changed since a time, latest first."""
    with open_store() as store:
        changes = store.undo.kept(store.agents.named(options.agent).id, parse_since(options.since))
        return _undo(store, [change.id for change in changes])


def _undo(store: Store, ids: list[str]) -> int:
    if not ids:
        print("There is nothing to undo.")
        return 0
    if not server_is_running(state_folder()):
        raise OwnerError("Undoing needs the gateway to be running.")
    results = store.errands.ask("undo", SECONDS_EACH * len(ids), ids=ids)
    for each in results:
        print(
            one_line(f"Not undone: {each['what']} {each['problem']}" if each["problem"] else f"Undone: {each['what']}")
        )
    return int(any(each["problem"] for each in results))
