import pytest

from gateway import clock
from gateway.simulator.samples import fill_all
from tests.support.notes import ask_to_mail, mail_step, new_note
from tests.support.owner import signed_in, text_of


def approve(owner, request, **fields):
    return owner.post(f"{request.url}/approve", data={"csrf": owner.csrf, **fields})


def test_unsafe_is_granted_for_half_an_hour_at_most_and_says_what_that_means(own):
    owner, me = signed_in(own), own.agent()
    request = me.ask("hs_eval", code="return 1")
    page = text_of(owner.get(request.url))
    assert "This hands over the whole Mac. For that long" in page
    assert ("any use of" in page, "15 minutes 30 minutes" in page, "An hour" in page) == (True, True, False)
    assert {approve(owner, request, allow=span).status_code for span in ("1h", "today", "never")} == {409}
    assert (request.stored.status, own.store.rules.live(me.record.id)) == ("pending", [])
    approve(owner, request, allow="30m")
    assert own.store.rules.live(me.record.id)[0].expires_at == pytest.approx(clock.now() + 1800, abs=60)


def test_approving_once_grants_nothing(own):
    me = own.agent()
    assert approve(signed_in(own), ask_to_mail(me)).status_code == 303
    assert own.store.rules.live(me.record.id) == []


def test_a_failed_batch_tells_how_each_step_went_and_none_of_its_results(own):
    fill_all(own.world)
    owner, me = signed_in(own), own.agent(name="Planner")
    note = new_note(me, body="For the agent alone")
    read = {"tool": "apple_notes", "arguments": {"action": "read", "id": note}}
    rename = {"tool": "apple_finder", "arguments": {"action": "rename", "path": "~/Documents/Sample notes.txt"}}
    renames = [rename | {"arguments": rename["arguments"] | {"new_name": name}} for name in ("A.txt", "B.txt")]
    request = me.ask("gateway.batch", calls=[read, *renames, mail_step("a@example.com")])
    assert "No step is ticked" in approve(owner, request).text
    approve(owner, request, step=["0", "1", "2", "3"])
    assert "For the agent alone" in str(request.wait())
    page = text_of(owner.get(request.url))
    assert page.index("Step 3 failed") < page.index(" Done ") < page.index(" Failed ") < page.index(" Not run ")
    assert "For the agent alone" not in page
    activity = text_of(owner.get("/activity"))
    assert "Planner asked you for a plan." in activity
    assert "Planner put “Send a plain-text email” in Mail in a plan." in activity


def test_reading_mail_is_told_for_an_hour_however_many_calls_follow(own, skip_ahead):
    owner, me = signed_in(own), own.agent()
    me.ok("apple_mail.unread_count")
    assert "It read" not in owner.get(ask_to_mail(me, "Counted").url).text
    me.ok("apple_mail.unread_list")
    for _ in range(10):
        me.ok("hs_list_windows")
    assert "It read incoming mail" in owner.get(ask_to_mail(me, "Read").url).text
    skip_ahead(3601)
    assert "It read" not in owner.get(ask_to_mail(me, "Later").url).text
