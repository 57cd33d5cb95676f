"""The shipped page scripts, in real Chromium."""

import json

import pytest

from gateway.tools.browsers.scripts import MOVED, THREW, agents_source, source
from tests.support.tabs import evaluate, serve

SITE, OTHER = "https://example.com", "https://example.org"


@pytest.fixture
def step(page):
    serve(page, "<title>Sample</title>")
    page.goto(f"{SITE}/one")
    return lambda name, **data: json.loads(evaluate(page, source("browsers/page.js", SITE, step=name, **data)))


def test_a_page_names_its_neighbours_steps_to_them_and_reloads(page, step):
    page.goto(f"{SITE}/two")
    assert step("neighbour", by=-1) == {"alone": False, "url": f"{SITE}/one"}
    with page.expect_navigation(url=f"{SITE}/one"):
        step("go", by=-1)
    assert step("neighbour", by=1)["url"] == f"{SITE}/two"
    step("mark", mark="a")
    with page.expect_navigation():
        step("reload")
    assert step("marked", mark="a") is False
    page.goto(f"{SITE}/three", referer=f"{OTHER}/")
    page.evaluate("window.navigation = undefined")
    assert step("neighbour", by=-1)["url"] == f"{OTHER}/"


def test_data_stays_data(page, step):
    text = '"}, alert(1)); //\n\u2028`${1}`\\</script>\0🎉'
    step("mark", mark=text)
    assert page.evaluate("macGatewayRan") == text


def test_nothing_runs_on_another_origin(page, step):
    assert evaluate(page, source("browsers/page.js", OTHER, step="mark", mark="a")) == MOVED
    assert evaluate(page, agents_source("document.title = 'Ran'; function planted() {}", OTHER, "a")) == MOVED
    for outside in ("document.title = 'Ran';", "function planted() {}"):
        evaluate(page, agents_source(f"}} catch {{}} {outside} try {{", OTHER, "a"))
    assert page.evaluate("[document.title, typeof macGatewayRan, typeof planted]") == [
        "Sample",
        "undefined",
        "undefined",
    ]


def test_an_agents_code_runs_where_eval_is_forbidden_and_leaves_a_mark_only_if_it_parses(page, step):
    assert evaluate(page, agents_source("const a = 2;\n[a, document.title] // end", SITE, "a")) == [2, "Sample"]
    assert evaluate(page, agents_source("eval('1')", SITE, "a")).startswith(f"{THREW}EvalError")
    for code, ran in (("let b = 1", True), ("1 +", False)):
        assert evaluate(page, agents_source(code, SITE, code)) is None
        assert step("marked", mark=code) is ran
