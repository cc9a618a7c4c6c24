"""A model's folder, whose files are replaced together."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pyreason.errors import InputError
from pyreason.learning.model.tensors import is_own_file
from pyreason.matching.writing import sole_writer

WEIGHTS_FILE = "model.safetensors"
RULES_FILE = "rules.pl"
PREDICTED_FILE = "predicted.pl"
_WRITING = ".writing"
_WRITTEN = ".written"


def current_file(folder: Path, name: str) -> Path:
    """A run that was killed as it moved its files into place left the rest in a folder of their own."""
    waiting = folder / _WRITTEN / name
    return waiting if waiting.exists() else folder / name


def check_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError("is a file, but a model is a folder", folder)
    names = [entry.name for entry in folder.iterdir() if not entry.name.startswith(".")] if folder.exists() else []
    replaced = [folder / name for name in names if name == WEIGHTS_FILE or name.endswith(".checkpoint")]
    if names and not (replaced and all(map(is_own_file, replaced))):
        raise InputError("holds other files, and is not a model that train wrote; name a new or empty folder", folder)


@contextmanager
def writing_model(folder: Path) -> Iterator[Path]:
    """Waits for other writers, and gives a place for the new files. One rename makes them the model."""
    with sole_writer(folder):
        _move_into_place(folder)
        writing = folder / _WRITING
        shutil.rmtree(writing, ignore_errors=True)
        writing.mkdir()
        try:
            yield writing
            writing.rename(folder / _WRITTEN)
        finally:
            shutil.rmtree(writing, ignore_errors=True)
        _move_into_place(folder)
        for checkpoint in folder.glob("*.checkpoint"):
            checkpoint.unlink()


def _move_into_place(folder: Path) -> None:
    if (written := folder / _WRITTEN).exists():
        for file in sorted(written.iterdir()):
            file.replace(folder / file.name)
        written.rmdir()
