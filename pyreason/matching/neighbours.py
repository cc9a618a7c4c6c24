"""Which symbols a text matches weakly: FAISS finds candidates, and the matcher decides."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyreason.errors import InputError
from pyreason.kb.store import KnowledgeBase
from pyreason.matching.resources import Resources
from pyreason.matching.settings import MatchSettings, Pair, Proposer, Verdict
from pyreason.matching.vectors import cosines
from pyreason.progress import progress_bar

if TYPE_CHECKING:
    from pyreason.matching.vocabulary import Vocabulary

_SPARE_CANDIDATES = 5
_BLOCK = 256
_DECLARED = "declared in a rule file"

Found: TypeAlias = tuple[NDArray[np.intp], NDArray[np.int32], NDArray[np.float64]]


class NeighbourTable:
    """Weak matches among a knowledge base's symbols and `program_atoms`, whose ids follow the knowledge base's.

    `declared` gives pairs of texts their score, in both directions, whatever the matcher and the threshold say.
    Nothing is loaded until it is needed. An `earlier` table's resources are kept, if they still apply.
    """

    def __init__(
        self,
        kb: KnowledgeBase,
        settings: MatchSettings,
        program_atoms: Sequence[str] = (),
        declared: Mapping[tuple[str, str], float] = MappingProxyType({}),
        earlier: Resources | None = None,
    ) -> None:
        applies = earlier is not None and earlier.kb is kb and earlier.settings == settings
        self.resources = earlier if earlier and applies else Resources(kb, settings)
        self._settings = settings
        self._program_atoms = program_atoms
        self._declared: dict[str, dict[str, float]] = {}
        for (left, right), score in declared.items():
            if left != right:
                self._declared.setdefault(left, {})[right] = self._declared.setdefault(right, {})[left] = score

    def neighbours(self, texts: Sequence[str], among: NDArray[np.int32] | None = None) -> Found:
        """Places in `texts`, ids and scores of the accepted matches, best first for each text, without its own symbol.

        `among` holds the sorted ids to choose from.
        """
        blocks = [(np.empty(0, np.intp), np.empty(0, np.int32), np.empty(0))]
        if len(texts) <= _BLOCK:
            return self._accepted(texts, among) if texts else blocks[0]
        with progress_bar("matching", len(texts), "phrase") as bar:
            for start in range(0, len(texts), _BLOCK):
                places, ids, scores = self._accepted(texts[start : start + _BLOCK], among)
                blocks.append((places + start, ids, scores))
                bar.update(min(_BLOCK, len(texts) - start))
        places, ids, scores = map(np.concatenate, zip(*blocks, strict=True))
        return places, ids, scores

    def verdict(self, left: str, right: str) -> Verdict:
        return self.verdicts([(left, right)])[0]

    def verdicts(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        """Any texts can be compared, in the vocabulary or not."""
        verdicts = []
        with progress_bar("matching", len(pairs), "pair") as bar:
            for start in range(0, len(pairs), _BLOCK):
                block = pairs[start : start + _BLOCK]
                vectors = self.resources.encoder.encode([text for pair in block for text in pair])
                lefts, rights = zip(*block, strict=True)
                verdicts += self._verdicts(lefts, rights, cosines(vectors[::2], vectors[1::2]).tolist())
                bar.update(len(block))
        return verdicts

    def near_misses(self, text: str, among: NDArray[np.int32] | None = None) -> list[tuple[str, Verdict]]:
        """The symbols nearest to a text that it does not match, nearest first."""
        _, ids, similarity = self._candidates([text], among)
        others = self._vocabulary.texts(ids)
        judged = zip(others, self._verdicts([text] * len(others), others, similarity.tolist()), strict=True)
        return [(other, verdict) for other, verdict in judged if not verdict.unifies][: self._settings.neighbours]

    def description(self) -> dict[str, Any]:
        """The arguments of a `MatchSettings` that gives the same scores; a user's own matcher is only named."""
        return {
            "encoder": self._settings.encoder,
            "matcher": self.resources.matcher.name,
            "threshold": self._threshold,
            "neighbours": self._settings.neighbours,
        }

    def _candidates(self, texts: Sequence[str], among: NDArray[np.int32] | None) -> Found:
        matcher = self.resources.matcher
        proposed = [matcher.propose(text) for text in texts] if isinstance(matcher, Proposer) else []
        return self._vocabulary.nearest(texts, self._settings.neighbours + _SPARE_CANDIDATES, among, proposed)

    def _accepted(self, texts: Sequence[str], among: NDArray[np.int32] | None) -> Found:
        places, ids, similarity = self._candidates(texts, among)
        lefts, rights = [texts[place] for place in places.tolist()], self._vocabulary.texts(ids)
        scores, _ = self._judged(lefts, rights, similarity.tolist())
        kept = self._unify(scores)
        if self._declared:
            kept &= np.array([b not in self._declared.get(a, ()) for a, b in zip(lefts, rights, strict=True)], bool)
        columns: list[NDArray[Any]] = [places[kept], ids[kept], scores[kept]]
        if declared := self._declared_matches(texts, among):
            added = zip(columns, zip(*declared, strict=True), strict=True)
            columns = [np.append(column, np.array(more, column.dtype)) for column, more in added]
        # The sort is stable, so equal scores stay in the order of their cosines.
        order = np.lexsort((-columns[2], columns[0]))
        places = columns[0][order]
        best = order[np.arange(len(order)) - places.searchsorted(places) < self._settings.neighbours]
        return columns[0][best], columns[1][best], columns[2][best]

    def _declared_matches(self, texts: Sequence[str], among: NDArray[np.int32] | None) -> list[tuple[int, int, float]]:
        return [
            (place, symbol, score)
            for place, text in enumerate(texts)
            for other, score in self._declared.get(text, {}).items()
            if score > 0 and (symbol := self._vocabulary.find(other)) >= 0 and (among is None or symbol in among)
        ]

    def _verdicts(self, lefts: Sequence[str], rights: Sequence[str], similarity: Sequence[float]) -> list[Verdict]:
        different = [place for place, (left, right) in enumerate(zip(lefts, rights, strict=True)) if left != right]
        verdicts = [Verdict(1.0, True, "the same text", 1.0)] * len(lefts)
        scores, reasons = self._judged(
            [lefts[place] for place in different],
            [rights[place] for place in different],
            [similarity[place] for place in different],
        )
        judged = zip(different, scores.tolist(), self._unify(scores).tolist(), reasons, strict=True)
        for place, score, unifies, reason in judged:
            if (stated := self._declared.get(lefts[place], {}).get(rights[place])) is not None:
                score, unifies, reason = stated, stated > 0, _DECLARED
            verdicts[place] = Verdict(score, unifies, reason, similarity[place])
        return verdicts

    def _judged(
        self, lefts: Sequence[str], rights: Sequence[str], similarity: Sequence[float]
    ) -> tuple[NDArray[np.float64], list[str]]:
        """Each pair is put in alphabetical order, so that any matcher is symmetric."""
        pairs = [
            Pair(left, right, cosine) if left < right else Pair(right, left, cosine)
            for left, right, cosine in zip(lefts, rights, similarity, strict=True)
        ]
        judged = self.resources.matcher.judge(pairs) if pairs else []
        scores = np.array([score for score, _ in judged], np.float64)
        if len(scores) != len(pairs) or not ((scores >= 0) & (scores <= 1)).all():
            raise InputError(f"the matcher {self.resources.matcher.name} must give each pair one score from 0 to 1")
        return scores, [reason for _, reason in judged]

    def _unify(self, scores: NDArray[np.float64]) -> NDArray[np.bool_]:
        return (scores >= self._threshold) & (scores > 0)

    @property
    def _threshold(self) -> float:
        return self.resources.matcher.threshold if self._settings.threshold is None else self._settings.threshold

    @cached_property
    def _vocabulary(self) -> "Vocabulary":
        from pyreason.matching.vocabulary import Vocabulary

        return Vocabulary(self.resources, self._program_atoms)
