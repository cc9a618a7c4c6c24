"""Text as rows of cells, for every reader of tables: quotes, comments, titles and the header."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from pyreason.errors import InputError
from pyreason.kb.decoding import as_typed
from pyreason.kb.dialects import MOST_TITLE_ROWS, Dialect, IsHeader, dialect_of_header, find_dialect, is_prose

QUOTED_CELL = r'^"([^"]|"")*"$'
COMMENT_START = "^(#|//)"


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    """`names` are the `heading_key`s of the header, if there is one. No row ends in an empty cell."""

    names: list[str]
    rows: list[Row]


def read_table(text: str, place: str, is_header: IsHeader, *, needs_header: bool = False) -> Table:
    """The rows under any title and header, bar blanks and comments. `is_header` is given a row's `heading_key`s.

    With `needs_header`, whatever lies above a header is a title.
    """

    def names_columns(cells: list[str]) -> bool:
        return is_header(heading_keys(cells))

    lines = as_typed(text).split("\n")
    headed = dialect_of_header(lines, names_columns) if needs_header else None
    split = split_lines(lines, headed or find_dialect(lines, 2, names_columns), place)
    rows = [row for row in split if any(row.cells) and not is_comment(row.cells, 2) and not is_rule(row.cells)]
    start = next((index for index, row in enumerate(rows) if filled(row.cells) >= 2), len(rows))
    for index, (line, header) in enumerate(rows[start : start + MOST_TITLE_ROWS], start):
        # Where no header is needed, `left` and `right` amid rows like it are a pair of words.
        stands_out = all(width(above.cells) < width(header) for above in rows[start:index])
        if names_columns(header) and (needs_header or stands_out or line > rows[index - 1].line + 1):
            body = [row for row in rows[index + 1 :] if row.cells != header]
            # A header may end in empty cells, over columns that have no name.
            refuse_wider(_trimmed(row for row in body if len(row.cells) > len(header)), width(header), place)
            return Table(heading_keys(header[: width(header)]), _trimmed(body))
    return Table([], _trimmed(rows[start:]))


def _trimmed(rows: Iterable[Row]) -> list[Row]:
    return [row if row.cells[-1] else Row(row.line, row.cells[: width(row.cells)]) for row in rows]


def refuse_wider(rows: Iterable[Row], most_cells: int, place: str) -> None:
    for line, cells in rows:
        if len(cells) > most_cells:
            cause = f"expected {most_cells} cells, found {len(cells)}; quote a text that holds the separator"
            raise InputError(cause, place, line)


def split_lines(lines: Iterable[str], dialect: Dialect, place: str, first_line: int = 1) -> Iterator[Row]:
    """Trimmed cells, with the line on which each row starts."""
    separator, pending, number = dialect.separator, iter(lines), first_line
    for line in pending:
        spanned = 1
        # `# of legs,is,4` is a row, and no comment.
        if number <= dialect.title_lines or (line.startswith("# ") and (separator == " " or is_prose(line, separator))):
            cells = [line.rstrip(f"{separator} ")]
        elif '"' not in line:
            cells = line.split(None if separator == " " else separator)
        elif not dialect.quotes_join:
            cells = [_unquoted(cell.strip()) for cell in line.split(separator)]
        else:
            cells, spanned = _quoted_cells(line, pending, separator, place, number)
        yield Row(number, list(map(str.strip, cells)))
        number += spanned


def _quoted_cells(first: str, later: Iterator[str], separator: str, place: str, line: int) -> tuple[list[str], int]:
    """The row that starts with the line `first`, and how many lines it takes."""
    if '" ' in first:
        first = re.sub(rf'("[^"]*")(?: +(?=[{separator}]))?', r"\1", first)
    ended = (text.rstrip(" ") + "\n" for text in chain([first], later))
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error as error:
        cause = f"a quote is not closed, text follows a closing quote, or a cell is too long ({error})"
        raise InputError(cause, place, line) from error


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if re.match(QUOTED_CELL, cell) else cell


def is_rule(cells: Sequence[str]) -> bool:
    """Whether it is a line of dashes, as under the header of a table in Markdown."""
    return "---" in "".join(cells[:2]) and all(re.fullmatch(r"(:?-{3}[-+:]*)?", cell) for cell in cells)


def is_comment(cells: Sequence[str], least_cells: int) -> bool:
    """A text such as `#1 film` that is followed by empty cells is a row."""
    start = COMMENT_START if len(cells) == 1 else f"{COMMENT_START}+ "
    return bool(re.match(start, cells[0])) and filled(cells) < least_cells


def heading_key(heading: str) -> str:
    """In lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]", "", heading.casefold())


def heading_keys(cells: Iterable[str]) -> list[str]:
    return list(map(heading_key, cells))


def filled(cells: Sequence[str]) -> int:
    return len(cells) - cells.count("")


def width(cells: Sequence[str]) -> int:
    """Without the empty cells at the end."""
    return next((place for place in range(len(cells), 0, -1) if cells[place - 1]), 0)
