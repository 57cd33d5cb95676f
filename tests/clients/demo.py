"""Runs `mac-gateway` cut off from the internet. Two files in its state folder stand in for what is missing.

`document.json` is served as any Client ID Metadata Document. While `token` exists, it is added to each request,
because the conformance suite cannot send one.
"""

import sys

import httpx2

from gateway.cli import main
from gateway.home import state_folder
from gateway.oauth import documents
from gateway.oauth.fetch import Fetcher
from gateway.protocol.front import Front

front = Front.__call__


async def with_token(self, scope, receive, send):
    if (token := state_folder() / "token").exists():
        scope["headers"] = [*scope["headers"], (b"authorization", b"Bearer " + token.read_bytes())]
    await front(self, scope, receive, send)


async def resolve(host):
    return ["93.184.215.14"]


def answer(request):
    return httpx2.Response(200, stream=httpx2.ByteStream((state_folder() / "document.json").read_bytes()))


Front.__call__ = with_token
documents.Fetcher = lambda: Fetcher(resolve, lambda: httpx2.MockTransport(answer))
sys.exit(main())
