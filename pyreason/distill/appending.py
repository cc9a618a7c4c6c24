"""Adding rows to a label file, so that a run that was stopped at any point can go on."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pyreason.distill.label_file import LONGEST_ROW, ROW_START, Provenance, parsed_row, unfinished_mark
from pyreason.errors import InputError

_PATIENCE_SECONDS = 2


class Appender:
    """`count` is the number of whole rows in the file."""

    def __init__(self, stream: BinaryIO, path: Path, provenance: Provenance, overwrite: bool) -> None:
        self._stream = stream
        self._path = path
        self._rows = provenance.rows
        self.count, self._end = self._kept(provenance, overwrite)

    def append(self, rows: list[bytes]) -> None:
        """Old rows that are to go stay until new ones are ready. If the disk fills up, only whole rows remain."""
        if self.count + len(rows) < self._rows:
            unfinished_mark(self._path).touch()
        self._stream.truncate(self._end)
        pending = memoryview(b"".join(rows))
        try:
            while pending:
                pending = pending[self._stream.write(pending) :]
            os.fsync(self._stream.fileno())
        except OSError as error:
            self._stream.truncate(self._end)
            cause = f"{error.strerror}; its {self.count:,} rows are kept, and the same command goes on from there"
            raise InputError(cause, self._path) from error
        self.count += len(rows)
        self._end += sum(map(len, rows))

    def _kept(self, wanted: Provenance, overwrite: bool) -> tuple[int, int]:
        """How many rows, and bytes, are a start of this very run."""
        count = end = 0
        with self._path.open("rb") as stream:
            while line := stream.readline(LONGEST_ROW):
                if not line.endswith(b"\n") and _is_start_of_row(line, count):
                    break
                try:
                    made, row = parsed_row(line, self._path, count + 1)
                except InputError as error:
                    raise InputError(
                        f"{error.cause}; choose another output, or delete it", self._path, count + 1
                    ) from error
                if overwrite:
                    break
                if cause := _difference(made, wanted) or (row.place != count and "has been edited"):
                    raise InputError(f"{cause}; choose another output, or replace it with --overwrite", self._path)
                count, end = count + 1, end + len(line)
        return count, end


@contextmanager
def appending(path: Path, provenance: Provenance, overwrite: bool) -> Iterator[Appender]:
    """`overwrite` starts a label file afresh. No other kind of file is ever written over."""
    if str(path) == "-" or (path.exists() and not path.is_file()):
        raise InputError("labels go to a plain file, since a run must be able to read it back and resume", path)
    is_new = not path.exists()
    with path.open("ab", buffering=0) as stream:
        _lock(stream, path)
        try:
            yield Appender(stream, path, provenance, overwrite)
            unfinished_mark(path).unlink(missing_ok=True)
        finally:
            if is_new and not os.fstat(stream.fileno()).st_size:
                unfinished_mark(path).unlink(missing_ok=True)
                path.unlink(missing_ok=True)


def _is_start_of_row(line: bytes, place: int) -> bool:
    """After a power cut, it may end in zeros."""
    written = line.rstrip(b"\0") if place else line
    starts = (b'%s%d, "%s": ' % (ROW_START, place, key) for key in (b"context", b"text"))
    if not any(start.startswith(written) or written.startswith(start) for start in starts):
        return False
    try:
        return "teacher" in json.loads(written)
    except (ValueError, RecursionError):
        return True


def _lock(stream: BinaryIO, path: Path) -> None:
    """The file itself is locked, under all its names. A run that was just killed takes a moment to let go."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.1)
        else:
            if os.fstat(stream.fileno()).st_nlink:
                return
    raise InputError("another process is writing it", path)


def _difference(made: Provenance, wanted: Provenance) -> str | None:
    """Paths do not count, so files may move between runs."""
    if made.task != wanted.task:
        return f"holds labels for the task {made.task}"
    for name, digest in wanted.digests.items():
        if made.digests.get(name) != digest:
            return f"was made from {'another knowledge base' if name == 'kb' else f'other {name}'}"
    for name, value in wanted.settings.items():
        if made.settings.get(name) != value:
            return f"was made with the setting {name} at {made.settings.get(name)}, not {value}"
    return None
