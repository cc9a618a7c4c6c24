"""What the chainer knows about one procedure during one question."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from pyreason.arrays import Ints
from pyreason.engine.columnar.numbering import RowNumbers
from pyreason.engine.columnar.rows import AtomRows, Rows
from pyreason.engine.datalog.plans import Join, Procedure, RulePlan
from pyreason.language.terms import Term, make_term
from pyreason.proofs.constants import Constants
from pyreason.proofs.graph import ProofGraph


@dataclass(slots=True)
class Waiting:
    """The frames that stopped at a recursive call, for answers still to come: their keys, then `join.carried`."""

    owner: "Table"
    plan: RulePlan
    next_step: int
    rows: Rows


class Table:
    def __init__(self, procedure: Procedure) -> None:
        self.procedure = procedure
        self.calls = Rows(len(procedure.bound))
        self.started_calls = 0
        self.answers = AtomRows(procedure.relation.arity + 1)
        self.published_answers = 0
        self.waiting: dict[Join, Waiting] = {}
        self._call_numbers = RowNumbers(len(procedure.bound))
        self._answer_numbers = RowNumbers(procedure.relation.arity)

    def add_calls(self, columns: Sequence[Ints], count: int) -> int:
        """Returns how many are new."""
        _, firsts = self._call_numbers.add(columns, count if columns else 1)
        self.calls.append([column.take(firsts) for column in columns], len(firsts))
        return len(firsts)

    def add_answers(self, columns: Sequence[Ints], count: int, graph: ProofGraph) -> Ints:
        """The node of each."""
        answers, known = self.answers, self.answers.count
        numbers, firsts = self._answer_numbers.add(columns, count)
        first = graph.add_atoms(
            len(firsts), partial(_atom, self.procedure.relation.name, answers, known, graph.constants)
        )
        nodes = np.arange(first, first + len(firsts), dtype=np.int32)
        if len(firsts) == count:
            answers.append([*columns, nodes], count)
            return nodes
        answers.append([*(column.take(firsts) for column in columns), nodes], len(firsts))
        return answers.nodes(numbers)


def _atom(name: str, answers: AtomRows, first_row: int, constants: Constants, offset: int) -> Term:
    return make_term(name, tuple([constants.term(column.item(first_row + offset)) for column in answers.columns[:-1]]))
