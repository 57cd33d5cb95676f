"""`audit`."""

from gateway.cli.common import Commands, Options, command, open_store, print_json, print_table, whole

SHOWN = 100


def add_commands(commands: Commands) -> None:
    parser = command(commands, "audit", audit, as_json=True)
    parser.add_argument("--agent", metavar="NAME")
    parser.add_argument(
        "--last", metavar="N", type=whole(1), help=f"the latest N rows (default: {SHOWN}; with --json, all)"
    )


def audit(options: Options) -> None:
    """Print the audit log, oldest first."""
    with open_store() as store:
        if options.agent is not None:
            store.agents.named(options.agent)
        if options.json:
            for row in store.audit.read(options.agent, options.last):
                print_json(row)
            return
        rows = [
            (
                row["ts"],
                row["agent"],
                ".".join(filter(None, [row["tool"], row["action"]])),
                f"{row['result']} ×{row['times']}" if "times" in row else row["result"],
                row.get("approval_id"),
                row["reason"],
            )
            for row in store.audit.read(options.agent, options.last or SHOWN)
        ]
    print_table(("TIME", "AGENT", "ACTION", "RESULT", "REQUEST", "REASON"), rows, "The log is empty.")
