"""Proofs as trees of derivations, and the best one that stays clear of given atoms."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush
from itertools import count
from math import prod
from typing import Any, TypeAlias

import numpy as np

from pyreason.arrays import Floats
from pyreason.language.terms import Term
from pyreason.proofs.derivations import Derivation, Derivations, is_disjunction
from pyreason.proofs.scores import SMALLEST, BestProofs
from pyreason.proofs.trees import TreeBuilder

Banned: TypeAlias = Set[Term]
"""Nodes, and terms, which stand for every node that holds them."""

_UNEXPLAINED = object()


@dataclass(slots=True, eq=False)
class Tree:
    node: int
    derivation: Derivation | None
    """None for a stored fact."""
    children: Sequence["Tree"]
    own_score: float
    """Of the derivation's weight and negations."""
    score: float
    may_contradict: bool
    explanation: Any = _UNEXPLAINED
    runner_up: float | None = None

    def bottom_up(self, is_done: Callable[["Tree"], bool]) -> Iterator["Tree"]:
        """The subtrees that are not done, each after its children. The caller makes each done in turn."""
        pending = [self]
        while pending:
            if is_done(pending[-1]):
                pending.pop()
            elif missing := [child for child in pending[-1].children if not is_done(child)]:
                pending += missing
            else:
                yield pending.pop()


class Forest:
    def __init__(self, best: BestProofs) -> None:
        self.best = best
        self.builder = TreeBuilder(best)
        self._best_trees: dict[int, Tree] = {}
        self._options: dict[int, list[tuple[float, int]]] = {}
        self._terms: dict[int, Term] = {}

    @cached_property
    def derivations(self) -> Derivations:
        return Derivations(self.best.graph)

    def combined(self, scores: Sequence[float]) -> float:
        weakest = min(scores, default=1.0)
        return weakest if self.best.combination == "min" or not weakest else max(prod(scores), SMALLEST)

    def term(self, node: int) -> Term:
        if node not in self._terms:
            self._terms[node] = self.best.graph.term(node)
        return self._terms[node]

    def options(self, node: int) -> list[tuple[float, int]]:
        """The score and number of each derivation that has a proof, best first, if no atom were banned."""
        if node not in self._options:
            numbers = self.derivations.numbers(node) if node >= 0 else np.zeros(0, np.int64)
            scored = zip(self._scores.take(numbers).tolist(), numbers.tolist(), strict=True)
            self._options[node] = sorted((pair for pair in scored if pair[0]), key=lambda pair: -pair[0])
        return self._options[node]

    def tree(self, node: int, derivation: Derivation, children: Sequence[Tree]) -> Tree:
        negations = self._negations(derivation)
        own = self.combined([derivation.weight, *negations])
        is_risky = is_disjunction(derivation.batch) or any(score < 1 for score in negations)
        score = self.combined([own, *(child.score for child in children)])
        return Tree(node, derivation, children, own, score, is_risky or any(child.may_contradict for child in children))

    def best_tree(self, root: int) -> Tree:
        trees, pending = self._best_trees, [root]
        while pending:
            node = pending[-1]
            if node in trees:
                pending.pop()
            elif node < 0:
                trees[pending.pop()] = Tree(node, None, (), score := self.best.score(node), score, False)
            else:
                derivation = Derivation(*self.best.derivation(node))
                if missing := [premise for premise in derivation.premises if premise not in trees]:
                    pending += missing
                else:
                    trees[pending.pop()] = self.tree(node, derivation, [trees[each] for each in derivation.premises])
        return trees[root]

    def best_trees_without(self, roots: Sequence[int], banned: Banned) -> list[Tree] | None:
        """Knuth's generalisation of Dijkstra's algorithm, on just the atoms whose best proof holds a banned one."""
        is_clear: dict[Tree, bool] = {}
        found: dict[int, Tree] = {}
        waiting: dict[int, list[tuple[int, Derivation]]] = {}
        offers: list[tuple[float, int, Tree]] = []
        turns = count()

        def offer(node: int, derivation: Derivation) -> None:
            if node not in found and all(premise in found for premise in derivation.premises):
                tree = self.tree(node, derivation, [found[premise] for premise in derivation.premises])
                heappush(offers, (-tree.score, next(turns), tree))

        pending, seen = list(roots), set()
        if any(self._is_banned(root, banned) for root in roots):
            return None
        while pending:
            if (node := pending.pop()) in seen or self._is_banned(node, banned):
                continue
            seen.add(node)
            usual = self.best_tree(node)
            for tree in usual.bottom_up(is_clear.__contains__):
                is_clear[tree] = all(map(is_clear.get, tree.children)) and not self._is_banned(tree.node, banned)
            if is_clear[usual]:
                heappush(offers, (-usual.score, next(turns), usual))
                continue
            for _, number in self.options(node):
                derivation = self.derivations.numbered(number)
                offer(node, derivation)
                for premise in derivation.premises:
                    waiting.setdefault(premise, []).append((node, derivation))
                    pending.append(premise)
        while not all(root in found for root in roots):
            if not offers:
                return None
            tree = heappop(offers)[2]
            if tree.node not in found:
                found[tree.node] = tree
                for user, derivation in waiting.get(tree.node, ()):
                    offer(user, derivation)
        return [found[root] for root in roots]

    def runner_up(self, root: Tree) -> float:
        """No other proof of the tree's atom scores more."""
        for tree in root.bottom_up(lambda tree: tree.runner_up is not None):
            changed = [
                self.combined([self.around(tree, i), each.runner_up or 0]) for i, each in enumerate(tree.children)
            ]
            tree.runner_up = max([*changed, next(self.other_options(tree), (0.0,))[0]])
        return root.runner_up or 0.0

    def other_options(self, tree: Tree) -> Iterator[tuple[float, Derivation]]:
        for score, number in self.options(tree.node):
            derivation = self.derivations.numbered(number)
            if not (tree.derivation and derivation.is_same(tree.derivation)):
                yield score, derivation

    def around(self, tree: Tree, index: int) -> float:
        """The score of a tree without one of its children."""
        return self.combined([tree.own_score, *(child.score for i, child in enumerate(tree.children) if i != index)])

    def explanation(self, root: Tree) -> Any:
        def is_done(tree: Tree) -> bool:
            if tree.explanation is _UNEXPLAINED and self._best_trees.get(tree.node) is tree:
                tree.explanation = self.builder.explanation(tree.node)
            return tree.explanation is not _UNEXPLAINED

        for tree in root.bottom_up(is_done):
            assert tree.derivation is not None
            premises, negations = [child.explanation for child in tree.children], self._negations(tree.derivation)
            explain = tree.derivation.batch.reason.explain
            tree.explanation = explain(self.term(tree.node), tree.derivation.weight, premises, negations)
        return root.explanation

    def _is_banned(self, node: int, banned: Banned) -> bool:
        return node in banned or self.term(node) in banned

    def _negations(self, derivation: Derivation) -> list[float]:
        return [1 - self.best.score(node) for node in derivation.negated]

    @cached_property
    def _scores(self) -> Floats:
        return np.concatenate([self.best.offered(batch) for batch in self.best.graph.batches])
