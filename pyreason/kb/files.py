"""The files of an import, out of their compression and archives, as blocks of text."""

import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from types import MappingProxyType
from typing import IO, Any

from pyreason.errors import InputError

MAX_LINE_LENGTH = 1_000_000
MAX_EXPANSION = 200
MAX_RDF_BYTES = 1_000_000_000
_ALWAYS_UNPACKED = 50_000_000
_BLOCK = 4_000_000

_DECOMPRESSORS: MappingProxyType[str, Callable[[IO[bytes]], Any]] = MappingProxyType(
    {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
)
_TAR_ENDINGS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_TABLE_SUFFIXES = (".tsv", ".csv", ".txt", ".tab")
RDF_FORMATS = MappingProxyType(
    {".ttl": "turtle", ".n3": "turtle", ".nt": "nt", ".nq": "nquads", ".trig": "trig"}
    | dict.fromkeys((".rdf", ".owl", ".xml"), "xml")
)


@dataclass(frozen=True)
class InputFile:
    place: str  # for messages
    name: str  # for the sources of facts
    stream: IO[bytes]
    count_unpacked: Callable[[int], None]

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Whole lines of text that end in `\\n`, many at a time, each block with its first line's number."""
        text = io.TextIOWrapper(self.stream, encoding="utf-8-sig", errors="surrogateescape")
        first_line = 1
        while block := text.read(_BLOCK):
            block += text.readline(MAX_LINE_LENGTH + 1)
            self.count_unpacked(len(block))
            self._check(block, first_line)
            # Files that were joined end to end have a byte order mark at each seam.
            yield first_line, block.replace("\ufeff", "").removesuffix("\n") + "\n"
            first_line += block.count("\n")

    def content(self) -> bytes:
        parts = []
        while part := self.stream.read(_BLOCK):
            self.count_unpacked(len(part))
            parts.append(part)
            if len(parts) * _BLOCK > MAX_RDF_BYTES:
                raise InputError(f"is larger than the limit of {MAX_RDF_BYTES:,} bytes; import it in parts", self.place)
        return b"".join(parts)

    def _check(self, block: str, first_line: int) -> None:
        def fault(cause: str, position: int) -> InputError:
            return InputError(cause, self.place, first_line + block.count("\n", 0, position))

        not_text = "not UTF-8 text; save it as TSV or CSV in UTF-8"
        try:
            block.encode()
        except UnicodeEncodeError as error:
            raise fault(not_text, error.start) from error
        if "\0" in block:
            raise fault(not_text, block.index("\0"))
        start = 0
        while len(block) - start > MAX_LINE_LENGTH:
            end = block.rfind("\n", start, start + MAX_LINE_LENGTH + 1)
            if end < 0:
                raise fault(f"the line is longer than the limit of {MAX_LINE_LENGTH:,} characters", start)
            start = end + 1


def format_suffix(name: str) -> str:
    """The suffix before any of compression, in lower case: `.tsv` for `Facts.TSV.gz`."""
    path = PurePosixPath(name.lower())
    return (path.with_suffix("") if path.suffix in _DECOMPRESSORS else path).suffix


@contextmanager
def opened_files(path: Path, advance: Callable[[int], object]) -> Iterator[Iterator[InputFile]]:
    """The file itself, or the data files of an archive. `advance` is told how many more bytes were read from disk."""
    if path.is_dir():
        raise InputError("is a folder; name the files in it", path)
    with path.open("rb") as raw:
        size, position, unpacked = os.fstat(raw.fileno()).st_size, 0, 0

        def count_unpacked(more: int) -> None:
            nonlocal position, unpacked
            unpacked += more
            if raw.seekable():
                advance(raw.tell() - position)
                position = raw.tell()
                if unpacked > max(_ALWAYS_UNPACKED, MAX_EXPANSION * min(size, position)):
                    raise InputError(f"unpacks to more than the limit of {MAX_EXPANSION} times its size", path)

        def files() -> Iterator[InputFile]:
            for member, stream in _members(path, raw):
                name = (PurePosixPath(member).name or path.name).encode(errors="replace").decode()
                decompress = _DECOMPRESSORS.get(PurePosixPath(name.lower()).suffix)
                place = f"{path}/{member}" if member else str(path)
                yield InputFile(place, name, decompress(stream) if decompress else stream, count_unpacked)

        try:
            yield files()
        except (EOFError, OSError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"cannot be read; it is cut short, damaged or misnamed ({error})", path) from error


def _members(path: Path, raw: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    """Members are read where they lie, so their names never reach the file system."""
    name = path.name.lower()
    if name.endswith(".zip"):
        with zipfile.ZipFile(raw) as zipped:
            for member in filter(_holds_data, zipped.namelist()):
                try:
                    yield member, zipped.open(member)
                except RuntimeError as error:
                    raise InputError(f"cannot be unpacked ({error})", path) from error
    elif name.endswith(_TAR_ENDINGS):
        with tarfile.open(fileobj=raw) as tarred:
            for entry in tarred:
                if entry.isfile() and _holds_data(entry.name) and (stream := tarred.extractfile(entry)):
                    yield entry.name, stream
    else:
        yield "", raw


def _holds_data(member: str) -> bool:
    name = PurePosixPath(member).name.lower()
    return format_suffix(name) in (*_TABLE_SUFFIXES, *RDF_FORMATS) and not name.startswith((".", "readme", "licen"))
