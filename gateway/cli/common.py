"""What the commands share: declaring one, opening the store, and printing."""

import argparse
import json
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from gateway.home import state_folder
from gateway.store import Store
from gateway.text import for_terminal

if TYPE_CHECKING:
    Commands = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Commands = argparse._SubParsersAction

Options = argparse.Namespace


def command(
    commands: Commands, name: str, run: Callable[[Options], int | None], *, as_json: bool = False
) -> argparse.ArgumentParser:
    """Adds a command, whose help is its function's docstring."""
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    if as_json:
        parser.add_argument("--json", action="store_true", help="print JSON")
    return parser


def group(commands: Commands, name: str, help: str) -> Commands:
    return commands.add_parser(name, help=help, description=help).add_subparsers(metavar="COMMAND", required=True)


def whole(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isascii() and text.isdigit() and least <= int(text) <= 10**9):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} to 1,000,000,000")
        return int(text)

    return parse


def open_store() -> Store:
    return Store(state_folder())


def print_json(value: object) -> None:
    # All in ASCII, so that no agent's text can steer the terminal.
    print(json.dumps(value))


def one_line(value: object) -> str:
    return for_terminal(str(value)).replace("\n", "<U+000A>").replace("\t", " ")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    lines = [header, *([one_line("-" if cell is None else cell) for cell in row] for row in rows)]
    widths = [max(len(line[column]) for line in lines) for column in range(len(header))]
    table = ("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip() for line in lines)
    print("\n".join(table) if len(lines) > 1 else empty)
