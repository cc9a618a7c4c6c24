"""The records of a file of questions: JSON lines, a JSON list, a table with a header, or COPA's XML."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from pyreason.errors import InputError
from pyreason.kb.files import opened_files

_SEPARATORS = ",\t;|"
_MOST_TITLE_ROWS = 20


class Record(NamedTuple):
    line: int | None
    fields: dict[str, Any]
    """By name in lower case, without spaces or punctuation."""


def lines_of(path: Path) -> list[str]:
    with opened_files(path, lambda _: None) as files:
        return [line for file in files for _, block in file.blocks() for line in block[:-1].split("\n")]


def read_records(path: Path, is_header: Callable[[list[str]], bool]) -> list[Record]:
    lines = lines_of(path)
    start = next((line.strip() for line in lines if line.strip() and not _is_comment(line)), "")
    if start.startswith("<"):
        return list(_xml_records(lines, path))
    return list(_json_records(lines, path) if start.startswith(("{", "[")) else _table_records(lines, path, is_header))


def keyed(fields: dict[str, Any]) -> dict[str, Any]:
    return {_key(name): value for name, value in fields.items()}


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "//"))


def _json_records(lines: list[str], path: Path) -> Iterator[Record]:
    """Values one after another, however they are spread over lines."""
    text = "\n".join("" if _is_comment(line) else line for line in lines)
    decoder, opening, line, counted, end = json.JSONDecoder(), re.compile(r"[^\s,]"), 1, 0, 0
    while found := opening.search(text, end):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, counted)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not valid JSON: {error}", path, line) from error
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, dict):
                raise InputError("expected a JSON object with `context` and `choices`", path, line)
            yield Record(line, keyed(item))


def _xml_records(lines: list[str], path: Path) -> Iterator[Record]:
    try:
        root = ElementTree.fromstring("\n".join(lines).strip())
    except ElementTree.ParseError as error:
        raise InputError(f"not valid XML: {error}", path) from error
    for item in root.iter("item"):
        yield Record(None, keyed(item.attrib | {child.tag: child.text for child in item}))


def _table_records(lines: list[str], path: Path, is_header: Callable[[list[str]], bool]) -> Iterator[Record]:
    filled = [place for place, line in enumerate(lines) if line.strip()]
    if not filled:
        return
    headings = (
        (place, separator, [_key(cell) for cell in lines[place].split(separator)])
        for place in filled[:_MOST_TITLE_ROWS]
        for separator in _SEPARATORS
    )
    found = next((heading for heading in headings if is_header(heading[2])), None)
    if found is None:
        raise InputError("expected JSON, or a header that names `context` and `choices`", path, filled[0] + 1)
    first, separator, names = found
    body = (line.rstrip(" ") + "\n" for line in lines[first + 1 :])
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=separator != "\t")
    line = first + 2
    try:
        for cells in reader:
            is_remark = not any(cell.strip() for cell in cells) or (_is_comment(cells[0]) and not any(cells[1:]))
            if not is_remark and [_key(cell) for cell in cells] != names:
                if any(cell.strip() for cell in cells[len(names) :]):
                    cause = f"expected {len(names)} cells, found {len(cells)}; quote a text that holds the separator"
                    raise InputError(cause, path, line)
                yield Record(line, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False)))
            line = first + 2 + reader.line_num
    except csv.Error as error:
        raise InputError(f"a quote is not closed, or text follows a closing quote ({error})", path, line) from error
