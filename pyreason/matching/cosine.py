"""The plain matcher, for which relatedness is a match."""

from collections.abc import Sequence

from pyreason.matching.settings import COSINE_THRESHOLD, Pair


class CosineMatcher:
    name = "cosine"
    threshold = COSINE_THRESHOLD

    def judge(self, pairs: Sequence[Pair]) -> list[tuple[float, str]]:
        return [(max(pair.cosine, 0.0), "cosine similarity") for pair in pairs]
