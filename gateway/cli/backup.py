"""`backup`."""

from pathlib import Path

from gateway.cli.common import Commands, Options, command, one_line, open_store
from gateway.errors import OwnerError
from gateway.home import state_folder
lazy from gateway.store.backup import back_up


def add_commands(commands: Commands) -> None:
    command(commands, "backup", backup).add_argument("file", metavar="FILE", type=Path)


def backup(options: Options) -> None:
    """Copy the database to a new file, even while the gateway runs."""
    if not (state_folder() / "gateway.db").exists():
        raise OwnerError(f"There is nothing to back up in {state_folder()}.")
    path = options.file.expanduser().absolute()
    with open_store() as store:
        back_up(store, path)
    print(one_line(f"Wrote {path} ({path.stat().st_size:,} bytes). It is as private as the audit log."))
