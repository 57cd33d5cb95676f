"""`connect`: what to type or paste into each MCP client."""

import json
import re
import shlex
from collections.abc import Callable

from gateway.cli.common import Commands, Options, command, open_store
from gateway.errors import OwnerError, suggest
from gateway.home import server_is_running, state_folder
lazy from gateway.settings import load_settings


def _servers(name: str, **server: object) -> str:
    return json.dumps({"mcpServers": {name: server}}, indent=2)


def _vscode(name: str, url: str) -> str:
    return f"code --add-mcp {shlex.quote(json.dumps({'name': name, 'type': 'http', 'url': url}))}"


def _n8n(name: str, url: str) -> str:
    return (
        f"Add an MCP Client Tool node, with:\n\n  Endpoint:          {url}\n  Server Transport:  HTTP Streamable\n"
        "  Authentication:    MCP OAuth2, with dynamic client registration\n\n"
        "Where n8n is served over plain http on another host, choose Bearer Auth instead, with a token from:\n\n"
        "  mac-gateway token create n8n --scope observe control"
    )


CLIENTS: dict[str, Callable[[str, str], str]] = {
    "claude-ai": lambda name, url: (
        "Open https://claude.ai/customize/connectors, choose +, then Add custom connector:\n\n"
        f"  Name:  {name}\n  URL:   {url}\n\nLeave the OAuth client id and secret empty, then choose Connect.\n"
        "On a Team or Enterprise plan, an Owner first adds it in Organization settings > Connectors."
    ),
    "chatgpt": lambda name, url: (
        "Open https://chatgpt.com/plugins, choose +, then Add custom MCP server:\n\n"
        f"  Name:            {name}\n  Server URL:      {url}\n  Authentication:  OAuth\n\n"
        "Accept the warning, choose Create as a plugin, and install it."
    ),
    "claude-code": lambda name, url: (
        f"claude mcp add --transport http --scope user {name} {shlex.quote(url)}\nclaude mcp login {name}"
    ),
    "codex": lambda name, url: (
        f"codex mcp add {name} --url {shlex.quote(url)}\n# If that does not open a browser: codex mcp login {name}"
    ),
    "cursor": lambda name, url: f"Add this to ~/.cursor/mcp.json, and restart Cursor:\n\n{_servers(name, url=url)}",
    "vscode": _vscode,
    "gemini-cli": lambda name, url: (
        f"gemini mcp add --transport http --scope user {name} {shlex.quote(url)}\n"
        f"# Then, in Gemini CLI: /mcp auth {name}"
    ),
    "n8n": _n8n,
    "stdio": lambda name, url: (
        "For a client that only starts local servers, add this to its configuration. It needs Node.js.\n\n"
        + _servers(name, command="npx", args=["-y", "mcp-remote", url])
    ),
}
_HOSTED = ("claude-ai", "chatgpt")
_SPELLINGS = {re.sub("[^a-z0-9]", "", name): name for name in CLIENTS} | {
    "claude": "claude-ai",
    "claudedesktop": "claude-ai",
    "gemini": "gemini-cli",
    "visualstudiocode": "vscode",
    "mcpremote": "stdio",
}


def add_commands(commands: Commands) -> None:
    parser = command(commands, "connect", connect)
    parser.add_argument("client", metavar="CLIENT", nargs="+", help=f"one of: {', '.join(CLIENTS)}")
    parser.add_argument("--name", default="mac", help="what the client calls this gateway (default: mac)")


def connect(options: Options) -> None:
    """Print the command or configuration that connects an MCP client."""
    typed = " ".join(options.client)
    client = _SPELLINGS.get(re.sub("[^a-z0-9]", "", typed.lower()))
    if client is None:
        close = suggest(typed.lower(), list(CLIENTS))
        raise OwnerError(f"There are no steps for {typed[:40]!r}.{close} Choose from: {', '.join(CLIENTS)}.")
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", options.name):
        raise OwnerError("--name takes letters, digits, - and _, which is all that some clients accept.")
    url = _url()
    print(CLIENTS[client](options.name, f"{url}/mcp"))
    if client in _HOSTED and not url.startswith("https:"):
        print("\n# This client calls from the internet, and cannot reach that address. Set `public_url` first.")
    print("\n# A browser then asks for your consent. If it shows a pairing code, run this on the Mac:")
    print("#   mac-gateway agents allow CODE --scope observe control")


def _url() -> str:
    """The running server's address, which a flag may have set, or else the one in the settings."""
    if server_is_running(state_folder()):
        with open_store() as store:
            if url := store.state.get("url"):
                return url
    return load_settings().url
