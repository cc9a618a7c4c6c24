"""The leaves of proofs: the knowledge base's facts and the program's, under one numbering."""

from functools import cached_property

import numpy as np

from pyreason.arrays import Floats, Ints
from pyreason.kb.store import KnowledgeBase
from pyreason.language.program import Clause, Program
from pyreason.language.terms import Compound, Term
from pyreason.proofs.proof import Step


class StoredFacts:
    """Row `len(kb) + i` is `program.clauses[i]`."""

    def __init__(self, kb: KnowledgeBase, program: Program) -> None:
        self.kb = kb
        self.program = program
        self.kb_size = len(kb)

    @cached_property
    def _clause_weights(self) -> Floats:
        return np.array([clause.weight for clause in self.program.clauses])

    @cached_property
    def _clause_rows(self) -> dict[Clause, int]:
        return {clause: row for row, clause in enumerate(self.program.clauses, self.kb_size)}

    def node_of(self, clause: Clause) -> int:
        """The node of a plain fact. Both grounders must use it, so that the fact is one random choice."""
        return ~self._clause_rows[clause]

    def probabilities(self, rows: Ints) -> Floats:
        if not len(rows) or rows.max() < self.kb_size:
            return self.kb.probabilities.take(rows)
        in_kb = rows < self.kb_size
        found = self._clause_weights.take(rows - self.kb_size, mode="clip")
        found[in_kb] = self.kb.probabilities.take(rows[in_kb])
        return found

    def term(self, row: int) -> Term:
        if row >= self.kb_size:
            return self.program.clauses[row - self.kb_size].head
        kb, text = self.kb, self.kb.symbols.text
        return Compound(kb.relation_of(row), (text(kb.heads.item(row)), text(kb.tails.item(row))))

    def step(self, row: int) -> Step:
        if row < self.kb_size:
            return Step("fact", self.term(row), self.kb.probabilities.item(row), (), self.kb.source(row))
        clause = self.program.clauses[row - self.kb_size]
        return Step("fact", clause.head, clause.weight, (), clause.source, clause)
