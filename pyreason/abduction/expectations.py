"""What answer an event leads one to expect, by the encoder as it is tuned to the knowledge base on first use."""

from functools import cached_property

import numpy as np
import torch

from pyreason.abduction import towers
from pyreason.abduction.events import SOCIAL_RELATIONS
from pyreason.abduction.spaces import Matrix, Whitening, trust
from pyreason.abduction.texts import Texts
from pyreason.arrays import Floats
from pyreason.kb.keeping import kept_arrays
from pyreason.kb.store import KnowledgeBase
from pyreason.learning.graph import Graph

_SAMPLED_FACTS = 30_000


class Expectations:
    def __init__(self, kb: KnowledgeBase, texts: Texts) -> None:
        self._kb = kb
        self._texts = texts
        self._relations = sorted(SOCIAL_RELATIONS.intersection(kb.relations))
        self._trust = trust(sum(len(kb.relations[name]) for name in self._relations))
        """From 0 to 1: networks that saw few facts say little."""

    def expected(self, relation: str, story: Matrix, choices: Matrix) -> tuple[Floats, Floats]:
        """Each choice's cosine with the answer that the story predicts, and the chance that it is of that relation."""
        if relation not in self._relations:
            return np.zeros(len(choices)), np.zeros(len(choices))
        mean, number = self._arrays["mean"], self._relations.index(relation)
        event = towers.centred((story if story.any() else mean)[None], mean)
        predicted = towers.event_vectors(self._tensors, event, torch.tensor([number]))
        answers, hidden = towers.answer_vectors(self._tensors, towers.centred(choices, mean))
        chances = (hidden @ self._tensors["kind"]).softmax(1)[:, number]
        return self._trust * (answers * predicted).sum(1).double().numpy(), self._trust * chances.double().numpy()

    def wording(self, story: Matrix, choices: Matrix) -> Floats:
        """The cosine that is left where what answers usually say counts for little."""
        whitening = Whitening(self._arrays["tail_mean"], self._arrays["whitening"])
        return np.vecdot(whitening(choices), whitening(story) * story.any()).astype(np.float64)

    @cached_property
    def _tensors(self) -> dict[str, torch.Tensor]:
        return {name: torch.from_numpy(array) for name, array in self._arrays.items()}

    @cached_property
    def _arrays(self) -> dict[str, Matrix]:
        return kept_arrays("towers", (self._kb.identity, self._texts.encoder.fingerprint), self._fitted)

    def _fitted(self) -> dict[str, Matrix]:
        facts = Graph.of(self._kb, relations=self._relations).facts
        whitening = Whitening.of(
            self._texts.of_nodes(np.random.default_rng(0).permutation(facts.tails)[:_SAMPLED_FACTS])
        )
        weights = towers.trained_towers(facts, len(self._relations), self._texts)
        return weights | {"tail_mean": whitening.mean, "whitening": whitening.matrix}
