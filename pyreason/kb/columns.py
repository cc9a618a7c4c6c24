"""The file that holds a knowledge base: a stamp, a JSON header, then raw columns.

All columns share one file so that one rename swaps them together, and a reader's map stays whole through it.
"""

import json
import mmap
import struct
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyreason.errors import InputError
from pyreason.kb.replacing import replacing

FORMAT_VERSION = 1
_MAGIC = b"pyreason kb\n"
_STAMP = struct.Struct("<12sIQI")  # magic, format version, the header's length, the header's CRC-32
_ALIGNMENT = 64

Columns: TypeAlias = Mapping[str, NDArray[Any]]

COLUMN_TYPES = (
    ("heads", "<i4"),
    ("tails", "<i4"),
    ("probabilities", "<f8"),
    ("weights", "<f8"),
    ("assumed", "|b1"),
    ("files", "<i4"),
    ("lines", "<u4"),
    ("tail_order", "<i4"),
    ("sorted_tails", "<i4"),
    ("symbol_bytes", "|u1"),
    ("symbol_offsets", "<i8"),
    ("symbol_hashes", "<u4"),
    ("symbol_order", "<i4"),
)


def write_columns(path: Path, header: Mapping[str, Any], columns: Columns) -> None:
    text = json.dumps({**header, "lengths": {name: len(columns[name]) for name, _ in COLUMN_TYPES}}).encode()
    with replacing(path) as stream:
        stream.write(_STAMP.pack(_MAGIC, FORMAT_VERSION, len(text), zlib.crc32(text)) + text)
        for name, kind in COLUMN_TYPES:
            stream.write(bytes(-stream.tell() % _ALIGNMENT))
            stream.write(np.ascontiguousarray(columns[name], kind).data)


def map_columns(path: Path) -> tuple[dict[str, Any], Columns]:
    """The header, and read-only views of the columns."""
    with path.open("rb") as stream:
        stamp = stream.read(_STAMP.size)
        if not _MAGIC.startswith(stamp[: len(_MAGIC)]):
            raise InputError("not a pyreason knowledge base", path)
        if len(stamp) < _STAMP.size:
            raise damaged(path)
        content = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    _, version, length, checksum = _STAMP.unpack(stamp)
    if version != FORMAT_VERSION:
        remedy = "upgrade pyreason" if version > FORMAT_VERSION else "import its files into a new folder"
        raise InputError(
            f"written in format {version}, but this pyreason reads format {FORMAT_VERSION}; {remedy}", path
        )
    offset = _STAMP.size + length
    text = content[_STAMP.size : offset]
    if zlib.crc32(text) != checksum:
        raise damaged(path)
    try:
        header, columns = json.loads(text), {}
        for name, kind in COLUMN_TYPES:
            offset += -offset % _ALIGNMENT
            columns[name] = np.frombuffer(content, kind, header["lengths"][name], offset)
            offset += columns[name].nbytes
    except ValueError as error:
        raise damaged(path) from error
    return header, columns


def damaged(path: Path) -> InputError:
    return InputError("the knowledge base is cut short or damaged; import its files into a new folder", path)
