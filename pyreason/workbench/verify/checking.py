"""Runs every check on a file of proofs."""

import math
from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path

from pyreason.answers import Answer, Answers
from pyreason.budget import Budget, BudgetSpent
from pyreason.engine.questions import shaped
from pyreason.engine.theory import Theory
from pyreason.errors import InputError
from pyreason.explain.captions import counted
from pyreason.language.writing import term_text
from pyreason.progress import progress_bar
from pyreason.proofs.energy import fact_energies
from pyreason.proofs.proof import Proof, Step
from pyreason.workbench.calls import CallGraph
from pyreason.workbench.prover import Prover
from pyreason.workbench.verify.claims import Claim, ClaimChecker
from pyreason.workbench.verify.reading import ProofFile, RecordedAnswer, RecordedProof, read_answers, read_proof_file
from pyreason.workbench.verify.replaying import Premise
from pyreason.workbench.verify.report import Remark, Verification
from pyreason.workbench.verify.steps import Fault, StepChecker, is_same_score
from pyreason.workbench.verify.totals import Totals, proves


def verify(proofs: str | PathLike[str] | Answers | Answer, theory: Theory, budget: Budget) -> Verification:
    """Matches are checked with the settings that the proofs were found with."""
    file = read_answers(proofs) if isinstance(proofs, Answers | Answer) else read_proof_file(Path(proofs))
    if file.matcher is not None:
        own = theory.sources.matching
        recorded = file.match_settings(own)
        threshold = theory.matches.neighbours.description()["threshold"] if recorded.encoder == own.encoder else None
        if recorded != replace(own, threshold=threshold):
            theory = Theory(theory.kb, theory.sources._replace(matching=recorded))
    # Earlier questions, the recorded one among them, may have changed what the program asserts.
    if CallGraph(theory).has_state:
        theory = theory.rebuilt()
    budget.restart()
    return _Verifier(theory, file, budget).run()


class _Verifier:
    def __init__(self, theory: Theory, file: ProofFile, budget: Budget) -> None:
        self._theory = theory
        self._file = file
        self._steps = StepChecker(theory, file.soft, budget)
        self._prover = Prover(theory, file.soft, budget, file.scoring)
        self._claim_checker = ClaimChecker(self._prover)
        self._seen: set[object] = set()
        self._claims: dict[Claim, Remark] = {}
        self._faults: list[Remark] = []
        self._doubts: list[Remark] = []
        """Steps of Prolog's that fail alone. They may rest on a cut, on state, or on what was unbound at the time."""
        self._unchecked: list[Remark] = []
        self._notes: list[str] = []

    def run(self) -> Verification:
        answers, cut_short = self._file.answers, None
        try:
            with progress_bar("verifying", len(answers), "answer") as bar:
                for number, answer in enumerate(answers, 1):
                    for rank, proof in enumerate(answer.proofs, 1):
                        self._check_proof(proof, answer, Remark("", answer.text, number, rank))
                    bar.update()
            for claim, cause in self._claim_checker.refuted(list(self._claims)):
                self._object(self._claims[claim], cause, claim.step.kind != "match")
            self._blame_drifted_matches()
            self._check_totals()
        except BudgetSpent as spent:
            cut_short = str(spent)
            self._unchecked += self._doubts
        if moved := self._steps.moved:
            before, now = next(iter(moved.items()))
            self._notes.append(f"some sources have moved: what is recorded at {before} is found at {now}")
        proofs = [proof for answer in answers for proof in answer.proofs]
        faults = sorted(self._faults, key=lambda fault: (fault.answer or 0, fault.step is None))
        counts = len(answers), len(proofs), sum(len(proof.steps) for proof in proofs)
        notes = (*self._claim_checker.notes, *self._notes)
        return Verification(*counts, tuple(faults), tuple(self._unchecked), notes, cut_short)

    def _check_proof(self, proof: RecordedProof, answer: RecordedAnswer, place: Remark) -> None:
        self._prover.budget.charge()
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
            premises.append(Premise(step.kind, step.goal, step.kind == "fact" or is_weak_lookup, step.free))
            key = (
                step._replace(goal="", premises=()),
                scores[index],
                index in gathered,
                *((steps[n].text, steps[n].kind, premises[n].is_lookup) for n in step.premises),
            )
            if key not in self._seen:
                self._seen.add(key)
                claim = Claim(step._replace(premises=()), scores[index], index in gathered)
                own_place = Remark("", step.text, place.answer, place.proof, index)
                self._check_step(claim, [premises[n] for n in step.premises], own_place)
        if not proves(premises[proof.root], answer, self._file.soft, self._prover.budget):
            self._object(replace(place, step=proof.root), f"the proof ends in {steps[proof.root].text} instead", False)
        total = self._checked_energy(proof, place) if self._file.scoring == "energy" else scores[proof.root]
        if not is_same_score(proof.score, total):
            self._object(place, f"its score is given as {proof.score:.10g}, but its steps give {total:.10g}", False)

    def _checked_energy(self, proof: RecordedProof, place: Remark) -> float:
        steps: list[Step] = []
        for step in proof.steps:
            steps.append(Step(step.kind, step.goal, step.probability, tuple([steps[n] for n in step.premises])))
        energies = fact_energies(Proof(steps[proof.root], 0.0))
        for index, step in enumerate(proof.steps):
            if not is_same_score(given := step.energy or 0.0, own := energies.get(steps[index], 0.0)):
                cause = f"its energy is given as {given:.10g}, but is {own:.10g}"
                self._object(replace(place, goal=step.text, step=index), cause, False)
        return sum(energies.values(), 0.0)

    def _check_step(self, claim: Claim, premises: list[Premise], place: Remark) -> None:
        step = claim.step
        try:
            self._steps.check(step, premises)
        except Fault as fault:
            self._object(place, str(fault), True)
            return
        if step.kind == "proposed":
            self._unchecked.append(replace(place, cause="it rests on a model, not on the rules and facts"))
        elif step.kind in ("negation", "builtin") and self._prover.calls.depends_on_the_moment(step.goal):
            self._object(place, "it has side effects, or depends on when it is called", True)
        elif step.kind in ("match", "negation", "builtin"):
            self._claims.setdefault(claim, place)

    def _blame_drifted_matches(self) -> None:
        """A match within the tolerance is at fault if its proof's score was not worked out from it."""
        miscounted = {(fault.answer, fault.proof) for fault in self._faults if fault.step is None}
        for claim, cause in self._claim_checker.drifted.items():
            if ((place := self._claims[claim]).answer, place.proof) in miscounted:
                self._object(place, cause, False)

    def _check_totals(self) -> None:
        file = self._file
        proofs = max((len(answer.proofs) for answer in file.answers), default=0)
        influence = file.scoring == "prob" and any(answer.influences for answer in file.answers)
        try:
            fresh = self._prover.answers(file.goal, file.evidence, proofs, bool(self._doubts), influence)
        except InputError as error:
            question = "query/1" if file.goal is None else term_text(file.goal)
            self._faults += [*self._doubts, Remark(str(error), question)]
            return
        totals = Totals(file, fresh, self._claim_checker.slack)
        self._faults += totals.faults()
        if totals.bounded:
            self._notes.append(f"{counted(totals.bounded, 'exact score')} could be compared only with bounds")
        if totals.inexact_influences:
            self._notes.append(f"{counted(totals.inexact_influences, 'influence')} had no exact figures to compare")
        if fresh.cut_short:
            raise BudgetSpent(fresh.cut_short)
        for doubt in self._doubts:
            if totals.has_step(doubt):
                self._unchecked.append(replace(doubt, cause=f"Prolog takes this step again, but alone {doubt.cause}"))
            else:
                self._faults.append(doubt)

    def _object(self, place: Remark, cause: str, may_be_excused: bool) -> None:
        is_doubt = may_be_excused and self._needs_prolog(self._file.answers[(place.answer or 0) - 1])
        (self._doubts if is_doubt else self._faults).append(replace(place, cause=cause))

    def _needs_prolog(self, answer: RecordedAnswer) -> bool:
        shape, values = shaped(answer.goal)
        try:
            return self._theory.question(shape, len(values)) is None
        except InputError:
            return False


def _disorders(proof: RecordedProof, place: Remark) -> Iterator[Remark]:
    if not 0 <= proof.root < len(proof.steps):
        yield replace(place, cause=f"its root, {proof.root}, is not one of its steps")
    for index, step in enumerate(proof.steps):
        if not all(0 <= premise < index for premise in step.premises):
            yield replace(place, goal=step.text, step=index, cause="a premise does not stand before it")
        elif step.kind == "proposed" and len(proof.steps) > 1:
            yield replace(place, goal=step.text, step=index, cause="what a model proposed is part of no longer proof")
