"""`rules`: approval given in advance."""

from typing import get_args

from gateway import clock
from gateway.cli.common import Commands, Options, command, group, one_line, open_store, print_json, print_table
from gateway.rules import KINDS, Kind, describe
lazy from gateway.calls.standing import add_standing_rule


def add_commands(commands: Commands) -> None:
    rules = group(commands, "rules", "Let an agent do one thing without asking, for a time.")
    command(rules, "list", list_rules, as_json=True).add_argument("--agent", metavar="NAME")
    parser = command(rules, "add", add, as_json=True)
    parser.add_argument("agent", metavar="AGENT")
    parser.add_argument("action", metavar="TOOL.ACTION")
    parser.add_argument("--expires", metavar="WHEN", required=True, help="such as 12h, 30d or 2027-06-30")
    for kind, words in KINDS.items():
        parser.add_argument(
            f"--{kind}", metavar="NAME", action="extend", nargs="+", default=[], help=f"allow it {words} these"
        )
    command(rules, "remove", remove).add_argument("id", metavar="ID")


def list_rules(options: Options) -> None:
    """List the timed grants and standing rules that are in force."""
    with open_store() as store:
        rules = store.rules.live(store.agents.named(options.agent).id if options.agent else None)
        rows = [
            (
                rule.id,
                store.agents.get(rule.agent_id).name,
                rule.noun,
                clock.iso(rule.expires_at),
                describe(rule.action, rule.subjects),
            )
            for rule in rules
        ]
    if options.json:
        print_json([dict(zip(("id", "agent", "kind", "expires_at", "allows"), row, strict=True)) for row in rows])
    else:
        print_table(("ID", "AGENT", "KIND", "UNTIL", "ALLOWS"), rows, "There are no rules.")


def add(options: Options) -> None:
    """Write a standing rule. It covers only calls whose recipients, folders, hosts, shortcuts and apps it names."""
    with open_store() as store:
        typed = {kind: getattr(options, kind) for kind in get_args(Kind)}
        rule = add_standing_rule(store, store.agents.named(options.agent), options.action, typed, options.expires)
    if options.json:
        print_json(
            {"id": rule.id, "allows": describe(rule.action, rule.subjects), "expires_at": clock.iso(rule.expires_at)}
        )
    else:
        print(one_line(f"{rule.id} allows {describe(rule.action, rule.subjects)} until {clock.iso(rule.expires_at)}."))
        if not rule.subjects:
            print("It names no recipient, folder or the like, so it does not cover a call that has one.")


def remove(options: Options) -> None:
    """End a timed grant or a standing rule now."""
    with open_store() as store:
        store.rules.remove(options.id)
    print(f"{options.id} has ended.")
