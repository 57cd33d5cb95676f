"""The `mac-gateway` command. Each module adds its commands, and imports what is heavy only when one runs."""

import argparse
import os
import sqlite3
import sys
from collections.abc import Sequence

from gateway.cli import (
    access,
    agents,
    approvals,
    audit,
    backup,
    connect,
    doctor,
    explain,
    oauth,
    rules,
    serve,
    setup,
    undo,
)
from gateway.errors import OwnerError
from gateway.text import for_terminal

_MODULES = setup, doctor, serve, connect, agents, oauth, approvals, rules, explain, undo, audit, backup, access


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="mac-gateway", description="Let AI agents drive this Mac without trusting them.")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _MODULES:
        module.add_commands(commands)
    return top


def main(argv: Sequence[str] | None = None) -> int:
    options = parser().parse_args(argv)
    try:
        status: int = options.run(options) or 0
        sys.stdout.flush()
    except OwnerError as error:
        print(f"mac-gateway: {for_terminal(str(error))}", file=sys.stderr)
        return 1
    except sqlite3.Error as error:
        print(f"mac-gateway: the database cannot be used: {error}. Nothing was changed.", file=sys.stderr)
        return 1
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    return status
