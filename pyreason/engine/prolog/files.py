"""The text of rule files, and the tables that ProbLog's `library(db)` loads as facts."""

import csv
import io
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from pyreason.errors import InputError
from pyreason.language.terms import Compound, Term

LARGEST_FILE_MEGABYTES = 256


def text_of(path: Path, name: str) -> str:
    limit = LARGEST_FILE_MEGABYTES * 2**20
    too_large = InputError(f"it is over {LARGEST_FILE_MEGABYTES} MB, the limit: put facts in a knowledge base", name)
    try:
        if path.stat().st_size > limit:
            raise too_large
        with path.open(encoding="utf-8-sig") as stream:
            text = stream.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", name) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("it is not UTF-8 text: save it as UTF-8", name, line) from None
    if len(text) > limit:
        raise too_large
    if "\0" in text:
        raise InputError("it is not UTF-8 text: save it as UTF-8", name, text.count("\n", 0, text.index("\0")) + 1)
    return text


def csv_facts(path: Path, name: str, predicate: str) -> Iterator[tuple[Term, int]]:
    """Each row after the header, with its line. A column holds numbers if all its cells are numbers."""
    reader = csv.reader(io.StringIO(text_of(path, name)), skipinitialspace=True)
    try:
        rows = [([cell.strip() for cell in row], reader.line_num) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise InputError(str(error), name, reader.line_num) from None
    for cells, line in rows[1:]:
        if len(cells) != len(rows[0][0]):
            raise InputError(f"this row has {len(cells)} cells, and the header {len(rows[0][0])}", name, line)
    columns = [_typed(column) for column in zip(*(cells for cells, _ in rows[1:]), strict=True)]
    for args, (_, line) in zip(zip(*columns, strict=True), rows[1:], strict=True):
        yield Compound(predicate, args), line


def _typed(cells: tuple[str, ...]) -> list[Term]:
    if all(cell.lstrip("+-.")[:1].isdigit() and "_" not in cell for cell in cells):
        for number in (int, float):
            with suppress(ValueError):
                return [number(cell) for cell in cells]
    return list(cells)


def sqlite_facts(path: Path, name: str) -> Iterator[tuple[Term, int]]:
    """Each row of each table, with its number there. A missing value is the atom `null`."""
    import sqlite3

    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                quoted = table.replace('"', '""')
                for number, row in enumerate(database.execute(f'SELECT * FROM "{quoted}"'), 1):
                    if any(isinstance(value, bytes) for value in row):
                        raise InputError(f"the table {table} holds binary data, which is not supported", name)
                    yield Compound(table, tuple("null" if value is None else value for value in row)), number
    except sqlite3.Error as error:
        raise InputError(f"cannot read it as an SQLite database: {error}", name) from None
