"""The tables that ProbLog's `library(db)` loads as facts."""

from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from pyreason.errors import InputError
from pyreason.kb.decoding import file_text
from pyreason.language.terms import Compound, Term


def csv_facts(path: Path, name: str, predicate: str) -> Iterator[tuple[Term, int]]:
    """Each row after the header, with its line. A column holds numbers if all its cells are numbers."""
    from pyreason.kb.cells import split_lines
    from pyreason.kb.dialects import Dialect, find_dialect

    lines = file_text(path, name).split("\n")
    dialect, first = find_dialect(lines, 2), next(filter(str.strip, lines), "")
    # The first line is the header, so a sign that it lacks parts no cells.
    is_parted = dialect.separator in first and "," not in first
    dialect = dialect._replace(title_lines=0) if is_parted else Dialect(",", True)
    rows = [row for row in split_lines(lines, dialect, name) if any(row.cells)]
    for line, cells in rows[1:]:
        if len(cells) != len(rows[0].cells):
            raise InputError(f"this row has {len(cells)} cells, and the header {len(rows[0].cells)}", name, line)
    columns = [
        _typed(column, dialect.separator == ";") for column in zip(*(cells for _, cells in rows[1:]), strict=True)
    ]
    for args, (line, _) in zip(zip(*columns, strict=True), rows[1:], strict=True):
        yield Compound(predicate, args), line


def _typed(cells: tuple[str, ...], has_decimal_commas: bool) -> list[Term]:
    if all(cell.lstrip("+-.")[:1].isdigit() and "_" not in cell for cell in cells):
        for number in (int, float):
            with suppress(ValueError):
                return [number(cell.replace(",", ".") if has_decimal_commas else cell) for cell in cells]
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
