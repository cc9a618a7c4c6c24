"""Any rule program as a scorer."""

from typing import TYPE_CHECKING

import numpy as np

from pyreason.arrays import Ints
from pyreason.errors import OverBudget
from pyreason.language.terms import Predicate, Var
from pyreason.learning.clauses import ClauseShapes, link_goal
from pyreason.learning.graph import Graph
from pyreason.learning.nodes import Nodes
from pyreason.learning.scoring import RuleScorer, Scorer, Scores
from pyreason.learning.walking import Walker
from pyreason.learning.weak_steps import WeakSteps

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner

_GOALS_AT_ONCE = 16
_ANSWER = Var("X")


def program_scorer(reasoner: "Reasoner", nodes: Nodes, graph: Graph) -> Scorer:
    """Mined rules are counted as they were when they were fitted. Any other program is asked."""
    rules = ClauseShapes(nodes, graph.relations).rules_of(reasoner.program)
    if rules is None:
        return _AskingScorer(reasoner, nodes, graph)
    return RuleScorer(Walker(graph, WeakSteps(graph, nodes, reasoner.matching)), rules)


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
