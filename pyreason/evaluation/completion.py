"""Filtered ranking of held-out facts, in both directions."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pyreason.arrays import Floats
from pyreason.errors import InputError
from pyreason.evaluation.completion_report import CompletionReport
from pyreason.evaluation.controls import by_frequency, by_similarity
from pyreason.learning.held_out import File, HeldOut, read_held_out
from pyreason.learning.programs import program_scorer
from pyreason.learning.ranks import block_ranks, blocks_of
from pyreason.learning.scoring import Scorer
from pyreason.learning.words import node_vectors, read_labels
from pyreason.matching.encoder import Encoder
from pyreason.matching.vectors import Vectors
from pyreason.progress import progress_bar
from pyreason.workers import Portable, Workers, map_blocks

if TYPE_CHECKING:
    from pyreason.learning.model.completing import Completer
    from pyreason.reasoner import Reasoner


class Ranked(NamedTuple):
    """One block's result. `ranks` has a row for the scorer and one for each control."""

    number: int
    ranks: Floats
    proved: int


class CompletionTest:
    """Queries in blocks. A block's result does not depend on the others."""

    def __init__(self, held_out: HeldOut, scorer: Scorer, vectors: Vectors, prover: Scorer | None = None) -> None:
        """`prover` scores above 0 what rules derive from stored facts."""
        self._held_out, self._scorer, self._prover = held_out, scorer, prover
        self._controls = {"frequency": by_frequency(held_out.graph), "encoder": by_similarity(vectors)}
        self._queries = held_out.tested.both_ways()
        self._blocks = blocks_of(self._queries, len(held_out.nodes))

    def __len__(self) -> int:
        return len(self._blocks)

    def ranked(self, number: int) -> Ranked:
        block, known = self._blocks[number], self._held_out.known
        ranks, firsts = block_ranks(self._scorer, block, known)
        controls = [block_ranks(control, block, known)[0] for control in self._controls.values()]
        proofs = 0 if self._prover is None else self._prover(block.sources, block.link)[block.places, firsts]
        return Ranked(number, np.stack([ranks, *controls]), int(np.count_nonzero(proofs)))

    def report(self, results: Iterable[Ranked]) -> CompletionReport:
        """From the results of all blocks, in any order."""
        graph, queries, seen_count = self._held_out.graph, self._queries, self._held_out.nodes.seen_count
        ranks, proved = np.full((1 + len(self._controls), len(queries.links)), np.nan), 0
        with progress_bar("ranking", len(queries.links), "query") as bar:
            for result in results:
                ranks[:, self._blocks[result.number].rows] = result.ranks
                proved += result.proved
                bar.update(result.ranks.shape[1])
        is_seen = np.maximum(queries.sources, queries.targets) < seen_count
        subsets = {
            "seen": is_seen,
            "unseen": ~is_seen,
            "unseen_answer": queries.targets >= seen_count,
            "unlinked": ~graph.are_linked(queries.sources, queries.targets),
        }
        controls, stored = dict(zip(self._controls, ranks[1:], strict=True)), int(graph.holds(queries).sum()) // 2
        share = None if self._prover is None else proved / len(queries.links)
        return CompletionReport(ranks[0], controls, subsets, graph.node_count, stored, self._held_out.left_out, share)


class Sources(NamedTuple):
    test: File
    model: File | None
    known: Sequence[File]
    columns: str | None
    labels: File | None
    beam_only: bool

    def absolute(self) -> "Sources":
        model, labels = (file and Path(file).resolve() for file in (self.model, self.labels))
        known = [Path(file).resolve() for file in self.known]
        return self._replace(test=Path(self.test).resolve(), model=model, known=known, labels=labels)


def evaluate_completion(reasoner: "Reasoner", sources: Sources, workers: Workers | None) -> CompletionReport:
    workers = workers or Workers()
    test = Portable(partial(_test, reasoner, sources.absolute() if workers.scheduler else sources))
    return test.value.report(map_blocks(partial(_ranked, test), range(len(test.value)), workers))


def _test(reasoner: "Reasoner", sources: Sources) -> CompletionTest:
    test, model, known, columns, labels, beam_only = sources
    if model is None:
        return rules_test(reasoner, test, known, columns, labels)
    return model_test(reasoner._completer(model), test, known, columns, beam_only)


def _ranked(test: Portable[CompletionTest], number: int) -> Ranked:
    return test.value.ranked(number)


def rules_test(
    reasoner: "Reasoner", test: File, known: Sequence[File], columns: str | None, labels: File | None
) -> CompletionTest:
    kb = reasoner.kb
    if not len(kb):
        raise InputError("there are no facts to complete; name a knowledge base with --kb")
    held_out = read_held_out(kb, test, known, columns)
    words = {} if labels is None else read_labels(labels, kb)
    vectors = node_vectors(held_out.nodes, Encoder(reasoner.matching.encoder), words)
    return CompletionTest(held_out, program_scorer(reasoner, held_out.nodes, held_out.graph), vectors)


def model_test(
    completer: "Completer", test: File, known: Sequence[File], columns: str | None, beam_only: bool
) -> CompletionTest:
    held_out = read_held_out(completer.joint.kb, test, known, columns)
    nodes, graph, applied = held_out.nodes, held_out.graph, completer.model.applied(held_out.nodes)
    scorer = completer.scorer(applied, nodes, graph, beam_only)
    return CompletionTest(held_out, scorer, applied.encoded, program_scorer(completer.joint, nodes, graph))
