import asyncio
import json
import os
import queue

import http_ece
import httpx2
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from gateway.console import notifier
from gateway.console.presence import decode, encode
from tests.support.browser import sign_in
from tests.support.notes import ask_to_mail
from tests.support.owner import signed_in

SERVICE = "https://web.push.apple.com"


class Phone:
    """A browser's keys, and a mock of its push service. The mock replaces the transport, so nothing is connected to."""

    def __init__(self, gateway):
        self.key, self.auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        point = self.key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        self.fields = {"endpoint": f"{SERVICE}/sample", "p256dh": encode(point), "auth": encode(self.auth)}
        self.requests, self.status, self.released = queue.Queue(), 201, None
        self.owner = signed_in(gateway)
        gateway.app.site.push.transport = httpx2.MockTransport(self._receive)

    async def _receive(self, request):
        self.requests.put(request)
        if self.released:
            await self.released.wait()
        if self.status is None:
            raise httpx2.ConnectError("Refused")
        return httpx2.Response(self.status)

    def post(self, path, **fields):
        return self.owner.post(path, data={"csrf": self.owner.csrf, **fields}, follow_redirects=True)

    def subscribe(self, **changes):
        return self.post("/push", **self.fields | changes)

    def message(self):
        self.request = self.requests.get(timeout=20)
        return json.loads(http_ece.decrypt(self.request.content, private_key=self.key, auth_secret=self.auth))


@pytest.fixture
def phone(own):
    return Phone(own)


@pytest.fixture
def brisk(monkeypatch):
    monkeypatch.setattr(notifier, "LULL_SECONDS", 0.01)


def eventually(gateway, condition):
    async def poll():
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    gateway.on_loop(poll)
    return condition()


def test_a_push_decrypts_to_the_requests_link_and_holds_nothing_private(own, phone, brisk):
    phone.subscribe()
    request = ask_to_mail(own.agent(name="Pusher"), "Private words")
    assert phone.message() == {"title": "Approval needed", "body": "Pusher is waiting for you.", "url": request.url}
    headers = phone.request.headers
    token, key = (part.strip()[2:] for part in headers["authorization"].removeprefix("vapid ").split(","))
    assert key == phone.owner.get("/push/key").json()["key"]
    signer = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), decode(key))
    assert jwt.decode(token, jwt.Key.load(signer, "ES256"), ["ES256"], audience=SERVICE)["sub"]
    assert (headers["content-encoding"], headers["ttl"]) == ("aes128gcm", "1800")


def test_a_burst_becomes_one_notification(own, phone, monkeypatch):
    phone.subscribe()
    me = own.agent()
    requests = [ask_to_mail(me, f"Number {number}") for number in range(4)]
    message = phone.message()
    assert (message["body"], message["url"]) == ("4 requests are waiting for you.", f"{own.url}/")
    monkeypatch.setattr(notifier, "LULL_SECONDS", 0.01)
    for request in requests:
        request.deny()
    later = ask_to_mail(me, "Later")
    assert phone.message()["url"] == later.url


def test_calls_are_answered_while_a_push_service_hangs(own, phone, brisk):
    phone.subscribe()
    me, phone.released = own.agent(), asyncio.Event()
    ask_to_mail(me, "First")
    phone.message()
    assert ask_to_mail(me, "Second").approve()["status"] == "ok"
    own.on_loop(phone.released.set)


@pytest.mark.parametrize(
    ("status", "told", "kept"),
    [(201, "took the test", 1), (500, "answered 500", 1), (None, "not reached", 1), (410, "Notify this device", 0)],
)
def test_the_owner_sees_how_a_push_went_and_a_dead_subscription_is_dropped(own, phone, status, told, kept):
    phone.subscribe()
    phone.status = status
    assert told in phone.post("/push/test").text
    assert len(own.store.subscriptions.all()) == kept


@pytest.mark.parametrize(
    "change",
    [
        {"endpoint": "http://web.push.apple.com/a"},
        {"endpoint": "https://push.example.com/a"},
        {"endpoint": "https://web.push.apple.com.example.com/a"},
        {"endpoint": "https://web.push.apple.com@example.com/a"},
        {"endpoint": "https://example.com/.push.apple.com/a"},
        {"p256dh": "AAAA"},
        {"auth": "é"},
    ],
)
def test_only_a_browsers_push_service_with_sound_keys_is_accepted(own, phone, change):
    assert phone.subscribe(**change).status_code == 409
    assert own.store.subscriptions.all() == []


def test_the_mac_shows_a_notification_that_opens_the_request(own, brisk):
    request = ask_to_mail(own.agent(name="Local"), "Private words")

    def banners():
        shown = own.world.read("notices")["banners"]
        return [banner for banner in shown if banner["informativeText"] == "Local is waiting for you."]

    (banner,) = eventually(own, banners)
    assert "Private words" not in str(banner)
    with own.world.edit("notices") as notices:
        notices["banners"][-1]["clicked"] = True
    assert eventually(own, lambda: own.world.read("opened"))[-1]["urls"] == [request.url]


def test_the_web_app_subscribes_and_its_worker_shows_what_is_pushed(own, phone, page):
    page.context.grant_permissions(["notifications"])
    sign_in(page, own)
    page.goto(f"{own.url}/devices")
    # The browser's own `subscribe` would call its maker's service.
    stand_in = """({ endpoint, ...keys }) => {
        PushManager.prototype.getSubscription = async () => null;
        PushManager.prototype.subscribe = async () => ({ endpoint, toJSON: () => ({ keys }) });
    }"""
    page.evaluate(stand_in, phone.fields)
    with page.context.expect_event("serviceworker") as started:
        page.get_by_role("button", name="Notify this device").click()
    page.get_by_role("button", name="Send a test").click()
    message = phone.message()
    push = """(data) => new Promise((shown) => {
        registration.showNotification = async (title, options) => shown([title, options.data]);
        dispatchEvent(new PushEvent("push", { data }));
    })"""
    assert started.value.evaluate(push, json.dumps(message)) == ["A test", f"{own.url}/"]
    manifest = page.context.new_cdp_session(page).send("Page.getAppManifest")
    assert (manifest["errors"], json.loads(manifest["data"])["display"]) == ([], "standalone")
