"""What answer an event leads one to expect, by networks that are trained on the knowledge base on first use."""

from functools import cached_property

import numpy as np
import torch

from pyreason.abduction.events import SOCIAL_RELATIONS
from pyreason.abduction.spaces import Centres, centred, trust, whitening
from pyreason.abduction.texts import Texts
from pyreason.abduction.tower_training import trained_towers
from pyreason.abduction.towers import Towers
from pyreason.arrays import Floats
from pyreason.kb.keeping import kept_arrays
from pyreason.kb.store import KnowledgeBase
from pyreason.learning.graph import Graph, Triples
from pyreason.learning.model.tensors import one_thread
from pyreason.matching.vectors import Matrix, unit_length

_MOST_FACTS = 400_000
_WHITENED_FACTS = 30_000


class Expectations:
    def __init__(self, kb: KnowledgeBase, texts: Texts, centres: Centres) -> None:
        self._kb = kb
        self._texts = texts
        self._centres = centres
        self._relations = sorted(SOCIAL_RELATIONS.intersection(kb.relations))
        self.trust = trust(sum(len(kb.relations[name]) for name in self._relations))
        """From 0 to 1: what was learned from few facts says little."""

    @torch.no_grad()
    def expected(self, relation: str, story: Matrix, choices: Matrix) -> tuple[Floats, Floats]:
        """Each choice's cosine with the answer that the story predicts, and the chance that it is of that relation."""
        if relation not in self._relations:
            return np.zeros(len(choices)), np.zeros(len(choices))
        event, tails = (torch.from_numpy(centred(own, self._centres.answers)) for own in (story[None], choices))
        number = self._relations.index(relation)
        answers, kinds = self.towers.answers(tails)
        cosines = (answers * self.towers.predicted(event, torch.tensor([number]))).sum(1)
        return self.trust * cosines.double().numpy(), self.trust * kinds.softmax(1)[:, number].double().numpy()

    def typical(self, choices: Matrix) -> Floats:
        """The cosine with the knowledge base's mean answer."""
        return self.trust * self._texts.on_usual_scale(np.vecdot(choices, unit_length(self._centres.answers)))

    def wording(self, story: Matrix, choices: Matrix) -> Floats:
        """The cosine that is left where what answers usually say counts for little."""
        vectors = unit_length(centred(np.vstack([story, choices]), self._centres.answers) @ self._arrays["whitening"])
        return self.trust * np.vecdot(vectors[1:], vectors[0]).astype(np.float64)

    @cached_property
    def towers(self) -> Towers:
        with torch.random.fork_rng(devices=[]):
            towers = Towers(len(self._centres.answers), len(self._relations))
        weights = {name: torch.from_numpy(self._arrays[name]) for name in towers.state_dict()}
        towers.load_state_dict(weights, assign=True)
        return towers

    @cached_property
    def _arrays(self) -> dict[str, Matrix]:
        return kept_arrays("expectations", (self._kb.identity, self._texts.encoder.fingerprint), self._fitted)

    @one_thread()
    def _fitted(self) -> dict[str, Matrix]:
        facts = Graph.of(self._kb, relations=self._relations).facts
        heads, relations, tails = facts.take(np.random.default_rng(0).permutation(len(facts.heads))[:_MOST_FACTS])
        nodes, places = np.unique([heads, tails], return_inverse=True)
        directions = centred(self._texts.of_nodes(nodes), self._centres.answers)
        towers = trained_towers(Triples(places[0], relations, places[1]), len(self._relations), directions)
        weights = {name: tensor.numpy() for name, tensor in towers.state_dict().items()}
        return weights | {"whitening": whitening(directions[places[1, :_WHITENED_FACTS]])}
