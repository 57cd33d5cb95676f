"""OAuth errors of our own, and the allowances past which a request gets one."""

import math
import re
from collections import defaultdict, deque

from authlib.oauth2 import OAuth2Error

from gateway import clock

PER_MINUTE = {"registrations": 120, "requests to connect": 120, "document fetches": 30, "tokens for this agent": 60}


class Refused(OAuth2Error):
    def __init__(self, error: str, description: str, status: int = 400, retry_after: int | None = None) -> None:
        # RFC 6749 allows only these characters, and a description can quote a client's text.
        super().__init__(re.sub(r"[^ !#-\[\]-~]", "?", description[:300]), status_code=status, error=error)
        self.retry_after = retry_after

    def get_headers(self) -> list[tuple[str, str]]:
        return super().get_headers() + ([("Retry-After", str(self.retry_after))] if self.retry_after else [])


class Allowances:
    """Sliding minutes. Strangers cannot be told apart, so they share theirs, and nothing else draws on those."""

    def __init__(self) -> None:
        self._used: defaultdict[tuple[str, int | None], deque[float]] = defaultdict(deque)

    def charge(self, kind: str, agent_id: int | None = None) -> None:
        now, used = clock.now(), self._used[kind, agent_id]
        while used and not now - 60 < used[0] <= now:
            used.popleft()
        if len(used) >= PER_MINUTE[kind]:
            wait = math.ceil(used[0] + 60 - now)
            raise Refused("temporarily_unavailable", f"Too many {kind}. Try again in {wait} seconds.", 429, wait)
        used.append(now)
