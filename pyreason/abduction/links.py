"""The lowest-energy configuration of links between grounded concepts.

Each link has sites of its own for its cues, so a configuration's energy is the sum of its links'.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pyreason.abduction.bonds import BondGraph, Pairs, pair_keys
from pyreason.abduction.concepts import Mentions
from pyreason.abduction.paths import PathSearch
from pyreason.abduction.settings import ChoiceSettings
from pyreason.arrays import Flags, Floats, Ints
from pyreason.language.terms import Compound
from pyreason.proofs.energy import bond_energy
from pyreason.proofs.proof import Step

DEPENDENT, INDEPENDENT = 1.0, 0.5
OPEN_BOND_ENERGY = 0.01
"""The paper's k."""
CUE_DISCOUNT = 0.5


class Links(NamedTuple):
    """As columns. `weights` scales each of a link's bonds, and its cues answer for the rest of its energy."""

    lefts: Ints
    cues: Ints
    rights: Ints
    denies: Flags
    weights: Floats
    energies: Floats

    @property
    def direct_energy(self) -> float:
        return float(self.energies[(self.cues < 0).all(axis=1)].sum())


class _Table(NamedTuple):
    """By left and right concept. `gains` is minus infinity for two that have a direct bond or clash."""

    bonds: Floats
    clashes: Floats
    weights: Floats
    gains: Floats
    cues: Ints


class Linker:
    def __init__(self, graph: BondGraph, settings: ChoiceSettings) -> None:
        self.graph = graph
        self._settings = settings
        strengths = graph.bonds.strengths
        if settings.scoring == "paper":
            self.bond_gains = -bond_energy(strengths, np.full_like(strengths, INDEPENDENT))
            self.cue_costs = OPEN_BOND_ENERGY * (graph.degrees - 2.0)
        else:
            self.bond_gains = np.log(strengths)
            self.cue_costs = np.log(np.sqrt(graph.degrees.clip(1)) / CUE_DISCOUNT)
        self.search = PathSearch(graph, self.bond_gains, self.cue_costs)

    def all_pairs(self, evidence: Mentions, choice: Mentions) -> Links:
        """The paper's configuration: every direct bond, and for each other pair its best path if that lowers energy."""
        nodes = np.unique(np.concatenate([evidence.nodes, choice.nodes]))
        nodes = nodes[nodes >= 0]
        table = self._table(nodes, nodes, np.zeros_like(nodes), [evidence, choice])
        is_pair = nodes[:, None] < nodes
        energies = np.where(table.gains > 0, -table.gains, bond_energy(table.bonds, table.weights))
        rows, columns = (is_pair & (energies < 0)).nonzero()
        cues = np.where(table.gains[rows, columns, None] > 0, table.cues[rows, columns], -1)
        weights = np.where((cues < 0).all(axis=1), table.weights[rows, columns], INDEPENDENT)
        links = Links(
            nodes[rows], cues, nodes[columns], np.zeros(len(rows), np.bool_), weights, energies[rows, columns]
        )
        return _with_clashes(links, nodes, nodes, table.clashes * is_pair, table.weights)

    def strongest(
        self, evidence: Mentions, choices: Sequence[Mentions], shares: Floats, saliences: Sequence[Floats]
    ) -> list[Links]:
        """For each choice, each concept of the evidence takes its one strongest link, and every clash counts."""
        known = [choice.nodes >= 0 for choice in choices]
        lefts, shares = evidence.nodes[evidence.nodes >= 0], shares[evidence.nodes >= 0]
        parts = [choice.nodes[own] for choice, own in zip(choices, known, strict=True)]
        groups = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        table = self._table(lefts, np.concatenate(parts), groups, [evidence, *choices])
        strengths, found, start = table.bonds + np.exp(table.gains), [], 0
        for rights, salience, own in zip(parts, saliences, known, strict=True):
            span = slice(start, start := start + len(rights))
            # A concept that both sides mention explains nothing by its bonds.
            same = lefts[:, None] == rights
            weights = table.weights[:, span] * np.outer(shares * ~same.any(axis=1), salience[own] * ~same.any(axis=0))
            energies = bond_energy(strengths[:, span], weights)
            rows = np.flatnonzero((energies < 0).any(axis=1))
            columns = energies[rows].argmin(axis=1) if len(rows) else rows
            cues = table.cues[:, span][rows, columns]
            each = weights[rows, columns] / (1 + (cues >= 0).sum(axis=1))
            links = Links(lefts[rows], cues, rights[columns], np.zeros(len(rows), bool), each, energies[rows, columns])
            found.append(_with_clashes(links, lefts, rights, table.clashes[:, span], weights))
        return found

    def steps(self, links: Links) -> list[Step]:
        """Strongest first."""
        return [self._link_step(links, row) for row in np.argsort(-np.abs(links.energies), kind="stable").tolist()]

    def _table(self, lefts: Ints, rights: Ints, groups: Ints, texts: Sequence[Mentions]) -> _Table:
        graph, shape = self.graph, (len(lefts), len(rights))
        keys = pair_keys(lefts[:, None], rights).ravel()
        bonds, clashes = (pairs.strengths_of(keys).reshape(shape) for pairs in (graph.bonds, graph.clashes))
        weights = np.full(shape, INDEPENDENT if self._settings.dependencies else DEPENDENT)
        for row, column in zip(*(bonds + clashes).nonzero(), strict=True):
            ends = lefts.item(row), rights.item(column)
            if texts[0].depend(*ends) or texts[groups.item(column) + 1].depend(*ends):
                weights[row, column] = DEPENDENT
        gains, cues = self.search.between(lefts, rights, groups, self._settings.depth)
        is_direct = bonds + clashes > 0
        gains[is_direct], cues[is_direct] = -np.inf, -1
        return _Table(bonds, clashes, weights, gains, cues)

    def _link_step(self, links: Links, row: int) -> Step:
        graph, cues, denies = self.graph, links.cues[row][links.cues[row] >= 0], bool(links.denies[row])
        nodes = [links.lefts.item(row), *cues.tolist(), links.rights.item(row)]
        pairs, energy = graph.clashes if denies else graph.bonds, links.energies.item(row)
        bonds = [self._bond_step(pairs, ends, links.weights.item(row), denies) for ends in pairwise(nodes)]
        costs = self.cue_costs[cues]
        qualities = (energy - sum(bond.energy or 0 for bond in bonds)) * costs / (costs.sum() or 1)
        first, *between, last = map(graph.text, nodes)
        parts = [Step("grounded", Compound("concept", (first,))), bonds[0]]
        for cue, quality, bond in zip(between, qualities.tolist(), bonds[1:], strict=True):
            parts += [Step("ungrounded", Compound("cue", (cue,)), energy=quality), bond]
        parts.append(Step("grounded", Compound("concept", (last,))))
        return Step("link", Compound("link", (first, last)), premises=tuple(parts), energy=energy)

    def _bond_step(self, pairs: Pairs, ends: tuple[int, int], weight: float, denies: bool) -> Step:
        row = pairs.row_of(*ends)
        return replace(self.graph.proof(pairs, row), energy=bond_energy(pairs.strengths.item(row), weight, denies))


def _with_clashes(links: Links, lefts: Ints, rights: Ints, strengths: Floats, weights: Floats) -> Links:
    rows, columns = (strengths * weights).nonzero()
    if not len(rows):
        return links
    cues, own = np.full((len(rows), links.cues.shape[1]), -1), weights[rows, columns]
    energies = bond_energy(strengths[rows, columns], own, denies=True)
    clashes = Links(lefts[rows], cues, rights[columns], np.ones(len(rows), np.bool_), own, energies)
    return Links._make(np.concatenate(pair) for pair in zip(links, clashes, strict=True))
