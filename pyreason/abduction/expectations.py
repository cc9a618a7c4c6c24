"""What the answers to a relation are like, in general and for an event, by the encoder tuned to the knowledge base."""

from functools import cache

import numpy as np

from pyreason.abduction.keeping import kept_arrays
from pyreason.abduction.spaces import Matrix, Whitening, association, directions
from pyreason.abduction.texts import Texts
from pyreason.arrays import Floats, Ints
from pyreason.kb.store import KnowledgeBase

_SAMPLED_FACTS = 50_000
_SAMPLED_TAILS = 1500
_SHARPNESS = 8


class Expectations:
    def __init__(self, kb: KnowledgeBase, texts: Texts) -> None:
        self._kb = kb
        self._texts = texts
        self._fitted = cache(self._kept)

    def expected(self, relation: str, event: Matrix, choices: Matrix) -> Floats:
        """The cosine of each choice with the answer that the relation's facts predict for the event."""
        heads, tails = self._whitenings()
        predicted = directions(heads(event) @ self._fitted(relation)["association"]) * event.any()
        return np.vecdot(tails(choices), predicted).astype(np.float64)

    def wording(self, event: Matrix, choices: Matrix) -> Floats:
        """The cosine that is left where what events and answers usually say counts for little."""
        heads, tails = self._whitenings()
        return np.vecdot(tails(choices), directions((event - heads.mean) @ tails.matrix) * event.any()).astype(float)

    def usual(self, relation: str, choices: Matrix) -> Floats:
        """The log of how much denser the relation's answers lie around each choice than all answers do."""
        own, every = (np.exp(_SHARPNESS * choices @ self._fitted(key)["tails"].T) for key in (relation, None))
        return np.log(own.mean(axis=1) / every.mean(axis=1)).astype(np.float64)

    def _whitenings(self) -> tuple[Whitening, Whitening]:
        shared = self._fitted(None)
        return Whitening(shared["head_mean"], shared["head"]), Whitening(shared["tail_mean"], shared["tail"])

    def _kept(self, relation: str | None) -> dict[str, Matrix]:
        key = self._kb.identity, self._texts.encoder.fingerprint, relation
        return kept_arrays("events", key, lambda: self._fit(relation))

    def _fit(self, relation: str | None) -> dict[str, Matrix]:
        """For one relation, or for all."""
        kb = self._kb
        own = kb.relations.get(relation or "") or range(len(kb))
        rows: Ints = own.start + np.random.default_rng(0).permutation(len(own))[:_SAMPLED_FACTS]
        lefts, rights = self._texts.of_nodes(kb.heads[rows]), self._texts.of_nodes(kb.tails[rows])
        sample = {"tails": rights[:_SAMPLED_TAILS]}
        if relation is None:
            heads, tails = Whitening.of(lefts), Whitening.of(rights)
            return sample | {
                "head_mean": heads.mean,
                "head": heads.matrix,
                "tail_mean": tails.mean,
                "tail": tails.matrix,
            }
        heads, tails = self._whitenings()
        return sample | {"association": association(heads(lefts), tails(rights))}
