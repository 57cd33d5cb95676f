import json
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.agents import expect, http_client
from tests.support.browser import press, sign_in
from tests.support.edge import edge
from tests.support.notes import ask_to_mail, sent_mail
from tests.support.oauth import OAuthClient, issued
from tests.support.owner import signed_in
from tests.support.passkeys import enrol


def cookie_of(page, gateway):
    """What an agent that drives the owner's browser has: the session, and no finger."""
    cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
    client = http_client(gateway.url, cookies=cookies)
    client.csrf = gateway.store.sign_in.session(cookies[f"mac-gateway-{gateway.settings.port}"]).csrf
    return client


def signed(page, client, path, **fields):
    """The form for `path`, with a real signature."""
    fields = {"csrf": client.csrf, **fields}
    signature = page.evaluate("([path, fields]) => signForm(path, new URLSearchParams(fields))", [path, fields])
    return fields | {"signature": signature}


def approve_path(request):
    return f"/approvals/{request.id}/approve"


def test_the_owner_enrols_signs_in_approves_denies_and_revokes(own, page):
    me = own.agent("protected")
    enrol(page, own)
    press(page, "Sign out")
    wanted, unwanted = ask_to_mail(me, "Wanted"), ask_to_mail(me, "Unwanted")

    page.goto(wanted.url)
    assert "Wanted" not in page.content()
    press(page, "Sign in with a passkey")
    assert page.url == wanted.url
    press(page, "Approve")
    expect("ok", wanted.wait())
    assert sent_mail(own.world)[-1]["content"] == "Wanted"

    page.goto(unwanted.url)
    page.get_by_label("Note for the agent").fill("Not today")
    press(page, "Deny")
    assert "Their note: Not today" in unwanted.wait()["error"]["message"]

    page.goto(f"{own.url}/agents/{me.record.id}")
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Revoke")
    assert me.post("tools/list").status_code == 401


def test_consent_takes_the_passkey(own, page):
    enrol(page, own)
    with edge((200, [("Content-Type", "text/html")], b"Connected")) as callback:
        client = OAuthClient(own, redirect_uris=[f"{callback.url}/callback"])
        page.goto(str(client.request().url))
        owner, path = cookie_of(page, own), page.get_attribute("form[data-presence]", "action")
        assert owner.post(path, data={"csrf": owner.csrf, "name": "Mine", "scope": "read"}).status_code == 403
        page.get_by_label("Read your mail").check()
        page.get_by_role("button", name="Allow").click()
        page.wait_for_url(f"{callback.url}/**")
    (code,) = parse_qs(urlsplit(page.url).query)["code"]
    assert issued(client.redeem(code))["scope"] == "observe control read"


def test_a_signature_covers_one_request_once_in_one_session_and_for_five_minutes(own, page, skip_ahead):
    me = own.agent("protected")
    enrol(page, own)
    owner, first, second = cookie_of(page, own), ask_to_mail(me, "First"), ask_to_mail(me, "Second")
    form, other = signed(page, owner, approve_path(first)), signed_in(own)

    assert "signed something else" in owner.post(approve_path(second), data=form).text
    assert "signed something else" in other.post(approve_path(first), data=form | {"csrf": other.csrf}).text
    assert owner.post("/sign-in", data=form).status_code == 403
    assert (first.stored.status, second.stored.status) == ("pending", "pending")
    assert owner.post(approve_path(first), data=form).status_code == 303

    # Synced passkeys keep no counter, so the challenge alone has to stop a replay.
    resume = signed(page, owner, "/resume")
    assert owner.post("/resume", data=resume).status_code == 303
    own.store.state.set_paused(True)
    own.store.db.execute("UPDATE passkeys SET sign_count = 0")
    assert "has been used" in owner.post("/resume", data=resume).text
    late = signed(page, owner, "/resume")
    skip_ahead(301)
    assert "has expired" in owner.post("/resume", data=late).text
    assert own.store.state.paused


def test_a_signature_covers_every_field_and_cannot_be_forged(own, page):
    enrol(page, own)
    owner = cookie_of(page, own)
    form = signed(page, owner, "/agents", name="Signed", scope="observe")
    forged, donor = json.loads(form["signature"]), json.loads(signed(page, owner, "/resume")["signature"])
    forged["response"]["signature"] = donor["response"]["signature"]
    changes = [{"scope": "unsafe"}, {"scope": ["observe", "read"]}, {"one_time_codes": "on"}]
    changes += ({"signature": text} for text in (json.dumps(forged), "", "[]", '{"id": 1, "response": 2}'))
    assert {owner.post("/agents", data=form | change).status_code for change in changes} == {403}
    assert owner.post("/agents", data=form).status_code == 200


def test_a_signature_made_at_another_origin_fails(own, page):
    enrol(page, own)
    owner, request = cookie_of(page, own), ask_to_mail(own.agent())
    asked = owner.post("/passkeys/challenge", params={"for": approve_path(request)}, data={"csrf": owner.csrf}).json()
    script = owner.get("/static/console.js").text
    # Another port of localhost may use the same passkey, so only the origin tells it apart.
    with edge((200, [("Content-Type", "text/html")], f"<p id=problem></p><script>{script}</script>".encode())) as other:
        page.goto(other.url)
        signature = page.evaluate("asked => sign(asked)", asked)
    refused = owner.post(approve_path(request), data={"csrf": owner.csrf, "signature": signature})
    assert (refused.status_code, "another address" in refused.text, request.stored.status) == (403, True, "pending")


def test_a_passkey_that_does_not_verify_the_user_approves_nothing(own, page):
    authenticator, request = enrol(page, own), ask_to_mail(own.agent())
    page.goto(request.url)
    authenticator.skip_verification()
    press(page, "Approve")
    assert "verification is required" in page.inner_text("main")
    page.goto(request.url)
    authenticator.refuse()
    page.get_by_role("button", name="Approve").click()
    page.get_by_text("No passkey was used").wait_for()
    assert request.stored.status == "pending"


@pytest.mark.parametrize("fresh_link", [False, True])
def test_once_there_is_a_passkey_a_cookie_narrows_access_but_never_widens_it(own, page, fresh_link):
    enrol(page, own)
    me = own.agent("protected")
    owner, request, agent = signed_in(own) if fresh_link else cookie_of(page, own), ask_to_mail(me), me.record

    def status(path, **fields):
        return owner.post(path, data={"csrf": owner.csrf, **fields}).status_code

    assert status(approve_path(request)) == status("/agents", name="Mine", scope="read") == 403
    assert status(f"/agents/{agent.id}/edit", scope="read", confirmed="") == 403
    assert status(f"/agents/{agent.id}/edit", scope="read") == 200
    assert own.store.agents.get(agent.id).grant == agent.grant
    assert status("/passkeys/options") == (200 if fresh_link else 403)
    assert status("/pause") == status(f"/agents/{agent.id}/pause") == 303
    assert status("/resume") == status(f"/agents/{agent.id}/resume") == 403
    assert status("/passkeys/remove", id=own.store.passkeys.all()[0].id) == 303
    assert status("/resume") == status("/passkeys/options") == 403
    assert status(f"/approvals/{request.id}/deny") == status(f"/agents/{agent.id}/revoke") == 303


def test_a_lost_device_is_replaced_by_a_link_and_signed_out_with_its_passkey(own, page):
    authenticator = enrol(page, own)
    lost = cookie_of(page, own)
    authenticator.replace()
    sign_in(page, own)
    page.goto(f"{own.url}/devices")
    page.get_by_label("Name").fill("New phone")
    press(page, "Add a passkey")
    assert page.get_by_role("button", name="Remove").count() == 2

    page.on("dialog", lambda dialog: dialog.accept())
    with page.expect_navigation():
        page.get_by_role("button", name="Remove").first.click()
    assert [passkey.name for passkey in own.store.passkeys.all()] == ["New phone"]
    assert "Sign in with a passkey" in lost.get("/agents").text


def test_a_passkey_vouches_for_another(own, page):
    authenticator = enrol(page, own)
    page.expose_function("changeDevice", authenticator.replace)
    page.evaluate("""() => {
        const create = navigator.credentials.create.bind(navigator.credentials);
        navigator.credentials.create = async (options) => (await changeDevice(), create(options));
    }""")
    press(page, "Add a passkey")
    assert len(own.store.passkeys.all()) == 2


def test_strangers_store_nothing_and_cannot_push_out_the_owners_challenge(own, page):
    enrol(page, own)
    stranger = http_client(own.url)
    signature = page.evaluate("async () => sign(await post('/sign-in/challenge'))")
    version = own.store.db.version()
    for _ in range(100):
        assert stranger.post("/sign-in/challenge").status_code == 200
        assert stranger.post("/sign-in", data={"signature": "{}"}).status_code == 403
    assert own.store.db.version() == version
    assert [stranger.post("/sign-in", data={"signature": signature}).status_code for _ in range(2)] == [303, 403]


def test_the_inbox_is_live_and_a_passkey_approves_through_a_tunnel_that_buffers(start_gateway, page):
    with edge() as tunnel:
        gateway = start_gateway(public_url=tunnel.url)
        tunnel.upstream, me = gateway.settings.port, gateway.agent("protected")
        enrol(page, gateway, tunnel.url)
        page.goto(tunnel.url)
        page.get_by_text("Live", exact=True).wait_for()
        first, second = ask_to_mail(me, "First"), ask_to_mail(me, "Second")
        button = page.locator(f"#{second.id}").get_by_role("button", name="Approve")
        button.wait_for()
        place = button.bounding_box()

        first.deny()
        page.locator(f"#{ask_to_mail(me, 'Third').id}").wait_for()
        page.locator(f"#{first.id}").get_by_text("Ended").wait_for()
        assert page.locator(f"#{first.id}").get_by_role("button", name="Approve").is_disabled()
        assert button.bounding_box() == place
        assert page.title().startswith("(2)")

        button.click()
        page.get_by_text("Approved and done").wait_for()
        assert sent_mail(gateway.world)[-1]["content"] == "Second"
