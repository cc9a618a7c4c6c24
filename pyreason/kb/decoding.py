"""Bytes as text, for every reader: UTF-8 or UTF-16, with any line ends."""

import codecs
import io
import json
import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from pyreason.errors import InputError

MAX_LINE_LENGTH = 1_000_000
MAX_TEXT_MEGABYTES = 256
# No longer than a line may be, so that only a line that spans chunks can be too long.
_CHUNK = MAX_LINE_LENGTH
_OPENING = 4096
_NOT_TEXT = "not UTF-8 text; save it as UTF-8"


def line_blocks(stream: io.BufferedReader, place: str) -> Iterator[tuple[int, bytes]]:
    """Whole lines of UTF-8 that end in `\\n`, many at a time, each block with its first line's number."""
    first_line, unended = 1, b""
    for chunk in _chunks(stream, place, None):
        block = unended + chunk
        longest = block.find(b"\n") if b"\n" in chunk else len(block)
        if longest > MAX_LINE_LENGTH and len(block[:longest].decode(errors="replace")) > MAX_LINE_LENGTH:
            _decoded(block[: block.find(b"\0") + 1], place, first_line)
            raise InputError(f"the line is longer than the limit of {MAX_LINE_LENGTH:,} characters", place, first_line)
        end = block.rfind(b"\n") + 1
        block, unended = block[:end], block[end:]
        if block:
            yield first_line, _checked(block, place, first_line)
            first_line += block.count(b"\n")
    if unended:
        yield first_line, _checked(unended + b"\n", place, first_line)


def whole_text(
    stream: io.BufferedReader, place: str, megabytes: int = MAX_TEXT_MEGABYTES, encoding: str | None = None
) -> str:
    """With `\\n` for each line end. `encoding` is for a format that prescribes one."""
    content = bytearray()
    for chunk in _chunks(stream, place, encoding):
        content += chunk
        check_size(len(content), place, megabytes)
    # Files that were joined end to end have a byte order mark at each seam.
    return _decoded(content, place, 1).removeprefix("\ufeff").replace("\n\ufeff", "\n")


def file_text(path: Path, place: str, megabytes: int = MAX_TEXT_MEGABYTES) -> str:
    try:
        with path.open("rb") as stream:
            check_size(os.fstat(stream.fileno()).st_size, place, megabytes)
            return whole_text(stream, place, megabytes)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", place) from None


def opening_text(stream: io.BufferedReader) -> str:
    """Its first few thousand characters, which stay unread."""
    start = stream.peek()
    return start.decode(json.detect_encoding(start), errors="replace")[:_OPENING]


def as_typed(text: str) -> str:
    """Accents and spaces as keyboards type them, so that texts that look the same are equal."""
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")


def check_size(size: int, place: str, megabytes: int) -> None:
    if size > megabytes * 2**20:
        raise InputError(f"it is larger than the limit of {megabytes:,} MB; split it", place)


def _chunks(stream: io.BufferedReader, place: str, encoding: str | None) -> Iterator[bytes]:
    """With `\\n` for each line end. What is UTF-8 already is passed on as it is, which is several times faster."""
    encoding = encoding or json.detect_encoding(stream.peek(4)[:4])
    chunks: Iterator[bytes] = iter(lambda: stream.read(_CHUNK), b"")
    if not encoding.startswith("utf-8"):
        chunks = _in_utf8(chunks, encoding, place)
    after_return = False
    for chunk in chunks:
        rest = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r")
        yield rest.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in rest else rest


def _in_utf8(chunks: Iterator[bytes], encoding: str, place: str) -> Iterator[bytes]:
    try:
        yield from map(str.encode, codecs.iterdecode(chunks, encoding))
    except UnicodeError as error:
        raise InputError(f"it starts as {encoding.upper()} text, but is cut short or damaged", place) from error


def _checked(block: bytes, place: str, first_line: int) -> bytes:
    _decoded(block, place, first_line)
    return block.replace(codecs.BOM_UTF8, b"") if codecs.BOM_UTF8[:1] in block else block


def _decoded(content: bytes | bytearray, place: str, first_line: int) -> str:
    try:
        text = content.decode()
    except UnicodeDecodeError as error:
        raise InputError(_NOT_TEXT, place, first_line + content.count(b"\n", 0, error.start)) from None
    if b"\0" in content:
        line = first_line + content.count(b"\n", 0, content.index(b"\0"))
        raise InputError(f"it holds a NUL byte, so it is {_NOT_TEXT}", place, line)
    return text
