"""What a question returns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from pyreason.errors import InputError
from pyreason.explain import formats
from pyreason.language.program import Template
from pyreason.language.terms import Term
from pyreason.language.writing import term_text
from pyreason.proofs.proof import Influence, Proof

if TYPE_CHECKING:
    import networkx
    import pandas


@dataclass(frozen=True, slots=True)
class Context:
    """How a question was asked: all that an export or `verify` needs beside the rules and the knowledge base."""

    goal: Term | None
    """None where the rule files' `query/1` clauses were answered."""
    scoring: str = "prob"
    soft: bool = False
    evidence: tuple[tuple[Term, bool], ...] = ()
    """What was given with the question; the rule files' own evidence is not repeated."""
    matcher: Mapping[str, Any] | None = None
    """The encoder and matcher, if a weak match was looked for."""
    templates: tuple[Template, ...] = ()
    is_ranked_by_model: bool = False


class _Exportable:
    """What can be done alike with one answer and with all."""

    __slots__ = ()

    def _as_answers(self) -> "Answers":
        raise NotImplementedError

    def export(self, format: str = "text") -> str:
        """The answers and proofs in one of `pyreason.explain.formats.FORMATS`."""
        return "".join(formats.render(self._as_answers(), format))

    def save(self, path: str | PathLike[str], format: str | None = None) -> None:
        """Export to a file, by default in the format of its extension. If that fails, an old file stays whole."""
        formats.save(self._as_answers(), Path(path), format)

    def to_networkx(self) -> "networkx.DiGraph[str]":
        """A node for each answer and each distinct step, with an edge from each premise to what it supports."""
        from pyreason.explain.structures import proof_graph

        return proof_graph(self._as_answers())

    def to_dataframe(self) -> "pandas.DataFrame":
        """A row for each answer: its bindings, `goal`, `score`, and `low_bound` and `high_bound` unless it is exact."""
        from pyreason.explain.structures import data_frame

        return data_frame(self._as_answers())

    def __str__(self) -> str:
        return self.export().rstrip()

    def _repr_html_(self) -> str:
        from pyreason.explain.as_html import notebook_view

        return notebook_view(self._as_answers())


@dataclass(frozen=True, slots=True, repr=False)
class Answer(_Exportable):
    """One instance of a question that holds, with its score and its best proofs."""

    goal: Term
    """The question with its variables filled in. Here and in `bindings` the asker's names replace PersonX and PersonY;
    the proofs keep the knowledge base's wording."""
    bindings: Mapping[str, Term]
    score: float
    bounds: tuple[float, float] | None
    """Where the probability is not exact, the range that it lies in; `score` is then the low end."""
    proofs: Sequence[Proof]
    context: Context
    influences: tuple[Influence, ...] = ()
    cut_short: str | None = None
    """Which budget stopped the search that found it, if one did."""
    plausibility: float | None = None
    """What a model ranked it by. It is no part of `score`, unless the answer is only proposed."""

    def _as_answers(self) -> "Answers":
        return Answers(self.context, 1, lambda ranks: [self] * len(ranks), None, self.cut_short)

    def __repr__(self) -> str:
        from pyreason.explain.captions import score_caption

        return f"<Answer {term_text(self.goal)}, {score_caption(self)}>"


class Answers(_Exportable, Sequence[Answer]):
    """The answers to one question, best first. Each is built, with its proofs, when it is read."""

    def __init__(
        self,
        context: Context,
        total: int,
        build: Callable[[range], list[Answer]],
        limit: int | None,
        cut_short: str | None,
    ) -> None:
        self.context = context
        self.total = total
        """How many were found, those past the limit included."""
        self.cut_short = cut_short
        """Which budget stopped the search, if one did."""
        self._build = build
        self._ranks = range(total)[:limit]

    @property
    def complete(self) -> bool:
        """Whether the search ran to its end. If not, answers may be missing and scores too low."""
        return self.cut_short is None

    def __len__(self) -> int:
        return len(self._ranks)

    @overload
    def __getitem__(self, index: int) -> Answer: ...

    @overload
    def __getitem__(self, index: slice) -> list[Answer]: ...

    def __getitem__(self, index: int | slice) -> Answer | list[Answer]:
        if isinstance(index, slice):
            return self._built(self._ranks[index])
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no answer {index} among {len(self)}")
        rank = self._ranks[index]
        return self._built(range(rank, rank + 1))[0]

    def __iter__(self) -> Iterator[Answer]:
        for start in range(0, len(self), 4096):
            yield from self[start : start + 4096]

    def best(self, count: int) -> "Answers":
        """The first few, as answers that can still be exported; a slice is a plain list."""
        if count < 0:
            raise InputError("the number of answers cannot be negative")
        return Answers(self.context, self.total, self._build, min(count, len(self)), self.cut_short)

    def __repr__(self) -> str:
        from pyreason.explain.captions import counted, question, score_figure

        best = [f"{term_text(answer.goal)} {score_figure(answer)}" for answer in self[:3]]
        listed = "; ".join(best + ["..."] * (self.total > len(best)))
        count = counted(self.total, "answer") + ("" if self.complete else " (incomplete)")
        return f"<{count} to {question(self)}{': ' if listed else ''}{listed}>"

    def _built(self, ranks: range) -> list[Answer]:
        built = self._build(ranks)
        return built if self.complete else [replace(answer, cut_short=self.cut_short) for answer in built]

    def _as_answers(self) -> "Answers":
        return self
