"""`approvals`: deciding at the Mac."""

import time
from dataclasses import asdict

from gateway import clock
from gateway.cli.common import Commands, Options, command, group, one_line, open_store, print_json, print_table, whole
from gateway.errors import OwnerError
from gateway.home import server_is_running, state_folder
from gateway.rules import describe
from gateway.spans import parse_expiry
from gateway.store.approvals import Approval
from gateway.text import for_terminal

WATCH_SECONDS = 10
MAX_GRANT_SECONDS = 25 * 3600


def add_commands(commands: Commands) -> None:
    approvals = group(commands, "approvals", "Decide agents' requests.")
    listing = command(approvals, "list", list_approvals, as_json=True)
    listing.add_argument("--all", action="store_true", help="the latest 200, whatever became of them")
    for name, run in {"show": show, "approve": approve, "deny": deny}.items():
        parser = command(approvals, name, run, as_json=name == "show")
        parser.add_argument("id", metavar="ID", type=lambda text: text.strip().rpartition("/")[2].lower())
        if name == "approve":
            parser.add_argument("--for", dest="span", metavar="SPAN", help="also allow calls like it: 15m, 1h or today")
            parser.add_argument(
                "--skip",
                metavar="STEP",
                type=whole(1),
                action="extend",
                nargs="+",
                default=[],
                help="steps of a batch to leave out",
            )
        if name == "deny":
            parser.add_argument("--note", default="", help="tell the agent why")


def list_approvals(options: Options) -> None:
    """List the requests that are waiting."""
    with open_store() as store:
        found = (
            store.approvals.recent(200)
            if options.all
            else [each for each in store.approvals.open() if not each.overdue]
        )
    if options.json:
        print_json([_describe(approval) for approval in found])
        return
    rows = [(each.id, each.agent, each.standing, each.full_name, _gist(each)) for each in found]
    print_table(("ID", "AGENT", "STATUS", "ACTION", "WHAT"), rows, "Nothing is waiting.")
    if found:
        print("\n`mac-gateway approvals show ID` gives the whole of one.")


def show(options: Options) -> None:
    """Show all that a request would do."""
    with open_store() as store:
        approval = store.approvals.require(options.id)
        before = store.audit.leading_up_to(approval.agent_id, approval.id, approval.created_at)
    if options.json:
        print_json(_describe(approval) | {"before": before})
        return
    preview = approval.preview
    print(f"{approval.agent} asks: {preview.summary} ({approval.full_name}, {approval.standing})")
    for label, value in preview.facts.items():
        # The bar keeps an agent's lines from passing for ours.
        print(f"\n{label}:", *for_terminal(value).split("\n"), sep="\n  | ")
    repeat = [f"This repeats {approval.repeat_of}."] if approval.repeat_of else []
    print(
        "",
        *map(one_line, [*preview.warnings, *approval.advice, *repeat, preview.undo or "This cannot be undone."]),
        sep="\n",
    )
    print("\nJust before it asked:" if before else "\nIt did nothing in the hour before it asked.")
    for row in before:
        name, arguments = ".".join(filter(None, (row["tool"], row["action"]))), row["arguments"]
        given = " ".join(f"{key}={value}" for key, value in arguments.items() if key != "action")
        print(one_line(f"  {row['ts']}  {name} ({row['result']}) {given}")[:160])


def approve(options: Options) -> None:
    """Approve a request, which then runs once."""
    with open_store() as store:
        until = parse_expiry(options.span) if options.span else None
        if options.span and (until is None or until > clock.now() + MAX_GRANT_SECONDS):
            raise OwnerError("A timed grant lasts a day at most. `mac-gateway rules add` writes a standing rule.")
        skip = [number - 1 for number in options.skip]
        approval = store.approvals.decide(options.id, True, "at the Mac", skip=skip, allow_until=until)
        print(f"Approved for {approval.agent}: {_gist(approval)}", flush=True)
        if until:
            print(
                one_line(
                    f"Until {clock.iso(until)} it may also use {describe(approval.full_name, approval.subjects or ())}."
                )
            )
        if not server_is_running(state_folder()):
            print(f"The gateway is not running. This runs if it is started by {clock.iso(approval.expires_at)}.")
            return
        deadline = time.monotonic() + WATCH_SECONDS
        while (approval := store.approvals.require(approval.id)).finished_at is None and time.monotonic() < deadline:
            time.sleep(0.02)
        print(one_line(approval.how_it_went))


def deny(options: Options) -> None:
    """Deny a request."""
    with open_store() as store:
        approval = store.approvals.decide(options.id, False, "at the Mac", options.note)
    print(f"Denied for {approval.agent}: {_gist(approval)}")


def _gist(approval: Approval) -> str:
    first = next(iter(approval.preview.facts.values()), "")
    return one_line(f"{approval.preview.summary} {first[:60]}{'…' if len(first) > 60 else ''}".strip())


def _describe(approval: Approval) -> dict[str, object]:
    names = ("id", "agent", "token_id", "tool", "action", "tier", "repeat_of", "advice")
    return {name: getattr(approval, name) for name in names} | {
        "status": approval.standing,
        "preview": asdict(approval.preview),
        "created_at": clock.iso(approval.created_at),
        "expires_at": clock.iso(approval.expires_at),
    }
