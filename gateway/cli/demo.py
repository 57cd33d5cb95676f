"""`demo`: the same gateway, against a simulated Mac."""

import json
import shlex
from pathlib import Path

from gateway.agents import SCOPES, Grant, Tier
from gateway.app import Gateway
from gateway.cli.common import Options
from gateway.cli.running import run
from gateway.errors import OwnerError
from gateway.home import DEMO, REAL, state_folder
from gateway.settings import load_settings
from gateway.simulator.mac import simulated_mac

AGENT = "demo"


def run_demo(options: Options) -> None:
    home = state_folder(default=DEMO)
    if home.resolve() == Path(REAL).expanduser().resolve():
        raise OwnerError(f"{home} is for the real gateway, and the two never mix. Unset MAC_GATEWAY_HOME.")
    settings = load_settings(home, port=options.port, public_url=options.public_url)
    mac_home = (options.mac_home or home / "mac").expanduser().resolve()
    run(settings, "demo", lambda: simulated_mac(mac_home, home), _greet)


async def _greet(gateway: Gateway) -> None:
    settings, url = gateway.settings, f"{gateway.settings.url}/mcp"
    header = f"Bearer {_token(gateway)}"
    client = {"mcpServers": {"mac": {"type": "http", "url": url, "headers": {"Authorization": header}}}}
    print(
        f"The demo is running against a simulated Mac, whose ~ is {gateway.mac.home}",
        "",
        "Paste this into an MCP client:",
        f"  {json.dumps(client)}",
        "or, for Claude Code:",
        f'  claude mcp add --transport http mac {url} --header "Authorization: {header}"',
        "",
        f"The console is at {settings.local_url}/. Point other commands at the demo, then sign in:",
        f"  export MAC_GATEWAY_HOME={shlex.quote(str(settings.home))}",
        "  mac-gateway open        (in a checkout: uv run mac-gateway open)",
        sep="\n",
        flush=True,
    )


def _token(gateway: Gateway) -> str:
    """A new token for the demo's own agent. Those from earlier starts keep working."""
    store = gateway.store
    agent = next((each for each in store.agents.all() if each.name == AGENT and each.status != "revoked"), None)
    tiers = frozenset(tier for tier in SCOPES if tier is not Tier.UNSAFE or gateway.settings.enable_unsafe)
    agent = agent or store.agents.create(AGENT, Grant(tiers))
    # The terminal is not on the simulated Mac's screen, so there is nothing to hold captures back for.
    return store.tokens.issue(agent.id, shown=False)[1]
