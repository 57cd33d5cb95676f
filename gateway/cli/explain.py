"""`explain`."""

import json
from typing import Any
lazy import asyncio

from gateway.cli.common import Commands, Options, command, one_line, open_store, print_json
from gateway.errors import OwnerError
from gateway.home import server_is_running, state_folder
from gateway.store import Store
lazy from gateway.calls.for_owner import ForOwner
lazy from gateway.calls.path import Calls
lazy from gateway.settings import load_settings
lazy from gateway.store.changes import Changes
lazy from gateway.tools.registry import declared_tools
lazy from gateway.workers.mac import this_mac

_VERDICTS = {
    "run": "It would run at once",
    "ask": "It would wait for your approval",
    "dry_run": "It would be previewed as a dry run",
    "refuse": "It would be refused",
}


def add_commands(commands: Commands) -> None:
    parser = command(commands, "explain", explain, as_json=True)
    parser.add_argument("agent", metavar="AGENT")
    parser.add_argument("name", metavar="TOOL[.ACTION]")
    parser.add_argument("arguments", metavar="ARGS", nargs="*", help="a JSON object, or name=value pairs")


def explain(options: Options) -> None:
    """Give the decision on a call, and the rule behind it, without running anything."""
    tool, _, action = options.name.lower().partition(".")
    given = _arguments(options.arguments) | ({"action": action} if action else {})
    with open_store() as store:
        question = {"agent_id": store.agents.named(options.agent).id, "tool": tool, "given": given}
        running = server_is_running(state_folder())
        answer = store.errands.ask("explain", 120, **question) if running else _offline(store, question)
    if options.json:
        print_json(answer)
        return
    details = ", ".join(filter(None, [answer.get("code"), answer["tier"] and f"tier {answer['tier']}"]))
    print(one_line(f"{_VERDICTS[answer['decision']]}{f' ({details})' if details else ''}. {answer['reason']}"))
    if preview := answer.get("preview"):
        print(
            *(one_line(f"  {line}")[:200] for line in [preview["summary"], *map(": ".join, preview["facts"].items())]),
            sep="\n",
        )
    if answer.get("code") == "invalid_arguments":
        print(one_line(answer["hint"]))
    if answer.get("resolved") is False:
        print("No gateway is running to look the target up, and the target or a rule could change this.")


def _arguments(words: list[str]) -> dict[str, Any]:
    if words and words[0].lstrip().startswith("{"):
        try:
            arguments: dict[str, Any] = json.loads(" ".join(words))
        except ValueError as error:
            raise OwnerError(f"The arguments are not valid JSON: {error}.") from None
        return arguments
    if odd := [word for word in words if "=" not in word]:
        raise OwnerError(f"{odd[0]!r} is neither a JSON object nor name=value.")
    return dict(word.split("=", 1) for word in words)


def _offline(store: Store, question: dict[str, Any]) -> Any:
    settings = load_settings()
    calls = Calls(declared_tools(), store, Changes(store.db), this_mac(settings.home), settings)
    return asyncio.run(ForOwner(calls, store).explain(**question, resolve=False))
