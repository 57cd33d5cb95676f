"""Real Chromium, as the owner's browser."""

from contextlib import contextmanager

import pytest

from tests.support.needs import program

PHONE = {"width": 390, "height": 844}
DESKTOP = {"width": 1280, "height": 800}
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_NAMES = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
]


@contextmanager
def launched():
    from playwright.sync_api import sync_playwright

    path = program(*_NAMES)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def chromium():
    """For one module at a time: while Playwright is open, its thread cannot run another event loop."""
    with launched() as browser:
        yield browser


@pytest.fixture
def page(chromium):
    """A phone-sized page with no cookies."""
    context = chromium.new_context(viewport=PHONE)
    context.set_default_timeout(20_000)
    yield context.new_page()
    context.close()


def sign_in(page, gateway):
    page.goto(gateway.store.sign_in.new_link(gateway.url))


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()
