"""Runs every check on a file of proofs."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from pyreason.answers import Answer, Answers
from pyreason.budget import Budget, BudgetSpent
from pyreason.engine.theory import Theory
from pyreason.errors import InputError
from pyreason.explain.captions import counted
from pyreason.language.terms import arguments, predicate_of, subterms
from pyreason.language.writing import term_text
from pyreason.matching.settings import SCORE_TOLERANCE, MatchSettings
from pyreason.progress import progress_bar
from pyreason.workbench.calls import CallGraph
from pyreason.workbench.prover import Found, Prover
from pyreason.workbench.verify.reading import (
    ProofFile,
    RecordedAnswer,
    RecordedProof,
    RecordedStep,
    read_answers,
    read_proof_file,
)
from pyreason.workbench.verify.replaying import Premise
from pyreason.workbench.verify.report import Remark, Verification
from pyreason.workbench.verify.steps import Fault, StepChecker, is_same_score
from pyreason.workbench.verify.totals import Totals, proves

_ABRIDGED = r"\.\.\.[0-9a-f]{16}"


class _Claim(NamedTuple):
    """A step that only the matcher or the engine can confirm."""

    step: RecordedStep
    score: float
    """With its premises."""
    is_of_one_solution: bool
    """A negation under `findall` and the like denies one solution, and the goal may have others."""


def verify(
    proofs: str | PathLike[str] | Answers | Answer,
    theory: Theory,
    own: MatchSettings,
    load: Callable[[MatchSettings], Theory],
    budget: Budget,
) -> Verification:
    """`theory` matches by the `own` settings. Where the proofs were found with others, `load` gives one with those."""
    file = read_answers(proofs) if isinstance(proofs, Answers | Answer) else read_proof_file(Path(proofs))
    if file.matcher is not None:
        recorded = file.match_settings(own)
        threshold = theory.matches.neighbours.description()["threshold"] if recorded.encoder == own.encoder else None
        theory = theory if recorded == replace(own, threshold=threshold) else load(recorded)
    return _Verifier(theory, file, budget).run()


class _Verifier:
    def __init__(self, theory: Theory, file: ProofFile, budget: Budget) -> None:
        self._theory = theory
        self._file = file
        self._steps = StepChecker(theory, file.soft, budget)
        self._prover = Prover(theory, file.soft, budget, file.scoring)
        self._calls = CallGraph(theory.program)
        self._seen: set[object] = set()
        self._claims: dict[_Claim, Remark] = {}
        self._faults: list[Remark] = []
        self._unchecked: list[Remark] = []
        self._notes: list[str] = []
        self._slack = 0.0

    def run(self) -> Verification:
        answers, cut_short = self._file.answers, None
        try:
            with progress_bar("verifying", len(answers), "answer") as bar:
                for number, answer in enumerate(answers, 1):
                    for rank, proof in enumerate(answer.proofs, 1):
                        self._check_proof(proof, answer, Remark("", answer.text, number, rank))
                    bar.update()
            self._check_matches()
            self._check_by_engine()
            self._check_totals()
        except BudgetSpent as spent:
            cut_short = str(spent)
        if moved := self._steps.moved:
            before, now = next(iter(moved.items()))
            self._notes.append(f"{counted(len(moved), 'fact or rule')} moved, such as {before} to {now}")
        proofs = [proof for answer in answers for proof in answer.proofs]
        faults = sorted(self._faults, key=lambda fault: (fault.answer or 0, fault.step is None))
        counts = len(answers), len(proofs), sum(len(proof.steps) for proof in proofs)
        return Verification(*counts, tuple(faults), tuple(self._unchecked), tuple(self._notes), cut_short)

    def _check_proof(self, proof: RecordedProof, answer: RecordedAnswer, place: Remark) -> None:
        steps, combine = proof.steps, min if self._file.scoring == "min" else math.prod
        if disorder := next(_disorders(proof, place), None):
            self._faults.append(disorder)
            return
        gathered = {premise for step in steps if step.kind == "builtin" for premise in step.premises}
        scores: list[float] = []
        premises: list[Premise] = []
        for index, step in enumerate(steps):
            scores.append(combine([step.probability, *(scores[premise] for premise in step.premises)]))
            is_weak_lookup = step.kind == "weak" and bool(step.premises) and steps[step.premises[-1]].kind == "fact"
            premises.append(Premise(step.kind, step.goal, step.kind == "fact" or is_weak_lookup))
            claim = _Claim(step._replace(premises=()), scores[index], index in gathered)
            key = (claim, *((steps[n].text, steps[n].kind, premises[n].is_lookup) for n in step.premises))
            if key not in self._seen:
                self._seen.add(key)
                self._check_step(
                    claim, [premises[n] for n in step.premises], replace(place, goal=step.text, step=index)
                )
        if not proves(proof, answer):
            self._fault(replace(place, step=proof.root), f"the proof ends in {steps[proof.root].text} instead")
        if not is_same_score(proof.score, scores[proof.root]):
            self._fault(
                place, f"its score is given as {proof.score:.10g}, but its steps give {scores[proof.root]:.10g}"
            )

    def _check_step(self, claim: _Claim, premises: list[Premise], place: Remark) -> None:
        step = claim.step
        if step.kind != "match" and predicate_of(step.goal) not in self._theory.plan.datalog:
            parts = (
                subterms((step.goal, *(premise.goal for premise in premises)))
                if "..." in str(premises) + step.text
                else ()
            )
            if any(isinstance(part, str) and re.fullmatch(_ABRIDGED, part) for part in parts):
                self._unchecked.append(replace(place, cause="a term in it was too large to export"))
                return
        try:
            self._steps.check(step, premises)
        except Fault as fault:
            if predicate_of(step.goal) in self._theory.program.procedural:
                self._unchecked.append(replace(place, cause="the program changes this predicate as it runs"))
            else:
                self._fault(place, str(fault))
            return
        if step.kind in ("negation", "builtin") and self._calls.depends_on_the_moment(step.goal):
            self._unchecked.append(replace(place, cause="it has side effects, or depends on when it is called"))
        elif step.kind in ("match", "negation", "builtin"):
            self._claims.setdefault(claim, place)

    def _check_matches(self) -> None:
        claims = [claim for claim in self._claims if claim.step.kind == "match"]
        if not claims:
            return
        table, declared = self._theory.matches.neighbours, self._theory.program.matches
        pairs = [(str(asked), str(found)) for asked, found in (arguments(claim.step.goal) for claim in claims)]
        settings = table.description()
        self._notes.append(
            "matches were scored by {encoder}, {matcher} matcher, threshold {threshold:g}".format(**settings)
        )
        for claim, pair, verdict in zip(claims, pairs, table.verdicts(pairs), strict=True):
            is_declared, recorded = pair in declared or pair[::-1] in declared, claim.score
            is_same = is_same_score(recorded, verdict.score)
            if not is_same and (is_declared or abs(recorded - verdict.score) > SCORE_TOLERANCE):
                cause = f"its score is given as {recorded:.6g}, but is {verdict.score:.6g} ({verdict.reason})"
                self._fault(self._claims[claim], cause)
            elif not verdict.score or (recorded < settings["threshold"] and not is_declared):
                self._fault(self._claims[claim], f"the two do not match: {verdict.score:.6g} ({verdict.reason})")
            elif not is_same:
                self._slack = SCORE_TOLERANCE
        if self._slack:
            self._notes.append(
                f"some matches score a little differently here, so all scores may be off by {self._slack}"
            )

    def _check_by_engine(self) -> None:
        claims = [claim for claim in self._claims if claim.step.kind != "match"]
        for claim, found in zip(claims, self._found_each(claims), strict=True):
            if isinstance(found, InputError):
                self._fault(self._claims[claim], found.cause)
            elif cause := self._refutation(claim, found):
                self._fault(self._claims[claim], cause)

    def _found_each(self, claims: list[_Claim]) -> list[Found | InputError]:
        try:
            return [*self._prover.find_each([claim.step.goal for claim in claims])]
        except InputError as error:
            if len(claims) == 1:
                return [error]
            return self._found_each(claims[: len(claims) // 2]) + self._found_each(claims[len(claims) // 2 :])

    def _refutation(self, claim: _Claim, found: Found) -> str | None:
        step = claim.step
        if math.isclose(claim.score, found.score, rel_tol=1e-9, abs_tol=self._slack or 1e-12) and found.total:
            return None
        if step.kind == "builtin":
            if not found.total:
                return "it does not hold"
            return f"no proof of it scores more than {found.score:.10g}" if claim.score > found.score else None
        if claim.is_of_one_solution and claim.score > found.score:
            return None
        negated = term_text(arguments(step.goal)[0])
        return f"its probability is given as {claim.score:.10g}, but {negated} scores {1 - found.score:.10g}"

    def _check_totals(self) -> None:
        file = self._file
        try:
            fresh = self._prover.answers(file.goal, file.evidence)
        except InputError as error:
            self._faults.append(Remark(str(error), "query/1" if file.goal is None else term_text(file.goal)))
            return
        totals = Totals(file, fresh, self._slack)
        self._faults += totals.faults()
        if totals.bounded:
            self._notes.append(f"{counted(totals.bounded, 'exact score')} could be compared only with bounds")
        if fresh.cut_short:
            raise BudgetSpent(fresh.cut_short)

    def _fault(self, place: Remark, cause: str) -> None:
        self._faults.append(replace(place, cause=cause))


def _disorders(proof: RecordedProof, place: Remark) -> Iterator[Remark]:
    if not 0 <= proof.root < len(proof.steps):
        yield replace(place, cause=f"its root, {proof.root}, is not one of its steps")
    for index, step in enumerate(proof.steps):
        if not all(0 <= premise < index for premise in step.premises):
            yield replace(place, goal=step.text, step=index, cause="a premise does not stand before it")
