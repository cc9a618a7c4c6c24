"""Mines a graph's rules, a relation at a time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from pyreason.arrays import Ints, distinct
from pyreason.learning.anchoring import Anchored, Anchoring
from pyreason.learning.discovery import Candidate, Discovery
from pyreason.learning.evidence import Gathering
from pyreason.learning.fitting import fitted, weight_of
from pyreason.learning.graph import Graph, Triples
from pyreason.learning.rules import ANY, Anchor, Chain, Record, Rule
from pyreason.learning.settings import MiningSettings
from pyreason.learning.walking import Walker
from pyreason.progress import progress_bar

# What one core does in a second of the budget.
_FACTS_A_SECOND = 600
_GROUNDINGS_A_SECOND = 3_000_000
_CHAINS_A_SECOND = 100
_MATCHES_A_SECOND = 150

_MOST_CHAINS = 400
_MOST_GROUNDINGS = 60_000_000
_FEWEST_SOURCES = 300
_WEAK_CHAINS = 3
_LEAST_CREDIT = 0.3
_LEAST_ANCHOR_CREDIT = 0.02
_SINGLE_VALUED_SHARE = 0.7
_LEAST_WEIGHT = 1e-6


class Miner:
    def __init__(self, walker: Walker, settings: MiningSettings) -> None:
        self._walker = walker
        self._graph = walker.graph
        self._settings = settings
        self._discovery = Discovery(self._graph, settings.depth, settings.min_support)
        self._anchoring = Anchoring(self._graph, settings.min_support)
        self._sizes = np.bincount(self._graph.facts.relations, minlength=len(self._graph.relations))

    def rules(self) -> list[Rule]:
        """By relation, and then strongest first."""
        merited: list[tuple[float, Rule]] = []
        with progress_bar("mining rules", len(self._graph), "fact") as bar:
            for relation in np.flatnonzero(self._sizes).tolist():
                merited += self._mined(relation)
                bar.update(int(self._sizes[relation]))
        merited.sort(key=lambda pair: -pair[0])
        return _ordered([rule for _, rule in merited[: self._settings.max_rules]])

    def weighed(self, chains: Mapping[int, Sequence[Chain]]) -> list[Rule]:
        """Fit the weights of the given chains for each relation, and drop those that add nothing."""
        merited = []
        with progress_bar("weighing rules", len(chains), "relation") as bar:
            for relation, own in chains.items():
                candidates = [self._discovery.priced(relation, chain) for chain in own]
                merited += self._weighed(relation, candidates, Anchored.none())
                bar.update()
        return _ordered([rule for _, rule in merited])

    def _mined(self, relation: int) -> list[tuple[float, Rule]]:
        settings, seconds = self._settings, self._seconds(relation)
        heads, _, tails = self._graph.edges_of(2 * relation)
        rows = self._sample(np.arange(len(heads)), max(_FACTS_A_SECOND * seconds, 20), relation)
        found = self._discovery.candidates(relation, Triples(heads[rows], np.full(len(rows), relation), tails[rows]))
        candidates = found[: min(_MOST_CHAINS, 10 + int(_CHAINS_A_SECOND * seconds))]
        if settings.weak:
            exact = [Chain((2 * relation,)), *(candidate.chain for candidate in found[:_WEAK_CHAINS])]
            candidates += [self._discovery.priced(relation, chain._replace(weak=True)) for chain in exact]
        most = math.ceil(2 * (self._sizes[relation] / len(self._graph)) * settings.max_rules)
        anchored = self._anchoring.candidates(relation, most) if settings.constants else Anchored.none()
        return self._weighed(relation, candidates, anchored)

    def _weighed(self, relation: int, candidates: Sequence[Candidate], anchored: Anchored) -> list[tuple[float, Rule]]:
        """Each rule that earns its place, with how many facts it accounts for."""
        edges = self._graph.edges_of(2 * relation)
        heads, tails = distinct(edges.sources), distinct(edges.targets)
        allowed = min(_GROUNDINGS_A_SECOND * self._seconds(relation), _MOST_GROUNDINGS)
        least_share = min(1, _FEWEST_SOURCES / (len(heads) + len(tails)))
        chains, groundings = [], 1.0
        for candidate in candidates:
            if candidate.chain.weak or (groundings + candidate.groundings) * least_share <= allowed:
                chains.append(candidate.chain)
                groundings += candidate.groundings
        if not chains and not len(anchored.support):
            return []
        share = min(1, max(least_share, allowed / (groundings + anchored.sizes.sum())))
        if any(chain.weak for chain in chains):
            share = min(share, max(_MATCHES_A_SECOND * self._seconds(relation), 50) / (len(heads) + len(tails)))
        asked = (self._sample(nodes, share * len(nodes), relation) for nodes in (heads, tails))
        gathering = Gathering(self._walker, relation, *asked)
        vacancies = list(filter(self._is_single_valued, (2 * relation, 2 * relation + 1)))
        drafts = [
            Rule(relation, chain, 0, record, unless)
            for chain in chains
            for unless, record in gathering.add_chain(chain, vacancies).items()
        ]
        anchors = anchored.anchors
        kinds = (anchors.bodies * 2 + (anchors.ends == ANY)) * 2 + anchors.links % 2
        families = np.unique(kinds, return_inverse=True)[1]
        gathering.add_anchors(anchored, families)
        strengths, credit = fitted(gathering.evidence())

        merited = [
            (credit[i] / share, replace(draft, weight=weight_of(strengths[i])))
            for i, draft in enumerate(drafts)
            if credit[i] >= _LEAST_CREDIT and draft.record and draft.record.support >= self._settings.min_support
        ]
        columns, confidence = families + len(drafts), anchored.confidence()
        worth = confidence * anchored.support
        merits = credit[columns] / share * worth / np.bincount(families, worth)[families]
        for row in np.flatnonzero(merits >= _LEAST_ANCHOR_CREDIT).tolist():
            anchor = Anchor(*(int(column[row]) for column in anchors))
            record = Record(int(anchored.support[row]), int(anchored.sizes[row]), _example(self._graph, anchor))
            weight = weight_of(strengths[columns[row]] * confidence[row])
            merited.append((merits[row], Rule(relation, anchor, weight, record)))
        return [pair for pair in merited if pair[1].weight >= _LEAST_WEIGHT]

    def _is_single_valued(self, link: int) -> bool:
        """Whether a node seldom has two answers, so that having one speaks against another."""
        fanout = np.bincount(self._graph.edges_of(link).sources)
        return self._settings.defaults and bool((fanout == 1).sum() >= _SINGLE_VALUED_SHARE * fanout.sum())

    def _seconds(self, relation: int) -> float:
        """Larger relations get more of the budget, but less than in proportion."""
        return self._settings.seconds * math.sqrt(self._sizes[relation]) / np.sqrt(self._sizes).sum()

    def _sample(self, values: Ints, count: float, relation: int) -> Ints:
        random = np.random.default_rng([self._settings.seed, relation])
        return np.sort(random.permutation(values)[: math.ceil(count)])


def _ordered(rules: list[Rule]) -> list[Rule]:
    return sorted(rules, key=lambda rule: (rule.relation, isinstance(rule.body, Anchor), -rule.weight))


def _example(graph: Graph, anchor: Anchor) -> tuple[int, int]:
    """The head and tail of a fact that supports the rule."""
    xs = graph.edges.targets[graph.leaving(np.array([anchor.constant]), anchor.link ^ 1)[1]]
    if anchor.end == ANY:
        fits = graph.spans(xs, anchor.body)[1] > (anchor.body == anchor.link)
    else:
        fits = np.isin(xs, graph.edges.targets[graph.leaving(np.array([anchor.end]), anchor.body ^ 1)[1]])
    x = int(xs[fits & (xs != anchor.constant)][0])
    return (anchor.constant, x) if anchor.link & 1 else (x, anchor.constant)
