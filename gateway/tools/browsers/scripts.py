"""Running the package's fixed scripts in a page. What varies reaches them as JSON, never as code."""

import json
import secrets
from functools import cache
from importlib.resources import files
from typing import Any

from pydantic import TypeAdapter, ValidationError

from gateway.errors import CallError
from gateway.tools.browsers.browser import Browser, Tab
from gateway.workers.applescript import AppError

MOVED = "mac-gateway:moved"
THREW = "mac-gateway:threw:"


class Moved(CallError):
    def __init__(self) -> None:
        super().__init__("conflict", "The tab has left that site, so the script did nothing.", "List the tabs again.")


class Unanswered(CallError):
    def __init__(self) -> None:
        super().__init__("failed", "The page gave no usable answer.", "It may still be loading. Check, and try again.")


def source(script: str, origin: str, **data: object) -> str:
    """`script` is a file under `gateway/tools`, such as `browsers/page.js`, that holds one function."""
    return (
        f"// {script}\n({_file('browsers/checked.js')})(\n{json.dumps({'origin': origin, **data})}\n,{_file(script)})"
    )


def agents_source(code: str, origin: str, mark: str) -> str:
    """The one place where an agent's text becomes code. It is not given to `eval`, which many sites forbid."""
    start = source("browsers/page.js", origin, step="mark", mark=mark)
    caught = f"catch (error) {{ {json.dumps(THREW)} + error }}"
    # Code that closed the block would escape the origin check. It cannot know the label, so then nothing parses.
    label = f"_{secrets.token_hex(8)}"
    block = f"{label}: try {{\n{code}\n;break {label} }} {caught}"
    return f"if ({start} === {json.dumps(MOVED)}) {json.dumps(MOVED)}; else {block}"


async def run[T](browser: Browser, tab: Tab, script: str, form: type[T], **data: object) -> T:
    """A page can tamper with what a script returns, so the answer must have this `form`."""
    answer = await evaluate(browser, tab, source(script, tab.web_origin(), **data))
    try:
        value: T = _adapter(form).validate_json(answer)  # type: ignore[arg-type]
    except ValidationError:
        raise Unanswered from None
    return value


async def evaluate(browser: Browser, tab: Tab, text: str) -> Any:
    try:
        answer = await browser.call.send(browser.javascript(tab, text).without_launching())
    except AppError as error:
        if error.number != browser.SCRIPTS_OFF:
            raise
        hint = f"Ask the owner to turn on Allow JavaScript from Apple Events, in {browser.OPT_IN}."
        raise CallError("permission_needed", f"{browser.NAME} does not let other apps run JavaScript.", hint) from None
    if answer == MOVED:
        raise Moved
    return answer


@cache
def _file(name: str) -> str:
    return files("gateway.tools").joinpath(name).read_text(encoding="utf-8")


@cache
def _adapter(form: Any) -> TypeAdapter[Any]:
    return TypeAdapter(form)
