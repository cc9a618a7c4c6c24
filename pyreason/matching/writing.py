"""Taking turns to write in a folder."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from pyreason.kb.replacing import PARTIAL_SUFFIX


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Wait for other writers, and clear away what a killed one left."""
    lock, seconds = FileLock(folder / ".lock"), 2
    while not lock.is_locked:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=seconds)
        except Timeout:
            print(f"Waiting for another process that is writing in {folder}", file=sys.stderr)
            seconds = -1
        except FileNotFoundError:
            pass  # The writer before removed the folder as it ended.
    try:
        for unfinished in folder.glob(f".*{PARTIAL_SUFFIX}"):
            unfinished.unlink()
        yield
    finally:
        lock.release()
