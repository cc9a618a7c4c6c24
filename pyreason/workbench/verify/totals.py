"""Checks the answers' scores by asking the question again, and that each proof is of its answer."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import isclose

from pyreason.answers import Answer, Answers
from pyreason.budget import Budget
from pyreason.explain.captions import counted
from pyreason.explain.records import answer_record
from pyreason.language.terms import Term, has_functor, map_leaves, subterms, variables
from pyreason.language.writing import term_text
from pyreason.workbench.unifying import numbered
from pyreason.workbench.verify.reading import ProofFile, RecordedAnswer
from pyreason.workbench.verify.replaying import BodyReplay, Premise
from pyreason.workbench.verify.report import Remark

_ROUNDING = 1e-7


class Totals:
    """`slack` is how far a score may be off, beyond rounding."""

    def __init__(self, file: ProofFile, fresh: Answers, slack: float) -> None:
        self.bounded = 0
        """How many exact scores could be compared only with bounds."""
        self.inexact_influences = 0
        self._file = file
        self._fresh = fresh
        self._slack = slack
        self._steps_by_goal: dict[str, set[tuple[object, ...]]] = {}

    def faults(self) -> Iterator[Remark]:
        file, fresh = self._file, self._fresh
        if file.complete and not file.total and fresh.total:
            goal = "query/1" if file.goal is None else term_text(file.goal)
            yield Remark(f"no answer is recorded, but it has {counted(fresh.total, 'answer')}", goal)
        for number, recorded in enumerate(file.answers, 1):
            if recorded.is_proposed:
                continue
            causes = [self._difference(recorded, answer) for answer in self._by_goal[term_text(recorded.goal)]]
            if not causes and fresh.complete:
                yield Remark("the rules and facts do not give this answer", recorded.text, number)
            elif causes and all(causes):
                yield Remark(str(causes[0]), recorded.text, number)

    def has_step(self, place: Remark) -> bool:
        """Whether the engine's own proofs of an answer take a recorded step, from the same premises."""
        assert place.answer and place.proof and place.step is not None
        recorded = self._file.answers[place.answer - 1]
        steps = recorded.proofs[place.proof - 1].steps
        step, goal = steps[place.step], term_text(recorded.goal)
        if goal not in self._steps_by_goal:
            self._steps_by_goal[goal] = {
                (
                    own.kind,
                    own.probability,
                    own.clause and own.clause.text,
                    *(term_text(s.goal) for s in (own, *own.premises)),
                )
                for answer in self._by_goal[goal]
                for proof in answer.proofs
                for own in proof.steps()
            }
        texts = (steps[index].text for index in (place.step, *step.premises))
        return (step.kind, step.probability, step.clause, *texts) in self._steps_by_goal[goal]

    @cached_property
    def _by_goal(self) -> dict[str, list[Answer]]:
        """Reads only as far down the ranking as it must. Two answers can read the same once names are put in."""
        found: dict[str, list[Answer]] = {term_text(answer.goal): [] for answer in self._file.answers}
        start, end = 0, len(self._file.answers)
        while start < len(self._fresh) and not all(found.values()):
            for answer in self._fresh[start:end]:
                found.get(term_text(answer.goal), []).append(answer)
            start, end = end, end + 4096
        return found

    def _difference(self, recorded: RecordedAnswer, answer: Answer) -> str | None:
        if not variables(answer.goal) and recorded.bindings != (bindings := answer_record(answer)["bindings"]):
            return f"its bindings should be {bindings}"
        low, high = recorded.bounds or (recorded.score, recorded.score)
        if low != recorded.score or high < low:
            return "its score is not the low end of its bounds"
        fresh_low, fresh_high = answer.bounds or (answer.score, answer.score)
        # A search that was cut short may have missed the best proof.
        if self._file.scoring == "energy" and not (self._file.complete and self._fresh.complete):
            return None
        if self._file.scoring in ("min", "product"):
            high, fresh_high = (high if self._file.complete else 1), (fresh_high if self._fresh.complete else 1)
        if self._exceeds(low, fresh_high) or self._exceeds(fresh_low, high):
            return f"its score is given as {_score_text(recorded)}, but is {_score_text(answer)}"
        self.bounded += recorded.bounds is None and answer.bounds is not None
        return self._wrong_influence(recorded, answer) if recorded.influences else None

    def _wrong_influence(self, recorded: RecordedAnswer, answer: Answer) -> str | None:
        figures: dict[tuple[str, Term], list[tuple[float, float, float]]] = {}
        for own in answer.influences:
            key = own.step.kind, numbered(own.step.goal)
            figures.setdefault(key, []).append((own.step.probability, own.without, own.if_certain))
        is_comparable = self._fresh.complete and not answer.bounds and all(own.exact for own in answer.influences)
        for influence in recorded.influences:
            candidates = figures.get((influence.kind, numbered(influence.goal)), ())
            if not (is_comparable and influence.is_exact):
                self.inexact_influences += 1
            elif not any(self._agree(influence.figures, found) for found in candidates):
                return f"the influence of {term_text(influence.goal)} is not as given"
        return None

    def _agree(self, given: Sequence[float], found: Sequence[float]) -> bool:
        pairs = zip(given, found, strict=True)
        return all(isclose(left, right, abs_tol=max(self._slack, _ROUNDING)) for left, right in pairs)

    def _exceeds(self, left: float, right: float) -> bool:
        return left > right and not isclose(left, right, rel_tol=_ROUNDING, abs_tol=self._slack)


def proves(root: Premise, answer: RecordedAnswer, soft: bool, budget: Budget) -> bool:
    """Whether a proof's last step is its answer, in which the asker's names may stand for PersonX and PersonY."""

    def fits(goal: Term) -> bool:
        return BodyReplay([root], soft, frozenset(variables(goal)), budget).run(goal, {}) is not None

    return term_text(root.goal) == answer.text or fits(answer.goal) or fits(_without_names(answer, root.goal))


def _without_names(answer: RecordedAnswer, root: Term) -> Term:
    from pyreason.matching.names import restore_names

    matches = [step.goal for proof in answer.proofs for step in proof.steps if step.kind == "match"]
    pairs = [match.args for match in matches if has_functor(match, "match", 2)]
    texts = [text for text in subterms(root) if isinstance(text, str)]
    originals: dict[Term, Term] = {
        restore_names(text, str(asked), str(found)): text for text in texts for asked, found in pairs
    }
    return map_leaves(answer.goal, lambda leaf: leaf if leaf in texts else originals.get(leaf, leaf))


def _score_text(answer: RecordedAnswer | Answer) -> str:
    return " to ".join(f"{number:.10g}" for number in answer.bounds or [answer.score])
