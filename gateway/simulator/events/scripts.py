"""A small part of AppleScript: `return`, `error` and `delay`, with text, numbers and arithmetic.

Nothing here reaches an app, a file or a shell.
"""

import math
import operator
import re
import time
from collections import deque
from typing import Any

from gateway.simulator.events.objects import unmodelled
from gateway.workers.applescript.failures import Refusal

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|--[^\r\n]*|\d+(?:\.\d+)?|\w+|[\r\n]|\S', re.DOTALL)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\"}
_LEVELS = (("&",), ("+", "-"), ("*", "/"))
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_BEYOND = "AppleScript beyond `return`, `error` and `delay` with text and arithmetic"


def run(source: str) -> dict[str, Any]:
    tokens = deque("\n" if token == "\r" else token for token in _TOKEN.findall(source) if not token.startswith("--"))
    try:
        statements = _parse(tokens)
    except RecursionError:
        raise unmodelled(_BEYOND) from None
    result: object = ""
    for verb, value, number in statements:
        if verb == "error":
            raise Refusal(number, f"execution error: {value} ({number})")
        if verb == "delay":
            time.sleep(min(max(_number(value), 0), 3600))
            continue
        result = value
        if verb == "return":
            break
    return {"output": str(result), "truncated": False}


def _parse(tokens: deque[str]) -> list[tuple[str, object, int]]:
    tokens.append("\n")
    statements = []
    while tokens:
        if tokens[0] != "\n":
            verb = tokens.popleft().lower() if tokens[0].lower() in ("return", "error", "delay") else ""
            value, number = _expression(tokens), -2700
            if verb == "error" and tokens[0].lower() == "number":
                tokens.popleft()
                number = int(_number(_expression(tokens)))
            statements.append((verb, value, number))
        if tokens.popleft() != "\n":
            raise unmodelled(_BEYOND)
    return statements


def _expression(tokens: deque[str], level: int = 0) -> object:
    if level == len(_LEVELS):
        return _atom(tokens)
    value = _expression(tokens, level + 1)
    while tokens[0] in _LEVELS[level]:
        sign, right = tokens.popleft(), _expression(tokens, level + 1)
        if sign == "&" and isinstance(value, str):
            value = f"{value}{right}"
        elif sign == "&":
            raise unmodelled("lists")
        elif sign == "/" and right == 0:
            raise Refusal(-2701, "execution error: Can’t divide by zero. (-2701)")
        else:
            value = _number(_ARITHMETIC[sign](_number(value), _number(right)))
    return value


def _atom(tokens: deque[str]) -> object:
    token = tokens.popleft()
    if token == "-":
        return -_number(_atom(tokens))
    if token == "(":
        value = _expression(tokens)
        if tokens.popleft() == ")":
            return value
    elif re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", token):
        return float(token) if "." in token else int(token)
    elif re.fullmatch(r'"(?:[^\\]|\\[nrt"\\])*"', token):
        return re.sub(r"\\(.)", lambda match: _ESCAPES[match[1]], token[1:-1])
    raise unmodelled(_BEYOND)


def _number(value: object) -> float:
    if not isinstance(value, int | float) or math.fabs(value) >= 2**29:
        raise unmodelled("arithmetic on text or on large numbers")
    return value
