"""A knowledge base with rules, and all that is worth keeping from one question to the next."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pyreason.engine.datalog.procedures import Procedures
from pyreason.engine.datalog.relations import Relation
from pyreason.engine.datalog.transitivity import Rewrites
from pyreason.engine.matches import MatchSource
from pyreason.engine.planning import Plan, stored_predicates
from pyreason.engine.prolog.loading import RuleBase
from pyreason.engine.questions import parameter
from pyreason.kb.store import KnowledgeBase
from pyreason.language.bodies import answer_variables
from pyreason.language.terms import Term, Var
from pyreason.matching.settings import MatchSettings
from pyreason.proofs.facts import StoredFacts

if TYPE_CHECKING:
    from pyreason.engine.prolog.code import Code, Variant

_KEPT_QUESTIONS = 256


class Question(NamedTuple):
    relation: Relation
    head: tuple[Var, ...]
    """The parameters, then the variables that answers bind."""


class RuleSources(NamedTuple):
    files: Sequence[str | Path]
    text: str
    matching: MatchSettings
    unsafe: bool


class Theory:
    def __init__(self, kb: KnowledgeBase, sources: RuleSources, earlier: MatchSource | None = None) -> None:
        self.kb = kb
        self.sources = sources
        self.rule_base = RuleBase(sources.files, sources.text, stored_predicates(kb), sources.unsafe)
        self.program = self.rule_base.program
        self.plan = Plan(StoredFacts(kb, self.program), self.rule_base.is_builtin)
        self.matches = MatchSource(self.plan, sources.matching, earlier)
        self.force_prolog = False
        """Sends Prolog all that it can take, so that the two grounders can be compared."""
        self.prolog_code: dict[Variant, Code] = {}
        self._questions: dict[Term, Question] = {}
        self._procedures: dict[tuple[bool, Rewrites], Procedures] = {}

    def rebuilt(self, more_source: str = "") -> "Theory":
        """With the rule files read again, and more rules after them. The encoder and its index stay loaded."""
        text = f"{self.sources.text}\n{more_source}" if more_source else self.sources.text
        return Theory(self.kb, self.sources._replace(text=text), self.matches)

    def question(self, shape: Term, parameter_count: int) -> Question | None:
        """None where the goal is not Datalog."""
        if shape in self._questions:
            return self._questions[shape]
        given = [parameter(number) for number in range(parameter_count)]
        found = [variable for variable in answer_variables(shape) if variable not in given]
        relation = self.plan.question(shape, given, found)
        if relation is None:
            return None
        if len(self._questions) >= _KEPT_QUESTIONS:
            self._questions, self._procedures = {}, {}
        return self._questions.setdefault(shape, Question(relation, (*given, *found)))

    def procedures(self, soft: bool, rewrites: Rewrites) -> Procedures:
        if (soft, rewrites) not in self._procedures:
            self._procedures[soft, rewrites] = Procedures(soft, rewrites)
        return self._procedures[soft, rewrites]
