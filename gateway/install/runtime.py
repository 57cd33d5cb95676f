"""The service's own copy of the gateway, which outlives the checkout or the cache that setup was run from."""

import hashlib
import json
import os
import shutil
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

from gateway.install import launchd
from gateway.install.steps import DEPLOY, PACKAGE, Steps, files_in, remove, run


def folder(home: Path) -> Path:
    return home / "runtime"


def python(home: Path) -> Path:
    return folder(home) / "bin/python"


def stamp(home: Path) -> dict[str, str]:
    """The `code` that was installed and the `interpreter` that it was installed with."""
    path = folder(home) / "installed.json"
    return json.loads(path.read_bytes()) if path.exists() else {}


def code_digest() -> str:
    return _digest(_code())


def interpreter_of(program: Path) -> str:
    """What macOS ties a permission to: the resolved path, and the file's contents."""
    real = program.resolve()
    return f"{real} ({hashlib.sha256(real.read_bytes()).hexdigest()[:12]})" if real.is_file() else ""


def install(steps: Steps, home: Path) -> bool:
    """Says whether anything changed. The running service is touched only once its successor is known to load."""
    code, found = _code(), stamp(home)
    if found == {"code": _digest(code), "interpreter": interpreter_of(python(home))}:
        return False
    if not steps.take(f"install the gateway and its pinned requirements in {folder(home)}"):
        return True
    draft = home / "runtime.new"
    remove(draft)
    try:
        _build(draft, code)
        launchd.GATEWAY.stop()
        remove(folder(home))
        draft.rename(folder(home))
    finally:
        remove(draft)
    if found and found["interpreter"] != stamp(home)["interpreter"]:
        print("  Python has changed, so macOS will want the gateway's permissions granted again.")
    return True


def _build(draft: Path, code: dict[Path, bytes]) -> None:
    program, uv = draft / "bin/python", os.environ.get("UV") or shutil.which("uv")
    run(Path(sys.executable).resolve(), "-m", "venv", *(["--without-pip"] if uv else []), draft)
    installer: list[str | Path] = (
        [uv, "pip", "install", "--python", program] if uv else [program, "-m", "pip", "install"]
    )
    run(*installer, "--quiet", "--no-deps", "--requirement", DEPLOY / "requirements.txt", seconds=1200)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(draft)}))
    for path, content in code.items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_bytes(content)
    run(program, "-I", "-c", "import gateway.cli.running")
    (draft / "installed.json").write_text(json.dumps({"code": _digest(code), "interpreter": interpreter_of(program)}))


def _code() -> dict[Path, bytes]:
    """This very package, as it lies in site-packages."""
    ours = distribution("mac-gateway")
    metadata = f"Metadata-Version: 2.1\nName: mac-gateway\nVersion: {ours.version}\n".encode()
    return (
        {"gateway" / path: content for path, content in files_in(PACKAGE).items()}
        | {"gateway/deploy" / path: content for path, content in files_in(DEPLOY).items()}
        | {Path(f"mac_gateway-{ours.version}.dist-info/METADATA"): metadata}
    )


def _digest(code: dict[Path, bytes]) -> str:
    return hashlib.sha256(repr(sorted((str(path), content) for path, content in code.items())).encode()).hexdigest()
