import re

import pytest

from gateway.cli import parser
from gateway.settings import load_settings, setting_names
from gateway.tools.registry import declared_tools
from tests.support import evidence, reference
from tests.support.needs import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def examples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", text(name), re.DOTALL)


def test_every_setting_is_documented():
    assert set(re.findall(r"(?m)^\| `([a-z_.]+)` \|", text("settings.md"))) == set(setting_names())


def test_every_command_is_documented():
    commands = next(action for action in parser()._actions if action.choices).choices
    assert [name for name in commands if not re.search(rf"(?m)^\| [^|]*`{name}\b", text("commands.md"))] == []


def test_the_settings_examples_load(tmp_path):
    (tmp_path / "config.toml").write_text(examples("settings.md", "toml")[0])
    assert load_settings(tmp_path).rate_limit.global_per_min == 60


def test_the_tool_reference_is_current(request):
    if not request.config.option.write_reference:
        written, current = (reference.without_evidence(page) for page in (text("tools.md"), reference.render({})))
        assert written == current, "run `uv run pytest --write-reference`"


def test_an_action_that_never_succeeded_is_noticed():
    names = {action.full_name for tool in declared_tools().values() for action in tool.actions.values()}
    assert evidence.never_succeeded(names - {"apple_volume.set"}) == ["apple_volume.set"]


def test_the_sample_action_passes_its_sample_test(start_gateway, monkeypatch):
    module = {}
    exec("\n".join(examples("adding-an-action.md", "python")), module)
    monkeypatch.setitem(declared_tools(), "sample_notes", module["tool"])
    gateway = start_gateway()
    module["test_a_discarded_note_leaves_the_list"](gateway.agent)
    assert "iCloud" in gateway.agent().ok("sample_notes.accounts")["accounts"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
