"""Opening web pages, and choosing the browser that opens them."""

from typing import Annotated

from pydantic import Field

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.rules import Subject
from gateway.tools.action import Lower, single
from gateway.tools.arguments import Text
from gateway.tools.call import Call
from gateway.tools.hiding import openable
from gateway.tools.plan import Plan
from gateway.tools.urls import host_subject

CONFIRM_SECONDS: float = 15

Bundle = Annotated[str | None, Field(alias="bundleId", min_length=1, max_length=120)]


@single(Tier.PROTECTED, effects=["open_url"], crosses=["app"])
async def hs_open_url(call: Call, url: Text, bundle: Bundle = None) -> Plan:
    """Open a web page.

    Only http and https, and neither the gateway nor this Mac's own addresses, nor one that holds a sign-in code.
    `bundleId` must be one of the `browsers` that `hs_default_browser` lists.
    """
    address = openable(url, call.settings)
    browser = await _browser(call, bundle)

    async def run() -> object:
        await call.hs("links.open", url=address, bundle=browser)
        return {"opened": address, "browser": browser}

    return Plan(
        "Open a web page.",
        {"URL": address, "Browser": browser},
        run,
        undo="Close the tab. The site will have seen the visit.",
        pin={"bundleId": browser},
        subjects=[host_subject(address)],
    )


@single(Tier.PROTECTED, lower=Lower(Tier.OBSERVE, without=("bundle",)), crosses=["app"])
async def hs_default_browser(call: Call, bundle: Bundle = None) -> Plan:
    """Read or set the default browser.

    macOS asks at its own screen before it changes the browser, so someone must be at the Mac.
    """
    if bundle is None:
        return Plan("Read the default browser.", {}, lambda: call.hs("links.handlers"), undo="It changes nothing.")
    browser = await _browser(call, bundle)
    return Plan(
        "Change the default browser.",
        {"Browser": browser},
        lambda: call.hs("links.choose", bundle=browser, seconds=CONFIRM_SECONDS, deadline=CONFIRM_SECONDS + 10),
        undo="Change it back in System Settings > Desktop & Dock.",
        warnings=["macOS will also ask you, at the Mac."],
        subjects=[Subject("app", browser)],
    )


async def _browser(call: Call, bundle: str | None) -> str:
    """Any other app could take a URL for a command or a document."""
    handlers = await call.hs("links.handlers")
    wanted = (bundle or handlers.get("browser", "")).strip().lower()
    for browser in handlers["browsers"]:
        if browser.lower() == wanted:
            return str(browser)
    hint = f"The browsers are: {', '.join(handlers['browsers'])}."
    raise CallError("not_found", "That app is not one of this Mac's web browsers.", hint)
