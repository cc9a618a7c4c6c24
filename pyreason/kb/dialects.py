"""How a table is written, as its first lines show: its separator, and what its quotes mean."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from types import MappingProxyType
from typing import NamedTuple

SAMPLE_ROWS = 1000
MOST_TITLE_ROWS = 20
SEPARATOR_NAMES = MappingProxyType({"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"})
_SIGNS = "\t;|,"

IsHeader = Callable[[list[str]], bool]


class Dialect(NamedTuple):
    separator: str
    quotes_join: bool
    """If not, a quote has a meaning only around a whole cell: published tab files hold stray ones."""
    title_lines: int = 0
    """How many lines at the top are prose, whatever signs they hold."""


def find_dialect(lines: Sequence[str], least_cells: int, is_header: IsHeader = lambda _: False) -> Dialect:
    sample = list(islice(filter(None, map(str.strip, lines)), SAMPLE_ROWS))
    uncommented = [line for line in sample if not line.startswith("# ")]
    dialect = _dialect(lines, _separator(uncommented or sample, least_cells))
    if dialect.separator in "\t " or any(is_header(line.split(dialect.separator)) for line in _top(lines)):
        return dialect
    return dialect._replace(title_lines=_title_lines(lines[:SAMPLE_ROWS], dialect.separator))


def dialect_of_header(lines: Sequence[str], is_header: IsHeader) -> Dialect | None:
    """A header is a surer guide than cells of prose or lists, which may hold any sign."""
    fitting = (sign for line in _top(lines) for sign in _SIGNS if sign in line and is_header(line.split(sign)))
    return next((_dialect(lines, sign) for sign in fitting), None)


def _top(lines: Iterable[str]) -> Iterable[str]:
    return islice(filter(str.strip, lines), MOST_TITLE_ROWS)


def _dialect(lines: Sequence[str], separator: str) -> Dialect:
    return Dialect(separator, separator != "\t" or quotes_join_cells(lines))


def _title_lines(lines: Sequence[str], separator: str) -> int:
    """Prose above a blank line, such as `Pets, May 3, 2024`, where the rows below have no space after a separator."""
    first_row = next((place for place, line in enumerate(lines) if not is_prose(line, separator)), 0)
    rows = [line for line in lines[first_row:] if line.strip()]
    if not 0 < first_row <= MOST_TITLE_ROWS or 2 * sum(is_prose(line, separator) for line in rows) > len(rows):
        return 0
    if sum(separator in line.rstrip(f"{separator} ") for line in lines[:first_row]) > 1:
        return 0  # Several such lines are more likely rows that someone typed with spaces.
    return max((place for place in range(first_row) if not lines[place].strip(f"{separator} ")), default=0)


def is_prose(line: str, separator: str) -> bool:
    """Whether a space follows each separator, bar those that pad its end."""
    return all(part.startswith(" ") for part in line.rstrip(f"{separator} ").split(separator)[1:])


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


def quotes_join_cells(lines: Sequence[str]) -> bool:
    """Whether quotes enclose tabs or line breaks, as in a spreadsheet's file: heeding them evens the rows out."""

    def odd_rows(widths: Iterable[int]) -> int:
        counts = Counter(widths)
        return counts.total() - max(counts.values(), default=0)

    if not any('"' in line for line in lines):
        return False
    written = [line.rstrip(" ") for line in lines if line]
    reader, widths, whole_lines = csv.reader(written, delimiter="\t", strict=True), [], 0
    try:
        for cells in reader:
            widths.append(len(cells))
            whole_lines = reader.line_num
    except csv.Error:
        if reader.line_num < len(written):  # The last cell may go on past these lines.
            return False
    return odd_rows(widths) < odd_rows(line.count("\t") for line in written[:whole_lines])
