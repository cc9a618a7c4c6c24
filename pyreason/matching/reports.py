"""Verdicts as text and as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from pyreason.matching.settings import Verdict


def text_report(pairs: Sequence[tuple[str, str]], verdicts: Sequence[Verdict]) -> str:
    return "\n".join(
        f"{verdict.score:.2f}  {'match   ' if verdict.unifies else 'no match'}  {left} ~ {right}  ({verdict.reason})"
        for (left, right), verdict in zip(pairs, verdicts, strict=True)
    )


def json_report(pairs: Sequence[tuple[str, str]], verdicts: Sequence[Verdict]) -> str:
    judged = zip(pairs, verdicts, strict=True)
    return json.dumps({"matches": [{"left": a, "right": b, **asdict(verdict)} for (a, b), verdict in judged]})
