"""Settings, from flags, `MAC_GATEWAY_*` variables and `config.toml`, in that order."""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict

from gateway.disk import is_there
from gateway.errors import OwnerError, suggest
from gateway.home import state_folder

PREFIX = "MAC_GATEWAY_"
ICLOUD_DRIVE = "~/Library/Mobile Documents/com~apple~CloudDocs"
FILE_ROOTS = ("~/Desktop", "~/Documents", "~/Downloads", "~/Pictures", "~/Movies", "~/Music", ICLOUD_DRIVE)


def _split(value: object) -> object:
    """A variable holds a list as JSON, or with commas between the items."""
    if not isinstance(value, str):
        return value
    return json.loads(value) if value.lstrip().startswith("[") else [item for item in value.split(",") if item.strip()]


def origin(url: str) -> str:
    parts = urlsplit(url.strip())
    if not parts.hostname or parts.scheme not in ("http", "https"):
        raise ValueError("it should be an address such as https://mac.example.com")
    if parts.scheme == "http" and parts.hostname not in ("localhost", "127.0.0.1"):
        raise ValueError("it should use https, or tokens would cross the network in the clear")
    if parts.path.rstrip("/") not in ("", "/mcp") or parts.query or parts.fragment or parts.username:
        raise ValueError("it should name only a host, with no path, query or user name")
    port = "" if parts.port in (None, {"http": 80, "https": 443}[parts.scheme]) else f":{parts.port}"
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname.encode("idna").decode()
    return f"{parts.scheme}://{host}{port}"


def _folders(typed: tuple[str, ...]) -> tuple[str, ...]:
    folders = tuple(folder.strip() for folder in typed)
    if not all(f"{folder}/".startswith(("~/", "/")) and folder and "\0" not in folder for folder in folders):
        raise ValueError("each folder should start with ~/ or /")
    return folders


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    return value


Listed = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]
Origin = Annotated[str, AfterValidator(origin)]
Whole = Annotated[int, BeforeValidator(_not_boolean)]


class RateLimit(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    global_per_min: Whole = Field(default=30, ge=1)
    protected_per_min: Whole = Field(default=5, ge=0)


class Permissions(BaseModel):
    """The policy keys, which are those of apple-mcp-server's `permissions.json`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    blocked: Listed = ()
    protected: Listed = ()
    unprotected: Listed = ()
    unblocked: Listed = ()
    rate_limit: RateLimit = RateLimit()
    dry_run: bool = False


class Settings(BaseSettings, Permissions):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_nested_delimiter="__", env_ignore_empty=True, frozen=True)

    home: Path
    port: Whole = Field(default=8765, ge=0, le=65535)
    public_url: Origin | None = None
    cors_origins: Annotated[tuple[Origin, ...], NoDecode, BeforeValidator(_split)] = ()
    enable_unsafe: bool = False
    permissions_file: Path | None = None
    file_roots: Annotated[Listed, AfterValidator(_folders)] = FILE_ROOTS
    audit_days: Whole = Field(default=90, ge=1)

    @property
    def local_url(self) -> str:
        # Not 127.0.0.1: a passkey needs a host name.
        return f"http://localhost:{self.port}"

    @property
    def url(self) -> str:
        """Where agents and an owner who is away reach the gateway."""
        return self.public_url or self.local_url

    @property
    def fingerprint(self) -> str:
        """Tells whether a running gateway has these settings."""
        return hashlib.sha256(self.model_dump_json(exclude={"home"}).encode()).hexdigest()


def load_settings(home: Path | None = None, **flags: object) -> Settings:
    home = home or state_folder()
    _check_variables()
    config = home / "config.toml"
    layers: dict[str, Mapping[str, Any]] = {
        str(config): _read(config, tomllib.loads) if _is_named(config) else {},
        "the environment": EnvSettingsSource(Settings)() | {"home": home},
        "the command line": {name: value for name, value in flags.items() if value is not None},
    }
    if "home" in layers[str(config)]:
        raise OwnerError(f"{config}: home cannot be set here. Set {PREFIX}HOME instead.")
    settings = _validate(layers)
    if settings.permissions_file is None:
        return settings
    path = home / settings.permissions_file.expanduser()
    values = _read(path, lambda text: json.loads(text, object_pairs_hook=_without_repeats))
    try:
        imported = Permissions.model_validate(values)
    except ValidationError as error:
        raise OwnerError(_explain(error, {str(path): values}, Permissions)) from None
    # The lists add up, so that a line in config.toml never drops a restriction that the file makes.
    names = ("blocked", "protected", "unprotected", "unblocked")
    lists = {name: getattr(imported, name) + getattr(settings, name) for name in names}
    return _validate({str(path): imported.model_dump(exclude_unset=True), **layers, "": lists})


def _validate(layers: Mapping[str, Mapping[str, Any]]) -> Settings:
    """Later layers win. A table such as `rate_limit` is merged key by key."""
    merged: dict[str, Any] = {}
    for layer in layers.values():
        for key, value in layer.items():
            both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
            merged[key] = merged[key] | value if both_tables else value
    try:
        # As keywords, a stray key such as `_env_file` would be taken for one of pydantic-settings' options.
        if stray := [key for key in merged if key.startswith("_")]:
            raise OwnerError(f"config.toml: there is no setting {stray[0]!r}.")
        return Settings(**merged)
    except ValidationError as error:
        raise OwnerError(_explain(error, layers, Settings)) from None


def _is_named(config: Path) -> bool:
    """Also where it is a link that leads nowhere, since the defaults would drop the owner's restrictions."""
    try:
        return is_there(config, follow_symlinks=False)
    except OSError as error:
        raise OwnerError(f"{config} cannot be read: {error}") from None


def _read(path: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        values = parse(text)
    except UnicodeDecodeError:
        raise OwnerError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, json.JSONDecodeError) as error:
        number = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1].strip(" \t")[:200] if number else ""
        # In ASCII, so that a curly quote or a no-break space shows.
        shown = f" That line is {line!a}." if line else "" if text.strip() else " It is empty."
        raise OwnerError(f"{path} cannot be read: {error}.{shown}") from None
    except (OSError, ValueError) as error:
        raise OwnerError(f"{path} cannot be read: {error}") from None
    if not isinstance(values, dict):
        raise OwnerError(f"{path} should hold one object of settings.")
    return values


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise ValueError(f"the key {repeated[0]!r} appears twice")
    return dict(pairs)


def setting_names(model: type[BaseModel] = Settings) -> Iterator[str]:
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from (f"{name}.{inner}" for inner in setting_names(type(field.default)))
        else:
            yield name


def _check_variables() -> None:
    """pydantic-settings passes over variables that it does not know, and a mistyped one must not pass."""
    known = [PREFIX + name.replace(".", "__").upper() for name in setting_names()]
    for variable in os.environ:
        if variable.upper().startswith(PREFIX) and variable.upper() not in known:
            raise OwnerError(f"The variable {variable} is not a setting.{suggest(variable.upper(), known)}")


def _explain(error: ValidationError, layers: Mapping[str, Mapping[str, Any]], model: type[BaseModel]) -> str:
    lines = []
    for each in error.errors():
        key = ".".join(map(str, each["loc"]))
        source = next((name for name in reversed(list(layers)) if each["loc"][0] in layers[name]), "config.toml")
        if each["type"] == "extra_forbidden":
            lines.append(f"{source}: there is no setting {key!r}.{suggest(key, list(setting_names(model)))}")
        else:
            reason = each["msg"].removeprefix("Value error, ").replace("a valid tuple", "a list")
            lines.append(f"{source}: {key} cannot be {each['input']!r}: {reason}.")
    return "\n".join(lines)
