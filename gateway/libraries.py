"""Loads only as much of the large libraries as the server uses."""

import sys
from importlib import import_module

from pydantic import BaseModel

_PARTLY_USED = (
    "mcp.server.lowlevel.server",
    "mcp.server.sse",
    "mcp.server.streamable_http_manager",
    "pydantic_settings.sources",
    "uvicorn",
)


def load_sparingly() -> None:
    """Has an effect only before they are first imported, and leaves every other import and model as it was."""
    # The SDK declares some 500 models, of which a server meets a few dozen. Each is now built at its first use.
    BaseModel.model_config["defer_build"] = True
    try:
        import_module("mcp_types.methods")
    finally:
        del BaseModel.model_config["defer_build"]
    # These would bring in the SDK's client, its second kind of server, and every source of settings.
    mode = sys.get_lazy_imports()
    sys.set_lazy_imports("all")
    try:
        for name in _PARTLY_USED:
            import_module(name)
    finally:
        sys.set_lazy_imports(mode)
