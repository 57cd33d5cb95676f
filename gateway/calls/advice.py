"""What the owner should know about a request's recipients. It is no part of the target, and no agent sees it."""

import asyncio
import logging
from dataclasses import replace

from gateway import clock
from gateway.agents import SCOPES, Grant
from gateway.calls.jobs import Job
from gateway.errors import CallError
from gateway.store.audit import AuditLog
from gateway.tools.call import Call
from gateway.tools.contacts.directory import directory, same_handle
from gateway.tools.correspondents import written_to

logger = logging.getLogger(__name__)

SECONDS = 3
LATELY = 86400


async def advice_on(job: Job, audit: AuditLog) -> list[str]:
    """Never raises, since a request must not fail for want of advice."""
    subjects = [subject for each in job.steps or [job] for subject in each.described().subjects]
    handles = list(dict.fromkeys(value for kind, value in subjects if kind in ("recipient", "cc", "bcc")))
    if not handles:
        return []
    # It is for the owner, so the agent's limits hide nothing from it.
    call = Call(replace(job.caller.agent, grant=Grant(frozenset(SCOPES))), job.call.mac, job.call.settings)
    try:
        async with asyncio.timeout(SECONDS):
            return await _advice(call, handles, audit)
    except TimeoutError:
        why = "Looking took too long."
    except Exception:
        logger.exception("The recipients of a request could not be checked")
        why = "The gateway met a fault, which its log describes."
    return [_unchecked(handles, why)]


async def _advice(call: Call, handles: list[str], audit: AuditLog) -> list[str]:
    people = await directory(call)
    # An agent could otherwise silence the warning by first making a card for its recipient.
    entered = audit.texts_put_in_contacts(call.agent.id, clock.now() - LATELY)
    planted = [handle for handle in handles if any(same_handle(text, handle) for text in entered)]
    advice = [f"This agent put {handle} into Contacts in the last day." for handle in planted]
    if not (strangers := [handle for handle in handles if not people.name_for(handle)]):
        return advice
    known, problems = await written_to(call, strangers)
    strangers = [handle for handle in strangers if handle not in known]
    problem: CallError | None = people.problem or next(iter(problems), None)
    if strangers and problem:
        return [*advice, _unchecked(strangers, problem.message)]
    return advice + [
        f"{handle} is not in Contacts, and you have never written to it from this Mac." for handle in strangers
    ]


def _unchecked(handles: list[str], why: str) -> str:
    return f"Whether you know {', '.join(handles)} could not be checked. {why}"
