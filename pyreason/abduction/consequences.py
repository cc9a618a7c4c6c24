"""What follows from an event: facts about the nearest events, what learned rules add, and what a generator proposes."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pyreason.abduction.columns import ColumnChainer, including
from pyreason.abduction.events import SOCIAL_RELATIONS
from pyreason.abduction.interpretations import similarity_step
from pyreason.abduction.settings import ChoiceSettings
from pyreason.abduction.spaces import Centres, centred
from pyreason.abduction.texts import Texts
from pyreason.arrays import Floats, Ints, distinct, expand_ranges
from pyreason.engine.theory import Theory
from pyreason.errors import InputError
from pyreason.kb.keeping import kept_file
from pyreason.language.terms import Compound, Predicate
from pyreason.learning.settings import MAX_DEPTH, MiningSettings
from pyreason.matching.names import anonymous
from pyreason.matching.vectors import Matrix, rounded
from pyreason.proofs.proof import Step

if TYPE_CHECKING:
    from pyreason.abduction.generating import Generator

NEAREST_EVENTS = 40
NEAR = MappingProxyType({"paper": 0.7, "default": 0.5})
"""An event with no cosine this high in the knowledge base goes to the generator. Centred cosines are lower."""
_EVENTS_AT_ONCE = 64
_MOST_CONSEQUENCES = 2048
_MINING_SECONDS = 10


class Consequences(NamedTuple):
    """For each: its vector, how well the event unifies with its head, its proof's score, and its text and steps."""

    vectors: Matrix
    unifications: Floats
    scores: Floats
    explain: Callable[[int], tuple[str, list[Step]]]

    def followed_by(self, more: "Consequences") -> "Consequences":
        def explain(row: int) -> tuple[str, list[Step]]:
            return self.explain(row) if row < len(self.scores) else more.explain(row - len(self.scores))

        vectors, unifications = np.vstack([self.vectors, more.vectors]), np.append(self.unifications, more.unifications)
        return Consequences(vectors, unifications, np.append(self.scores, more.scores), explain)


class Foresight:
    """Events and answers are compared as seen from their `centres`."""

    def __init__(self, theory: Theory, settings: ChoiceSettings, texts: Texts, centres: Centres) -> None:
        if settings.depth >= MAX_DEPTH:
            most = f"its mined rules have at most {MAX_DEPTH} steps"
            raise InputError(f"the method chain takes a depth from 0 to {MAX_DEPTH - 1}, since {most}")
        self._generator = None if settings.generator is None else _loaded(settings.generator)
        self.theory = _with_learned_rules(theory, settings.depth + 1) if settings.depth else theory
        self._texts = texts
        self._centres = centres
        self._near = NEAR[settings.scoring]
        self._heads = cache(self._heads_of)

    def consequences(self, relation: str, events: Sequence[str]) -> Iterator[Consequences]:
        """Of each event. A few are chained from at once, as rules that pass through hubs prove very much."""
        for start in range(0, len(events), _EVENTS_AT_ONCE):
            yield from self._of_few(relation, events[start : start + _EVENTS_AT_ONCE])

    def _of_few(self, relation: str, events: Sequence[str]) -> Iterator[Consequences]:
        vectors = centred(self._texts.of([anonymous(event) for event in events]), self._centres.events)
        nearest, cosines = self._heads(relation).nearest(vectors)
        chainer = ColumnChainer(self.theory)
        proved = chainer.proved(relation, distinct(nearest.ravel()))
        order = np.lexsort((proved.rights, proved.lefts))
        heads = proved.lefts[order]
        far = [event for event, own in zip(events, cosines, strict=True) if own.max() < self._near]
        proposed = self._proposed(relation, list(dict.fromkeys(far)))

        def explain(event: str, rows: Ints, unifications: Floats, place: int) -> tuple[str, list[Step]]:
            head, tail = (chainer.text(column.item(rows[place])) for column in proved[:2])
            match = similarity_step(Compound("similar", (event, head)), unifications.item(place))
            return tail, [match, chainer.step(proved.atoms.item(rows[place]))]

        def of_event(place: int) -> Consequences:
            first = heads.searchsorted(nearest[place])
            owners, members = expand_ranges(first, heads.searchsorted(nearest[place], "right") - first)
            best = np.sort(np.argsort(-proved.scores[order[members]], kind="stable")[:_MOST_CONSEQUENCES])
            rows, unifications = order[members[best]], cosines[place][owners[best]]
            tails = centred(self._texts.of_constants(proved.rights[rows], chainer.text), self._centres.answers)
            explained = partial(explain, events[place], rows, unifications)
            known = Consequences(tails, unifications, proved.scores[rows], explained)
            return known.followed_by(proposed[events[place]]) if events[place] in proposed else known

        return map(of_event, range(len(events)))

    def _proposed(self, relation: str, events: list[str]) -> dict[str, Consequences]:
        if self._generator is None or not events:
            return {}
        found = {}
        for event, own in zip(events, self._generator.propose([(event, relation) for event in events]), strict=True):
            steps = [
                Step("proposed", Compound(relation, (event, tail)), p, (), self._generator.name) for tail, p in own
            ]
            explained = [(tail, [step]) for (tail, _), step in zip(own, steps, strict=True)]
            vectors = centred(self._texts.of([anonymous(tail) for tail, _ in own]), self._centres.answers)
            scores = np.array([p for _, p in own])
            found[event] = Consequences(vectors, np.full(len(own), self._near), scores, explained.__getitem__)
        return found

    def _heads_of(self, relation: str) -> "_Events":
        """The events that the relation is stated for, or all where only rules or a generator can give it."""
        kb = self.theory.kb
        rows = kb.relations.get(relation) or range(len(kb))
        heads = distinct(kb.heads[rows.start : rows.stop]).astype(np.int32)
        return _Events(heads, centred(self._texts.of_nodes(heads), self._centres.events))


class _Events:
    """Products of whole numbers are exact, so what is nearest to an event does not depend on those asked with it."""

    def __init__(self, nodes: Ints, directions: Matrix) -> None:
        self._nodes = nodes
        self._vectors = rounded(directions).astype(np.float32)
        self._lengths = np.linalg.norm(self._vectors, axis=1)

    def nearest(self, directions: Matrix) -> tuple[Ints, Floats]:
        """A row of nodes for each direction, and their cosines."""
        count, queries = min(NEAREST_EVENTS, len(self._nodes)), rounded(directions).astype(np.float32)
        products = queries @ self._vectors.T / self._lengths
        places = np.sort(products.argpartition(-count, axis=1)[:, -count:])
        cosines = np.take_along_axis(products, places, 1) / np.linalg.norm(queries, axis=1, keepdims=True)
        return self._nodes[places], cosines.astype(np.float64)


def _loaded(generator: str) -> "Generator":
    from pyreason.abduction.generating import Generator

    return Generator(generator)


def _with_learned_rules(theory: Theory, steps: int) -> Theory:
    """Mined on first use, unless the program has rules of its own for the relations that are asked for."""
    from pyreason.learning.learned import learn_rules

    if any(Predicate(name, 2) in theory.program.definitions for name in SOCIAL_RELATIONS):
        return theory
    matching = theory.matches.neighbours.resources.settings
    mining = MiningSettings(depth=steps, constants=False, defaults=False, seconds=_MINING_SECONDS)
    key = theory.kb.identity, mining
    file = kept_file("learned.pl", key, lambda: learn_rules(theory.kb, mining, matching).text.encode())
    return theory.rebuilt(including(file))
