"""What follows from an event: facts about the nearest events, what learned rules add, and what a generator proposes."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pyreason.abduction.columns import ColumnChainer, including
from pyreason.abduction.events import SOCIAL_RELATIONS
from pyreason.abduction.interpretations import similarity_step
from pyreason.abduction.settings import ChoiceSettings
from pyreason.abduction.spaces import Matrix
from pyreason.abduction.texts import Texts
from pyreason.arrays import Floats, Ints, distinct, expand_ranges
from pyreason.engine.theory import Theory
from pyreason.kb.keeping import kept_file
from pyreason.language.terms import Compound, Predicate
from pyreason.learning.settings import MiningSettings
from pyreason.matching.index import ExactSearch
from pyreason.matching.names import anonymous
from pyreason.matching.vectors import rounded
from pyreason.proofs.proof import Step

if TYPE_CHECKING:
    from pyreason.abduction.generating import Generator

NEAREST_EVENTS = 40
NEAR = 0.7
"""An event with no cosine this high in the knowledge base goes to the generator."""
_MINING = MiningSettings(depth=2, constants=False, defaults=False, seconds=10)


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
    def __init__(self, theory: Theory, settings: ChoiceSettings, texts: Texts) -> None:
        self._generator = None if settings.generator is None else _loaded(settings.generator)
        self.theory = _with_learned_rules(theory) if settings.depth else theory
        self._texts = texts
        self._search = cache(self._heads_of)

    def consequences(self, relation: str, events: Sequence[str]) -> Callable[[int], Consequences]:
        """Chains from all the events at once. The result gives those of one event, by its place."""
        vectors = self._texts.of([anonymous(event) for event in events])
        nearest = self._search(relation).nearest(vectors, NEAREST_EVENTS).astype(np.int32)
        cosines = np.array([self._texts.of_nodes(heads) @ own for heads, own in zip(nearest, vectors, strict=True)])
        chainer = ColumnChainer(self.theory)
        proved = chainer.proved(relation, distinct(nearest.ravel()))
        order = proved.lefts.argsort(kind="stable")
        heads = proved.lefts[order]
        far = [event for event, own in zip(events, cosines, strict=True) if own.max() < NEAR]
        proposed = self._proposed(relation, list(dict.fromkeys(far)))

        def explain(event: str, rows: Ints, unifications: Floats, place: int) -> tuple[str, list[Step]]:
            head, tail = (chainer.graph.constants.term(column.item(rows[place])) for column in proved[:2])
            match = similarity_step(Compound("similar", (event, head)), unifications.item(place))
            return str(tail), [match, chainer.step(proved.atoms.item(rows[place]))]

        def of_event(place: int) -> Consequences:
            first = heads.searchsorted(nearest[place])
            owners, members = expand_ranges(first, heads.searchsorted(nearest[place], "right") - first)
            rows, unifications = order[members], cosines[place][owners].astype(np.float64)
            tails, explained = (
                self._texts.of_nodes(proved.rights[rows]),
                partial(explain, events[place], rows, unifications),
            )
            known = Consequences(tails, unifications, proved.scores[rows], explained)
            return known.followed_by(proposed[events[place]]) if events[place] in proposed else known

        return of_event

    def _proposed(self, relation: str, events: list[str]) -> dict[str, Consequences]:
        if self._generator is None or not events:
            return {}
        found = {}
        for event, own in zip(events, self._generator.propose([(event, relation) for event in events]), strict=True):
            steps = [
                Step("proposed", Compound(relation, (event, tail)), p, (), self._generator.name) for tail, p in own
            ]
            explained = [(tail, [step]) for (tail, _), step in zip(own, steps, strict=True)]
            vectors, scores = self._texts.of([anonymous(tail) for tail, _ in own]), np.array([p for _, p in own])
            found[event] = Consequences(vectors, np.full(len(own), NEAR), scores, explained.__getitem__)
        return found

    def _heads_of(self, relation: str) -> ExactSearch:
        """The events that the relation is stated for, or all where only rules or a generator can give it."""
        kb = self.theory.kb
        rows = kb.relations.get(relation) or range(len(kb))
        heads = distinct(kb.heads[rows.start : rows.stop]).astype(np.int32)
        return ExactSearch(rounded(self._texts.of_nodes(heads)), heads)


def _loaded(generator: str) -> "Generator":
    from pyreason.abduction.generating import Generator

    return Generator(generator)


def _with_learned_rules(theory: Theory) -> Theory:
    """Mined on first use, unless the program has rules of its own for the relations that are asked for."""
    from pyreason.learning.learned import learn_rules

    if any(Predicate(name, 2) in theory.program.definitions for name in SOCIAL_RELATIONS):
        return theory
    matching = theory.matches.neighbours.resources.settings
    key = theory.kb.identity, _MINING
    file = kept_file("learned.pl", key, lambda: learn_rules(theory.kb, _MINING, matching).text.encode())
    return theory.rebuilt(including(file))
