"""Blocks of text as rows of cells."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pyreason.errors import InputError
from pyreason.kb.files import InputFile

SAMPLE_ROWS = 1000
# Small enough that Python's collector has few live lists to walk.
_QUOTED_BATCH = 5000


class Rows:
    """Rows of trimmed cells, and the line on which each starts."""

    def __init__(self, cells: pa.ListArray, lines: NDArray[np.int64]) -> None:
        self.cells = cells
        self.lines = lines
        self._offsets: NDArray[np.int32] = cells.offsets.to_numpy()
        self.widths = np.diff(self._offsets)

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, kept: NDArray[np.bool_]) -> "Rows":
        return self if kept.all() else Rows(self.cells.filter(kept), self.lines[kept])

    def column(self, place: int) -> pa.StringArray:
        """One cell of each row; empty where the row is shorter."""
        return self.cells.values.take(pa.array(self._offsets[:-1] + place, mask=self.widths <= place)).fill_null("")

    def filled(self, start: int = 0) -> NDArray[np.int64]:
        """How many cells of each row hold text, from column `start` on."""
        return (
            self._filled_before[self._offsets[1:]]
            - self._filled_before[self._offsets[:-1] + self.widths.clip(0, start)]
        )

    @cached_property
    def _filled_before(self) -> NDArray[np.int64]:
        return np.concatenate([[0], np.cumsum(pc.binary_length(self.cells.values).to_numpy() > 0)])


def split_rows(file: InputFile) -> tuple[str, Iterator[Rows]]:
    """A table's separator, and its rows without the blank ones."""
    blocks = file.blocks()
    start = list(islice(blocks, 1))
    sample = [line for _, block in start for line in block.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS] if line.strip()]
    separator = _separator([line.strip() for line in sample])
    blocks = chain(start, blocks)
    plain = separator == "\t" and not _quotes_join_cells(sample)
    batches = _tab_rows(blocks) if plain else _quoted_rows(blocks, separator, file.place)
    return separator, (kept for rows in batches if len(kept := rows.where(rows.filled() > 0)))


def _separator(lines: list[str]) -> str:
    """Tabs if many lines have them; otherwise the sign that cuts most lines into one number of cells."""
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "\t"

    def even_rows(separator: str) -> int:
        cut = (line.split('"')[::2] for line in lines)
        counts = Counter(sum(part.count(separator) for part in unquoted) for unquoted in cut)
        return max((rows for count, rows in counts.items() if count >= 2), default=0)

    best = max("\t;|,", key=even_rows)
    if not any(sign in line for line in lines for sign in "\t;|,") and all(
        len(line.split()) in (3, 4) for line in lines
    ):
        return " "
    return best


def _quotes_join_cells(lines: list[str]) -> bool:
    """Whether quotes enclose tabs or line breaks, as in a spreadsheet's file: heeding them evens the rows out."""
    try:
        widths = set(map(len, csv.reader(lines, delimiter="\t", strict=True)))
    except csv.Error:
        return False
    return len(widths) < len({line.count("\t") for line in lines})


def _tab_rows(blocks: Iterable[tuple[int, str]]) -> Iterator[Rows]:
    """Published tab files hold stray quotes, so a quote has a meaning only around a whole cell."""
    for first_line, block in blocks:
        content = np.frombuffer(block.encode(), np.uint8)
        ends = np.flatnonzero((content == ord("\t")) | (content == ord("\n")))
        # Each cell lies in place with its tab or line end, which trimming takes off.
        cells = pa.StringArray.from_buffers(len(ends), pa.py_buffer(_offsets(ends)), pa.py_buffer(content))
        texts = pc.utf8_trim_whitespace(cells)
        if pc.any(pc.starts_with(texts, '"')).as_py():
            unquoted = pc.replace_substring(pc.utf8_slice_codeunits(texts, 1, -1), '""', '"')
            quoted = pc.match_substring_regex(texts, r'^"([^"]|"")*"$')
            texts = pc.if_else(quoted, pc.utf8_trim_whitespace(unquoted), texts)
        last_cells = np.flatnonzero(content[ends] == ord("\n"))
        yield Rows(pa.ListArray.from_arrays(_offsets(last_cells), texts), first_line + np.arange(len(last_cells)))


def _offsets(ends: NDArray[np.intp]) -> NDArray[np.int32]:
    return np.concatenate([[0], ends + 1], dtype=np.int32)


def _quoted_rows(blocks: Iterable[tuple[int, str]], separator: str, place: str) -> Iterator[Rows]:
    lines = (line.rstrip(" ") + "\n" for _, block in blocks for line in block[:-1].split("\n"))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        rows, ends = [], [reader.line_num]
        try:
            for row in islice(reader, _QUOTED_BATCH):
                rows.append(row)
                ends.append(reader.line_num)
        except csv.Error as error:
            cause = f"a quote is not closed, text follows a closing quote, or a cell is too long ({error})"
            raise InputError(cause, place, ends[-1] + 1) from error
        if not rows:
            return
        cells = pa.array(rows, pa.list_(pa.string()))
        yield Rows(
            pa.ListArray.from_arrays(cells.offsets, pc.utf8_trim_whitespace(cells.values)), np.array(ends[:-1]) + 1
        )
