"""The rows of a large table, as Arrow arrays, a block at a time."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pyreason.kb.arrow import as_arrow, is_filled, parted_texts, starts_with, text_array
from pyreason.kb.cells import QUOTED_CELL, Dialect, find_dialect, split_lines
from pyreason.kb.decoding import line_blocks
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


def split_rows(file: InputFile) -> tuple[str, Iterator[Rows]]:
    """A table's separator, and its rows without the blank ones."""
    blocks = line_blocks(file.stream, file.place)
    start = next(blocks, (1, b"\n"))
    dialect = find_dialect(_lines(start[1]), 3)
    blocks = chain([start], blocks)
    batches = (
        _split_at_once(block, first_line, dialect.separator)
        if _is_plain(block, dialect)
        else _split_by_line(block, first_line, blocks, dialect, file.place)
        for first_line, block in blocks
    )
    return dialect.separator, (kept for rows in batches if len(kept := rows.where(rows.filled() > 0)))


def _is_plain(block: bytes, dialect: Dialect) -> bool:
    """Whether each separator in it parts two cells."""
    has_comment = b"#" in block and (block.startswith(b"# ") or b"\n# " in block)
    return dialect.separator != " " and not has_comment and not (dialect.quotes_join and b'"' in block)


def _split_at_once(block: bytes, first_line: int, separator: str) -> Rows:
    """The rows that `split_lines` gives, many times faster."""
    content = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero((content == ord(separator)) | (content == ord("\n")))
    # Each cell lies in place with the white space that ends it, which trimming takes off.
    texts = pc.utf8_trim_whitespace(parted_texts(block.replace(separator.encode(), b"\t"), ends + 1))
    if b'"' in block and starts_with(texts, '"').any():
        unquoted = pc.replace_substring(pc.utf8_slice_codeunits(texts, 1, -1), '""', '"')
        texts = pc.if_else(pc.match_substring_regex(texts, QUOTED_CELL), pc.utf8_trim_whitespace(unquoted), texts)
    row_ends = np.flatnonzero(content[ends] == ord("\n")) + 1
    widths = np.diff(row_ends, prepend=0)
    return Rows(texts, row_ends - widths, widths, first_line + np.arange(len(widths)))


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
