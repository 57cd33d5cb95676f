"""`token` and `agents`."""

from typing import Any

from gateway import clock
from gateway.agents import PLACES, Agent
from gateway.cli.common import Commands, Options, command, group, one_line, open_store, print_json, print_table
from gateway.cli.grants import add_grant_options, grant_from
from gateway.cli.oauth import add_allow
from gateway.store import Store


def add_commands(commands: Commands) -> None:
    create = command(group(commands, "token", "Make bearer tokens."), "create", create_token, as_json=True)
    create.add_argument("name", metavar="NAME")
    add_grant_options(create, required=True)

    agents = group(commands, "agents", "Manage agents.")
    command(agents, "list", list_agents, as_json=True)
    add_allow(agents)
    for name, run in {"show": show, "edit": edit, "pause": pause, "resume": resume, "revoke": revoke}.items():
        parser = command(agents, name, run, as_json=name in ("show", "edit"))
        parser.add_argument("name", metavar="NAME")
        if name == "edit":
            add_grant_options(parser, required=False)


def create_token(options: Options) -> None:
    """Make an agent with a bearer token, which is shown once."""
    grant = grant_from(options)
    with open_store() as store:
        with store.db.transaction():
            agent = store.agents.create(options.name, grant)
            token_id, token = store.tokens.issue(agent.id, shown=True)
        url = store.state.get("url")
        described = _describe(store, agent)
    if options.json:
        print_json({"token": token, "token_id": token_id, "url": url and f"{url}/mcp", **described})
        return
    print(f"{agent.name} has {grant.describe()}. This is its token, which is not shown again:\n\n  {token}\n")
    print(f"Send it to {url or 'the gateway at '}/mcp in the header `Authorization: Bearer <token>`.")


def list_agents(options: Options) -> None:
    """List the agents."""
    with open_store() as store:
        agents = [_describe(store, agent) for agent in store.agents.all()]
    if options.json:
        print_json(agents)
        return
    rows = [
        (each["agent"], each["status"], " ".join(each["scopes"]), each["expires_at"], each["last_used_at"])
        for each in agents
    ]
    print_table(("NAME", "STATUS", "TIERS", "EXPIRES", "LAST USED"), rows, "There are no agents yet.")


def show(options: Options) -> None:
    """Show one agent's grant, tokens and use."""
    with open_store() as store:
        agent = store.agents.named(options.name)
        described = _describe(store, agent)
        described["tokens"] = [token["id"] for token in store.tokens.of(agent.id)]
        described["open_approvals"] = [approval.id for approval in store.approvals.open(agent.id)]
    if options.json:
        print_json(described)
        return
    unset = {"tools": "all", "expires_at": "never", "last_used_at": "never"}
    for key, value in described.items():
        shown = unset.get(key, "as in the settings") if value is None else value
        print(f"{key.replace('_', ' '):22}{one_line(' '.join(shown) or 'none' if isinstance(shown, list) else shown)}")


def edit(options: Options) -> None:
    """Change an agent's grant. Each option replaces what it names, and its tokens keep working."""
    with open_store() as store:
        agent = store.agents.named(options.name)
        store.agents.edit(agent, grant_from(options, agent.grant))
    show(options)


def pause(options: Options) -> None:
    """Refuse an agent's calls until it is resumed."""
    with open_store() as store:
        store.agents.set_status(store.agents.named(options.name), "paused")
    print(f"{options.name} is paused.")


def resume(options: Options) -> None:
    """Let a paused agent call again."""
    with open_store() as store:
        store.agents.set_status(store.agents.named(options.name), "active")
        print(f"{options.name} is resumed.{' But all agents are paused.' if store.state.paused else ''}")


def revoke(options: Options) -> None:
    """End an agent's access for good, and cancel what it has asked for."""
    with open_store() as store:
        store.agents.set_status(store.agents.named(options.name), "revoked")
    print(f"{options.name} is revoked.")


def _describe(store: Store, agent: Agent) -> dict[str, Any]:
    grant, last_use = agent.grant, store.audit.last_use(agent.id)
    return {
        "agent": agent.name,
        "status": agent.standing(clock.now()),
        "scopes": grant.scopes,
        "tools": None if grant.tools is None else sorted(grant.tools),
        **{
            f"only_{words.replace(' ', '_')}": sorted(grant.places[kind])
            for kind, words in PLACES.items()
            if kind in grant.places
        },
        "expires_at": grant.expires_at and clock.iso(grant.expires_at),
        "calls_per_minute": grant.calls_per_minute,
        "protected_per_minute": grant.protected_per_minute,
        "dry_run": grant.dry_run,
        "one_time_codes": grant.one_time_codes,
        "created_at": clock.iso(agent.created_at),
        "last_used_at": last_use and clock.iso(last_use),
    }
