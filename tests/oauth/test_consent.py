import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from gateway.agents import Grant, parse_scopes
from tests.support.agents import http_client
from tests.support.browser import sign_in
from tests.support.notes import new_note, note_titles
from tests.support.oauth import OAuthClient, allow, issued, pairing_code, sent_back
from tests.support.owner import signed_in
from tests.support.passkeys import enrol
from tests.support.servers import buffered, web_server


@pytest.fixture(scope="module")
def callback():
    """Like claude.ai's, it redirects again, to a second origin."""
    with web_server(lambda request: (200, [("Content-Type", "text/html")], b"Connected")) as second:

        def onward(request):
            return 302, [("Location", f"http://127.0.0.1:{second}/done?{urlsplit(request.path).query}")], b""

        with web_server(onward) as first:
            yield f"http://127.0.0.1:{first}/callback"


def arrival(page):
    page.wait_for_url(re.compile(r"/done\?"))
    return dict(parse_qsl(urlsplit(page.url).query))


def ticked(page):
    return [box.get_attribute("value") for box in page.locator("[name=scope]:checked").all()]


def allow_path(gateway, code):
    return f"/pair/{gateway.store.pairings.waiting(code).id}/allow"


def test_the_owner_picks_tiers_and_the_browser_follows_the_callback_to_a_second_origin(gateway, page, callback):
    client = OAuthClient(gateway, redirect_uris=[callback], client_name="<b>Café</b>\u202e helper")
    sign_in(page, gateway)
    page.goto(str(client.request(scope="read unsafe").url))
    assert page.inner_text("#client-name") == "<b>Café</b>U+202E helper"
    assert urlsplit(callback).netloc in page.inner_text("#destination")
    assert ticked(page) == ["observe", "control"]
    page.get_by_label("Read your mail").check()
    page.select_option("[name=expires]", "1d")
    page.get_by_role("button", name="Allow").click()
    assert issued(client.redeem(arrival(page)["code"]))["scope"] == "observe control read"
    assert gateway.store.agents.named("b Cafe b helper").grant.expires_at


def test_reconnecting_keeps_the_agents_settings_and_can_add_a_tier(start_gateway, page, callback):
    gateway = start_gateway()
    before = gateway.store.agents.create("Kept", Grant(parse_scopes(["read", "unsafe"]), calls_per_minute=7))
    client = OAuthClient(gateway, redirect_uris=[callback])
    sign_in(page, gateway)
    page.goto(str(client.request().url))
    page.select_option("[name=agent]", "Kept")
    assert ticked(page) == ["read"]
    page.get_by_label("Add things").check()
    page.get_by_role("button", name="Allow").click()
    tokens = issued(client.redeem(arrival(page)["code"]))
    agent = gateway.store.tokens.authenticate(tokens["access_token"]).agent
    assert (agent.id, agent.grant.scopes, agent.grant.calls_per_minute) == (before.id, ["read", "write", "unsafe"], 7)


def test_a_signed_out_owner_signs_in_and_consents_with_a_passkey(start_gateway, page, callback):
    gateway = start_gateway()
    enrol(page, gateway)
    page.context.clear_cookies()
    client = OAuthClient(gateway, redirect_uris=[callback])
    page.goto(str(client.request().url))
    owner, path = signed_in(gateway), allow_path(gateway, page.inner_text("#pairing-code"))
    assert "takes your passkey" in owner.post(path, data={"csrf": owner.csrf, "scope": "read"}).text
    page.get_by_role("button", name="sign in with a passkey").click()
    page.get_by_role("button", name="Allow").click()
    assert issued(client.redeem(arrival(page)["code"]))["scope"] == "observe control"


def test_denying_sends_the_client_access_denied(gateway, page, callback):
    sign_in(page, gateway)
    page.goto(str(OAuthClient(gateway, redirect_uris=[callback]).request().url))
    page.get_by_role("button", name="Deny").click()
    answer = arrival(page)
    assert (answer["error"], answer["iss"], "code" in answer) == ("access_denied", gateway.url, False)


@pytest.mark.parametrize("host", [None, "localhost"], ids=["Host kept", "Host rewritten"])
def test_pairing_and_approval_work_through_a_proxy_that_buffers(start_gateway, chromium, page, callback, host):
    with web_server(lambda request: buffered(request, gateway.settings.port, host)) as port:
        url = f"http://127.0.0.1:{port}"
        gateway = start_gateway(public_url=url)
        new_note(gateway.agent(), "Sample")
        client = OAuthClient(gateway, url=url, redirect_uris=[callback], client_name="Far away")
        page.goto(str(client.request(resource=f"{url}/mcp").url))

        with chromium.new_context() as other_device:
            phone = other_device.new_page()
            phone.goto(gateway.store.sign_in.new_link(url))
            phone.goto(f"{url}/pair")
            phone.get_by_label("Pairing code").fill(page.inner_text("#pairing-code").lower().replace("-", " "))
            phone.get_by_role("button", name="Continue").click()
            assert urlsplit(callback).netloc in phone.inner_text("#destination")
            phone.check("[value=read]")
            phone.check("[value=protected]")
            phone.get_by_role("button", name="Allow").click()
            phone.get_by_text("Far away is let in").wait_for()

            client.agent = gateway.store.agents.named("Far away")
            tokens = issued(client.redeem(arrival(page)["code"], resource=f"{url}/mcp"))
            request = client.using(issued(client.refresh(tokens))).ask("apple_notes.delete", title="Sample")
            assert request.url.startswith(url)
            phone.goto(request.url)
            phone.get_by_role("button", name="Approve").click()
            assert request.wait()["status"] == "ok"
    assert "Sample" not in note_titles(gateway.agent())


def test_consent_takes_a_session_its_form_and_proof_of_presence(client, gateway, skip_ahead):
    code, owner = pairing_code(client.authorize()), signed_in(gateway)
    path, form = allow_path(gateway, code), {"csrf": owner.csrf, "scope": "read"}
    assert "Sample Client" not in client.http.get("/pair", params={"user_code": code}).text
    assert client.http.post(path, data=form).status_code == 403
    assert owner.post(path, data={"scope": "read"}).status_code == 403
    skip_ahead(601)
    assert owner.post(path, data=form).status_code == 403
    assert pairing_code(client.authorize()) == code


def test_a_mistake_in_the_form_leaves_the_request_waiting_and_a_decision_is_final(client, gateway):
    owner = signed_in(gateway)
    path = allow_path(gateway, pairing_code(client.authorize()))

    def post(**form):
        return owner.post(path, data={"csrf": owner.csrf, **form})

    assert "at least one tier" in post().text
    assert "not a tier" in post(scope="blocked").text
    decided = post(scope="read", name="Once")
    assert (decided.status_code, "mgw_" in decided.text) == (200, False)
    assert "been decided" in post(scope="write", name="Twice").text
    assert "Twice" not in [agent.name for agent in gateway.store.agents.all()]
    assert issued(client.redeem(sent_back(client.authorize())["code"]))["scope"] == "read"


def test_without_the_script_a_reconnected_agent_keeps_its_tiers(client, gateway, agent):
    owner, name = signed_in(gateway), agent("read").name
    form = {"csrf": owner.csrf, "agent": name, "scope": ["observe", "control"]}
    owner.post(allow_path(gateway, pairing_code(client.authorize())), data=form)
    assert issued(client.redeem(sent_back(client.authorize())["code"]))["scope"] == "read"


def test_a_pairing_code_lapses(client, gateway, skip_ahead):
    code = pairing_code(client.authorize())
    skip_ahead(901)
    assert "No client is waiting" in signed_in(gateway).get("/pair", params={"user_code": code}).text
    fresh = pairing_code(client.authorize())
    assert fresh != code
    assert allow(gateway, fresh)


def test_a_client_that_asks_again_is_named_as_its_agent_but_not_picked(client, gateway):
    owner = signed_in(gateway)
    client.connect()
    again = owner.get(client.request(scope="read").url).text
    assert f"If this is {client.agent.name} asking again" in again
    assert " selected" not in again
    assert "asking again" not in owner.get(OAuthClient(gateway).request().url).text


@pytest.mark.parametrize("tunnel", [{"Host": "mac.example.com"}, {"X-Forwarded-For": "192.0.2.1"}])
def test_the_cookie_that_a_localhost_callback_receives_is_no_use_through_the_tunnel(start_gateway, page, tunnel):
    gateway, received = start_gateway(public_url="https://mac.example.com"), []
    local = gateway.settings.local_url
    page.goto(gateway.store.sign_in.new_link(local))
    with web_server(lambda request: received.append(request.headers["cookie"]) or (200, [], b"Hello")) as port:
        page.goto(f"http://localhost:{port}/callback")
    http = http_client(local, headers={"Cookie": received[0]})
    assert http.get("/sign-in/state").json() == {"signedIn": True}
    assert http.get("/sign-in/state", headers=tunnel).json() == {"signedIn": False}
