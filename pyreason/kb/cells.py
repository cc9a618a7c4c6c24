"""Text as rows of cells, for every reader of tables: the separator, quotes, comments, titles and the header."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from types import MappingProxyType
from typing import NamedTuple

from pyreason.errors import InputError

SAMPLE_ROWS = 1000
MOST_TITLE_ROWS = 20
SEPARATOR_NAMES = MappingProxyType({"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"})
QUOTED_CELL = r'^"([^"]|"")*"$'
COMMENT_START = "^(#|//)"
_SIGNS = "\t;|,"

IsHeader = Callable[[list[str]], bool]


class Dialect(NamedTuple):
    separator: str
    quotes_join: bool
    """If not, a quote has a meaning only around a whole cell: published tab files hold stray ones."""


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    """`names` are the `heading_key`s of the header, if there is one. No row ends in an empty cell."""

    names: list[str]
    rows: list[Row]


def read_table(text: str, place: str, is_header: IsHeader, *, needs_header: bool = False) -> Table:
    """The rows under any title and header, bar blanks and comments. `is_header` is given a row's `heading_key`s."""
    lines = text.split("\n")
    dialect = find_dialect(lines, 2, is_header)
    rows = [Row(line, cells[: width(cells)]) for line, cells in split_lines(lines, dialect, place) if any(cells)]
    rows = [row for row in rows if not is_comment(row.cells, 2)]
    start = first_full_row([row.cells for row in rows])
    if start is None:
        return Table([], [])
    for index, (line, header) in enumerate(rows[start : start + MOST_TITLE_ROWS], start):
        # Where no header is needed, `left` and `right` amid rows like it are a pair of words.
        stands_out = all(len(above.cells) < len(header) for above in rows[start:index])
        if is_header(heading_keys(header)) and (needs_header or stands_out or line > rows[index - 1].line + 1):
            body = [row for row in rows[index + 1 :] if row.cells != header]
            refuse_wider(body, len(header), place)
            return Table(heading_keys(header), body)
    return Table([], rows[start:])


def refuse_wider(rows: Iterable[Row], most_cells: int, place: str) -> None:
    for line, cells in rows:
        if len(cells) > most_cells:
            cause = f"expected {most_cells} cells, found {len(cells)}; quote a text that holds the separator"
            raise InputError(cause, place, line)


def find_dialect(lines: Sequence[str], least_cells: int, is_header: IsHeader = lambda _: False) -> Dialect:
    sample = list(islice(filter(None, map(str.strip, lines)), SAMPLE_ROWS))
    headed = (
        sign
        for line in sample[:MOST_TITLE_ROWS]
        for sign in _SIGNS
        if sign in line and is_header(heading_keys(line.split(sign)))
    )
    separator = next(headed, None) or _separator([line for line in sample if not line.startswith("# ")], least_cells)
    return Dialect(separator, separator != "\t" or _quotes_join_cells(lines))


def _separator(lines: list[str], least_cells: int) -> str:
    """Tabs if many lines have them; otherwise the sign that cuts most lines into one number of cells."""
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "\t"
    unquoted = ["".join(line.split('"')[::2]) for line in lines]

    def even_rows(sign: str) -> int:
        widths = Counter(line.count(sign) + 1 for line in unquoted)
        return max((rows for cells, rows in widths.items() if cells >= least_cells), default=0)

    has_signs = any(sign in line for line in lines for sign in _SIGNS)
    if not has_signs and least_cells == 3 and all(len(line.split()) in (3, 4) for line in lines):
        return " "
    return max(_SIGNS, key=even_rows)


def _quotes_join_cells(lines: Sequence[str]) -> bool:
    """Whether quotes enclose tabs or line breaks, as in a spreadsheet's file: heeding them evens the rows out."""

    def odd_rows(widths: Iterable[int]) -> int:
        counts = Counter(widths)
        return counts.total() - max(counts.values(), default=0)

    if not any('"' in line for line in lines):
        return False
    filled = [line.rstrip(" ") for line in lines if line]
    try:
        heeded = odd_rows(map(len, csv.reader(filled, delimiter="\t", strict=True)))
    except csv.Error:
        return False
    return heeded < odd_rows(line.count("\t") for line in filled)


def split_lines(lines: Iterable[str], dialect: Dialect, place: str, first_line: int = 1) -> Iterator[Row]:
    """Trimmed cells, with the line on which each row starts."""
    separator, pending, number = dialect.separator, iter(lines), first_line
    # A comment is prose, with a space after each comma, and `# of legs,is,4` is a row.
    prose = re.compile(rf"# (?!.*[{separator}][^ {separator}])")
    for line in pending:
        spanned = 1
        if line.startswith("# ") and prose.match(line):
            cells = [line]
        elif '"' not in line:
            cells = line.split(None if separator == " " else separator)
        elif not dialect.quotes_join:
            cells = [_unquoted(cell.strip()) for cell in line.split(separator)]
        else:
            cells, spanned = _quoted_cells(chain([line], pending), separator, place, number)
        yield Row(number, list(map(str.strip, cells)))
        number += spanned


def _quoted_cells(lines: Iterator[str], separator: str, place: str, line: int) -> tuple[list[str], int]:
    """The first row, and how many lines it takes."""
    ended = (text.rstrip(" ") + "\n" for text in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error as error:
        cause = f"a quote is not closed, text follows a closing quote, or a cell is too long ({error})"
        raise InputError(cause, place, line) from error


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if re.match(QUOTED_CELL, cell) else cell


def first_full_row(rows: Sequence[Sequence[str]]) -> int | None:
    """Rows of one cell above it are a title."""
    return next((index for index, cells in enumerate(rows) if filled(cells) >= 2), None)


def is_comment(cells: Sequence[str], least_cells: int) -> bool:
    return bool(re.match(COMMENT_START, cells[0])) and filled(cells) < least_cells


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
