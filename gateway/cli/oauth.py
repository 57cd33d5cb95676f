"""`agents allow` and `clients create`: letting OAuth clients in from the Mac."""

import shlex
import sys

from gateway.agents import SCOPES
from gateway.cli.common import Commands, Options, command, group, one_line, open_store, print_json
from gateway.cli.grants import add_grant_options, grant_from
from gateway.errors import OwnerError


def add_commands(commands: Commands) -> None:
    clients = group(commands, "clients", "Make OAuth clients for programs that run unattended.")
    create = command(clients, "create", create_client, as_json=True)
    create.add_argument("name", metavar="NAME")
    add_grant_options(create, required=True)


def add_allow(agents: Commands) -> None:
    parser = command(agents, "allow", allow, as_json=True)
    parser.add_argument("code", metavar="CODE", help="such as ABCD-EFGH")
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--name", metavar="NAME", help="the new agent's name (default: from the client's)")
    who.add_argument("--reconnect", metavar="NAME", help="connect it as this agent, which keeps its settings")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask first")
    add_grant_options(parser, required=False)


def allow(options: Options) -> int:
    """Let in the OAuth client whose page or terminal shows that pairing code."""
    if not (options.scope or options.reconnect):
        raise OwnerError(f"Name the tiers with --scope ({', '.join(SCOPES)}), or an agent with --reconnect.")
    with open_store() as store:
        pairing = store.pairings.waiting(options.code)
        before = store.agents.named(options.reconnect) if options.reconnect else None
        name = before.name if before else options.name or store.pairings.free_name(pairing)
        grant = grant_from(options, before.grant if before else None)
        out = sys.stderr if options.json else sys.stdout
        print(
            f"It calls itself:  {one_line(pairing.client_name)} (unverified)",
            f"Access goes to:   {one_line(pairing.destination)}",
            f"As the agent:     {one_line(name)}, with {grant.describe()}",
            sep="\n",
            file=out,
        )
        for known in [] if before else store.pairings.connected_as(pairing):
            print(f"If this is {known} asking again, use --reconnect {shlex.quote(known)} instead.", file=out)
        if sys.stdin.isatty() and not options.yes:
            print("Allow it only if you began this yourself. Allow? [y/N] ", end="", file=out, flush=True)
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                print("Nothing was changed.", file=out)
                return 1
        agent = store.pairings.allow(pairing, before or name, grant, "at the Mac")
    if options.json:
        client = {"client_name": pairing.client_name, "destination": pairing.destination}
        print_json({"agent": agent.name, "scopes": grant.scopes, **client})
    else:
        print(f"{agent.name} is let in. The page or terminal that showed the code moves on by itself.")
    return 0


def create_client(options: Options) -> None:
    """Make an agent with a client id and secret, for the client credentials grant. The secret is shown once."""
    grant = grant_from(options)
    with open_store() as store:
        with store.db.transaction():
            agent = store.agents.create(options.name, grant)
            client_id, secret = store.clients.create(agent)
        url = store.state.get("url")
    if options.json:
        client = {"client_id": client_id, "client_secret": secret, "token_endpoint": url and f"{url}/oauth/token"}
        print_json({"agent": agent.name, "scopes": grant.scopes, **client})
        return
    print(
        f"{agent.name} has {grant.describe()}. Its secret is not shown again:\n",
        f"  Client id:      {client_id}",
        f"  Client secret:  {secret}",
        f"  Token URL:      {url or ''}/oauth/token  (grant_type=client_credentials)",
        sep="\n",
    )
