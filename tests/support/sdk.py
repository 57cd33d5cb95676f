"""The official Python client, over real HTTP."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

ERAS = ["legacy", "2026-07-28"]


@asynccontextmanager
async def sdk_client(agent, mode, **options):
    async with httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {agent.token}"}, timeout=60, trust_env=False
    ) as http:
        transport = streamable_http_client(f"{agent.gateway.url}/mcp", http_client=http)
        async with Client(transport, mode=mode, **options) as client:
            yield client


def run(coroutine):
    """In another thread, since Playwright may hold this one's event loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def sdk_call(agent, mode, tool, **arguments):
    async def call():
        async with sdk_client(agent, mode) as client:
            return await client.call_tool(tool, arguments)

    return run(call())
