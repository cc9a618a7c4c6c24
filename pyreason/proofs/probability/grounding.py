"""From a proof graph to a ground program."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from pyreason.arrays import Floats, Ints, concatenated, distinct
from pyreason.proofs.graph import ProofGraph
from pyreason.proofs.ground import GroundProgram
from pyreason.proofs.probability.choices import Choices
from pyreason.proofs.scores import BestProofs

Evidence: TypeAlias = Sequence[tuple[int, bool]]

_ROWS_PER_SEARCH = 32


class Grounding:
    """The graph's derived atoms keep their numbers; choices follow, then stored facts. Rules keep the graph's order.

    `asked` must hold each stored fact that `atoms` will be called with. `switches` puts some batches, by their number,
    into groups 0, 1, ...: each group's derivations also need a certain choice of its own, `first_switch + group`.
    """

    def __init__(self, graph: ProofGraph, asked: Ints, switches: Mapping[int, int] | None = None) -> None:
        self.graph = graph
        self.choices = Choices(graph.batches, graph.atom_count)
        self.first_switch = self.choices.atom_count
        switches = switches or {}
        self.first_fact = self.first_switch + len(set(switches.values()))

        parts = []
        for number, batch in enumerate(graph.batches):
            columns = [2 * column for column in batch.premises] + [2 * column + 1 for column in batch.negated]
            if number in self.choices.picks:
                columns.append(2 * self.choices.picks[number])
            if number in switches:
                columns.append(np.full(len(batch.heads), 2 * (self.first_switch + switches[number])))
            parts.append((batch.heads, columns))
        parts += self.choices.rules
        literals = concatenated([np.array(columns, np.int64).T.ravel() for _, columns in parts])
        stored = literals < 0
        facts = literals[stored]
        self.fact_rows = distinct(~np.concatenate([facts >> 1, asked[asked < 0]]))
        literals[stored] = 2 * self.atoms(facts >> 1) + (facts & 1)

        weights = [
            np.zeros(graph.atom_count),
            *self.choices.weights,
            np.ones(self.first_fact - self.first_switch),
            graph.facts.probabilities(self.fact_rows),
        ]
        self.program = GroundProgram(
            np.concatenate(weights),
            concatenated([heads for heads, _ in parts]).astype(np.int64),
            np.repeat([len(columns) for _, columns in parts], [len(heads) for heads, _ in parts]),
            literals,
        )

    def atoms(self, nodes: Ints) -> Ints:
        if len(nodes) < self.graph.facts.kb_size // _ROWS_PER_SEARCH:
            places = self.fact_rows.searchsorted(~nodes)
        else:
            by_row = np.zeros(self.fact_rows.max(initial=0) + 1, np.int32)
            by_row[self.fact_rows] = np.arange(len(self.fact_rows))
            places = by_row.take(~nodes, mode="clip")
        return np.where(nodes < 0, self.first_fact + places, nodes)

    def literals(self, evidence: Evidence) -> list[int]:
        atoms = self.atoms(evidence_nodes(evidence)).tolist()
        return [2 * atom + (not holds) for atom, (_, holds) in zip(atoms, evidence, strict=True)]

    def inexact_choices(self, *fidelities: str) -> Ints:
        """The choices of the rules that were rewritten with one of these fidelities."""
        chances = [(picks, self.graph.batches[number].chance) for number, picks in self.choices.picks.items()]
        return distinct(concatenated([picks for picks, chance in chances if chance and chance.fidelity in fidelities]))


def evidence_nodes(evidence: Evidence) -> Ints:
    return np.array([node for node, _ in evidence], np.int64)


def atom_scores(best: BestProofs, program: GroundProgram) -> Floats:
    """The best proof's product for each atom of the graph, and the weight of each choice."""
    count = best.graph.atom_count
    return np.concatenate([best.scores(np.arange(count)), program.weights[count:]])
