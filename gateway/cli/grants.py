"""The options that describe a grant, shared by every command that makes or edits one."""

import argparse
import sys
from dataclasses import replace
from typing import Any

from gateway.agents import PLACES, SCOPES, Grant, parse_scopes, with_places
from gateway.cli.common import Options, one_line, open_store, whole
from gateway.home import server_is_running, state_folder
from gateway.spans import parse_expiry
lazy from gateway.tools.registry import parse_tools


def add_grant_options(parser: argparse.ArgumentParser, *, required: bool) -> None:
    many: dict[str, Any] = {"action": "extend", "nargs": "+"}
    add = parser.add_argument
    add("--scope", metavar="TIER", required=required, help=f"any of: {', '.join(SCOPES)}", **many)
    add("--tool", metavar="NAME", help="only these, each a tool or tool.action; `all` lifts the list", **many)
    add("--expires", metavar="WHEN", help="such as 90m, 12h, 30d, 2027-06-30 or never")
    for kind, words in PLACES.items():
        add(f"--{kind.replace('_', '-')}", metavar="NAME", help=f"only these {words}; `all` lifts the limit", **many)
    add("--calls-per-minute", metavar="N", type=whole(1))
    add("--protected-per-minute", metavar="N", type=whole(0))
    add("--dry-run", action=argparse.BooleanOptionalAction, help="answer every call with a preview, and run nothing")
    add("--one-time-codes", action=argparse.BooleanOptionalAction, help="show one-time codes in mail and messages")


def grant_from(options: Options, before: Grant | None = None) -> Grant:
    """The grant that the options give. What they leave out stays as it was `before`."""
    grant = before or Grant(frozenset())
    if options.scope:
        grant = replace(grant, tiers=parse_scopes(options.scope))
    if options.tool:
        grant = replace(grant, tools=parse_tools(options.tool))
    if options.expires is not None:
        grant = replace(grant, expires_at=parse_expiry(options.expires))
    typed = {kind: names for kind in PLACES if (names := getattr(options, kind))}
    grant = replace(grant, places=with_places(grant.places, typed))
    if typed and server_is_running(state_folder()):
        with open_store() as store:
            for warning in store.errands.ask("limits", 30, typed=typed):
                print(one_line(warning), file=sys.stderr)
    plain = ("calls_per_minute", "protected_per_minute", "dry_run", "one_time_codes")
    return replace(grant, **{name: value for name in plain if (value := getattr(options, name)) is not None})
