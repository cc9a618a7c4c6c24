"""The files that a user names, out of their compression and archives."""

import bz2
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from types import MappingProxyType
from typing import Any

from pyreason.errors import InputError
from pyreason.kb.decoding import MAX_TEXT_MEGABYTES, check_size, line_blocks, whole_text

MAX_EXPANSION = 200
_ALWAYS_UNPACKED = 50_000_000
_BUFFER = 2**16

# By content, since browsers and web servers may unpack a download and leave its name.
_DECOMPRESSORS: MappingProxyType[bytes, Callable[[io.BufferedReader], Any]] = MappingProxyType(
    {rb"\x1f\x8b": gzip.open, rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open, rb"\xfd7zXZ": lzma.open}
)
_COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz")
_TABLE_SUFFIXES = (".tsv", ".csv", ".txt", ".tab")
_SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
RDF_FORMATS = MappingProxyType(
    {".ttl": "turtle", ".n3": "turtle", ".nt": "nt", ".nq": "nquads", ".trig": "trig"}
    | dict.fromkeys((".rdf", ".owl", ".xml"), "xml")
)


@dataclass(frozen=True)
class InputFile:
    place: str  # for messages
    name: str  # for the sources of facts
    stream: io.BufferedReader
    packed_size: int

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Whole lines of text that end in `\\n`, many at a time, each block with its first line's number."""
        return ((first_line, block.decode()) for first_line, block in line_blocks(self.stream, self.place))

    def text(self, encoding: str | None = None, megabytes: int = MAX_TEXT_MEGABYTES) -> str:
        check_size(self.packed_size, self.place, megabytes)
        return whole_text(self.stream, self.place, megabytes, encoding)

    def content(self, megabytes: int = MAX_TEXT_MEGABYTES) -> bytes:
        check_size(self.packed_size, self.place, megabytes)
        content = bytearray()
        while part := self.stream.read(_BUFFER):
            content += part
            check_size(len(content), self.place, megabytes)
        return bytes(content)


def format_suffix(name: str) -> str:
    """The suffix before any of compression, in lower case: `.tsv` for `Facts.TSV.gz`."""
    path = PurePosixPath(name.lower())
    return (PurePosixPath(path.stem) if path.suffix in _COMPRESSION_SUFFIXES else path).suffix


@contextmanager
def opened_files(path: Path, advance: Callable[[int], object] = lambda _: None) -> Iterator[Iterator[InputFile]]:
    """The file itself, or the data files of an archive. `advance` is told how many more bytes were read from disk."""
    if path.is_dir():
        raise InputError("is a folder; name the files in it", path)
    if format_suffix(path.name) in _SPREADSHEET_SUFFIXES:
        raise InputError("a spreadsheet is not read; save the sheet as CSV in UTF-8", path)
    with path.open("rb") as raw:
        try:
            yield _Unpacker(path, advance).files(raw)
        except (EOFError, OSError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"cannot be read; it is cut short, damaged or misnamed ({error})", path) from error


class _Unpacker:
    """Members are read where they lie, so their names never reach the file system."""

    def __init__(self, path: Path, advance: Callable[[int], object]) -> None:
        self._path = path
        self._advance = advance
        self._packed = self._unpacked = 0

    def files(self, raw: io.BufferedReader) -> Iterator[InputFile]:
        suffix, found = format_suffix(self._path.name), False
        if suffix not in (".zip", ".tar", ".tgz"):
            stream = self._decompressed(_counted(raw, self._count_packed))
            yield InputFile(str(self._path), _printable(self._path.name), stream, os.fstat(raw.fileno()).st_size)
            return
        for member, stream, size in self._zipped(raw) if suffix == ".zip" else self._tarred(raw):
            name, found = _printable(PurePosixPath(member).name), True
            yield InputFile(f"{self._path}/{member}", name, self._decompressed(stream), size)
        if not found:
            raise InputError(f"holds no {', '.join(_TABLE_SUFFIXES)} or RDF file; unpack it and name one", self._path)

    def _zipped(self, raw: io.BufferedReader) -> Iterator[tuple[str, io.BufferedReader, int]]:
        try:
            with zipfile.ZipFile(raw) as zipped:
                for entry in zipped.infolist():
                    self._count_packed(entry.compress_size)
                    if _holds_data(entry.filename):
                        self._count_unpacked(entry.file_size)
                        yield entry.filename, _counted(zipped.open(entry), lambda _: None), entry.file_size
        except (RuntimeError, ValueError) as error:  # a password, a rare method, or a damaged name
            raise InputError(f"cannot be unpacked ({error})", self._path) from error

    def _tarred(self, raw: io.BufferedReader) -> Iterator[tuple[str, Any, int]]:
        stream = self._decompressed(_counted(raw, self._count_packed))
        with tarfile.open(fileobj=stream, mode="r|") as tarred:
            for entry in tarred:
                if entry.isfile() and _holds_data(entry.name):
                    yield entry.name, tarred.extractfile(entry), entry.size
            # tarfile takes a damaged header for the archive's end, and a checksum comes only after the end.
            while rest := tarred.fileobj.read(_BUFFER):
                if rest.strip(b"\0"):
                    raise tarfile.ReadError("more data follows its last whole file")

    def _decompressed(self, stream: io.BufferedReader) -> io.BufferedReader:
        start = stream.peek(10)
        for signature, decompress in _DECOMPRESSORS.items():
            if re.match(signature, start):
                return _counted(decompress(stream), self._count_unpacked)
        return stream

    def _count_packed(self, more: int) -> None:
        self._packed += more
        self._advance(more)

    def _count_unpacked(self, more: int) -> None:
        self._unpacked += more
        if self._unpacked > max(_ALWAYS_UNPACKED, MAX_EXPANSION * self._packed):
            cause = f"unpacks to more than the limit of {MAX_EXPANSION} times its size; unpack it yourself to read it"
            raise InputError(cause, self._path)


class _Counting(io.RawIOBase):
    def __init__(self, stream: Any, count: Callable[[int], object]) -> None:
        self._stream = stream
        self._count = count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self._stream.readinto(buffer)
        self._count(size)
        return size


def _counted(stream: Any, count: Callable[[int], object]) -> io.BufferedReader:
    return io.BufferedReader(_Counting(stream, count), _BUFFER)


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _holds_data(member: str) -> bool:
    name = PurePosixPath(member).name.lower()
    return format_suffix(name) in (*_TABLE_SUFFIXES, *RDF_FORMATS) and not name.startswith((".", "readme", "licen"))
