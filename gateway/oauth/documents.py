"""Client ID Metadata Documents and clients' published keys, cached."""

import asyncio
from typing import Any

from gateway import clock
from gateway.oauth import metadata
from gateway.oauth.fetch import Fetcher, FetchError
from gateway.oauth.refusals import Allowances, Refused
from gateway.store.clients import Client, Clients

FRESH_SECONDS = 3600
RETRY_SECONDS = 60
MAX_CACHED = 128


class Documents:
    def __init__(self, clients: Clients, allowances: Allowances) -> None:
        self.fetcher = Fetcher()
        self._clients = clients
        self._allowances = allowances
        self._cache: dict[str, tuple[float, asyncio.Task[dict[str, Any] | FetchError]]] = {}

    async def load(self, client_id: str, *, for_owner: bool = False) -> None:
        """Stores the client that a URL describes. Any other kind of id is left alone."""
        if not client_id.lower().startswith(("https://", "http://")):
            return
        known = self._clients.get(client_id)
        try:
            document = await self._get(client_id, FRESH_SECONDS, for_owner or bool(known and known.allowed))
        except Refused:
            if known is None:
                raise
            return  # The strangers' allowance is used up, and a flow under way goes on with the stored copy.
        if isinstance(document, FetchError):
            raise Refused("invalid_client", f"The client's metadata document could not be fetched: {document}.")
        described = metadata.of_document(client_id, document)
        if known is None or known.metadata != described:
            self._clients.save(client_id, described)

    async def keys(self, client: Client, key_id: object) -> dict[str, Any] | None:
        url = client.metadata.jwks_uri
        if client.metadata.jwks or not url:
            return client.metadata.jwks
        keys = await self._get(url, FRESH_SECONDS, client.allowed)
        if isinstance(keys, dict) and key_id is not None and not _has_key(keys, key_id):
            keys = await self._get(url, RETRY_SECONDS, client.allowed)
        if isinstance(keys, FetchError):
            # Not invalid_client, on which a client throws its tokens away.
            message = f"The client's keys could not be fetched: {keys}."
            raise Refused("temporarily_unavailable", message, 503, RETRY_SECONDS)
        return keys

    async def _get(self, url: str, seconds: float, free: bool) -> dict[str, Any] | FetchError:
        """Requests share a fetch that is under way, and a failure is remembered for a minute."""
        fetched_at, task = self._cache.get(url, (0, None))
        if task and task.done() and isinstance(task.result(), FetchError):
            seconds = RETRY_SECONDS
        if task is None or not 0 <= clock.now() - fetched_at < seconds:
            if not free:
                self._allowances.charge("document fetches")
            task = asyncio.create_task(self._fetch(url))
            self._cache.pop(url, None)
            self._cache[url] = clock.now(), task
            if len(self._cache) > MAX_CACHED:
                del self._cache[next(iter(self._cache))]
        return await asyncio.shield(task)

    async def _fetch(self, url: str) -> dict[str, Any] | FetchError:
        try:
            return await self.fetcher.get(url)
        except FetchError as error:
            return error


def _has_key(keys: dict[str, Any], key_id: object) -> bool:
    listed = keys.get("keys")
    return isinstance(listed, list) and any(isinstance(key, dict) and key.get("kid") == key_id for key in listed)
