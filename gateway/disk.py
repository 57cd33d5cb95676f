"""Looking for a file without mistaking a refusal for its absence, as `Path.exists` does."""

from pathlib import Path


def is_there(path: Path, *, follow_symlinks: bool = True) -> bool:
    try:
        path.stat(follow_symlinks=follow_symlinks)
    except FileNotFoundError, NotADirectoryError:
        return False
    return True
