"""Trains a model, a stage at a time."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from pyreason.errors import InputError
from pyreason.kb.store import KnowledgeBase
from pyreason.learning.graph import Graph
from pyreason.learning.held_out import File
from pyreason.learning.learned import rule_file
from pyreason.learning.mining import Miner
from pyreason.learning.model.epochs import Stage, Trainer
from pyreason.learning.model.examples import Example, examples_of
from pyreason.learning.model.features import Scaling
from pyreason.learning.model.folders import PREDICTED_FILE, RULES_FILE, check_folder, writing_model
from pyreason.learning.model.predictors import Guide
from pyreason.learning.model.ranker import Ranker
from pyreason.learning.model.splits import split_of
from pyreason.learning.model.tensors import FORMAT_VERSION, one_thread
from pyreason.learning.model.texts import NodeTexts, encoders_of
from pyreason.learning.model.towers import Contrast, Towers, TunedSpace, remembered_nodes, tuned_vectors
from pyreason.learning.model.trained import Applied, Model
from pyreason.learning.nodes import Nodes
from pyreason.learning.ranks import filtered_ranks
from pyreason.learning.rules import Chain
from pyreason.learning.scoring import RuleScorer, Scorer
from pyreason.learning.settings import TrainingSettings
from pyreason.learning.walking import Walker
from pyreason.learning.weak_steps import WeakSteps
from pyreason.learning.words import read_labels
from pyreason.matching.settings import MatchSettings

_FEWEST_FACTS = 50
_TRACED_QUERIES = 3000
_PREDICTED_CHAINS = 30


class Sources(NamedTuple):
    kb: KnowledgeBase
    valid: File | None = None
    columns: str | None = None
    labels: File | None = None


class Training:
    @one_thread()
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
        check_folder(folder)
        self._folder, self._settings, self._matching = folder, settings, matching
        self._random = np.random.default_rng(settings.seed)
        words = {} if labels is None else read_labels(labels, kb)
        self._split = split = split_of(kb, valid, columns, settings.members, self._random)
        core, (encoder, reader) = split.without(*split.folds), encoders_of(matching.encoder, settings.reader)
        texts = NodeTexts(split.nodes, words, encoder, reader)

        views, remembered = texts.views(), split.nodes.texts(remembered_nodes(core))
        of_encoder = encoder.name, encoder.fingerprint, views[0].shape[1]
        of_reader = None if reader is None else reader.fingerprint, sum(view.shape[1] for view in views[1:])
        torch.manual_seed(settings.seed)
        self._model = Model(
            settings, *of_encoder, list(kb.relations), remembered, words, texts.overlap.common_stems(), *of_reader
        )
        self._model.scaling = Scaling.of(views)
        self._applied = Applied(self._model, texts, core)
        valid_facts = [part.tolist() for part in split.valid]
        inputs = json.dumps([FORMAT_VERSION, kb.identity, asdict(self._model), split.nodes.unseen, valid_facts])
        self._trainer = Trainer(folder, sha256(inputs.encode()).hexdigest(), settings.seed, report)

    @one_thread()
    def run(self) -> None:
        with writing_model(self._folder) as place:
            for member in range(self._settings.members):
                self._fit_towers(member)
            self.fit_guide()
            self._fit_ranker()
            for member in range(self._settings.members):
                self._absorb_fold(member)
            self._write(place)

    def fit_guide(self) -> Model:
        """The one stage that the paper's reasoner needs."""

        def quality(guide: Guide) -> float:
            return self._validated(self._applied.by_beam(guide))

        losses = self._applied.beam(self._applied.graph).losses
        stage = Stage("beam", self._settings.epochs, 8e-3, losses, quality)
        self._model.guide = self._trainer.fit(self._model.guide, stage)
        return self._model

    def _fit_towers(self, member: int) -> None:
        graph, features = self._split.without(self._split.folds[member]), self._applied.features

        def quality(towers: Towers) -> float:
            return self._validated(TunedSpace([towers], tuned_vectors([towers], features, graph), graph))

        losses = Contrast(features, graph, np.arange(len(graph)))
        stage = Stage(f"vectors {member + 1}", self._settings.epochs, 4e-3, losses, quality)
        self._model.members[member] = self._trainer.fit(self._model.members[member], stage)

    def _fit_ranker(self) -> None:
        examples, valid = self._examples()
        self._model.ranker.standardise(examples)
        stage: Stage[Ranker] = Stage(
            "ranker",
            self._settings.epochs,
            6e-3,
            lambda ranker, random: ranker.losses(examples, random),
            lambda ranker: ranker.mean_reciprocal_rank(valid),
        )
        self._model.ranker = self._trainer.fit(self._model.ranker, stage)

    def _examples(self) -> tuple[list[Example], list[Example]]:
        """Those to learn from, where each member answers its own fold, and those to validate on."""
        split, applied, examples = self._split, self._applied, []
        rules = Miner(Walker(applied.graph), self._settings.mining()).rules()
        for towers, fold in zip(self._model.members, split.folds, strict=True):
            graph, asked = split.without(fold), split.graph.facts.take(fold).both_ways()
            clues = applied.clues(RuleScorer(Walker(graph), rules), [towers], graph)
            examples += examples_of(clues, graph, asked, np.tile(split.graph.doubts[fold], 2), split.graph)
        return examples, examples_of(clues, graph, split.valid, np.zeros(len(split.valid.links)), split.known)

    def _absorb_fold(self, member: int) -> None:
        """A short epoch of the facts that were kept from a member, three times each, among a sample of all."""
        graph, missed = self._split.graph, np.append(self._split.withheld, self._split.folds[member])
        rows = np.append(np.tile(missed, 3), self._random.permutation(len(graph))[: 5 * len(missed)])
        stage = Stage(f"absorbing {member + 1}", 1, 1e-3, Contrast(self._applied.features, graph, rows), None)
        self._model.members[member] = self._trainer.fit(self._model.members[member], stage)

    def _write(self, place: Path) -> None:
        nodes, graph = Nodes(self._split.nodes.kb), Graph.of(self._split.nodes.kb)
        miner = Miner(Walker(graph, WeakSteps(graph, nodes, self._matching)), self._settings.mining())
        rules = miner.rules()
        if self._settings.weak and not self._model.labels:
            rules += miner.weighed({number: [Chain((2 * number,), True)] for number in range(len(graph.relations))})
        rule_file(rules, nodes, graph, "mined for a model").save(place / RULES_FILE)
        origin = f"that the {self._settings.predictor} predictor follows"
        rule_file(miner.weighed(self._predicted_chains()), nodes, graph, origin).save(place / PREDICTED_FILE)
        self._model.save(place)

    def _predicted_chains(self) -> dict[int, list[Chain]]:
        graph = self._split.graph
        traced = graph.edges.take(self._random.permutation(2 * len(graph))[:_TRACED_QUERIES])
        chains: dict[int, list[Chain]] = defaultdict(list)
        for (relation, chain), _ in self._applied.beam(graph).chains(self._model.guide, traced).most_common():
            if chain.links != (2 * relation,) and len(chains[relation]) < _PREDICTED_CHAINS:
                chains[relation].append(chain)
        return chains

    def _validated(self, scorer: Scorer) -> float:
        return float((1 / filtered_ranks(scorer, self._split.valid, self._split.known, "validating")).mean())
