"""What the chainer proves of a binary predicate, as columns."""

from pathlib import Path
from typing import NamedTuple

from pyreason.arrays import Floats, Ints
from pyreason.budget import Budget
from pyreason.engine.chainer import Chainer
from pyreason.engine.questions import parameter
from pyreason.engine.theory import Theory
from pyreason.errors import InputError, OverBudget
from pyreason.language.terms import Compound, Var
from pyreason.language.writing import term_text
from pyreason.proofs.proof import Step
from pyreason.proofs.trees import TreeBuilder

_SECONDS = 600


class Proved(NamedTuple):
    """Both arguments as constants, the node in the proof graph, and the product of its best proof."""

    lefts: Ints
    rights: Ints
    atoms: Ints
    scores: Floats


class ColumnChainer(Chainer):
    def __init__(self, theory: Theory) -> None:
        super().__init__(theory, Budget(_SECONDS))

    def proved(self, name: str, lefts: Ints | None = None) -> Proved:
        """For some first arguments, or for all."""
        given = [] if lefts is None else [lefts]
        question = self._theory.question(Compound(name, (parameter(0) if given else Var("X"), Var("Y"))), len(given))
        if question is None:
            raise InputError(f"the rules for {name}/2 must be Datalog: no lists, arithmetic or cuts")
        entry = self._procedures.entry(question.relation, False)
        _, columns, atoms = self._look_up(entry, given, 1 if lefts is None else len(lefts))
        if self.cut_short:
            raise OverBudget(f"the rules for {name}/2 prove too much: {self.cut_short}")
        self.best.update()
        return Proved(columns[entry.places[0]], columns[entry.places[1]], atoms, self.best.scores(atoms))

    def text(self, constant: int) -> str:
        term = self.graph.constants.term(constant)
        return term if isinstance(term, str) else term_text(term)

    def step(self, atom: int) -> Step:
        return TreeBuilder(self.best).explanation(atom)


def including(file: Path) -> str:
    """Rule text that reads a file, whose clauses keep its name and their lines."""
    return f":- {term_text(Compound('include', (str(file),)))}."
