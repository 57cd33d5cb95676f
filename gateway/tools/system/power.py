"""Ending the owner's session, or the Mac's."""

from gateway.agents import Tier
from gateway.tools.call import Call
from gateway.tools.plan import Plan
from gateway.tools.system import tool


@tool.action(Tier.BLOCKED)
async def shutdown(call: Call) -> Plan:
    """Turn the Mac off."""
    return _ending(call, "shutdown", "Shut the Mac down.")


@tool.action(Tier.BLOCKED)
async def restart(call: Call) -> Plan:
    """Restart the Mac."""
    return _ending(call, "restart", "Restart the Mac.")


@tool.action(Tier.BLOCKED)
async def logout(call: Call) -> Plan:
    """Log the owner out."""
    return _ending(call, "logout", "Log you out of the Mac.")


def _ending(call: Call, operation: str, summary: str) -> Plan:
    async def run() -> object:
        await call.hs(f"power.{operation}")
        return {"requested": operation, "note": "It starts in a second. An app with unsaved work can stop it."}

    warnings = ["Apps will quit, and the gateway stays down until you log in again."]
    return Plan(summary, {}, run, undo=None, warnings=warnings, cuts_link=True)
