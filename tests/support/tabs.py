"""Arranging and observing the simulated browsers, and running page scripts in real Chromium."""

from contextlib import contextmanager

import pytest

from gateway.simulator.apps.browser import address, tab
from gateway.tools import waiting
from tests.support.events import editing, objects

APPS = {"apple_safari": "Safari", "apple_chrome": "Google Chrome"}
CALLBACK = "https://example.net/callback?code=sample&state=sample"


@contextmanager
def impatient():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(waiting, "SECOND", 0.002)
        yield


def addresses(world, tool="apple_safari"):
    windows = objects(world, APPS[tool]).children("window")
    return [[address(each) for each in window.children("tab")] for window in windows]


def show(world, tool, *history, at=None, **properties):
    """The owner opens a tab in the front window, and looks at it."""
    with editing(world, APPS[tool]) as app:
        window = app.children("window")[0]
        made = window.add(tab(100 + len(window.children("tab")), *history, **properties), at)
        window["current"] = made.position() + 1


def serve(page, html):
    """Answers every request here, so that a page can have any origin and nothing reaches the network."""
    headers = {"content-type": "text/html; charset=utf-8", "content-security-policy": "script-src 'unsafe-inline'"}
    page.context.route("**/*", lambda route: route.fulfill(body=html, headers=headers))


def evaluate(page, source):
    """As a browser runs an Apple event's script: the last statement's value, and nothing after an error."""
    options = {"expression": source, "returnByValue": True, "allowUnsafeEvalBlockedByCSP": False}
    session = page.context.new_cdp_session(page)
    answer = session.send("Runtime.evaluate", options)
    session.detach()
    return None if "exceptionDetails" in answer else answer["result"].get("value")
