"""Filtered ranking of held-out facts, in both directions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pyreason.arrays import Flags, Floats, Ints
from pyreason.errors import InputError
from pyreason.evaluation.controls import by_frequency, by_similarity
from pyreason.kb.summary import counted
from pyreason.learning.held_out import File, HeldOut, read_held_out
from pyreason.learning.programs import program_scorer
from pyreason.learning.ranks import batches, filtered_ranks
from pyreason.learning.scoring import Scorer
from pyreason.learning.words import node_vectors, read_labels
from pyreason.matching.encoder import Encoder
from pyreason.matching.vectors import Vectors

if TYPE_CHECKING:
    from pyreason.learning.model.completing import Completer
    from pyreason.reasoner import Reasoner

_CUTOFFS = (1, 3, 10)
_FIGURES = ("mrr", *(f"hits@{cutoff}" for cutoff in _CUTOFFS))


@dataclass(frozen=True)
class CompletionReport:
    """`ranks` has the rank of each test fact's tail, then that of each one's head. `subsets` mark some of them."""

    ranks: Floats
    controls: Mapping[str, Floats]
    subsets: Mapping[str, Flags]
    candidates: int
    already_stored: int
    """How many test facts the knowledge base holds, which makes the test too easy."""
    left_out: Mapping[str, int]
    """The rows of the test file that state no fact, by reason."""
    proved_share: float | None = None
    """For a model: the share of first answers that rules derive from stored facts."""

    @property
    def mrr(self) -> float:
        return float((1 / self.ranks).mean())

    @property
    def warnings(self) -> list[str]:
        lines = [f"Left out {counted(rows, 'row')} of the test file: {why}." for why, rows in self.left_out.items()]
        if self.already_stored:
            lines.append(f"The knowledge base already holds {self.already_stored:,} of the test facts.")
        if self.proved_share is not None and self.subsets["unseen_answer"].any():
            lines.append("An unseen answer is one of few candidates without facts, and a model gains from that.")
        return lines

    def as_dict(self) -> dict[str, Any]:
        sizes = {
            "candidates": self.candidates,
            "already_stored": self.already_stored,
            "proved_share": self.proved_share,
        }
        subsets = {name: self._figures(rows) for name, rows in self.subsets.items()}
        return self._figures(np.ones(len(self.ranks), np.bool_)) | sizes | {"subsets": subsets}

    def __str__(self) -> str:
        whole = self.as_dict()
        lines = [f"{'':22}{'queries':>8}{'MRR':>8}" + "".join(f"{name.capitalize():>9}" for name in _FIGURES[1:])]
        for name, part in {"all": whole, **whole["subsets"]}.items():
            lines.append(_row(name.replace("_", " "), f"{part['queries']:,}", part))
            if part["queries"]:
                lines += [_row(f"  {control} alone", "", figures) for control, figures in part["controls"].items()]
        lines.append(f"\nFiltered ranks among {self.candidates:,} nodes, in both directions; figures are percentages.")
        if self.proved_share is not None:
            lines.append(
                f"{self.proved_share:.1%} of first answers rest on stored facts; the model alone proposes the rest."
            )
        return "\n".join([*lines, *self.warnings])

    def _figures(self, rows: Flags) -> dict[str, Any]:
        controls = {name: _metrics(ranks[rows]) for name, ranks in self.controls.items()}
        return _metrics(self.ranks[rows]) | {"queries": int(rows.sum()), "controls": controls}


def evaluate_rules(
    reasoner: "Reasoner", test: File, known: Sequence[File], columns: str | None, labels: File | None
) -> CompletionReport:
    kb = reasoner.kb
    if not len(kb):
        raise InputError("there are no facts to complete; name a knowledge base with --kb")
    held_out = read_held_out(kb, test, known, columns)
    words = {} if labels is None else read_labels(labels, kb)
    vectors = node_vectors(held_out.nodes, Encoder(reasoner.matching.encoder), words)
    scorer = program_scorer(reasoner, held_out.nodes, held_out.graph)
    return _report(scorer, held_out, vectors)[0]


def evaluate_model(
    completer: "Completer", test: File, known: Sequence[File], columns: str | None, beam_only: bool
) -> CompletionReport:
    from pyreason.learning.model.tensors import one_thread

    held_out = read_held_out(completer.joint.kb, test, known, columns)
    nodes, graph, applied = held_out.nodes, held_out.graph, completer.model.applied(held_out.nodes)
    with one_thread():
        report, firsts = _report(completer.scorer(applied, nodes, graph, beam_only), held_out, applied.encoded)
    queries, by_rules = held_out.tested.both_ways(), program_scorer(completer.joint, nodes, graph)
    proved = sum(
        int(np.count_nonzero(by_rules(sources, link)[sources.searchsorted(queries.sources[rows]), firsts[rows]]))
        for link, sources, rows in batches(queries, len(nodes))
    )
    return replace(report, proved_share=proved / len(firsts))


def _report(scorer: Scorer, held_out: HeldOut, vectors: Vectors) -> tuple[CompletionReport, Ints]:
    """With the first answer to each query."""
    graph, known, queries = held_out.graph, held_out.known, held_out.tested.both_ways()
    ranks, firsts = filtered_ranks(scorer, queries, known, "ranking")
    controls = {"frequency": by_frequency(graph), "encoder": by_similarity(vectors)}
    control_ranks = {name: filtered_ranks(own, queries, known, f"{name} control")[0] for name, own in controls.items()}
    is_seen = np.maximum(queries.sources, queries.targets) < held_out.nodes.seen_count
    subsets = {
        "seen": is_seen,
        "unseen": ~is_seen,
        "unseen_answer": queries.targets >= held_out.nodes.seen_count,
        "unlinked": ~graph.are_linked(queries.sources, queries.targets),
    }
    stored = int(graph.holds(queries).sum()) // 2
    return CompletionReport(ranks, control_ranks, subsets, graph.node_count, stored, held_out.left_out), firsts


def _metrics(ranks: Floats) -> dict[str, Any]:
    columns = 1 / ranks, *(ranks <= cutoff for cutoff in _CUTOFFS)
    return {name: float(column.mean()) if len(ranks) else None for name, column in zip(_FIGURES, columns, strict=True)}


def _row(name: str, queries: str, figures: Mapping[str, Any]) -> str:
    cells = ["-" if figures[key] is None else f"{100 * figures[key]:.1f}" for key in _FIGURES]
    return f"{name:22}{queries:>8}{cells[0]:>8}" + "".join(f"{cell:>9}" for cell in cells[1:])
