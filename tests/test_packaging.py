"""What pip installs must work with no checkout in reach."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from gateway.install.steps import files_in
from tests.support.gateways import ProcessGateway
from tests.support.needs import ROOT

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the working tree, so that what .gitignore hides is missed here too."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("gateway", "deploy"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=Sample", "-c", "user.email=sample@example.com"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Sample"]):
        run(*git, *step, env=os.environ | {"GIT_CONFIG_GLOBAL": os.devnull})
    return folder


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo_and_has_its_deploy_files(source, tmp_path, monkeypatch, kind):
    wanted, target = f"git+{source.as_uri()}", tmp_path / "installed"
    if kind == "wheel":
        run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, source)
        (wanted,) = tmp_path.glob("*.whl")
    venv.create(target, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(target)}))
    run(*PIP, "install", *OFFLINE, "--no-compile", "--target", site, wanted)
    # The libraries are lent. A path in a .pth file does not bring that folder's own link to the checkout with it.
    (site / "lent.pth").write_text(sysconfig.get_path("purelib"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "executable", str(target / "bin/python"))

    where = "from gateway.install.steps import DEPLOY, files_in; print(DEPLOY, *files_in(DEPLOY), sep='\\n')"
    assert run(sys.executable, "-c", where).splitlines() == [
        str(site / "gateway/deploy"),
        *map(str, files_in(ROOT / "deploy")),
    ]
    with ProcessGateway(tmp_path, launcher=[site / "bin/mac-gateway"]) as demo:
        me = demo.agent("observe", "read")
        assert me.ok("hs_list_windows")["items"]
        assert me.ok("apple_notes.list")["items"]
        assert "mgw_" in demo.greeting
