import asyncio
import html
import re
import threading

import httpx2
import pytest

from gateway.calls.for_owner import ForOwner
from gateway.simulator.samples import fill_all
from tests.support.owner import signed_in, text_of


@pytest.fixture
def me(own):
    fill_all(own.world)
    return own.agent(name="Maker")


def make(me, name):
    me.ok("apple_finder.create_folder", name=name)
    return me.gateway.world.home / "Desktop" / name


def previewed(owner, address):
    """The preview's form."""
    return {"csrf": owner.csrf, "changes": re.search('name="changes" value="(.*?)"', owner.get(address).text)[1]}


def test_only_the_previewed_changes_are_undone_and_each_has_its_result(own, me, skip_ahead):
    old = make(me, "Old")
    skip_ahead(7200)
    owner, path = signed_in(own), f"/agents/{me.record.id}/undo"
    plain, used = make(me, "Plain"), make(me, "Used")
    form = previewed(owner, f"{path}?since=1h")
    assert len(previewed(owner, f"{path}?since=9999y")["changes"].split()) == 3
    later = make(me, "Later")
    (used / "Mine.txt").write_text("The owner's work")
    page = text_of(owner.post(path, data=form, follow_redirects=True))
    assert [folder.exists() for folder in (old, plain, used, later)] == [True, False, True, True]
    assert re.search("Undid 1 of 2 changes.*Used.*changed.*Not undone.*Plain.* Undone", page)
    activity = text_of(owner.get("/activity"))
    assert ("You undid Maker’s use of “Make" in activity, "You could not undo Maker’s" in activity) == (True, True)


def test_a_row_of_activity_undoes_its_own_change_even_for_a_revoked_agent(own, me):
    first, second = make(me, "First"), make(me, "Second")
    make(me, "Second")
    own.store.agents.set_status(me.record, "revoked")
    owner = signed_in(own)
    activity = owner.get("/activity")
    assert "twice, and it ran once" in activity.text
    _, link = re.findall(r'href="([^"]*/undo\?.*?)"', activity.text)
    owner.post(link, data=previewed(owner, html.unescape(link)))
    assert (first.exists(), second.exists(), link in owner.get("/activity").text) == (False, True, False)
    assert "has been already" in owner.get(link).text


def test_undoing_and_writing_a_rule_take_presence_and_ending_one_does_not(own, me, skip_ahead):
    owner, folder, agent = signed_in(own), make(me, "Kept"), f"/agents/{me.record.id}"
    form = previewed(owner, f"{agent}/undo")
    rule = {"csrf": owner.csrf, "name": "apple_mail.send", "recipient": "a@example.com", "expires": "1d"}
    assert owner.post(f"/agents/{own.agent().record.id}/undo", data=form).status_code == 409
    assert "No standing rule" in owner.post(f"{agent}/rules/new", data=rule | {"name": "hs_eval"}).text
    owner.post(f"{agent}/rules/new", data=rule)
    skip_ahead(601)
    assert owner.post(f"{agent}/undo", data=form).status_code == 403
    assert owner.post(f"{agent}/rules/new", data=rule).status_code == 403
    (written,) = own.store.rules.live(me.record.id)
    assert owner.post(f"{agent}/rules/end", data={"csrf": owner.csrf, "id": written.id}).status_code == 303
    assert (folder.exists(), own.store.rules.live(me.record.id)) == (True, [])


def test_an_undo_goes_on_when_the_browser_leaves(own, me, monkeypatch):
    owner, folders, path = signed_in(own), [make(me, "One"), make(me, "Two")], f"/agents/{me.record.id}/undo"
    begun, left, undo = threading.Event(), threading.Event(), ForOwner.undo

    async def held(*arguments):
        begun.set()
        await asyncio.to_thread(left.wait, 30)
        return await undo(*arguments)

    monkeypatch.setattr(ForOwner, "undo", held)
    with pytest.raises(httpx2.ReadTimeout):
        owner.post(path, data=previewed(owner, path), timeout=httpx2.Timeout(30, read=0.05))
    assert begun.wait(30)
    *_, run = own.app.site.undoing.runs
    assert "It goes on if you leave" in owner.get(f"/undo/{run}").text
    left.set()
    owner.get(f"/undo/{run}/ending")
    assert "Undid 2 changes." in owner.get(f"/undo/{run}").text
    assert not any(folder.exists() for folder in folders)
