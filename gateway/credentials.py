"""The gateway's secrets: made with one prefix, stored only as hashes, and removed from whatever leaves."""

import hashlib
import re
import secrets

PREFIX = "mgw_"
_SECRET = re.compile(PREFIX.encode() + rb"[0-9a-f]{8,}")


def new_secret() -> str:
    return PREFIX + secrets.token_hex(32)


def new_id(kind: str) -> str:
    """A name for something, which authorizes nothing."""
    return f"{kind}_{secrets.token_hex(8)}"


def is_id(kind: str, text: str) -> bool:
    return re.fullmatch(f"{kind}_[0-9a-f]{{16}}", text) is not None


def digest(secret: str) -> bytes:
    # A plain hash is enough: 256 random bits leave nothing to guess.
    return hashlib.sha256(secret.encode()).digest()


def redact(data: bytes) -> bytes:
    return _SECRET.sub(b"[secret removed]", data)
