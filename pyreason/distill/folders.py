"""A student's folder: its stamp, and replacing it so that a kill at any point leaves a whole student."""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pyreason.errors import InputError
from pyreason.kb.swapping import standing, swap_in

FORMAT = "pyreason-student"
FORMAT_VERSION = 2
"""Version 1 never has the weights of `Expecting`, and is otherwise the same."""
STAMP = "student.json"


def workshop(folder: Path) -> Path:
    """Beside the student. It holds the checkpoints of an unfinished run."""
    target = folder.resolve()
    return target.with_name(f".{target.name}.training")


def opened(folder: Path) -> tuple[Path, dict[str, Any]]:
    """Where the student's files are, and its stamp."""
    place = standing(folder, workshop(folder) / "old")
    if not (place / STAMP).is_file():
        if any(workshop(folder).glob("run-*")):
            raise InputError("its training is unfinished; run the same `pyreason distill` again", folder)
        cause = "not a student" if folder.exists() else "no such student"
        raise InputError(f"{cause}; make one with `pyreason distill LABELS -o STUDENT`", folder)
    stamp = _stamp_in(place)
    for name, size in stamp["files"].items():
        if not (place / name).is_file() or (name.endswith(".safetensors") and (place / name).stat().st_size != size):
            raise InputError("is missing or cut short; copy the student again, or train it again", place / name)
    return place, stamp


def check_replaceable(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError("is a file, but a student is a folder", folder)
    if Path.cwd().is_relative_to(folder.resolve()):
        raise InputError("is replaced as a whole, so it cannot be the current folder; name a new one", folder)
    own = {STAMP, *_stamp_in(folder)["files"]} if (folder / STAMP).exists() else set()
    if others := sorted({entry.name for entry in folder.glob("*")} - own):
        raise InputError(f"holds {others[0]}, which is not a student's and would be lost; name a new folder", folder)


def replace_student(folder: Path, write: Callable[[Path], None], description: dict[str, Any]) -> None:
    """The caller holds the workshop's lock."""
    fresh = workshop(folder) / "new"
    shutil.rmtree(fresh, ignore_errors=True)
    fresh.mkdir()
    write(fresh)
    files = {entry.name: entry.stat().st_size for entry in sorted(fresh.iterdir())}
    stamp = {"format": FORMAT, "version": FORMAT_VERSION, "files": files} | description
    (fresh / STAMP).write_text(json.dumps(stamp, indent=2))
    check_replaceable(folder)
    swap_in(fresh, folder.resolve(), workshop(folder) / "old")


def clear_workshop(folder: Path) -> None:
    """The lock goes last, since a writer that was waiting starts work here at once."""
    place = workshop(folder)
    for run in place.glob("run-*"):
        shutil.rmtree(run)
    for lock in list(place.iterdir()):
        lock.unlink()
    with suppress(OSError):
        place.rmdir()


def _stamp_in(folder: Path) -> dict[str, Any]:
    try:
        stamp = json.loads((folder / STAMP).read_bytes())
        is_ours, version = stamp["format"] == FORMAT, int(stamp["version"])
    except (ValueError, KeyError, TypeError):
        is_ours = False
    if is_ours and version > FORMAT_VERSION:
        cause = f"has format version {version}, and this pyreason reads up to {FORMAT_VERSION}; upgrade pyreason"
        raise InputError(cause, folder / STAMP)
    if not is_ours or not isinstance(stamp.get("files"), dict):
        raise InputError("is damaged, or `pyreason distill` did not write it", folder / STAMP)
    return stamp
