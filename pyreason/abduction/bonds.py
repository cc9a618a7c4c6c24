"""Every bond that the rules prove, as a graph without directions."""

from typing import NamedTuple

import numpy as np

from pyreason.abduction.columns import ColumnChainer, including
from pyreason.arrays import Floats, Ints, run_starts
from pyreason.engine.theory import Theory
from pyreason.kb.relations import KNOWN_RELATIONS, SENTENCE_RELATION
from pyreason.language.bodies import called_goals
from pyreason.language.terms import Compound, Predicate, Var, predicate_of
from pyreason.language.writing import term_text
from pyreason.places import shipped_file
from pyreason.proofs.energy import is_negative
from pyreason.proofs.proof import Step

BOND, CLASH = Predicate("bond", 2), Predicate("clash", 2)
_ENDS = Var("X"), Var("Y")


class Pairs(NamedTuple):
    """Each pair of nodes once, with the lower first, in the order of `keys`. `atoms` are nodes of the proof graph."""

    keys: Ints
    strengths: Floats
    atoms: Ints

    @property
    def ends(self) -> tuple[Ints, Ints]:
        return self.keys >> 32, self.keys & 0xFFFFFFFF

    def strengths_of(self, keys: Ints) -> Floats:
        """0 where two nodes are no pair."""
        if not len(self.keys):
            return np.zeros(len(keys))
        rows = self.keys.searchsorted(keys)
        return self.strengths.take(rows, mode="clip") * (self.keys.take(rows, mode="clip") == keys)

    def row_of(self, left: int, right: int) -> int:
        return int(self.keys.searchsorted(pair_keys(np.array(left), np.array(right))))


def pair_keys(lefts: Ints, rights: Ints) -> Ints:
    return np.minimum(lefts, rights).astype(np.int64) << 32 | np.maximum(lefts, rights)


class BondGraph:
    """Its nodes are the knowledge base's symbols, then the other constants of the rules."""

    def __init__(self, theory: Theory) -> None:
        self._symbols = theory.kb.symbols
        theory = _with_bond_rules(theory)
        self.templates = theory.program.templates
        self._chainer = ColumnChainer(theory)
        self.bonds, self.clashes = self._pairs(BOND), self._pairs(CLASH)
        constants = self._chainer.graph.constants
        self.node_count = len(constants)
        self.degrees = np.bincount(np.concatenate(self.bonds.ends), minlength=self.node_count)
        self._others = {constants.term(node): node for node in range(len(self._symbols), self.node_count)}

    def find(self, text: str) -> int | None:
        symbol = self._symbols.find(text)
        return self._others.get(text) if symbol is None else symbol

    def text(self, node: int) -> str:
        return self._chainer.text(node)

    def proof(self, pairs: Pairs, row: int) -> Step:
        return self._chainer.step(pairs.atoms.item(row))

    def _pairs(self, predicate: Predicate) -> Pairs:
        """The strongest proof for each pair, whichever way round."""
        if predicate not in self._chainer.plan.known:
            return Pairs(np.empty(0, np.int64), np.empty(0), np.empty(0, np.int32))
        lefts, rights, atoms, strengths = self._chainer.proved(predicate.name)
        kept = np.flatnonzero((lefts != rights) & (strengths > 0))
        keys = pair_keys(lefts[kept], rights[kept])
        order = np.lexsort((-strengths[kept], keys))
        order = order[run_starts(keys[order])]
        return Pairs(keys[order], strengths[kept[order]], atoms[kept[order]])


def _with_bond_rules(theory: Theory) -> Theory:
    """The stock rules, unless the program has bonds. A relation of the user's own is a bond, unless a rule reads it."""
    read = {predicate_of(goal).name for clause in theory.program.clauses for goal in called_goals(clause.body)}
    others = sorted(theory.kb.relations.keys() - KNOWN_RELATIONS - read - {BOND.name, CLASH.name, SENTENCE_RELATION})
    rules = [
        f"{(CLASH if is_negative(name) else BOND).name}(X, Y) :- {term_text(Compound(name, _ENDS))}." for name in others
    ]
    if BOND not in theory.program.definitions:
        rules.insert(0, including(shipped_file("rules", "bonds.pl")))
    return theory.rebuilt("\n".join(rules)) if rules else theory
