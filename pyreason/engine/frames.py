"""Partly solved bodies of a rule, and the steps on them that need no table."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyreason.arrays import Ints
from pyreason.engine.columnar.indexes import Pairs
from pyreason.engine.columnar.rows import AtomRows
from pyreason.engine.comparisons import compare
from pyreason.engine.datalog.plans import Filter, Join, Slot
from pyreason.engine.datalog.relations import UNBOUND, Rule
from pyreason.errors import InputError
from pyreason.language.terms import Term, Var
from pyreason.language.writing import term_text
from pyreason.proofs.constants import Constants


class Frame(NamedTuple):
    """Partly solved bodies of one rule, a row each."""

    columns: dict[Slot, Ints]
    size: int

    def kept(self, rows: Ints) -> "Frame":
        if len(rows) == self.size:
            return self
        return Frame({slot: column.take(rows) for slot, column in self.columns.items()}, len(rows))


class Frames:
    def __init__(self, constants: Constants) -> None:
        self._constants = constants

    def column(self, frame: Frame, arg: Term) -> Ints:
        if isinstance(arg, Var) and arg is not UNBOUND:
            return frame.columns[arg]
        return np.full(frame.size, self._constants.id_of(arg), np.int32)

    def keys(self, join: Join, frame: Frame) -> list[Ints]:
        return [self.column(frame, join.call.args[position]) for position in join.positions]

    def of_calls(self, rule: Rule, bound: tuple[int, ...], calls: list[Ints], size: int) -> Frame:
        frame, fits = Frame({}, size), None
        for position, column in zip(bound, calls, strict=True):
            arg = rule.head[position]
            if isinstance(arg, Var) and arg not in frame.columns:
                frame.columns[arg] = column
            else:
                same = column == self.column(frame, arg)
                fits = same if fits is None else fits & same
        return frame if fits is None else frame.kept(fits.nonzero()[0])

    def filtered(self, frame: Frame, step: Filter, rule: Rule) -> Frame:
        test, left, right = step.comparison
        holds, culprit = compare(test, self.column(frame, left), self.column(frame, right), self._constants)
        if culprit is not None and not step.is_early:
            place = (rule.clause.file, rule.clause.line) if rule.clause else (None, None)
            raise InputError(f"{test} compares numbers, and {term_text(culprit)} is not a number", *place)
        return frame.kept(holds.nonzero()[0])


def extended(join: Join, columns: dict[Slot, Ints], source: AtomRows, pairs: Pairs) -> Iterator[Frame]:
    for frame_rows, rows in pairs:
        for first, second in join.repeats:
            same = source.columns[first].take(rows) == source.columns[second].take(rows)
            frame_rows, rows = frame_rows[same], rows[same]
        joined = {slot: columns[slot].take(frame_rows) for slot in join.carried}
        for position, variable in join.outputs:
            joined[variable] = source.columns[position].take(rows)
        if join.call.role == "premise":
            joined[join.slot] = source.nodes(rows)
        yield Frame(joined, len(rows))
