"""Trains a model. The ranker must learn from facts that nothing else has seen, so those are held back until the end."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from pyreason.arrays import Ints
from pyreason.errors import InputError
from pyreason.kb.store import KnowledgeBase
from pyreason.learning.graph import Graph
from pyreason.learning.held_out import File, read_held_out
from pyreason.learning.learned import rule_file
from pyreason.learning.mining import Miner
from pyreason.learning.model.epochs import Stage, Trainer
from pyreason.learning.model.predictors import Guide
from pyreason.learning.model.ranker import Ranker, examples_of
from pyreason.learning.model.tensors import is_own_file, one_thread
from pyreason.learning.model.towers import Towers, contrastive_losses, remembered_nodes
from pyreason.learning.model.trained import PREDICTED_FILE, RULES_FILE, WEIGHTS_FILE, Applied, Model
from pyreason.learning.nodes import Nodes
from pyreason.learning.ranks import filtered_ranks
from pyreason.learning.rules import Chain
from pyreason.learning.scoring import Scorer
from pyreason.learning.settings import TrainingSettings
from pyreason.learning.walking import Walker
from pyreason.learning.weak_steps import WeakSteps
from pyreason.learning.words import read_labels
from pyreason.matching.encoder import Encoder
from pyreason.matching.settings import MatchSettings

_FEWEST_FACTS = 50
_MOST_HELD_BACK = 5000
_MOST_VALIDATING = 600
_TRACED_QUERIES = 6000
_PREDICTED_CHAINS = 30


class Sources(NamedTuple):
    kb: KnowledgeBase
    valid: File | None = None
    columns: str | None = None
    labels: File | None = None


class Training:
    def __init__(
        self,
        sources: Sources,
        folder: Path,
        settings: TrainingSettings,
        matching: MatchSettings,
        report: Callable[[str], None],
    ) -> None:
        kb, valid, columns, labels = sources
        if len(kb) < _FEWEST_FACTS:
            raise InputError(f"training needs at least {_FEWEST_FACTS} facts, not {len(kb)}; `learn` takes fewer")
        _check_folder(folder)
        self._folder, self._settings, self._matching = folder, settings, matching
        self._random = np.random.default_rng(settings.seed)
        words = {} if labels is None else read_labels(labels, kb)
        if valid is None:
            self._nodes, self._graph = Nodes(kb), Graph.of(kb)
            self._known, self._held = self._graph, self._held_back()
            count = min(_MOST_VALIDATING, len(self._held) // 6 + 1)
            self._valid, asked = self._graph.facts.take(self._held[:count]).both_ways(), self._held[count:]
        else:
            held_out = read_held_out(kb, valid, (), columns)
            self._nodes, self._graph = held_out.nodes, Graph.of(kb, len(held_out.nodes))
            self._known, self._held = held_out.known, self._held_back()
            usable = self._random.permutation(np.flatnonzero(held_out.tested.relations < len(kb.relations)))
            self._valid, asked = held_out.tested.take(usable[:_MOST_VALIDATING]).both_ways(), self._held
        self._asked = self._graph.facts.take(asked).both_ways()
        rest = self._graph.keeping(np.setdiff1d(np.arange(len(kb)), self._held))

        encoder, remembered = Encoder(matching.encoder), self._nodes.texts(remembered_nodes(rest))
        torch.manual_seed(settings.seed)
        described = encoder.name, encoder.fingerprint, encoder.encode([]).shape[1], list(kb.relations)
        self._model = Model(settings, *described, remembered, words)
        self._applied = Applied(self._model, self._nodes, rest)
        inputs = [kb.identity, asdict(self._model), self._nodes.unseen, [part.tolist() for part in self._valid]]
        self._trainer = Trainer(folder, sha256(json.dumps(inputs).encode()).hexdigest(), settings.seed, report)

    @one_thread()
    def run(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._fit_towers()
        self.fit_guide()
        self._fit_ranker()
        self._absorb_held_back()
        self._write()
        self._trainer.discard_checkpoints()

    def fit_guide(self) -> Model:
        """The one stage that the paper's reasoner needs."""

        def quality(guide: Guide) -> float:
            return self._validated(self._applied.by_beam(guide))

        stage = Stage("beam", math.ceil(self._settings.epochs / 3), 4e-3, self._applied.beam.losses, quality, 0.3)
        self._model.guide = self._trainer.fit(self._model.guide, stage)
        return self._model

    def _fit_towers(self) -> None:
        def quality(towers: Towers) -> float:
            return self._validated(self._applied.space(towers))

        losses = self._contrast(self._applied.graph, np.arange(len(self._applied.graph)))
        self._model.towers = self._trainer.fit(
            self._model.towers, Stage("vectors", self._settings.epochs, 2e-3, losses, quality)
        )

    def _fit_ranker(self) -> None:
        clues = self._applied.clues(Miner(Walker(self._applied.graph), self._settings.mining()).rules())
        examples, valid = examples_of(clues, self._asked, self._graph), examples_of(clues, self._valid, self._known)
        self._model.ranker.standardise(examples.clues)
        stage: Stage[Ranker] = Stage(
            "ranker",
            2 * self._settings.epochs,
            3e-3,
            lambda ranker, random: ranker.losses(examples, random),
            lambda ranker: ranker.mean_reciprocal_rank(valid),
        )
        self._model.ranker = self._trainer.fit(self._model.ranker, stage)

    def _absorb_held_back(self) -> None:
        """One more epoch, in which the facts that were held back count three times."""
        losses = self._contrast(self._graph, np.concatenate([np.arange(len(self._graph)), self._held, self._held]))
        self._model.towers = self._trainer.fit(self._model.towers, Stage("absorbing", 1, 1e-3, losses, None))

    def _write(self) -> None:
        nodes, graph = Nodes(self._nodes.kb), Graph.of(self._nodes.kb)
        miner = Miner(Walker(graph, WeakSteps(graph, nodes, self._matching)), self._settings.mining())
        rules = miner.rules()
        if self._settings.weak and not self._model.labels:
            rules += miner.weighed({number: [Chain((2 * number,), True)] for number in range(len(graph.relations))})
        predicted = miner.weighed(self._predicted_chains())
        # Without the weights, the folder is no model, so no old model is ever read beside new rules.
        (self._folder / WEIGHTS_FILE).unlink(missing_ok=True)
        rule_file(rules, nodes, graph, "mined for a model").save(self._folder / RULES_FILE)
        origin = f"that the {self._settings.predictor} predictor follows"
        rule_file(predicted, nodes, graph, origin).save(self._folder / PREDICTED_FILE)
        self._model.save(self._folder)

    def _predicted_chains(self) -> dict[int, list[Chain]]:
        edges = self._applied.graph.edges
        traced = edges.take(self._random.permutation(len(edges.links))[:_TRACED_QUERIES])
        chains: dict[int, list[Chain]] = defaultdict(list)
        for (relation, chain), _ in self._applied.beam.chains(self._model.guide, traced).most_common():
            if chain.links != (2 * relation,) and len(chains[relation]) < _PREDICTED_CHAINS:
                chains[relation].append(chain)
        return chains

    def _held_back(self) -> Ints:
        """Drawn from the best attested facts, since those are the answers worth giving."""
        count = min(_MOST_HELD_BACK, len(self._graph) // 8)
        shuffled = self._random.permutation(len(self._graph))
        return self._random.permutation(shuffled[np.argsort(-self._graph.trust[shuffled], kind="stable")][: 3 * count])[
            :count
        ]

    def _contrast(self, graph: Graph, rows: Ints) -> Callable[[Towers, np.random.Generator], Iterator[torch.Tensor]]:
        vectors, slots, weights = self._applied.vectors, self._applied.slots, graph.trust[rows] / graph.trust.mean()
        return lambda towers, random: contrastive_losses(
            towers, vectors, slots, graph.facts.take(rows), weights, random
        )

    def _validated(self, scorer: Scorer) -> float:
        return float((1 / filtered_ranks(scorer, self._valid, self._known, "validating")).mean())


def _check_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError("is a file, but a model is a folder", folder)
    names = [entry.name for entry in folder.iterdir() if not entry.name.startswith(".")] if folder.exists() else []
    replaced = [folder / name for name in names if name == WEIGHTS_FILE or name.endswith(".checkpoint")]
    if names and not (replaced and all(map(is_own_file, replaced))):
        raise InputError("holds other files, and is not a model that train wrote; name a new or empty folder", folder)
