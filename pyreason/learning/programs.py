"""Any rule program as a scorer."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from pyreason.arrays import Ints
from pyreason.errors import OverBudget
from pyreason.language.terms import Compound, Predicate, Var
from pyreason.learning.clauses import ClauseShapes, link_goal
from pyreason.learning.graph import Graph
from pyreason.learning.nodes import Nodes
from pyreason.learning.ranks import Block
from pyreason.learning.rules import Rule
from pyreason.learning.scoring import RuleScorer, Scorer, Scores
from pyreason.learning.walking import Walker
from pyreason.learning.weak_steps import WeakSteps

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner

_GOALS_AT_ONCE = 16
_SETTLED_RANKS = 100
_MOST_GROUNDINGS = 100
"""With more, the engine takes seconds for an answer, and often ends with wider bounds than the count has."""
_ANSWER = Var("X")


def program_scorer(reasoner: "Reasoner", nodes: Nodes, graph: Graph) -> Scorer:
    """Mined rules are counted as they were when they were fitted. Any other program is asked."""
    rules = ClauseShapes(nodes, graph.relations).rules_of(reasoner.program)
    return _AskingScorer(reasoner, nodes, graph) if rules is None else _CountingScorer(reasoner, nodes, graph, rules)


class _CountingScorer(RuleScorer):
    def __init__(self, reasoner: "Reasoner", nodes: Nodes, graph: Graph, rules: Sequence[Rule]) -> None:
        super().__init__(Walker(graph, WeakSteps(graph, nodes, reasoner.matching)), rules)
        self._reasoner = reasoner
        self._nodes = nodes
        self._relations = graph.relations
        self._is_weak = any(rule.is_weak for rule in rules)
        self._is_exact = (graph.probabilities == 1).all() and not self._is_weak

    def settled(self, block: Block, known: Graph) -> Scores:
        """Where an answer's bounds overlap a rival's, the engine gives both probabilities, if it can do so exactly."""
        if self._is_exact:
            return self(block.sources, block.link)
        scores, lows, highs, groundings = self.bounded(block.sources, block.link)
        for place, target in zip(block.places.tolist(), block.targets.tolist(), strict=True):
            low, high, source = lows[place], highs[place], block.sources[place : place + 1]
            answers = known.edges.targets[known.leaving(source, block.link)[1]]
            rivals = np.setdiff1d(np.flatnonzero(high >= low[target]), answers) if high[target] else answers[:0]
            close = np.append(rivals[low[rivals] <= high[target]], target)
            is_open = len(close) > 1 and len(rivals) < _SETTLED_RANKS and (low[close] < high[close]).any()
            if is_open and groundings[place, close].max() <= _MOST_GROUNDINGS:
                texts = self._nodes.texts(source)[0], self._nodes.texts(close)
                scores[place, close] = self._exact(block.link, *texts, scores[place, close])
        return scores

    def _exact(self, link: int, source: str, targets: list[str], counted: Scores) -> Scores:
        goals = [self._goal(link, source, target) for target in targets]
        for place, answers in enumerate(self._reasoner.ask_many(goals, proofs=0)):
            if answers and answers[0].bounds is None:
                counted[place] = answers[0].score
        # Equal probabilities must tie, in whatever order they were added up.
        return counted.round(13)

    def _goal(self, link: int, source: str, target: str) -> Compound:
        """A target that was given would be matched weakly too, which it is not where it is asked for."""
        if not self._is_weak:
            return link_goal(self._relations, link, source, target)
        return Compound(",", (link_goal(self._relations, link, source, _ANSWER), Compound("==", (_ANSWER, target))))


class _AskingScorer:
    def __init__(self, reasoner: "Reasoner", nodes: Nodes, graph: Graph) -> None:
        self._reasoner = reasoner
        self._nodes = nodes
        self._relations = graph.relations

    def __call__(self, sources: Ints, link: int) -> Scores:
        reasoner, relation = self._reasoner, self._relations[link // 2]
        scores = np.zeros((len(sources), len(self._nodes)))
        if relation not in reasoner.kb.relations and Predicate(relation, 2) not in reasoner.program.definitions:
            return scores
        goals = [link_goal(self._relations, link, text, _ANSWER) for text in self._nodes.texts(sources)]
        for start in range(0, len(goals), _GOALS_AT_ONCE):
            for row, answers in enumerate(reasoner.ask_many(goals[start : start + _GOALS_AT_ONCE], proofs=0), start):
                if answers.cut_short:
                    raise OverBudget(f"{answers.cut_short} near {goals[row]}, so its ranking would be unfair")
                for answer in answers:
                    text = answer.bindings.get(_ANSWER.name)
                    if isinstance(text, str) and (node := self._nodes.find(text)) is not None:
                        scores[row, node] = answer.score
        return scores
