"""Replacing a whole folder, so that a kill at any point leaves the old one or the new one to be read."""

import os
import shutil
from pathlib import Path


def standing(folder: Path, aside: Path) -> Path:
    """Where the files are. Between the two renames of a swap, the old folder is aside."""
    return aside if not folder.exists() and aside.is_dir() else folder


def swap_in(fresh: Path, target: Path, aside: Path) -> None:
    """All three are on one file system, and the caller keeps other writers out."""
    for entry in fresh.iterdir():
        # safetensors writes files that only their owner can read.
        entry.chmod(fresh.stat().st_mode & 0o666)
        with entry.open("rb") as stream:
            os.fsync(stream.fileno())
    if target.exists():
        shutil.rmtree(aside, ignore_errors=True)
        target.rename(aside)
    fresh.rename(target)
    shutil.rmtree(aside, ignore_errors=True)
