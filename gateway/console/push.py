"""Web Push: a message encrypted for one browser (RFC 8291), handed to its maker's service (RFC 8030, 8292)."""

import asyncio
import re
from collections.abc import Callable, Mapping
from importlib import import_module

import orjson
lazy import http_ece
lazy import httpx2
lazy from cryptography.hazmat.primitives.asymmetric import ec
lazy from joserfc import jwt
lazy from joserfc.jwk import ECKey

from gateway import clock
from gateway.console.presence import decode, encode
from gateway.errors import OwnerError
from gateway.settings import Settings
from gateway.store import Store
from gateway.store.subscriptions import Subscription

SECONDS = 10
_ENDPOINT = re.compile(
    r"https://(?:fcm\.googleapis\.com|jmt17\.google\.com"
    r"|[a-z0-9-]+\.(?:push\.apple\.com|push\.services\.mozilla\.com|notify\.windows\.com))/[!-~]{1,2000}"
)
"""The browsers' own services. Any other address would let a cookie make the Mac send requests anywhere."""

Message = Mapping[str, str]


class Push:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        # Apple's service refuses a contact at localhost.
        self._contact = settings.url if settings.url.startswith("https:") else "mailto:owner@example.com"
        self.transport: httpx2.AsyncBaseTransport | None = None

    def public_key(self) -> str:
        numbers = self._key().as_dict(private=False)
        return encode(b"\x04" + decode(str(numbers["x"])) + decode(str(numbers["y"])))

    def subscribe(self, endpoint: str, p256dh: str, auth: str, origin: str, name: str) -> None:
        if not _ENDPOINT.fullmatch(endpoint):
            raise OwnerError("That address is not the push service of Apple, Google, Microsoft or Mozilla.")
        try:
            public_key, secret = decode(p256dh), decode(auth)
            ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), public_key)
        except ValueError:
            secret = b""
        if len(secret) != 16:
            raise OwnerError("The browser's keys for notifications cannot be read.")
        self._store.subscriptions.add(endpoint, public_key, secret, origin, name)

    async def send(self, message_for: Callable[[str], Message], seconds: int) -> None:
        """Tries each subscription once, and notes how it went. `message_for` is given the console's address."""
        if subscriptions := self._store.subscriptions.all():
            async with await asyncio.to_thread(self._client) as client:
                key = self._key()
                await asyncio.gather(
                    *(self._deliver(client, key, each, message_for(each.origin), seconds) for each in subscriptions)
                )

    def _client(self) -> httpx2.AsyncClient:
        import_module("joserfc.jwk")  # Here, off the event loop.
        return httpx2.AsyncClient(transport=self.transport, timeout=SECONDS)

    def _key(self) -> ECKey:
        if (kept := self._store.state.get("push_key")) is None:
            kept = ECKey.generate_key("P-256").as_pem(private=True).decode()
            self._store.state.set("push_key", kept)
        return ECKey.import_key(kept)

    async def _deliver(
        self, client: httpx2.AsyncClient, key: ECKey, to: Subscription, message: Message, seconds: int
    ) -> None:
        token, body = await asyncio.to_thread(self._seal, key, to, message)
        headers = {
            "Authorization": f"vapid t={token}, k={self.public_key()}",
            "Content-Encoding": "aes128gcm",
            "TTL": str(seconds),
            "Urgency": "high",
            # The service keeps only the latest for a device that is offline.
            "Topic": "requests",
        }
        try:
            status = (await client.post(to.endpoint, content=body, headers=headers)).status_code
        except httpx2.HTTPError as error:
            return self._store.subscriptions.note(to, f"Its push service was not reached ({type(error).__name__}).")
        if status in (404, 410):
            return self._store.subscriptions.remove(to.id, "The push service says that {name} takes no more.")
        return self._store.subscriptions.note(to, None if status < 300 else f"Its push service answered {status}.")

    def _seal(self, key: ECKey, to: Subscription, message: Message) -> tuple[str, bytes]:
        claims = {"aud": "/".join(to.endpoint.split("/")[:3]), "exp": int(clock.now()) + 3600, "sub": self._contact}
        once = ec.generate_private_key(ec.SECP256R1())
        body = http_ece.encrypt(orjson.dumps(message), private_key=once, dh=to.public_key, auth_secret=to.auth)
        return jwt.encode({"alg": "ES256"}, claims, key), body
