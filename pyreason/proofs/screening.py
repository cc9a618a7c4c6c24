"""Tests for the proofs that are not worth showing."""

from collections import Counter
from collections.abc import Hashable, Set

from pyreason.language.terms import Term
from pyreason.language.writing import term_text
from pyreason.proofs.derivations import Derivation
from pyreason.proofs.forest import Forest, Tree
from pyreason.proofs.proof import Proof, Step

_MOST_DERIVATIONS_SEARCHED = 1000


class StepScreen:
    """Remembers the steps that it has seen, since the proofs of a question share most of theirs."""

    def __init__(self) -> None:
        self._first_with_goal: dict[Term, Step] = {}
        self._unrepeated: set[Step] = set()
        self._shapes: dict[Hashable, int] = {}

    def is_circular(self, proof: Proof) -> bool:
        """Whether a goal stands below itself."""
        if self._repeats_no_goal(proof.root):
            return False
        steps = proof.steps()
        goals = Counter(step.goal for step in steps if _is_atom(step))
        below: dict[Step, Set[str]] = {}
        for step in steps:
            own = {term_text(step.goal)} if _is_atom(step) and goals[step.goal] > 1 else set()
            if any(own & below[premise] for premise in step.premises):
                return True
            below[step] = own.union(*(below[premise] for premise in step.premises))
        return False

    def shape(self, proof: Proof) -> int:
        """The same number for proofs that read the same."""
        shapes: dict[Step, int] = {}
        for step in proof.steps():
            key = (step.kind, step.goal, step.source, step.clause, *(shapes[premise] for premise in step.premises))
            shapes[step] = self._shapes.setdefault(key, len(self._shapes))
        return shapes[proof.root]

    def _repeats_no_goal(self, root: Step) -> bool:
        fresh, pending = set(), [root]
        while pending:
            step = pending.pop()
            if step not in self._unrepeated and step not in fresh:
                if _is_atom(step) and self._first_with_goal.setdefault(step.goal, step) is not step:
                    return False
                fresh.add(step)
                pending += step.premises
        self._unrepeated |= fresh
        return True


def _is_atom(step: Step) -> bool:
    return step.kind in ("rule", "fact")


def contradicts_itself(forest: Forest, root: Tree) -> bool:
    """Whether a proof needs two heads of one disjunction, or negates what follows from its own facts and choices."""
    if not root.may_contradict:
        return False
    used, choices, denied = _needs(forest, root)
    return _clash(choices) or not denied.isdisjoint(_consequences(forest, used, choices, denied))


def rests_on_choices_alone(forest: Forest, root: Tree) -> bool:
    """Whether a proof holds wherever its facts and choices do, so that its product is a low bound."""
    _, choices, denied = _needs(forest, root)
    return not denied and not _clash(choices)


def _needs(forest: Forest, root: Tree) -> tuple[Set[int], Set[tuple[Hashable, int]], Set[int]]:
    """A proof's atoms, its random choices, and the atoms that it negates although they have a proof."""
    trees: set[Tree] = set()
    for tree in root.bottom_up(trees.__contains__):
        trees.add(tree)
    derivations = [tree.derivation for tree in trees if tree.derivation]
    choices = {derivation.choice for derivation in derivations if derivation.weight < 1}
    denied = {node for derivation in derivations for node in derivation.negated if forest.best.score(node)}
    return {tree.node for tree in trees}, choices, denied


def _clash(choices: Set[tuple[Hashable, int]]) -> bool:
    return len(dict(choices)) < len(choices)


def _consequences(forest: Forest, used: Set[int], choices: Set[tuple[Hashable, int]], denied: Set[int]) -> Set[int]:
    """What a proof makes true, among the atoms nearest to those that it negates."""
    score, holding = forest.best.score, set(used)
    usable: list[tuple[int, Derivation]] = []
    nearest, seen, searched = list(denied), set(denied), 0
    for node in nearest:
        if score(node) == 1:
            holding.add(node)
        for _, number in [] if node in holding else forest.options(node)[: _MOST_DERIVATIONS_SEARCHED - searched]:
            derivation, searched = forest.derivations.numbered(number), searched + 1
            is_chosen = derivation.weight == 1 or derivation.choice in choices
            if is_chosen and all(other in denied or not score(other) for other in derivation.negated):
                usable.append((node, derivation))
                nearest += [premise for premise in derivation.premises if premise not in seen]
                seen.update(derivation.premises)
    while gained := {node for node, way in usable if node not in holding and holding.issuperset(way.premises)}:
        holding |= gained
    return holding
