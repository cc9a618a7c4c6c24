"""The figures of a completion test."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyreason.arrays import Flags, Floats
from pyreason.kb.summary import counted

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


def _metrics(ranks: Floats) -> dict[str, Any]:
    columns = 1 / ranks, *(ranks <= cutoff for cutoff in _CUTOFFS)
    return {name: float(column.mean()) if len(ranks) else None for name, column in zip(_FIGURES, columns, strict=True)}


def _row(name: str, queries: str, figures: Mapping[str, Any]) -> str:
    cells = ["-" if figures[key] is None else f"{100 * figures[key]:.1f}" for key in _FIGURES]
    return f"{name:22}{queries:>8}{cells[0]:>8}" + "".join(f"{cell:>9}" for cell in cells[1:])
