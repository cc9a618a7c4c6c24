"""The rows of a large table, as Arrow arrays, a block at a time."""

import csv
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pyreason.kb.arrow import as_arrow, as_mask, is_filled, matches, parted_texts, starts_with, text_array
from pyreason.kb.cells import QUOTED_CELL, split_lines
from pyreason.kb.decoding import line_blocks
from pyreason.kb.dialects import Dialect, IsHeader, find_dialect, quotes_join_cells
from pyreason.kb.files import InputFile

_Ints = NDArray[np.int64]


class Rows:
    """Rows of trimmed cells, and the line on which each starts. A row is a range of `texts`."""

    def __init__(self, texts: pa.LargeStringArray, starts: _Ints, widths: _Ints, lines: _Ints) -> None:
        self._texts = texts
        self._starts = starts
        self.widths = widths
        self.lines = lines

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, kept: NDArray[np.bool_]) -> "Rows":
        return self if kept.all() else Rows(self._texts, self._starts[kept], self.widths[kept], self.lines[kept])

    def cells(self, row: int) -> list[str]:
        return self._texts.slice(self._starts[row], self.widths[row]).to_pylist()

    def column(self, place: int) -> pa.LargeStringArray:
        """One cell of each row; empty where the row is shorter."""
        reaches = self.widths > place
        cells = self._texts.take(as_arrow(self._starts + place * reaches))
        return cells if reaches.all() else pc.if_else(as_arrow(reaches), cells, text_array([""])[0])

    def filled(self, start: int = 0) -> _Ints:
        """How many cells of each row hold text, from column `start` on."""
        before = self._filled_before
        return before[self._starts + self.widths] - before[self._starts + np.minimum(self.widths, start)]

    @cached_property
    def _filled_before(self) -> _Ints:
        return np.insert(np.cumsum(is_filled(self._texts)), 0, 0)


def split_rows(file: InputFile, is_header: IsHeader) -> tuple[str, Iterator[Rows]]:
    """A table's separator, and its rows without the blank ones."""
    blocks = line_blocks(file.stream, file.place)
    start = next(blocks, (1, b"\n"))
    dialect = find_dialect(_lines(start[1]), 3, is_header)
    batches = _batches(chain([start], blocks), dialect, file.place)
    return dialect.separator, (kept for rows in batches if len(kept := rows.where(rows.filled() > 0)))


def _batches(blocks: Iterator[tuple[int, bytes]], dialect: Dialect, place: str) -> Iterator[Rows]:
    for first_line, block in blocks:
        rows = _split_at_once(block, first_line, dialect)
        # A tab file's first cell with a line break may come at any point.
        is_uneven = rows is not None and not dialect.quotes_join and b'"' in block and np.ptp(rows.widths) > 0
        if is_uneven and quotes_join_cells(_lines(block)):
            rows, dialect = None, dialect._replace(quotes_join=True)
        yield _split_by_line(block, first_line, blocks, dialect, place) if rows is None else rows


def _split_at_once(block: bytes, first_line: int, dialect: Dialect) -> Rows | None:
    """The rows that `split_lines` gives, many times faster. None if they take reading line by line."""
    has_comment = b"#" in block and (block.startswith(b"# ") or b"\n# " in block)
    if has_comment or dialect.separator == " " or first_line <= dialect.title_lines:
        return None
    content = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero((content == ord(dialect.separator)) | (content == ord("\n")))
    heeds_quotes = dialect.quotes_join and b'"' in block
    if heeds_quotes:
        enclosed = np.flatnonzero(content == ord('"')).searchsorted(ends) % 2 == 1
        if (content[ends[enclosed]] == ord("\n")).any():
            return None
        ends = ends[~enclosed]
        if np.diff(ends, prepend=0).max() > csv.field_size_limit():
            return None
    row_ends = np.flatnonzero(content[ends] == ord("\n")) + 1
    # Each cell lies in place, with white space for its separator, which trimming takes off.
    spaced = content.copy()
    spaced[ends] = ord(" ")
    texts = pc.utf8_trim_whitespace(parted_texts(spaced.data, ends + 1))
    if b'"' in block:
        suspects = as_mask(pc.match_substring(texts, '"')) if heeds_quotes else starts_with(texts, '"')
        is_quoted = matches(texts.filter(as_arrow(suspects)), QUOTED_CELL)
        if heeds_quotes and not is_quoted.all():
            return None
        quoted = np.zeros(len(texts), bool)
        quoted[suspects] = is_quoted
        texts = _unquoted(texts, as_arrow(quoted)) if is_quoted.any() else texts
    widths = np.diff(row_ends, prepend=0)
    return Rows(texts, row_ends - widths, widths, first_line + np.arange(len(widths)))


def _unquoted(texts: pa.LargeStringArray, quoted: pa.BooleanArray) -> pa.LargeStringArray:
    inner = pc.replace_substring(pc.utf8_slice_codeunits(texts.filter(quoted), 1, -1), '""', '"')
    return pc.replace_with_mask(texts, quoted, pc.utf8_trim_whitespace(inner))


def _split_by_line(
    block: bytes, first_line: int, later: Iterator[tuple[int, bytes]], dialect: Dialect, place: str
) -> Rows:
    """A quoted cell may run on into the `later` blocks."""
    unread = deque(_lines(block))

    def lines() -> Iterator[str]:
        while True:
            while unread:
                yield unread.popleft()
            if (following := next(later, None)) is None:
                return
            unread.extend(_lines(following[1]))

    texts, numbers, row_ends = list[str](), [], []
    for line, cells in split_lines(lines(), dialect, place, first_line):
        texts += cells
        numbers.append(line)
        row_ends.append(len(texts))
        if not unread:
            break
    widths = np.diff(row_ends, prepend=0)
    return Rows(text_array(texts), row_ends - widths, widths, np.array(numbers))


def _lines(block: bytes) -> list[str]:
    return block[:-1].decode().split("\n")
