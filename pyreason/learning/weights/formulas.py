"""When a goal holds, as a decision diagram over the random choices in its best proofs."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pysdd.sdd import SddManager, Vtree

from pyreason.answers import Answers
from pyreason.errors import InputError, OverBudget
from pyreason.language.observations import Observation
from pyreason.language.terms import Compound, Term, arguments
from pyreason.progress import progress_bar
from pyreason.proofs.proof import Step

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner

MOST_PROOFS = 32
_GOALS_AT_ONCE = 64


class Formula(NamedTuple):
    """Variable `i + 1` of the diagram is true with the probability `chances[i]`."""

    diagram: Any
    chances: tuple[float, ...]


class Formulas:
    """Each formula numbers its variables from 1, so that those of one shape are one diagram."""

    def __init__(self, reasoner: "Reasoner", goals: Iterable[Term], timeout: float | None) -> None:
        self._manager = SddManager.from_vtree(Vtree(var_count=1, vtree_type="right"))
        self._proofs: dict[Term, list[list[Step]]] = {}
        pending = list(dict.fromkeys(goals))
        while pending:
            for goal, answers in zip(pending, asked_in_full(reasoner, pending, MOST_PROOFS, timeout), strict=True):
                self._proofs[goal] = [_uncertain(proof.steps()) for answer in answers for proof in answer.proofs]
            steps = (step for goal in pending for proof in self._proofs[goal] for step in proof)
            denied = dict.fromkeys(arguments(step.goal)[0] for step in steps if step.kind == "negation")
            pending = [goal for goal in denied if goal not in self._proofs]

    def of(self, observed: Sequence[Observation], without_own_facts: bool) -> Formula:
        """`without_own_facts` keeps a stored fact from proving itself."""
        variables: dict[object, tuple[int, float]] = {}
        diagram = self._manager.true()
        for goal, is_true in observed:
            holds = self._holding(goal, variables, goal if without_own_facts else None)
            diagram &= holds if is_true else ~holds
        return Formula(diagram, tuple(chance for _, chance in variables.values()))

    def _holding(self, goal: Term, variables: dict[object, tuple[int, float]], hidden: Term | None) -> Any:
        any_proof = self._manager.false()
        for steps in self._proofs[goal]:
            if any(step.kind == "fact" and step.goal == hidden for step in steps):
                continue
            proof = self._manager.true()
            for step in steps:
                if step.kind == "negation":
                    proof &= ~self._holding(arguments(step.goal)[0], variables, hidden)
                elif step.probability < 1:
                    number, _ = variables.setdefault(_choice(step), (len(variables) + 1, step.probability))
                    if number > self._manager.var_count():
                        self._manager.add_var_after_last()
                    proof &= self._manager.literal(number)
            any_proof |= proof
        return any_proof


def asked_in_full(reasoner: "Reasoner", goals: Sequence[Any], proofs: int, timeout: float | None) -> Iterable[Answers]:
    with progress_bar("proving examples", len(goals), "goal") as bar:
        for start in range(0, len(goals), _GOALS_AT_ONCE):
            batch = goals[start : start + _GOALS_AT_ONCE]
            for answers in reasoner.ask_many(batch, score="product", proofs=proofs, timeout=timeout):
                if answers.cut_short:
                    raise OverBudget(f"{answers.cut_short}, and weights fitted to some of the proofs would mislead")
                yield answers
                bar.update()


def _uncertain(steps: list[Step]) -> list[Step]:
    for clause in (step.clause for step in steps if step.clause and step.clause.alternatives):
        raise InputError("weights cannot be fitted through an annotated disjunction", clause.file, clause.line)
    return [step for step in steps if step.probability < 1 or step.kind == "fact"]


def _choice(step: Step) -> object:
    """Steps that stand for the same random choice get equal keys."""
    if step.kind == "match":
        return frozenset(arguments(step.goal))
    return step.clause, step.source, Compound("step", (step.goal, *(premise.goal for premise in step.premises)))
