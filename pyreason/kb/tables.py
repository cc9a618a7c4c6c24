"""The reader of tables: triples in any column order, ConceptNet's dump, and ATOMIC's column a relation."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pyreason.errors import InputError
from pyreason.kb.arrow import as_mask, as_numpy, is_filled, matches, starts_with, text_array
from pyreason.kb.cells import COMMENT_START, is_rule
from pyreason.kb.dialects import SAMPLE_ROWS, SEPARATOR_NAMES
from pyreason.kb.files import InputFile
from pyreason.kb.layout import JSON, NUMBER, NUMBER_PATTERN, SKIP, Layout, find_layout, names_triple
from pyreason.kb.rows import Rows, split_rows
from pyreason.kb.statements import OTHER_LANGUAGE, Statements
from pyreason.kb.summary import FileSummary

MAX_COLUMNS = 10_000


class TableReader:
    """Reads one file as statements, and notes in `summary` what it assumes and leaves out."""

    def __init__(self, file: InputFile, summary: FileSummary, language: str) -> None:
        self._file = file
        self._summary = summary
        self._language = language
        self._separator, self._batches = split_rows(file, names_triple)

    def statements(self, roles: tuple[str, ...] | None, has_header: bool | None) -> list[Statements]:
        first = next(self._batches, None)
        if first is None:
            raise InputError("the file is empty", self._file.place)
        for row in np.flatnonzero(first.filled(MAX_COLUMNS))[:1]:
            raise self._fault(f"the row has more than the limit of {MAX_COLUMNS:,} cells", first.lines[row])
        sample = [first.cells(row) for row in range(len(first))[:SAMPLE_ROWS]]
        if rules := [row for row, cells in enumerate(sample) if row and is_rule(cells)]:
            first = self._without(first, np.isin(np.arange(len(first)), rules), "line of dashes")
            sample = [cells for row, cells in enumerate(sample) if row not in rules]
        try:
            layout = find_layout(sample, roles, has_header)
        except InputError as error:
            raise InputError(error.cause, self._file.place, int(first.lines[0])) from error
        self._summary.leave_out("title above the table", layout.title_rows)
        body = first.where(np.arange(len(first)) >= layout.title_rows + bool(layout.header))
        read = self._triples if "relation" in layout.roles else self._listed_tails
        batches = [read(self._data(rows, layout), layout) for rows in chain([body], self._batches)]
        return self._described(batches, layout, int(first.lines[layout.title_rows]))

    def _described(self, batches: list[Statements], layout: Layout, first_line: int) -> list[Statements]:
        """Settle what a column of plain numbers holds, which takes all of its values, and note the layout."""
        roles = list(layout.roles)
        notes = [f"line {first_line} is a header"] if layout.header else []
        if NUMBER in roles:
            numbers = (batch.weights[is_filled(batch.relations) & is_filled(batch.tails)] for batch in batches)
            highest = max(np.fmax.reduce(own, initial=-np.inf) for own in numbers)
            if highest == -np.inf:
                roles.remove(NUMBER)
            elif highest > 1:
                roles[roles.index(NUMBER)] = "weight"
                notes.append("the numbers are weights, as some are over 1")
            else:
                roles[roles.index(NUMBER)] = "probability"
                notes.append("the numbers are probabilities, as none is over 1")
                batches = [replace(own, weights=own.probabilities, probabilities=own.weights) for own in batches]
        shown = ", ".join("weight in JSON" if role == JSON else role for role in roles)
        self._summary.assumed += [f"columns, parted by {SEPARATOR_NAMES[self._separator]}: {shown}", *notes]
        return batches

    def _data(self, rows: Rows, layout: Layout) -> Rows:
        """The rows that are no comment or header, checked for their number of cells."""
        if (short := rows.filled() < 3).any():
            rows = self._without(rows, short & matches(rows.column(0), COMMENT_START), "comment")
        if layout.header:
            headings = text_array(layout.header[:3])
            same = (as_mask(pc.equal(rows.column(place), cell)) for place, cell in enumerate(headings))
            rows = self._without(rows, np.logical_and.reduce(list(same)), "header repeated")
        needed = max(
            place for place, role in enumerate(layout.roles, 1) if role not in (SKIP, NUMBER, "weight", "probability")
        )
        for row in np.flatnonzero((rows.widths < needed) | (rows.filled(len(layout.roles)) > 0))[:1]:
            expected = needed if rows.widths[row] < needed else len(layout.roles)
            cells = rows.cells(row)
            cause = f"expected {expected} cells parted by {SEPARATOR_NAMES[self._separator]}, found {len(cells)}"
            raise self._fault(f"{cause}: {_shown(self._separator.join(cells))}", rows.lines[row])
        return rows

    def _triples(self, rows: Rows, layout: Layout) -> Statements:
        columns = {role: place for place, role in enumerate(layout.roles)}
        rows, heads, tails = self._in_language(rows, columns["head"], columns["tail"])
        statements = Statements.without_numbers(heads, rows.column(columns["relation"]), tails, rows.lines)
        for role in sorted(columns.keys() & {NUMBER, JSON, "weight", "probability"}):
            cells = rows.column(columns[role])
            values = self._numbers(self._json_weights(cells, rows) if role == JSON else cells, rows)
            is_probability = role == "probability"
            statements = (
                replace(statements, probabilities=values) if is_probability else replace(statements, weights=values)
            )
        return statements

    def _in_language(self, rows: Rows, head: int, tail: int) -> tuple[Rows, pa.LargeStringArray, pa.LargeStringArray]:
        """With their heads and tails. Done a batch at a time, as nine rows in ten of ConceptNet's dump go."""
        heads, tails, ours = rows.column(head), rows.column(tail), f"/c/{self._language}/"
        from_concept, to_concept = starts_with(heads, "/c/"), starts_with(tails, "/c/")
        if not from_concept.any() and not to_concept.any():
            return rows, heads, tails
        foreign = (from_concept & ~starts_with(heads, ours)) | (to_concept & ~starts_with(tails, ours))
        link = from_concept & ~foreign & (starts_with(tails, "http://") | starts_with(tails, "https://"))
        rows = self._without(self._without(rows, foreign, OTHER_LANGUAGE), link[~foreign], "link to a web address")
        return rows, rows.column(head), rows.column(tail)

    def _json_weights(self, cells: pa.LargeStringArray, rows: Rows) -> pa.LargeStringArray:
        found = pc.extract_regex(cells, r'"weight"\s*:\s*(?P<weight>[^\s,}]+).*\}$')
        for row in np.flatnonzero(as_mask(found.is_null()))[:1]:
            raise self._fault(f"expected JSON with a weight, found {_shown(cells[row].as_py())}", rows.lines[row])
        return found.field("weight")

    def _numbers(self, cells: pa.LargeStringArray, rows: Rows) -> NDArray[np.float64]:
        """NaN for an empty cell. Each distinct spelling is parsed once."""
        encoded = cells.dictionary_encode()
        spellings, ids = encoded.dictionary, as_numpy(encoded.indices)

        def refuse(wrong: NDArray[np.bool_], cause: str) -> None:
            for row in np.flatnonzero(wrong[ids])[:1]:
                raise self._fault(f"{_shown(cells[row].as_py())} {cause}", rows.lines[row])

        refuse(
            ~matches(spellings, f"^({NUMBER_PATTERN})?$"),
            "is not a number; --columns and --header say how a table is laid out",
        )
        if self._separator != ";":
            refuse(
                matches(spellings, r"^[1-9]\d{0,2},\d{3}$"),
                "may hold a decimal comma or a thousands comma; write it with a point, or with neither",
            )
        plain = pc.replace_substring_regex(pc.replace_substring(spellings, ",", "."), "^$", "nan")
        values = as_numpy(pc.utf8_rtrim(plain, " %").cast(pa.float64()))
        refuse(np.isinf(values), "is too large a number")
        return np.where(as_mask(pc.ends_with(spellings, "%")), np.round(values / 100, 15), values)[ids]

    def _listed_tails(self, rows: Rows, layout: Layout) -> Statements:
        found = list(self._each_listed_tail(rows, layout))
        heads, relations, tails = (text_array([triple[place] for triple, _ in found]) for place in range(3))
        return Statements.without_numbers(heads, relations, tails, [line for _, line in found])

    def _each_listed_tail(self, rows: Rows, layout: Layout) -> Iterator[tuple[tuple[str, str, str], int]]:
        event = layout.roles.index("head")
        for row, line in enumerate(rows.lines.tolist()):
            cells = rows.cells(row)
            for relation, cell in zip(layout.roles, cells, strict=False):
                if relation not in ("head", SKIP) and cell not in ("", "[]"):
                    for tail in self._listed_texts(cell, line):
                        yield (cells[event], relation, tail.strip()), line

    def _listed_texts(self, cell: str, line: int) -> list[str]:
        try:
            texts = json.loads(cell)
            "".join(texts).encode()
        except (ValueError, TypeError, RecursionError):
            texts = None
        if not isinstance(texts, list):
            raise self._fault(f'expected a JSON list of texts, such as ["to rest"], found {_shown(cell)}', line)
        return texts

    def _without(self, rows: Rows, unwanted: NDArray[np.bool_], reason: str) -> Rows:
        self._summary.leave_out(reason, int(unwanted.sum()))
        return rows.where(~unwanted)

    def _fault(self, cause: str, line: int) -> InputError:
        return InputError(cause, self._file.place, int(line))


def _shown(text: str) -> str:
    return repr(text if len(text) <= 80 else text[:77] + "...")
