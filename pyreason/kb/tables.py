"""The reader of tables: triples in any column order, ConceptNet's dump, and ATOMIC's column a relation."""

import json
from collections.abc import Iterator
from itertools import chain
from types import MappingProxyType

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pyreason.errors import InputError
from pyreason.kb.facts import as_mask
from pyreason.kb.files import InputFile
from pyreason.kb.layout import JSON, NUMBER, NUMBER_PATTERN, SKIP, TRIPLE, Layout, find_layout
from pyreason.kb.rows import SAMPLE_ROWS, Rows, split_rows
from pyreason.kb.statements import OTHER_LANGUAGE, STATEMENT, statement_table
from pyreason.kb.summary import FileSummary

_SEPARATOR_NAMES = MappingProxyType({"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces"})


class TableReader:
    """Reads one file as statements, and notes in `summary` what it assumes and leaves out."""

    def __init__(self, file: InputFile, summary: FileSummary, language: str) -> None:
        self._file = file
        self._summary = summary
        self._language = language
        self._separator, self._batches = split_rows(file)

    def statements(self, roles: tuple[str, ...] | None, has_header: bool | None) -> pa.Table:
        first = next(self._batches, None)
        if first is None:
            raise InputError("the file is empty", self._file.place)
        try:
            layout = find_layout(first.cells[:SAMPLE_ROWS].to_pylist(), roles, has_header)
        except InputError as error:
            raise InputError(error.cause, self._file.place, int(first.lines[0])) from error
        self._summary.leave_out("title above the table", layout.title_rows)
        body = first.where(np.arange(len(first)) >= layout.title_rows + bool(layout.header))
        read = self._triples if "relation" in layout.roles else self._listed_tails
        table = pa.concat_tables([read(self._data(rows, layout), layout) for rows in chain([body], self._batches)])
        return self._described(table, layout, int(first.lines[layout.title_rows]))

    def _described(self, table: pa.Table, layout: Layout, first_line: int) -> pa.Table:
        """Settle what a column of plain numbers holds, which takes all of its values, and note the layout."""
        roles = list(layout.roles)
        notes = [f"line {first_line} is a header"] if layout.header else []
        if NUMBER in roles:
            whole = pc.and_(pc.not_equal(table["relation"], ""), pc.not_equal(table["tail"], ""))
            highest = pc.max(table["weight"].filter(whole)).as_py()
            if highest is None or np.isnan(highest):
                roles.remove(NUMBER)
            elif highest > 1:
                roles[roles.index(NUMBER)] = "weight"
                notes.append("the numbers are weights, as some are over 1")
            else:
                roles[roles.index(NUMBER)] = "probability"
                notes.append("the numbers are probabilities, as none is over 1")
                table = table.rename_columns({"weight": "probability", "probability": "weight"}).select(STATEMENT.names)
        shown = ", ".join("weight in JSON" if role == JSON else role for role in roles)
        self._summary.assumed += [f"columns, parted by {_SEPARATOR_NAMES[self._separator]}: {shown}", *notes]
        return table

    def _data(self, rows: Rows, layout: Layout) -> Rows:
        """The rows that are no comment or header, checked for their number of cells."""
        if (short := rows.filled() < 3).any():
            rows = self._without(rows, short & as_mask(pc.starts_with(rows.column(0), "#")), "comment")
        if layout.header:
            same = (as_mask(pc.equal(rows.column(place), cell)) for place, cell in enumerate(layout.header[:3]))
            rows = self._without(rows, np.logical_and.reduce(list(same)), "header repeated")
        needed = max(
            place for place, role in enumerate(layout.roles, 1) if role not in (SKIP, NUMBER, "weight", "probability")
        )
        for row in np.flatnonzero((rows.widths < needed) | (rows.filled(len(layout.roles)) > 0))[:1]:
            expected = needed if rows.widths[row] < needed else len(layout.roles)
            cells = rows.cells[row].as_py()
            cause = f"expected {expected} cells parted by {_SEPARATOR_NAMES[self._separator]}, found {len(cells)}"
            raise self._fault(f"{cause}: {_shown(self._separator.join(cells))}", rows.lines[row])
        return rows

    def _triples(self, rows: Rows, layout: Layout) -> pa.Table:
        columns = {role: place for place, role in enumerate(layout.roles)}
        rows = self._in_language(rows, columns["head"], columns["tail"])
        numbers = {}
        for role in columns.keys() & {NUMBER, JSON, "weight", "probability"}:
            cells = rows.column(columns[role])
            values = self._numbers(self._json_weights(cells, rows) if role == JSON else cells, rows)
            numbers["probability" if role == "probability" else "weight"] = values
        return statement_table({role: rows.column(columns[role]) for role in TRIPLE} | numbers | {"line": rows.lines})

    def _in_language(self, rows: Rows, head: int, tail: int) -> Rows:
        """Done a batch at a time, as nine rows in ten of ConceptNet's dump are in other languages."""
        for column in (head, tail):
            nodes = rows.column(column)
            if (concept := as_mask(pc.starts_with(nodes, "/c/"))).any():
                ours = as_mask(pc.starts_with(nodes, f"/c/{self._language}/"))
                rows = self._without(rows, concept & ~ours, OTHER_LANGUAGE)
        if (concept := as_mask(pc.starts_with(rows.column(head), "/c/"))).any():
            link = as_mask(pc.match_substring_regex(rows.column(tail), "^https?://"))
            rows = self._without(rows, concept & link, "link to a web address")
        return rows

    def _json_weights(self, cells: pa.StringArray, rows: Rows) -> pa.StringArray:
        found = pc.extract_regex(cells, r'"weight"\s*:\s*(?P<weight>[^\s,}]+).*\}$')
        for row in np.flatnonzero(as_mask(found.is_null()))[:1]:
            raise self._fault(f"expected JSON with a weight, found {_shown(cells[row].as_py())}", rows.lines[row])
        return found.field("weight")

    def _numbers(self, cells: pa.StringArray, rows: Rows) -> NDArray[np.float64]:
        """NaN for an empty cell. Each distinct spelling is parsed once."""
        encoded = cells.dictionary_encode()
        spellings, ids = encoded.dictionary, encoded.indices.to_numpy()

        def refuse(wrong: NDArray[np.bool_], cause: str) -> None:
            for row in np.flatnonzero(wrong[ids])[:1]:
                raise self._fault(f"{_shown(cells[row].as_py())} {cause}", rows.lines[row])

        refuse(
            ~as_mask(pc.match_substring_regex(spellings, f"^({NUMBER_PATTERN})?$")),
            "is not a number; --columns and --header say how a table is laid out",
        )
        if self._separator != ";":
            refuse(
                as_mask(pc.match_substring_regex(spellings, r"^[1-9]\d{0,2},\d{3}$")),
                "may hold a decimal comma or a thousands comma; write it with a point, or with neither",
            )
        plain = pc.replace_substring_regex(pc.replace_substring(spellings, ",", "."), "^$", "nan")
        values = pc.utf8_rtrim(plain, " %").cast(pa.float64()).to_numpy()
        refuse(np.isinf(values), "is too large a number")
        return np.where(as_mask(pc.ends_with(spellings, "%")), np.round(values / 100, 15), values)[ids]

    def _listed_tails(self, rows: Rows, layout: Layout) -> pa.Table:
        found = list(self._each_listed_tail(rows, layout))
        return statement_table({name: [one[place] for one in found] for place, name in enumerate((*TRIPLE, "line"))})

    def _each_listed_tail(self, rows: Rows, layout: Layout) -> Iterator[tuple[str, str, str, int]]:
        event = layout.roles.index("head")
        for cells, line in zip(rows.cells.to_pylist(), rows.lines.tolist(), strict=True):
            for relation, cell in zip(layout.roles, cells, strict=False):
                if relation not in ("head", SKIP) and cell not in ("", "[]"):
                    for tail in self._listed_texts(cell, line):
                        yield cells[event], relation, tail.strip(), line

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
