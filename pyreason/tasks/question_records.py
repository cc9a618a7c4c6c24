"""The records of a file of questions: JSON lines, a JSON list, a table with a header, or COPA's XML."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from pyreason.errors import InputError
from pyreason.kb.cells import heading_key, heading_keys, read_table
from pyreason.kb.dialects import IsHeader, dialect_of_header
from pyreason.kb.files import opened_files

_COMMENT = r"(?m)^[ \t]*(?:#|//).*"


class Record(NamedTuple):
    line: int | None
    fields: dict[str, Any]
    """By name in lower case, without spaces or punctuation."""


def lines_of(path: Path) -> list[str]:
    return _text_of(path).removesuffix("\n").split("\n")


def without_fences(text: str) -> str:
    """A table that is copied from Markdown may come with the marks of a block of code."""
    return re.sub(r"(?m)^```\w*$", "", text)


def read_records(path: Path, is_header: IsHeader) -> list[Record]:
    text = without_fences(_text_of(path))
    start = re.search(r"(?m)^[ \t]*(?!#|//)(\S)", text)
    if start is None:
        return []
    if start[1] == "<":
        return list(_xml_records(text, path))
    if start[1] in "{[":
        return list(_json_records(re.sub(_COMMENT, "", text), path))
    has_header = dialect_of_header(text.split("\n"), lambda cells: is_header(heading_keys(cells)))
    names, rows = read_table(text, str(path), is_header, needs_header=True) if has_header else ([], [])
    if not names:
        line = text.count("\n", 0, start.start()) + 1
        raise InputError("expected JSON, or a header that names `context` and `choices`", path, line)
    return [Record(line, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))) for line, cells in rows]


def keyed(fields: dict[str, Any]) -> dict[str, Any]:
    return {heading_key(str(name)): value for name, value in fields.items()}


def _text_of(path: Path) -> str:
    with opened_files(path) as files:
        text = next(files).text()
        if next(files, None):
            raise InputError("holds several files; unpack it and name one", path)
    return text


def _json_records(text: str, path: Path) -> Iterator[Record]:
    """Values one after another, however they are spread over lines. A list is entered, so that its items have lines."""
    opening, is_in_list = re.compile(r"[^\s,]"), False
    decoder, line, counted, end = json.JSONDecoder(), 1, 0, 0
    while found := opening.search(text, end):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        if found[0] == ("]" if is_in_list else "["):
            is_in_list, end = not is_in_list, found.end()
            continue
        try:
            item, end = decoder.raw_decode(text, counted)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not valid JSON: {error}", path, line) from error
        if not isinstance(item, dict):
            raise InputError("expected a JSON object with `context` and `choices`", path, line)
        yield Record(line, keyed(item))
    if is_in_list:
        raise InputError("not valid JSON: the list is not closed, so the file may be cut short", path, line)


def _xml_records(text: str, path: Path) -> Iterator[Record]:
    try:
        root = ElementTree.fromstring(text.strip())
    except ElementTree.ParseError as error:
        raise InputError(f"not valid XML: {error}", path) from error
    for item in root.iter("item"):
        yield Record(None, keyed(item.attrib | {child.tag: child.text for child in item}))
