"""Writing a standing rule from what the owner typed, in the console or on the command line."""

import os
import re
from collections.abc import Iterable, Mapping
from email.utils import getaddresses
from pathlib import Path
from urllib.parse import urlsplit

from gateway.agents import Agent, Tier
from gateway.errors import OwnerError, suggest
from gateway.rules import Kind, Rule, Subject
from gateway.settings import ICLOUD_DRIVE
from gateway.spans import parse_expiry
from gateway.store import Store
from gateway.tools.registry import declared_actions


def add_standing_rule(store: Store, agent: Agent, name: str, typed: Mapping[Kind, Iterable[str]], expires: str) -> Rule:
    actions = {action.full_name: action for action in declared_actions()}
    action = actions.get(name.strip().lower())
    if action is None:
        raise OwnerError(
            f"There is no action {name[:80]!r}. A rule names one, as tool.action.{suggest(name, list(actions))}"
        )
    if action.tier in (Tier.UNSAFE, Tier.BLOCKED):
        raise OwnerError(f"No standing rule can cover {action.full_name}, which is {action.tier}.")
    if agent.status == "revoked":
        raise OwnerError(f"{agent.name} is revoked.")
    if (expires_at := parse_expiry(expires)) is None:
        raise OwnerError("A standing rule needs an expiry, such as 30d.")
    home = Path(store.state.get("mac_home") or Path.home())
    # For these apps a rule's folder is a note folder, a calendar or a list.
    files = {"Notes", "Calendar", "Reminders", "Contacts"}.isdisjoint(action.apps)
    subjects = [
        _subject(kind, each.strip(), home, files)
        for kind, values in typed.items()
        for value in values
        for each in (_handles(value) if kind in ("recipient", "cc", "bcc") else [value])
    ]
    return store.rules.add(agent.id, action.full_name, subjects, expires_at)


def _handles(typed: str) -> list[str]:
    """Addresses as a mail app shows them: several with commas between, each perhaps after a name."""
    if "@" not in typed:
        return typed.split(",")
    return [address for _, address in getaddresses([typed])]


def _subject(kind: Kind, value: str, home: Path, files: bool) -> Subject:
    if not value:
        raise OwnerError(f"A rule's {kind} cannot be blank.")
    if kind == "host":
        value = urlsplit(value if "//" in value else f"//{value}").hostname or value
    elif (kind == "folder" and files) or (kind == "attachments" and not value.startswith("mailbox:")):
        # As the path guard shows it, whether or not the shell has expanded the ~.
        path = Path(os.path.normpath(home / re.sub(r"^~(/+|$)", "", value)))
        value = str("~" / path.relative_to(home) if path.is_relative_to(home) else path)
        value = re.sub(r"(?i)^~/iCloud Drive(?=/|$)", ICLOUD_DRIVE, value)
    return Subject(kind, value)
