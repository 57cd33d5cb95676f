"""The settings as the service will see them, and changing config.toml without losing the owner's comments."""

import os
from pathlib import Path

import tomlkit

from gateway.disk import is_there
from gateway.errors import OwnerError
from gateway.home import state_folder
from gateway.install import launchd
from gateway.install.steps import Steps
from gateway.settings import PREFIX, Settings, load_settings
from gateway.store import Store


def service_home() -> Path:
    home = state_folder()
    if "SUDO_USER" in os.environ:
        raise OwnerError("Run this without sudo. The gateway runs as you, in your own session.")
    if (served := launchd.served_home()) and served.resolve() != home.resolve():
        raise OwnerError(f"The installed service uses {served}, not {home}. Set {PREFIX}HOME to that.")
    if (home / "gateway.db").exists():
        with Store(home) as store:
            if store.state.get("kind") == "demo":
                raise OwnerError(f"{home} holds the demo's state, and the two never mix. Unset {PREFIX}HOME.")
    return home


def service_settings() -> Settings:
    settings = load_settings(service_home())
    for variable, value in os.environ.items():
        if value and variable.upper().startswith(PREFIX) and variable != f"{PREFIX}HOME":
            raise OwnerError(f"The service would not see {variable}. Move it to {settings.home / 'config.toml'}.")
    if settings.port == 0:
        raise OwnerError(f"{settings.home / 'config.toml'}: port cannot be 0, since a service needs a fixed one.")
    return settings


def set_public_url(steps: Steps, home: Path, url: str | None) -> None:
    path = home / "config.toml"
    text = path.read_bytes().decode("utf-8-sig") if is_there(path) else ""
    document = tomlkit.parse(text)
    if url is None:
        document.pop("public_url", None)
    elif "public_url" in document:
        document["public_url"] = url
    else:
        # At the top, where it parts no comment from the line that it is about.
        newline = "\r\n" if "\r\n" in text else "\n"
        document = tomlkit.parse(f"public_url = {tomlkit.item(url).as_string()}{newline}{text}")
    if document.as_string() != text:
        steps.write(path, document.as_string().encode())
