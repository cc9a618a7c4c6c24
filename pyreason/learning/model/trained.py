"""A trained model, on disk and as a scorer."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import numpy as np
import torch

from pyreason.arrays import Ints
from pyreason.devices import best_device
from pyreason.errors import InputError
from pyreason.learning.graph import Graph
from pyreason.learning.model.beam import Beam
from pyreason.learning.model.clues import Clues, Wording
from pyreason.learning.model.examples import Batch, Example
from pyreason.learning.model.features import Features, Scaling
from pyreason.learning.model.folders import WEIGHTS_FILE, current_file
from pyreason.learning.model.migration import upgraded_description, upgraded_tensors
from pyreason.learning.model.predictors import Guide
from pyreason.learning.model.ranker import Ranker
from pyreason.learning.model.readings import Readings, kept_readings
from pyreason.learning.model.tensors import as_array, fast_type, read_tensors, tensors_digest, write_tensors
from pyreason.learning.model.texts import NodeTexts, encoders_of
from pyreason.learning.model.towers import Towers, TunedSpace, tuned_vectors
from pyreason.learning.nodes import Nodes
from pyreason.learning.scoring import Scorer, Scores
from pyreason.learning.settings import TrainingSettings
from pyreason.matching.settings import DEFAULT_ENCODER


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
    stems: list[str]
    reader_fingerprint: str | None
    read_width: int

    def __post_init__(self) -> None:
        link_count = 2 * len(self.relations)
        sizes = self.dimension, self.read_width, link_count, len(self.remembered), len(self.stems)
        self.members = [Towers(*sizes).to(best_device()).eval() for _ in range(self.settings.members)]
        self.guide = Guide(self.dimension, link_count, self.settings.predictor).to(best_device()).eval()
        self.ranker = Ranker(link_count).to(best_device()).eval()
        self.scaling: Scaling
        self.folder: Path
        self.digest: str
        self.encoders = encoders_of(self.encoder, self.settings.reader)

    @classmethod
    def load(cls, folder: str | os.PathLike[str], trusted_encoder: str) -> Self:
        """Loading an encoder can run its code, so one that only the model names must be known here."""
        if not (file := current_file(Path(folder), WEIGHTS_FILE)).is_file():
            is_begun = any(Path(folder).glob("*.checkpoint"))
            cause = "its training is unfinished; run" if is_begun else "no such model; make one with"
            raise InputError(f"{cause} `pyreason train --kb DIR -o MODEL`", folder)
        header, groups = read_tensors(file)
        try:
            described = upgraded_description(header["model"]) if header["version"] == 1 else header["model"]
            model = cls(**described | {"settings": TrainingSettings(**described["settings"])})
            if header["version"] == 1:
                groups = upgraded_tensors(groups, model._states(), model.dimension)
            for name, network in model._networks().items():
                network.load_state_dict(groups[name])
            model.scaling = Scaling(**{name: as_array(own) for name, own in groups["scaling"].items()})
        except (KeyError, TypeError, RuntimeError) as error:
            raise InputError("it lacks a part of a model; train again into a new folder", file) from error
        model.folder, model.digest = Path(folder).resolve(), tensors_digest(header, groups)
        model._check_encoders(folder, trusted_encoder)
        return model

    def save(self, folder: Path) -> None:
        scaling = {name: torch.from_numpy(own) for name, own in self.scaling._asdict().items()}
        write_tensors(folder / WEIGHTS_FILE, {"model": asdict(self)}, self._states() | {"scaling": scaling})

    def applied(self, nodes: Nodes) -> "Applied":
        texts = NodeTexts(nodes, self.labels, *self.encoders)
        return Applied(self, texts, Graph.of(nodes.kb, len(nodes), self.relations))

    def _check_encoders(self, folder: str | os.PathLike[str], trusted: str) -> None:
        encoder, reader = self.encoders
        if encoder.name not in (trusted, DEFAULT_ENCODER) and not encoder.is_ready:
            cause = f"it needs the encoder {encoder.name!r}; if you trust that, name it with --encoder"
            raise InputError(cause, folder)
        if encoder.fingerprint != self.fingerprint:
            raise InputError(f"the encoder {self.encoder} has changed since it was trained; train again", folder)
        if reader is not None and reader.fingerprint != self.reader_fingerprint:
            raise InputError(f"the reader {reader.name} has changed since it was trained; train again", folder)

    def _networks(self) -> dict[str, torch.nn.Module]:
        members = {f"towers {number}": own for number, own in enumerate(self.members)}
        return {"guide": self.guide, "ranker": self.ranker, **members}

    def _states(self) -> dict[str, dict[str, torch.Tensor]]:
        return {name: network.state_dict() for name, network in self._networks().items()}


class Applied:
    """A model over some nodes, and the facts that it may use. `graph` numbers the relations as the model does."""

    def __init__(self, model: Model, texts: NodeTexts, graph: Graph) -> None:
        self.model = model
        self.graph = graph
        self.encoded = texts.encoded
        self._texts = texts

    @cached_property
    def features(self) -> Features:
        return self._features_of(slice(None))

    def beam(self, graph: Graph) -> Beam:
        return Beam(graph, self._texts.nearness, self.model.settings.depth, self.model.settings.weak)

    def by_beam(self, guide: Guide) -> Scorer:
        """The log of each node's best path's weakest step."""
        beam = self.beam(self.graph)
        return lambda sources, link: np.log(beam.scores(guide, sources, link).clip(1e-30))

    def clues(self, rules: Scorer, members: Sequence[Towers], graph: Graph) -> Clues:
        return self._clues(rules, members, graph, _readings(members, self.features, graph))

    def by_ranker(self, rules: Scorer) -> Scorer:
        """The log of each node's plausibility: the chance that it is the answer, given that one is missing."""
        model, members, nodes = self.model, self.model.members, self._texts.nodes
        seen, unseen = slice(nodes.seen_count), slice(nodes.seen_count, None)
        owner, key = (
            (model.folder, nodes.kb.path and nodes.kb.path.resolve()),
            (model.digest, nodes.kb.identity, best_device(), fast_type()),
        )
        readings = kept_readings(owner, key, lambda: _readings(members, self._features_of(seen), self.graph))
        if nodes.unseen:
            no_facts = self.graph.keeping(np.empty(0, np.int64))
            readings = readings.followed_by(_readings(members, self._features_of(unseen), no_facts))
        return partial(self._ranked, self._clues(rules, members, self.graph, readings))

    def _features_of(self, part: slice) -> Features:
        """The nodes of the part are numbered from 0."""
        texts, remembered = self._texts, self._texts.nodes.ids(self.model.remembered)
        slots = np.zeros(self.graph.node_count, np.int64)
        slots[remembered[remembered >= 0]] = np.flatnonzero(remembered >= 0) + 1
        words = texts.overlap.holding(self.model.stems)[part]
        return Features(texts.views(part), self.model.scaling, words, slots[part])

    def _clues(self, rules: Scorer, members: Sequence[Towers], graph: Graph, readings: Readings) -> Clues:
        wording = Wording(self._texts.nearness, self._texts.overlap, readings.read)
        space, beam = TunedSpace(members, readings.tuned, graph), partial(self.beam(graph).scores, self.model.guide)
        return Clues(graph, wording, space, rules, beam)

    @torch.no_grad()
    def _ranked(self, clues: Clues, sources: Ints, link: int) -> Scores:
        scores = np.empty((len(sources), self.graph.node_count), np.float32)
        for row, (nodes, table, others) in zip(scores, clues.shortlists(sources, link), strict=True):
            listed = as_array(self.model.ranker(Batch.of([Example(table, link)]))[0].log_softmax(0))
            np.add(others, listed.min() - 1 - others.max(), out=row)
            row[nodes] = listed[1:]
        return scores


def _readings(members: Sequence[Towers], features: Features, graph: Graph) -> Readings:
    lengths = np.linalg.norm(features.summaries, axis=1, keepdims=True)
    return Readings(tuned_vectors(members, features, graph), features.summaries / lengths.clip(1e-6))
