import re

import pytest
import segno

from tests.support.agents import http_client
from tests.support.browser import sign_in
from tests.support.edge import edge
from tests.support.notes import ask_to_mail
from tests.support.owner import signed_in

NAVIGATE = {"Sec-Fetch-Mode": "navigate"}


def test_a_link_works_once_and_for_two_minutes(gateway, skip_ahead):
    client = http_client(gateway.url, headers=NAVIGATE)
    used, late = gateway.store.sign_in.new_link(gateway.url), gateway.store.sign_in.new_link(gateway.url)
    assert [client.get(used).status_code for _ in range(2)] == [303, 403]
    skip_ahead(121)
    assert client.get(late).status_code == 403


@pytest.mark.parametrize("headers", [{}, NAVIGATE | {"Sec-Purpose": "prefetch"}])
def test_a_preview_of_the_link_does_not_spend_it(gateway, headers):
    client, link = http_client(gateway.url), gateway.store.sign_in.new_link(gateway.url)
    assert "set-cookie" not in client.get(link, headers=headers).headers
    assert client.post("/sign-in", data={"link": link.partition("=")[2]}).status_code == 303


def test_ten_minutes_after_the_link_the_owner_can_deny_but_not_approve(gateway, agent, skip_ahead):
    owner, request = signed_in(gateway), ask_to_mail(agent())
    skip_ahead(601)
    refused = owner.post(f"{request.url}/approve", data={"csrf": owner.csrf})
    assert (refused.status_code, "mac-gateway open" in refused.text) == (403, True)
    assert owner.post(f"{request.url}/deny", data={"csrf": owner.csrf}).status_code == 303


def test_neither_a_get_nor_a_forged_form_approves(gateway, agent):
    owner, request = signed_in(gateway), ask_to_mail(agent())
    assert owner.get(request.url).status_code == 200
    assert owner.get(f"{request.url}/approve", params={"csrf": owner.csrf}).status_code == 405
    assert owner.post(f"{request.url}/approve", data={"csrf": signed_in(gateway).csrf}).status_code == 403
    foreign = {"Origin": "https://evil.example"}
    assert owner.post(f"{request.url}/approve", data={"csrf": owner.csrf}, headers=foreign).status_code == 403
    assert request.stored.status == "pending"


def test_signing_out_ends_the_session_on_the_server(gateway, agent):
    owner, request = signed_in(gateway), ask_to_mail(agent(), "Private words")
    cookies = dict(owner.cookies)
    owner.post("/sign-out", data={"csrf": owner.csrf})
    assert "Private words" not in http_client(gateway.url, cookies=cookies).get(request.url).text


def test_the_owner_can_sign_out_every_other_browser(own):
    here, there = signed_in(own), signed_in(own)
    here.post("/sign-out/others", data={"csrf": here.csrf})
    assert [client.get("/sign-in/state").json()["signedIn"] for client in (here, there)] == [True, False]


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/approvals/req_1?x=1", "/approvals/req_1?x=1")]
    + [(away, "/") for away in ("//example.com", "/\\example.com", "https://example.com", "/\t/example.com", "")],
)
def test_signing_in_leads_back_to_a_local_page_and_never_to_another_site(gateway, wanted, reached):
    link = gateway.store.sign_in.new_link(gateway.url).partition("=")[2]
    response = http_client(gateway.url).post("/sign-in", data={"link": link, "next": wanted})
    assert response.headers["location"] == reached


def test_a_sign_in_page_moves_on_once_a_link_is_used_in_another_tab(gateway, agent, page):
    page.goto(ask_to_mail(agent(), "Private words").url)
    sign_in(page.context.new_page(), gateway)
    page.evaluate("dispatchEvent(new Event('focus'))")
    page.get_by_text("Private words").wait_for()


PRIVATE = "/ /agents /agents/new /agents/1 /agents/1/edit /activity /activity.csv /activity.jsonl /status /devices"
PRIVATE += " /inbox/changes /push/key /approvals/{id} /approvals/{id}/card /approvals/{id}/changes"


def test_every_page_needs_the_cookie_and_has_strict_headers(gateway, agent):
    me, owner = agent(), signed_in(gateway)
    for path in PRIVATE.format(id=ask_to_mail(me).id).split():
        assert "Sign in with a passkey" in me.http.get(path).text, path
        response = owner.get(path)
        assert (response.status_code, "Sign in with a passkey" in response.text) == (200, False), path
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert (response.headers["cache-control"], response.headers["referrer-policy"]) == ("no-store", "no-referrer")


def test_a_link_for_an_https_address_sets_a_hardened_cookie(gateway):
    link = gateway.store.sign_in.new_link("https://mac.example.com").partition("=")[2]
    cookie = http_client(gateway.url).post("/sign-in", data={"link": link}).headers["set-cookie"]
    assert cookie.startswith("__Host-")
    assert {"HttpOnly", "Secure", "SameSite=lax", "Path=/"} <= set(cookie.split("; "))


def test_open_prints_the_public_link_on_its_own_line_and_as_a_qr_code(start_gateway, capsys):
    with edge() as tunnel:
        printed = start_gateway(public_url=tunnel.url).command("open", "--public").stdout
    (link,) = re.findall(rf"(?m)^ *({tunnel.url}/sign-in\S+)$", printed)
    segno.make(link, error="L").terminal(compact=True, border=2)
    assert capsys.readouterr().out in printed
