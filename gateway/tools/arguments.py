"""An action's arguments: read from its function's signature, validated, and described."""

import inspect
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Annotated, Any

from pydantic import ConfigDict, Field, ValidationError, create_model

from gateway.errors import CallError

Name = Annotated[str, Field(min_length=1, max_length=1000)]
"""A name, title, id, query or path."""
Text = Annotated[str, Field(max_length=200_000)]
"""A body of text."""

_CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False, protected_namespaces=())
_LISTED = ("type", "enum", "minimum", "exclusiveMinimum", "maximum", "description", "items", "properties", "required")


class Signature:
    """The parameters of a handler, after its first. A trailing underscore or a `Field` alias renames one."""

    def __init__(self, handler: Callable[..., object]) -> None:
        parameters = list(inspect.signature(handler).parameters.values())[1:]
        fields: dict[str, Any] = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default) for each in parameters
        }
        config = ConfigDict(**_CONFIG, alias_generator=lambda name: name.rstrip("_"))
        self._model = create_model("Arguments", __config__=config, **fields)
        self.public_names = {name: field.alias or name for name, field in self._model.model_fields.items()}

    def validate(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The handler's keyword arguments. Numbers and booleans may come as text, as some clients send them."""
        try:
            arguments: dict[str, Any] = vars(self._model.__pydantic_validator__.validate_python(given))
        except ValidationError as error:
            # Models fill the arguments that they do not need with "". Where that is no value, it means "not given".
            blank = {each["loc"][0] for each in error.errors() if each["input"] == "" and len(each["loc"]) == 1}
            if blank := blank.difference(self.required):
                return self.validate({name: value for name, value in given.items() if name not in blank})
            problems = [_explain(each) for each in error.errors()[:5]]
            raise CallError("invalid_arguments", " ".join(problems), "") from None
        for name, public in self.public_names.items():
            if isinstance(given.get(public), bool) and not isinstance(arguments[name], bool):
                raise CallError("invalid_arguments", f"{public}: Input should be a number, not true or false.", "")
        return arguments

    @cached_property
    def schema(self) -> dict[str, Any]:
        """The whole JSON schema, with every bound and default."""
        schema: dict[str, Any] = self._model.model_json_schema()
        return schema

    @cached_property
    def properties(self) -> dict[str, dict[str, Any]]:
        """A short schema for each argument, without the references and combinators that make clients drop tools."""
        definitions = self.schema.get("$defs", {})
        return {name: _shorten(each, definitions) for name, each in self.schema["properties"].items()}

    @cached_property
    def required(self) -> list[str]:
        return list(self.schema.get("required", ()))

    def form(self, without: frozenset[str] = frozenset()) -> str:
        """Such as `title, body?`."""
        names = (name for name in self.public_names.values() if name not in without)
        return ", ".join(name if name in self.required else f"{name}?" for name in names)

    def typed_forms(self) -> list[str]:
        """Such as `title: string` and `direction?: "output"|"input"`."""
        forms = []
        for name, schema in self.properties.items():
            kind = "|".join(f'"{value}"' for value in schema.get("enum", ())) or schema.get("type", "any")
            forms.append(f"{name}{'' if name in self.required else '?'}: {kind}")
        return forms


def _explain(error: Mapping[str, Any]) -> str:
    where = ".".join(map(str, error["loc"]))[:60]
    if error["type"] == "extra_forbidden":
        return f"There is no argument {where!r}."
    if error["type"] == "missing":
        return f"{where} is required."
    return f"{where}: {error['msg'].removeprefix('Value error, ').rstrip('.')}."


def _shorten(schema: Mapping[str, Any], definitions: Mapping[str, Any]) -> dict[str, Any]:
    if "$ref" in schema:
        schema = {**definitions[schema["$ref"].rpartition("/")[2]], **schema}
    short = {key: schema[key] for key in _LISTED if key in schema}
    if "items" in short:
        short["items"] = _shorten(short["items"], definitions)
    if "properties" in short:
        short["properties"] = {name: _shorten(each, definitions) for name, each in short["properties"].items()}
    if "const" in schema:
        short["enum"] = [schema["const"]]
    if "anyOf" in schema:
        # Gemini takes one type for each property, so a union is listed as its first form.
        short = _shorten(schema["anyOf"][0], definitions) | short
    return short
