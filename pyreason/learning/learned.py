"""Learning a knowledge base's rules, as a rule file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from pyreason.errors import InputError
from pyreason.kb.replacing import replacing
from pyreason.kb.store import KnowledgeBase, output_path
from pyreason.kb.summary import counted
from pyreason.learning.clauses import ClauseShapes
from pyreason.learning.graph import Graph
from pyreason.learning.mining import Miner
from pyreason.learning.nodes import Nodes
from pyreason.learning.rules import Rule
from pyreason.learning.settings import MiningSettings
from pyreason.learning.walking import Walker
from pyreason.learning.weak_steps import WeakSteps
from pyreason.matching.settings import MatchSettings


@dataclass(frozen=True)
class LearnedRules:
    """The text of a rule file, and how many of its clauses were mined or weighed."""

    text: str
    count: int

    def save(self, path: str | os.PathLike[str]) -> None:
        with replacing(output_path(path)) as stream:
            stream.write(self.text.encode())

    def __str__(self) -> str:
        return self.text


def learn_rules(kb: KnowledgeBase, settings: MiningSettings, matching: MatchSettings) -> LearnedRules:
    if not len(kb):
        raise InputError("there are no facts to learn from; name a knowledge base with --kb")
    nodes, graph = Nodes(kb), Graph.of(kb)
    rules = Miner(Walker(graph, WeakSteps(graph, nodes, matching)), settings).rules()
    return rule_file(rules, nodes, graph, f"mined with {settings}")


def rule_file(rules: Sequence[Rule], nodes: Nodes, graph: Graph, origin: str) -> LearnedRules:
    title = f"{counted(len(rules), 'rule')} over {counted(len(graph), 'fact')}, {origin}."
    return LearnedRules(ClauseShapes(nodes, graph.relations).file_text(title, rules), len(rules))
