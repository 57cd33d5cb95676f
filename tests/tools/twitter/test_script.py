"""The shipped script for X, in real Chromium, on a local stand-in for the site."""

from pathlib import Path
from urllib.parse import quote

import pytest
from pydantic import TypeAdapter

from gateway.tools.browsers.scripts import MOVED, source
from gateway.tools.twitter.composer import Progress
from gateway.tools.twitter.site import ORIGIN, View
from tests.support.tabs import evaluate, serve

TEXT = 'A "sample" & <b>more</b>\n\n`${1}` 🎉'
ASKED = {"text": TEXT, "reply_to": None, "account": "sample_owner", "mark": "a"}
INTENT = f"{ORIGIN}/intent/post?text={quote(TEXT)}"


@pytest.fixture
def step(page):
    serve(page, Path(__file__).with_name("page.html").read_text())
    page.goto(f"{ORIGIN}/home")

    def run(name, form=bool, **data):
        return TypeAdapter(form).validate_json(
            evaluate(page, source("twitter/x.js", ORIGIN, step=name, **ASKED | data))
        )

    return run


def test_it_reads_each_posts_own_text_and_the_counts(step):
    view = step("look", View)
    assert [(post.url, post.text) for post in view.posts] == [
        (f"{ORIGIN}/sample_author/status/1", "One\n🎉"),
        (f"{ORIGIN}/sample_friend/status/2", ""),
    ]
    assert (view.account, view.notifications, view.messages, view.composing) == ("sample_owner", 1203, 0, "Inline")


def test_it_presses_only_the_named_posts_buttons(step):
    assert not step("press", post="7", button="like")
    assert not step("press", post="2", button="like", account="another")
    assert step("press", post="2", button="like")
    assert not step("press", post="2", button="like")
    assert step("press", post="1", button="retweet")
    assert not step("press", post="2", button="retweet")
    assert step("repost")
    assert [(post.liked, post.reposted) for post in step("look", View).posts] == [(False, True), (True, False)]


def test_it_sends_only_the_approved_text_from_its_own_tab(page, step):
    assert step("composer", Progress | None) is None
    page.goto(INTENT)
    assert not step("send", reply_to="1")
    assert step("composer", Progress) == Progress(ready=True, open=True, notice=False, posted=None)
    for change in ({"text": "Other"}, {"account": "another"}, {"mark": "b"}, {"reply_to": "1"}):
        assert not step("send", **change)
    page.evaluate("document.querySelector('[data-testid=tweetButton]').ariaDisabled = 'true'")
    assert not step("send")
    page.goto(f"{INTENT}&in_reply_to=1")
    assert step("look", View).composing == TEXT
    assert step("send", reply_to="1")
    assert step("composer", Progress, reply_to="1").posted == "9"
    assert not step("send", reply_to="1")


def test_it_saves_a_draft_through_the_closing_question(page, step):
    page.goto(INTENT)
    assert [step(name) for name in ("keep", "leave", "keep")] == [False, True, True]
    assert step("composer", Progress) == Progress(ready=False, open=False, notice=True, posted=None)


def test_it_does_nothing_on_a_site_that_looks_like_x(page, step):
    page.goto(INTENT.replace("x.com", "x.com.example.com"))
    assert evaluate(page, source("twitter/x.js", ORIGIN, step="send", **ASKED)) == MOVED
    assert page.locator("[role=dialog]").count() == 1
