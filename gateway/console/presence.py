"""Proof that the owner is here: a passkey's signature over a one-time challenge that names what is being done."""

import asyncio
import base64
import hmac
import re
import secrets
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

import orjson
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
lazy import webauthn

from gateway import clock
from gateway.store.passkeys import Passkey, Passkeys
from gateway.store.sign_in import Session

CHALLENGE_SECONDS = 300
_STAMP = 24
"""The bytes of a challenge before its seal: its deadline, then a nonce."""


def about_form(session: Session, address: str, form: FormData) -> object:
    """What a signature for a form covers. Browsers rewrite line ends when they submit one."""
    fields = [(name, re.sub("\r\n?", "\n", str(value))) for name, value in form.multi_items() if name != "signature"]
    return "form", session.secret, address, fields


def encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def decode(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")


class Presence:
    """A challenge carries its own seal, and is remembered only once a passkey has signed it.

    So strangers can ask for any number, and neither fill memory nor push the owner's out. A restart voids them all.
    """

    def __init__(self, passkeys: Passkeys) -> None:
        self._passkeys = passkeys
        self._key = secrets.token_bytes(32)
        self._spent: set[bytes] = set()

    def challenge(self, subject: object) -> str:
        stamp = int(clock.now() + CHALLENGE_SECONDS).to_bytes(8) + secrets.token_bytes(_STAMP - 8)
        return encode(self._sealed(stamp, subject))

    async def verify(self, signature: str, subject: object, origins: Sequence[str]) -> tuple[Passkey, str]:
        """The passkey that signed for `subject`, and at which of `origins`."""
        credential_id, challenge, origin = self._claims(signature, subject, origins)
        passkey = self._passkeys.get(credential_id)
        if passkey is None or passkey.host != urlsplit(origin).hostname:
            raise _refusal("it is not enrolled here")

        def check() -> int:
            verified = webauthn.verify_authentication_response(
                **_expected(signature, challenge, origin),
                credential_public_key=passkey.public_key,
                credential_current_sign_count=passkey.sign_count,
            )
            return int(verified.new_sign_count)

        if not self._passkeys.used(passkey, await self._spend(challenge, check)):
            raise _refusal("it has been removed")
        return passkey, origin

    async def created(self, credential: str, subject: object, session: Session, name: str) -> Passkey:
        """The new passkey in a browser's answer to a challenge for `subject`."""
        _, challenge, origin = self._claims(credential, subject, [session.origin])
        expected = _expected(credential, challenge, origin)
        made = await self._spend(challenge, lambda: webauthn.verify_registration_response(**expected))
        return Passkey(
            encode(made.credential_id), session.host, name, made.credential_public_key, made.sign_count, clock.now()
        )

    def _sealed(self, stamp: bytes, subject: object) -> bytes:
        return stamp + hmac.digest(self._key, stamp + orjson.dumps(subject), "sha256")

    def _claims(self, answer: str, subject: object, origins: Sequence[str]) -> tuple[str, bytes, str]:
        """The credential, challenge and origin that an answer names, if the last two are ours."""
        try:
            credential = orjson.loads(answer)
            client = orjson.loads(decode(credential["response"]["clientDataJSON"]))
            credential_id, challenge, origin = str(credential["id"]), decode(client["challenge"]), client["origin"]
        except ValueError, KeyError, TypeError:
            raise _refusal("the browser's answer cannot be read") from None
        if origin not in origins or client.get("crossOrigin"):
            raise _refusal("it was used at another address")
        if not hmac.compare_digest(challenge, self._sealed(challenge[:_STAMP], subject)):
            raise _refusal("it signed something else")
        self._require_live(challenge)
        return credential_id, challenge, origin

    def _require_live(self, challenge: bytes) -> None:
        if _is_late(challenge) or challenge in self._spent:
            raise _refusal("its signature has been used or has expired")

    async def _spend[T](self, challenge: bytes, check: Callable[[], T]) -> T:
        def work() -> T:
            try:
                return check()
            except (webauthn.helpers.exceptions.WebAuthnException, ValueError, KeyError, TypeError) as error:
                raise _refusal(str(error).rstrip(".")) from None

        result = await asyncio.to_thread(work)
        # Again, because a copy of this answer may have been checked meanwhile.
        self._require_live(challenge)
        self._spent = {spent for spent in self._spent if not _is_late(spent)} | {challenge}
        return result


def _expected(answer: str, challenge: bytes, origin: str) -> dict[str, Any]:
    return {
        "credential": answer,
        "expected_challenge": challenge,
        "expected_origin": origin,
        "expected_rp_id": urlsplit(origin).hostname,
        "require_user_verification": True,
    }


def _is_late(challenge: bytes) -> bool:
    return int.from_bytes(challenge[:8]) <= clock.now()


def _refusal(why: str) -> HTTPException:
    return HTTPException(403, f"The passkey was not accepted: {why}. Nothing was changed. Go back and try again.")
