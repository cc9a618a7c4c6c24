"""Writing a file so that readers see the old one or the new one, whole."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pyreason.errors import InputError

PARTIAL_SUFFIX = ".partial"


def refuse_overwriting(output: Path | None, inputs: Iterable[str | os.PathLike[str] | None]) -> None:
    if output is not None and output.resolve() in [Path(file).resolve() for file in inputs if file]:
        raise InputError("is one of the inputs, and would be overwritten; write somewhere else", output)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream that takes the place of `path` if the block ends well.

    A pipe or device is written directly, and `-` is standard output.
    """
    if str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.exists() and not path.is_file():
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.urandom(4).hex()}{PARTIAL_SUFFIX}")
    try:
        with partial.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)
