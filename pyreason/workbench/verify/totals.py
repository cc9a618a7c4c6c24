"""Checks the answers' scores by asking the question again, and that each proof is of its answer."""

from collections.abc import Iterator, Sequence
from math import isclose

from pyreason.answers import Answer, Answers
from pyreason.explain.captions import counted
from pyreason.explain.records import answer_record
from pyreason.language.terms import Term, arguments, map_leaves, subterms, variables
from pyreason.language.writing import term_text
from pyreason.workbench.unifying import numbered, renamed, unify
from pyreason.workbench.verify.reading import ProofFile, RecordedAnswer, RecordedProof
from pyreason.workbench.verify.report import Remark

_ROUNDING = 1e-7


class Totals:
    """`slack` is how far a score may be off, beyond rounding."""

    def __init__(self, file: ProofFile, fresh: Answers, slack: float) -> None:
        self.bounded = 0
        """How many exact scores could be compared only with bounds."""
        self._file = file
        self._fresh = fresh
        self._slack = slack

    def faults(self) -> Iterator[Remark]:
        file, fresh = self._file, self._fresh
        if file.complete and not file.total and fresh.total:
            goal = "query/1" if file.goal is None else term_text(file.goal)
            yield Remark(f"no answer is recorded, but it has {counted(fresh.total, 'answer')}", goal)
        by_goal = self._fresh_by_goal()
        for number, recorded in enumerate(file.answers, 1):
            causes = [self._difference(recorded, answer) for answer in by_goal[_key(recorded.goal)]]
            if not causes and fresh.complete:
                yield Remark("the rules and facts do not give this answer", recorded.text, number)
            elif causes and all(causes):
                yield Remark(str(causes[0]), recorded.text, number)

    def _fresh_by_goal(self) -> dict[str, list[Answer]]:
        """Reads only as far down the ranking as it must. Two answers can read the same once names are put in."""
        found: dict[str, list[Answer]] = {_key(answer.goal): [] for answer in self._file.answers}
        start, end = 0, len(self._file.answers)
        while start < len(self._fresh) and not all(found.values()):
            for answer in self._fresh[start:end]:
                found.get(_key(answer.goal), []).append(answer)
            start, end = end, end + 4096
        return found

    def _difference(self, recorded: RecordedAnswer, answer: Answer) -> str | None:
        if not variables(answer.goal) and recorded.bindings != (bindings := answer_record(answer)["bindings"]):
            return f"its bindings should be {bindings}"
        low, high = recorded.bounds or (recorded.score, recorded.score)
        if low != recorded.score or high < low:
            return "its score is not the low end of its bounds"
        fresh_low, fresh_high = answer.bounds or (answer.score, answer.score)
        if self._file.scoring != "prob":
            # A search that was cut short may have missed the best proof.
            high, fresh_high = (high if self._file.complete else 1), (fresh_high if self._fresh.complete else 1)
        if self._exceeds(low, fresh_high) or self._exceeds(fresh_low, high):
            return f"its score is given as {_score_text(recorded)}, but is {_score_text(answer)}"
        self.bounded += recorded.bounds is None and answer.bounds is not None
        return None

    def _exceeds(self, left: float, right: float) -> bool:
        return left > right and not isclose(left, right, rel_tol=_ROUNDING, abs_tol=self._slack)


def proves(proof: RecordedProof, answer: RecordedAnswer) -> bool:
    """Whether a proof ends in its answer, where the asker's names may stand for PersonX and PersonY."""
    goal, root = answer.goal, renamed(proof.steps[proof.root].goal, "root")
    for form in (goal, *_inner_forms(goal)):
        if unify(form, root, {}, frozenset(variables(form))) is not None:
            return True
    matches = [arguments(step.goal) for other in answer.proofs for step in other.steps if step.kind == "match"]
    return bool(matches) and any(
        unify(form, root, {}) is not None for form in _without_names(goal, root, [m for m in matches if len(m) == 2])
    )


def _inner_forms(goal: Term) -> Iterator[Term]:
    """A question's `stored`, `call` or `once` leaves no step of its own."""
    while len(arguments(goal)) == 1 and getattr(goal, "name", None) in ("stored", "call", "once"):
        goal = arguments(goal)[0]
        yield goal


def _without_names(goal: Term, root: Term, matches: Sequence[Sequence[Term]]) -> Iterator[Term]:
    from pyreason.matching.names import restore_names

    texts = [text for text in subterms(root) if isinstance(text, str)]
    originals: dict[Term, Term] = {
        restore_names(text, str(asked), str(found)): text for text in texts for asked, found in matches
    }
    restored = map_leaves(goal, lambda leaf: leaf if leaf in texts else originals.get(leaf, leaf))
    yield from (restored, *_inner_forms(restored))


def _key(goal: Term) -> str:
    return term_text(numbered(renamed(goal, "")) if variables(goal) else goal)


def _score_text(answer: RecordedAnswer | Answer) -> str:
    return " to ".join(f"{number:.10g}" for number in answer.bounds or [answer.score])
