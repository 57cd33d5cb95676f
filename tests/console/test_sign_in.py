import pytest

from tests.support.agents import http_client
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
