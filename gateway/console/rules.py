"""Writing a standing rule, and ending a rule of either kind."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gateway.agents import Tier
from gateway.calls.standing import add_standing_rule
from gateway.console.agents import agent_of
from gateway.console.grants import lines
from gateway.console.site import Site, redirect
from gateway.errors import OwnerError
from gateway.rules import Kind

_LABELS: dict[Kind, tuple[str, str]] = {
    "recipient": ("Recipients", "someone@example.com"),
    "cc": ("Copies to", ""),
    "bcc": ("Blind copies to", ""),
    "attachments": ("Attachments from", "~/Documents/Reports"),
    "folder": ("Folders, calendars and lists", "~/Documents/Invoices"),
    "mailbox": ("Mailboxes", "INBOX"),
    "contact": ("Contacts to change or delete", ""),
    "host": ("Hosts", "example.com"),
    "shortcut": ("Shortcuts", ""),
    "app": ("Apps", ""),
}
"""Each kind's label and example."""


async def new(request: Request) -> Response:
    site = Site.of(request)
    site.owner(request)
    agent = agent_of(request)
    actions = [
        action
        for tool in site.calls.tools.values()
        for action in tool.actions.values()
        if action.supported and action.tier not in (None, Tier.UNSAFE, Tier.BLOCKED)
        if any(
            site.calls.policy.at(tier, agent.grant, action).verdict == "ask"
            for tier in (action.tier, Tier.PROTECTED if action.protected_if else action.tier)
        )
    ]
    return site.render(request, "rule_new.html", agent=agent, actions=actions, labels=_LABELS)


async def create(request: Request) -> Response:
    site = Site.of(request)
    form, agent = await site.form(request, presence=True), agent_of(request)
    typed = {kind: lines(form, kind) for kind in _LABELS}
    add_standing_rule(site.store, agent, str(form.get("name", "")), typed, str(form.get("expires", "")))
    return redirect(f"/agents/{agent.id}#rules")


async def end(request: Request) -> Response:
    site = Site.of(request)
    form, agent = await site.form(request, presence=False), agent_of(request)
    if (rule_id := form.get("id")) not in [rule.id for rule in site.store.rules.live(agent.id)]:
        raise OwnerError(f"{agent.name} has no such rule. It may have ended already.")
    site.store.rules.remove(str(rule_id))
    return redirect(f"/agents/{agent.id}#rules")


ROUTES = [
    Route("/agents/{id:row}/rules/new", new),
    Route("/agents/{id:row}/rules/new", create, methods=["POST"]),
    Route("/agents/{id:row}/rules/end", end, methods=["POST"]),
]
