"""A model at work: its ranking of a query's answers, joined with what the engine can prove."""

import os
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pyreason.answers import Answer, Answers, Context
from pyreason.arrays import Ints
from pyreason.errors import InputError
from pyreason.language.suggestions import suggestion
from pyreason.language.terms import Predicate, Term
from pyreason.learning.clauses import ClauseShapes, link_goal
from pyreason.learning.completing import Query, complete_by_rules
from pyreason.learning.graph import Graph
from pyreason.learning.model.folders import RULES_FILE, WEIGHTS_FILE, current_file
from pyreason.learning.model.tensors import one_thread
from pyreason.learning.model.trained import Applied, Model
from pyreason.learning.nodes import Nodes
from pyreason.learning.programs import program_scorer
from pyreason.learning.rules import Rule
from pyreason.learning.scoring import RuleScorer, Scorer, Scores
from pyreason.learning.walking import Walker
from pyreason.proofs.proof import Proof, Step

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner


class Completer:
    """`written` holds the user's rules, and `joint` those and the model's."""

    def __init__(self, folder: str | os.PathLike[str], written: "Reasoner") -> None:
        if not len(written.kb):
            raise InputError("a model completes a knowledge base; name it with --kb")
        self.model = Model.load(folder, written.matching.encoder)
        self._folder = Path(folder)
        self._mined_rules = cache(self._exact_rules_of)
        self._rules_file = current_file(self._folder, RULES_FILE)
        self._written, self._state = written, _state(self._folder, written)
        self.joint = written if self._own_files(written) else written.with_rules(self._rules_file)
        if written.kb.relations.keys().isdisjoint(self.model.relations):
            raise InputError("it was trained on other relations than the knowledge base has", folder)

    def serves(self, folder: str | os.PathLike[str], written: "Reasoner") -> bool:
        return _state(Path(folder), written) == self._state

    @one_thread()
    def scorer(self, applied: Applied, nodes: Nodes, graph: Graph, beam_only: bool = False) -> Scorer:
        """Log-plausibilities for the links of `graph`. The model and the user's rules are independent causes."""
        own = applied.by_beam(self.model.guide) if beam_only else applied.by_ranker(self._by_mined_rules(applied.graph))
        written = program_scorer(self._written, nodes, graph) if self._has_written_rules else None
        numbers = {name: number for number, name in enumerate(self.model.relations)}

        @one_thread()
        def scores(sources: Ints, link: int) -> Scores:
            number = numbers.get(graph.relations[link // 2])
            found = np.full((len(sources), len(nodes)), -1e3) if number is None else own(sources, 2 * number + link % 2)
            if written is not None:
                chances = written(sources, link)
                proved = chances > 0
                found[proved] = np.log(chances[proved] + (1 - chances[proved]) * np.exp(found[proved]))
            return found

        return scores

    def complete(self, query: Query, limit: int, proofs: int, timeout: float | None) -> Answers:
        kb = self.joint.kb
        if query.relation not in self.model.relations:
            if Predicate(query.relation, 2) in self.joint.program.definitions:
                return complete_by_rules(self.joint, query, limit, proofs, timeout)
            hint = suggestion(Predicate(query.relation, 2), [Predicate(name, 2) for name in self.model.relations])
            raise InputError(f"the model was not trained on {query.relation}/2{hint}", self._folder)
        link = 2 * self.model.relations.index(query.relation) + query.is_backward
        nodes, scores = self._scores_of(query.source, link)
        left_out = nodes.ids([query.source, *map(str, query.stored_answers(kb))])
        ranked = np.argsort(-scores, kind="stable")
        ranked = ranked[~np.isin(ranked, left_out)]
        new = self._new_constants(query, nodes, timeout)
        chances = [*zip(nodes.texts(ranked[:limit]), np.exp(scores[ranked[:limit]]).tolist(), strict=True), *new]

        goal = query.goal(kb)
        listed = self.joint.ask(goal, score="product", proofs=0, timeout=timeout)
        ranks = {answer.bindings.get(query.variable.name): rank for rank, answer in enumerate(listed)}
        proved = self.joint.ask(goal, score="product", proofs=proofs, timeout=timeout)
        best = []
        for text, chance in sorted(chances, key=lambda pair: -pair[1])[:limit]:
            is_proved = ranks.get(text, proved.total) < proved.total
            answer = proved[ranks[text]] if is_proved else self._proposed(query, text, chance, proofs, proved.context)
            best.append(replace(answer, plausibility=chance))
        cut_short = listed.cut_short or proved.cut_short
        return Answers(
            replace(proved.context, is_ranked_by_model=True),
            len(ranked) + len(new),
            lambda rows: [best[row] for row in rows],
            len(best),
            cut_short,
        )

    def _new_constants(self, query: Query, nodes: Nodes, timeout: float | None) -> list[tuple[Term, float]]:
        """The answers of the user's rules that are no nodes, and so have no place in the model's ranking."""
        if not self._has_written_rules or Predicate(query.relation, 2) not in self._written.program.definitions:
            return []
        goal = link_goal([query.relation], query.is_backward, query.source, query.variable)
        answers = self._written.ask(goal, proofs=0, timeout=timeout)
        found = [(answer.bindings.get(query.variable.name), answer.score) for answer in answers]
        return [(t, score) for t, score in found if t is not None and (not isinstance(t, str) or nodes.find(t) is None)]

    def _proposed(self, query: Query, text: Term, chance: float, proofs: int, context: Context) -> Answer:
        goal = link_goal([query.relation], query.is_backward, query.source, text)
        proof = Proof(Step("proposed", goal, chance, source=str(self._folder)), chance)
        return Answer(goal, {query.variable.name: text}, chance, None, (proof,)[:proofs], context)

    def _scores_of(self, source: str, link: int) -> tuple[Nodes, Scores]:
        """All queries about stored nodes share one scorer."""
        nodes = Nodes(self.joint.kb, [source])
        scorer = self._own_scorer(nodes) if nodes.unseen else self._scorer_of_seen
        return nodes, scorer(nodes.ids([source]), link)[0]

    def _own_scorer(self, nodes: Nodes) -> Scorer:
        applied = self.model.applied(nodes)
        return self.scorer(applied, nodes, applied.graph)

    @cached_property
    def _scorer_of_seen(self) -> Scorer:
        return self._own_scorer(Nodes(self.joint.kb))

    @cached_property
    def _has_written_rules(self) -> bool:
        own_files = self._own_files(self._written)
        return any(clause.file not in own_files for clause in self._written.program.clauses)

    def _by_mined_rules(self, graph: Graph) -> Scorer:
        """A relation's rules are read back when it is first asked about."""
        of_relation = cache(lambda number: RuleScorer(Walker(graph), self._mined_rules(graph.relations[number])))
        return lambda sources, link: of_relation(link // 2)(sources, link)

    def _exact_rules_of(self, relation: str) -> list[Rule]:
        """Weak rules serve proofs. As clues, the vectors say more, and sooner."""
        shapes, own_files = ClauseShapes(Nodes(self.joint.kb), self.model.relations), self._own_files(self.joint)
        clauses = self.joint.program.definitions.get(Predicate(relation, 2), ())
        rules = (shapes.rule_of(clause) for clause in clauses if clause.file in own_files)
        return [rule for rule in rules if rule and not rule.is_weak]

    def _own_files(self, reasoner: "Reasoner") -> set[str]:
        return {file for file in reasoner.program.files if Path(file).resolve() == self._rules_file.resolve()}


def _state(folder: Path, written: "Reasoner") -> object:
    """Changes when the model is trained again, or the user's rules are read again."""
    files = (current_file(folder, name) for name in (WEIGHTS_FILE, RULES_FILE))
    return [(file, file.exists() and file.stat().st_mtime_ns) for file in files], written.program.clauses
