"""The proofs of an atom, best first."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from pyreason.budget import Budget
from pyreason.language.terms import Term
from pyreason.proofs.derivations import Derivation, is_helper, may_contradict
from pyreason.proofs.forest import Forest, Tree
from pyreason.proofs.proof import Proof
from pyreason.proofs.scores import BestProofs
from pyreason.proofs.screening import StepScreen, contradicts_itself

_MOST_SKIPPED_IN_A_ROW = 5000


class ProofRanker:
    """One ranker serves all the answers of a question. If `consistent`, it skips proofs that contradict themselves."""

    def __init__(self, best: BestProofs, consistent: bool, budget: Budget) -> None:
        self._forest = Forest(best)
        self._consistent = consistent
        self._budget = budget
        self._screen = StepScreen()

    def proofs(self, node: int) -> Iterator[Proof]:
        """Distinct proofs in which no goal stands below itself. They end early if the budget does."""
        forest, screen = self._forest, self._screen
        if not forest.best.score(node):
            return
        first = forest.builder.best_proof(node)
        is_possible = not (self._checks_trees and contradicts_itself(forest, forest.best_tree(node)))
        shown = set()
        if is_possible and not screen.is_circular(first):
            yield first
            shown.add(screen.shape(first))
        score, skipped = first.score, 0
        for tree in _Deviations(forest, self._budget).after(forest.best_tree(node)):
            score, skipped = min(score, tree.score), skipped + 1
            if not (self._checks_trees and contradicts_itself(forest, tree)):
                proof = Proof(forest.explanation(tree), score)
                if not screen.is_circular(proof) and (shape := screen.shape(proof)) not in shown:
                    yield proof
                    shown.add(shape)
                    skipped = 0
            if skipped > _MOST_SKIPPED_IN_A_ROW:
                break
        if is_possible and not shown:
            yield first  # Prolog code with side effects can rightly call a goal below itself.

    @cached_property
    def _checks_trees(self) -> bool:
        return self._consistent and may_contradict(self._forest.best.graph)


class _Place(NamedTuple):
    """A subtree, in the proof around it."""

    tree: Tree
    parent: "_Place | None"
    position: int
    outside: float
    """The score of the proof without the subtree."""


class _Deviations:
    """Lawler's method: a proof's successors keep its steps up to some place, differ there, and are at their best after.

    Each piece of work waits in the queue under the most that its proofs could score, so little of it is ever done.
    """

    def __init__(self, forest: Forest, budget: Budget) -> None:
        self._forest = forest
        self._budget = budget
        self._queue: list[tuple[float, int, Callable[[], Tree | None]]] = []
        self._turns = count()

    def after(self, best: Tree) -> Iterator[Tree]:
        self._open(_Place(best, None, 0, 1.0))
        while self._queue and self._budget.seconds_left > 0:
            if tree := heappop(self._queue)[2]():
                yield tree

    def _push(self, place: _Place, score: float, work: Callable[[], Tree | None]) -> None:
        # Among equals, rounding aside, the newest goes first: a proof that shares subproofs has countless places.
        if score:
            bound = float(f"{self._forest.combined([place.outside, score]):.11e}")
            heappush(self._queue, (-bound, -next(self._turns), work))

    def _open(self, place: _Place) -> None:
        self._push(place, self._forest.runner_up(place.tree), partial(self._visit, place))

    def _visit(self, place: _Place) -> None:
        self._open_children(place, 0)
        self._offer_next(place, self._forest.other_options(place.tree))

    def _open_children(self, place: _Place, first: int) -> None:
        for position in range(first, len(place.tree.children)):
            self._open(self._child(place, position))

    def _child(self, place: _Place, position: int) -> _Place:
        outside = self._forest.combined([place.outside, self._forest.around(place.tree, position)])
        return _Place(place.tree.children[position], place, position, outside)

    def _offer_next(self, place: _Place, options: Iterator[tuple[float, Derivation]]) -> None:
        if option := next(options, None):
            self._push(place, option[0], partial(self._complete, place, option[1], options))

    def _complete(self, place: _Place, derivation: Derivation, options: Iterator[tuple[float, Derivation]]) -> None:
        self._offer_next(place, options)
        node = place.tree.node
        children = self._forest.best_trees_without(derivation.premises, self._banned_below(place, derivation))
        if children is not None:
            tree = self._forest.tree(node, derivation, children)
            self._push(place, tree.score, partial(self._graft, place, tree))

    def _banned_below(self, place: _Place, derivation: Derivation) -> set[Term]:
        term, banned = self._forest.term, set[Term]()
        premises, above = derivation.premises, place
        while True:
            node = above.tree.node
            # An atom may hand on the proof of another node with its term, such as its stored fact.
            is_twin = len(premises) == 1 and term(premises[0]) == term(node)
            is_relay = is_twin or any(is_helper(term(premise)) for premise in premises)
            banned.update([node] if is_relay else [node, term(node)])
            if above.parent is None:
                return banned
            above = above.parent
            premises = [child.node for child in above.tree.children]

    def _graft(self, place: _Place, tree: Tree) -> Tree:
        positions = []
        while place.parent is not None:
            old = place.parent.tree
            assert old.derivation is not None
            children = [tree if i == place.position else child for i, child in enumerate(old.children)]
            positions.append(place.position)
            tree, place = self._forest.tree(old.node, old.derivation, children), place.parent
        place = _Place(tree, None, 0, 1.0)
        for position in reversed(positions):
            self._open_children(place, position + 1)
            place = self._child(place, position)
        self._open_children(place, 0)
        return tree
