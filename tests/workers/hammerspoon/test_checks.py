"""The Lua is held against luacheck and Hammerspoon's own API reference."""

import re
import shutil
import subprocess

import orjson
import pytest

from gateway.simulator.hammerspoon import host
from gateway.workers.hammerspoon.spoon import SPOON
from tests.support.hammerspoon import furnished
from tests.support.needs import ROOT, program, shared

LUA_METHODS = {"byte", "find", "format", "gmatch", "gsub", "len", "lower", "match", "rep", "reverse", "sub", "upper"}
FILE_METHODS = {"close", "lines", "read", "seek", "write"}
STRINGS_AND_COMMENTS = re.compile(r"""(?:--)?\[(=*)\[.*?]\1]|--[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.S)


@pytest.fixture(scope="module")
def reference():
    """Each documented name, such as `hs.window.get` or `hs.window:frame`, with its kind."""
    # The reference leaves this out, but libapplication.m defines it and the documented `activate` calls it.
    names = {"hs.application:isUnresponsive": "Method"}
    for module in orjson.loads(shared("reference/hammerspoon/docs.json").read_bytes()):
        names[module["name"]] = "Module"
        for item in module["items"]:
            names.setdefault(f"{module['name']}{':' if item['type'] == 'Method' else '.'}{item['name']}", item["type"])
            # A few functions are filed as methods, and the reverse; their signatures tell.
            if signed := re.match(rf"{re.escape(module['name'])}[.:][\w.]+", item["signature"]):
                names.setdefault(signed[0], item["type"])
                names.setdefault(signed[0].rpartition(".")[0], "Module")
    return names


def documented(name, reference):
    """The fields of a documented table, such as `hs.processInfo.version`, are not listed one by one."""
    parents = (name[: dot.start()] for dot in re.finditer(r"\.", name))
    return name in reference or any(reference.get(parent) in ("Constant", "Variable") for parent in parents)


def unknown_in_spoon(folder, reference):
    """A method's type is not known here. The simulator checks that when the code runs."""
    code = "\n".join(STRINGS_AND_COMMENTS.sub('""', path.read_text()) for path in folder.rglob("*.lua"))
    methods = {name.partition(":")[2] for name in reference} | LUA_METHODS | FILE_METHODS
    methods |= set(re.findall(r"function \w+:(\w+)", code))
    names = {name for name in re.findall(r"\bhs(?:\.\w+)+", code) if not documented(name, reference)}
    return names | {f":{name}" for name in re.findall(r"(?<!:):(\w+)\s*[({\"]", code) if name not in methods}


def unknown_in_simulator(folder, reference):
    running = host.Host(furnished(folder).home, folder / "hammerspoon.sock")
    offered = set()
    for name in ["hs", *(f"hs.{path.stem}" for path in (host.HERE / "hs").glob("*.lua"))]:
        offered.add(name)
        if running.lua.eval(f"type({name})".encode()) == b"table":
            members = dict(running.lua.eval(name.encode()).items())
            offered |= {f"{name}.{key.decode()}" for key in members if isinstance(key, bytes)}
    for name, declared in running.sim[b"classes"].items():
        offered |= {f"{name.decode().split()[0]}:{key.decode()}" for key in declared[b"methods"]}
    assert {"hs.reload", "hs.window.get", "hs.window:setFrame"} <= offered
    return {name for name in offered if not documented(name, reference)}


def luacheck(path):
    command = [program("luacheck"), "--quiet", "--no-color", "--config", ROOT / ".luacheckrc", path]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_all_lua_passes_luacheck():
    done = luacheck("gateway")
    assert done.returncode == 0, done.stdout


def test_luacheck_catches_a_planted_mistake(tmp_path):
    (tmp_path / "planted.lua").write_text("return hss.window\n")
    assert "undefined variable 'hss'" in luacheck(tmp_path / "planted.lua").stdout


def test_each_name_that_the_spoon_uses_is_in_the_reference(reference):
    assert unknown_in_spoon(SPOON, reference) == set()


def test_a_name_planted_in_the_spoon_is_caught(tmp_path, reference):
    (tmp_path / "planted.lua").write_text("hs.window.focused():setBounds(hs.screen.mainScreen():frame()) -- hs.no")
    assert unknown_in_spoon(tmp_path, reference) == {"hs.window.focused", ":setBounds"}


def test_each_name_that_the_simulator_offers_is_in_the_reference(tmp_path, reference):
    assert unknown_in_simulator(tmp_path, reference) == set()


def test_a_name_planted_in_the_simulator_is_caught(tmp_path, reference, monkeypatch):
    monkeypatch.setattr(host, "HERE", shutil.copytree(host.HERE, tmp_path.resolve() / "copy"))
    planted = 'local sim = ... sim.class("hs.milight").frame = print return { shine = print }'
    (host.HERE / "hs" / "milight.lua").write_text(planted)
    assert unknown_in_simulator(tmp_path, reference) >= {"hs.milight.shine", "hs.milight:frame"}
