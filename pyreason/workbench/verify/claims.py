"""The steps that cannot be replayed: matches go to the matcher again, and negations and built-ins to the engine."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pyreason.errors import InputError
from pyreason.language.terms import arguments
from pyreason.language.writing import term_text
from pyreason.matching.settings import SCORE_TOLERANCE
from pyreason.workbench.prover import Found, Prover
from pyreason.workbench.verify.reading import RecordedStep
from pyreason.workbench.verify.steps import is_same_score


class Claim(NamedTuple):
    step: RecordedStep
    score: float
    """With its premises."""
    is_of_one_solution: bool
    """A negation under `findall` and the like denies one solution, and the goal may have others."""


class ClaimChecker:
    def __init__(self, prover: Prover) -> None:
        self.drifted: dict[Claim, str] = {}
        """The matches that score differently on this machine, but within the tolerance."""
        self.notes: list[str] = []
        self._prover = prover

    @property
    def slack(self) -> float:
        """How far the scores that rest on matches may be off."""
        return SCORE_TOLERANCE if self.drifted else 0.0

    def refuted(self, claims: Sequence[Claim]) -> Iterator[tuple[Claim, str]]:
        """Each claim that does not hold, with the cause."""
        if matches := [claim for claim in claims if claim.step.kind == "match"]:
            yield from self._refuted_matches(matches)
        others = [claim for claim in claims if claim.step.kind != "match"]
        for claim, found in zip(others, self._found_each(others), strict=True):
            if cause := found.cause if isinstance(found, InputError) else self._refutation(claim, found):
                yield claim, cause

    def _refuted_matches(self, claims: list[Claim]) -> Iterator[tuple[Claim, str]]:
        table, declared = self._prover.theory.matches.neighbours, self._prover.theory.program.matches
        pairs = [(str(asked), str(found)) for asked, found in (arguments(claim.step.goal) for claim in claims)]
        settings = table.description()
        self.notes.append("matches are by {encoder}, {matcher} matcher, threshold {threshold:g}".format(**settings))
        for claim, pair, verdict in zip(claims, pairs, table.verdicts(pairs), strict=True):
            is_declared, is_same = pair in declared or pair[::-1] in declared, is_same_score(claim.score, verdict.score)
            difference = f"its score is given as {claim.score:.6g}, but is {verdict.score:.6g} ({verdict.reason})"
            if not is_same and (is_declared or abs(claim.score - verdict.score) > SCORE_TOLERANCE):
                yield claim, difference
            elif not verdict.score or (claim.score < settings["threshold"] and not is_declared):
                yield claim, f"the two do not match: {verdict.score:.6g} ({verdict.reason})"
            elif not is_same:
                self.drifted[claim] = difference
        if self.slack:
            self.notes.append(f"some matches score a little differently here, so all scores may be off by {self.slack}")

    def _found_each(self, claims: list[Claim]) -> list[Found | InputError]:
        try:
            return [*self._prover.find_each([claim.step.goal for claim in claims])]
        except InputError as error:
            if len(claims) == 1:
                return [error]
            return self._found_each(claims[: len(claims) // 2]) + self._found_each(claims[len(claims) // 2 :])

    def _refutation(self, claim: Claim, found: Found) -> str | None:
        if found.total and math.isclose(claim.score, found.score, rel_tol=1e-9, abs_tol=self.slack or 1e-12):
            return None
        if claim.step.kind == "builtin":
            if not found.total:
                return "it does not hold"
            return f"no proof of it scores more than {found.score:.10g}" if claim.score > found.score else None
        if claim.is_of_one_solution and claim.score > found.score:
            return None
        negated = term_text(arguments(claim.step.goal)[0])
        return f"its probability is given as {claim.score:.10g}, but {negated} scores {1 - found.score:.10g}"
