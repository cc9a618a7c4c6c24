"""A trained model, on disk and as a scorer."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import nn

from pyreason.arrays import Ints
from pyreason.errors import InputError
from pyreason.learning.graph import Graph
from pyreason.learning.model.beam import Beam
from pyreason.learning.model.clues import Clues
from pyreason.learning.model.overlap import Overlap
from pyreason.learning.model.predictors import Guide
from pyreason.learning.model.ranker import Ranker
from pyreason.learning.model.tensors import as_array, device, on_device, read_tensors, write_tensors
from pyreason.learning.model.towers import Towers, TunedSpace
from pyreason.learning.nodes import Nodes
from pyreason.learning.rules import Chain, Rule
from pyreason.learning.scoring import RuleScorer, Scorer, Scores
from pyreason.learning.settings import TrainingSettings
from pyreason.learning.walking import Walker
from pyreason.learning.words import node_vectors
from pyreason.matching.encoder import Encoder
from pyreason.matching.settings import DEFAULT_ENCODER
from pyreason.matching.vectors import Vectors, unit_length

WEIGHTS_FILE = "model.safetensors"
RULES_FILE = "rules.pl"
PREDICTED_FILE = "predicted.pl"


@dataclass
class Model:
    """Nodes and relations are known by their texts, so a model still serves after more facts are imported."""

    settings: TrainingSettings
    encoder: str
    fingerprint: str
    dimension: int
    relations: list[str]
    remembered: list[str]
    labels: dict[str, str]

    def __post_init__(self) -> None:
        link_count = 2 * len(self.relations)
        self.towers = Towers(self.dimension, link_count, len(self.remembered)).to(device()).eval()
        self.guide = Guide(self.dimension, link_count, self.settings.predictor).to(device()).eval()
        self.ranker = Ranker(link_count).to(device()).eval()

    @classmethod
    def load(cls, folder: str | os.PathLike[str], trusted_encoder: str) -> Self:
        """Loading an encoder can run its code, so one that only the model names must be known here."""
        if not Path(folder, WEIGHTS_FILE).is_file():
            is_begun = any(Path(folder).glob("*.checkpoint"))
            cause = "its training is unfinished; run" if is_begun else "no such model; make one with"
            raise InputError(f"{cause} `pyreason train --kb DIR -o MODEL`", folder)
        header, groups = read_tensors(Path(folder, WEIGHTS_FILE))
        model = cls(**header["model"] | {"settings": TrainingSettings(**header["model"]["settings"])})
        encoder = Encoder(model.encoder)
        if encoder.name not in (trusted_encoder, DEFAULT_ENCODER) and not encoder.is_ready:
            raise InputError(
                f"it needs the encoder {encoder.name!r}; if you trust that, name it with --encoder", folder
            )
        if encoder.fingerprint != model.fingerprint:
            raise InputError(f"the encoder {model.encoder} has changed since it was trained; train again", folder)
        for name, network in model._networks().items():
            network.load_state_dict(groups[name])
        return model

    def save(self, folder: Path) -> None:
        groups = {name: network.state_dict() for name, network in self._networks().items()}
        write_tensors(folder / WEIGHTS_FILE, {"model": asdict(self)}, groups)

    def applied(self, nodes: Nodes) -> "Applied":
        return Applied(self, nodes, Graph.of(nodes.kb, len(nodes), self.relations))

    def _networks(self) -> dict[str, nn.Module]:
        return {"towers": self.towers, "guide": self.guide, "ranker": self.ranker}


class Applied:
    """A model over some nodes, and the facts that it may use. `graph` numbers the relations as the model does."""

    def __init__(self, model: Model, nodes: Nodes, graph: Graph) -> None:
        self.model = model
        self.graph = graph
        self._nodes = nodes
        self.encoded: Vectors = node_vectors(nodes, Encoder(model.encoder), model.labels)
        self.vectors = unit_length(self.encoded)
        remembered = nodes.ids(model.remembered)
        self.slots = np.zeros(len(nodes), np.int64)
        self.slots[remembered[remembered >= 0]] = np.flatnonzero(remembered >= 0) + 1
        self.beam = Beam(graph, self.vectors, model.settings.depth, model.settings.weak)

    def space(self, towers: Towers) -> TunedSpace:
        return TunedSpace(towers, self.vectors, self.slots, self.graph)

    def by_beam(self, guide: Guide) -> Scorer:
        """The log of each node's best path's weakest step."""
        return lambda sources, link: np.log(self.beam.scores(guide, sources, link).clip(1e-30))

    def clues(self, rules: Sequence[Rule]) -> Clues:
        """Weak rules serve proofs. As clues, the vectors say more, and sooner."""
        exact = [rule for rule in rules if not (isinstance(rule.body, Chain) and rule.body.weak)]
        by_rules, by_beam = RuleScorer(Walker(self.graph), exact), partial(self.beam.scores, self.model.guide)
        return Clues(self.graph, self.vectors, self.space(self.model.towers), self._overlap, by_rules, by_beam)

    def by_ranker(self, rules: Sequence[Rule]) -> Scorer:
        """The log of each node's plausibility: the chance that it is the answer, given that one is missing."""
        return partial(self._ranked, self.clues(rules))

    @torch.no_grad()
    def _ranked(self, clues: Clues, sources: Ints, link: int) -> Scores:
        scores = np.empty((len(sources), self.graph.node_count), np.float32)
        for row, (nodes, table, others) in zip(scores, clues.shortlists(sources, link), strict=True):
            logits = self.model.ranker(on_device(table), on_device(np.full(len(nodes), link)))
            listed = as_array(nn.functional.pad(logits, (1, 0)).log_softmax(0))
            np.add(others, listed.min() - 1 - others.max(), out=row)
            row[nodes] = listed[1:]
        return scores

    @cached_property
    def _overlap(self) -> Overlap:
        texts = self._nodes.texts(np.arange(len(self._nodes)))
        return Overlap([self.model.labels.get(text, text) for text in texts])
