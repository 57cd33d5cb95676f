import pytest

from gateway.calls import duplicates
from gateway.tools.twitter import drafts
from tests.support.agents import expect
from tests.support.events import editing, objects, sent
from tests.support.tabs import addresses, impatient, show

POST = "https://x.com/sample_friend/status/1002"
TEXT = 'A "sample" &in_reply_to=1 #tag\n100% 🎉'


@pytest.fixture(autouse=True)
def _on_x(world):
    show(world, "apple_safari", POST)
    with impatient():
        yield


def site(world, **changes):
    with editing(world, "Safari") as app:
        app["x"] = app["x"] | changes
    return objects(world, "Safari")["x"]


def test_the_feed_and_the_counts_are_read(agent):
    me = agent("read")
    assert [(post["url"], post["text"]) for post in me.ok("apple_twitter.feed")["items"]][1:] == [
        (POST, "Another sample post 🎉")
    ]
    assert (me.ok("apple_twitter.notifications"), me.ok("apple_twitter.dm_check")) == ({"unread": 3}, {"unread": 1})


def test_what_cannot_be_seen_is_not_zero(agent, world):
    me = agent("read")
    site(world, posts=[], messages=None)
    assert [me.error(f"apple_twitter.{action}")["code"] for action in ("feed", "dm_check")] == ["not_found", "failed"]
    site(world, account=None)
    assert me.error("apple_twitter.notifications")["code"] == "unavailable"


@pytest.mark.parametrize("url", ["https://x.com.example.com/", "https://example.com/x.com", "http://x.com/"])
def test_no_script_reaches_a_tab_that_is_not_on_x(agent, world, url, skip_ahead):
    me = agent()
    show(world, "apple_safari", POST, page={"text": TEXT})
    me.ok("apple_twitter.save")
    skip_ahead(duplicates.SECONDS)
    show(world, "apple_safari", url)
    scripts = len(sent(world, "do JavaScript"))
    calls = dict.fromkeys(("feed", "notifications", "dm_check", "save", "like", "retweet"), ())
    calls |= {"post": {"text": "a"}, "draft": {"text": "a"}, "post_draft": {"num": 1}}
    for action, arguments in (calls | {"reply": {"tweet_url": POST, "text": "a"}}).items():
        assert me.error(f"apple_twitter.{action}", **dict(arguments))["code"] == "not_allowed"
    assert len(sent(world, "do JavaScript")) == scripts


@pytest.mark.parametrize(("action", "state"), [("like", "liked"), ("retweet", "reposted")])
def test_the_post_that_the_owner_saw_is_the_one_acted_on(agent, world, action, state):
    request = agent("protected").ask(f"apple_twitter.{action}")
    assert request.preview.facts == {"As": "@sample_owner", "Post": POST, "Its text": "Another sample post 🎉"}
    show(world, "apple_safari", request.url, at=0)
    assert request.approve()["result"] == {state: True}
    assert [post[state] for post in site(world)["posts"]] == [False, True]


def test_a_post_is_never_guessed(agent, world):
    me = agent()
    show(world, "apple_safari", "https://x.com/explore")
    for named, code in (
        (None, "ambiguous"),
        ("5", "not_found"),
        ("https://example.com/a/status/1001", "invalid_arguments"),
    ):
        assert me.error("apple_twitter.like", tweet_url=named)["code"] == code
    me.approved("apple_twitter.like", tweet_url="Twitter.com/sample_author/status/1001?s=20")
    assert [post["liked"] for post in site(world)["posts"]] == [True, False]


def test_posts_replies_and_drafts_arrive_as_written_and_leave_no_tab(agent, world):
    me, before = agent("protected", "read"), addresses(world)
    assert me.approved("apple_twitter.post", text=TEXT)["url"] == "https://x.com/sample_owner/status/9002"
    request = me.ask("apple_twitter.reply", tweet_url="1001", text="One\r\nTwo ")
    assert (request.preview.facts["Its text"], request.preview.facts["Reply"]) == ("A sample post.", "One\nTwo")
    expect("ok", request.approve())
    me.approved("apple_twitter.draft", text="Later")
    assert [(post["text"], post["reply_to"]) for post in site(world)["posts"][:-2]] == [
        ("One\nTwo", "1001"),
        (TEXT, None),
    ]
    assert (site(world)["drafts"], addresses(world)) == (["Later"], before)


def test_another_account_voids_the_approval(agent, world):
    request = agent().ask("apple_twitter.post", text=TEXT)
    site(world, account="another")
    assert request.approve()["error"]["code"] == "conflict"


def test_what_x_does_not_confirm_is_unknown_and_pressed_once(agent, world):
    me = agent()
    site(world, accepts=False)
    for action, arguments in (("like", {}), ("retweet", {}), ("post", {"text": "a"}), ("draft", {"text": "b"})):
        assert me.ask(f"apple_twitter.{action}", **arguments).approve()["error"]["code"] == "outcome_unknown"
    assert sum('"step": "send"' in event.direct for event in sent(world, "do JavaScript")) == 1


def test_text_is_refused_rather_than_cut(agent, world):
    me = agent()
    for text in (" \n", "é" * 2000):
        assert me.error("apple_twitter.post", text=text)["code"] == "invalid_arguments"
    assert me.ask("apple_twitter.post", text="a" * 281).approve()["error"]["code"] == "failed"
    assert len(site(world)["posts"]) == 2


def test_a_local_draft_is_private_to_its_agent_and_kept_until_it_is_published(gateway, agent, world):
    me, other = agent(), agent()
    assert me.error("apple_twitter.save")["code"] == "not_found"
    assert me.approved("apple_twitter.post", text=TEXT, auto_send=False)["posted"] is False
    assert me.ok("apple_twitter.save") == me.ok("apple_twitter.save") == {"num": 1}
    assert (gateway.home / "x-drafts" / f"{me.record.id}.json").stat().st_mode & 0o777 == 0o600
    assert other.ok("apple_twitter.list_drafts")["items"] == []
    assert other.error("apple_twitter.post_draft", num=1)["code"] == "not_found"
    show(world, "apple_safari", "https://x.com/explore")
    site(world, accepts=False)
    assert me.ask("apple_twitter.post_draft", num=1).approve()["error"]["code"] == "outcome_unknown"
    assert [draft["text"] for draft in me.ok("apple_twitter.list_drafts")["items"]] == [TEXT]
    site(world, accepts=True)
    me.approved("apple_twitter.post_draft", num=1)
    assert [post["text"] for post in site(world)["posts"][:-2]] == [TEXT]
    assert me.ok("apple_twitter.list_drafts")["items"] == []


def test_a_full_file_loses_nothing_and_numbers_are_not_reused(agent, world, monkeypatch, skip_ahead):
    monkeypatch.setattr(drafts, "MAX_DRAFTS", 1)
    me = agent()
    show(world, "apple_safari", POST, page={"text": "First"})
    me.ok("apple_twitter.save")
    show(world, "apple_safari", POST, page={"text": "Second"})
    skip_ahead(duplicates.SECONDS)
    assert me.error("apple_twitter.save")["code"] == "conflict"
    me.approved("apple_twitter.delete_draft", num=1)
    assert me.ok("apple_twitter.save") == {"num": 2}
