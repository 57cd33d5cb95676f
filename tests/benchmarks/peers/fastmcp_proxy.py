"""FastMCP as a proxy, at its fastest: one connected client that all requests share. `PORT WORKER…`"""

import asyncio
import sys

from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy


async def main(port, program, *arguments):
    async with Client(StdioTransport(program, list(arguments))) as client:
        options = {"host": "127.0.0.1", "port": int(port), "show_banner": False, "log_level": "error"}
        await create_proxy(client).run_http_async(json_response=True, **options)


asyncio.run(main(*sys.argv[1:]))
