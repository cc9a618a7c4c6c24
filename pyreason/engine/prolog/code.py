"""A program as Prolog code, in a module of its own. A predicate is compiled when it is first needed."""

import threading
from collections.abc import Container
from typing import NamedTuple

from pyreason.components import strong_components
from pyreason.engine.planning import Plan
from pyreason.engine.prolog.analysis import Analysis
from pyreason.engine.prolog.definitions import Definitions, Rule
from pyreason.engine.prolog.embedding import call
from pyreason.engine.prolog.loading import RuleBase
from pyreason.engine.prolog.marks import WeakPlaces
from pyreason.engine.prolog.reading import PrologModule, value_of
from pyreason.engine.prolog.waiting import Waiting
from pyreason.engine.prolog.wire import message_text
from pyreason.language.normalising import clauses_of
from pyreason.language.program import Clause
from pyreason.language.terms import Compound, Predicate, Term, arguments, operands, predicate_of, variables
from pyreason.language.writing import term_text


class Variant(NamedTuple):
    soft: bool
    keeps_rules: bool
    is_wary: bool


class Code:
    def __init__(self, rule_base: RuleBase, plan: Plan, variant: Variant) -> None:
        self.module = PrologModule()
        self.origins: list[Clause] = []
        """The clauses that derivations and errors name by number."""
        self.has_run_directives = False
        self._facts = plan.facts
        self._definitions = Definitions(plan, rule_base.dynamic, variant.soft, variant.keeps_rules)
        self.analysis = Analysis(rule_base, self._definitions, variant.is_wary)
        self._waiting = Waiting(self.predicates, WeakPlaces(plan, self.predicates, rule_base.has_own_tilde))
        self._defined = set(self._definitions.chained)
        self._next_number = len(rule_base.program.clauses)
        self._lock = threading.Lock()
        options = {
            "unsafe": rule_base.unsafe,
            "problog": rule_base.is_problog,
            "unknown_fails": rule_base.unknown_fails,
            "own_tilde": rule_base.has_own_tilde,
        }
        settings = (
            rule_base.reader.module.name,
            tuple(option for option, is_set in options.items() if is_set),
            tuple((*predicate, kind) for predicate, kind in self.analysis.kinds.items()),
            tuple((name, arity) for name, arity in rule_base.dynamic),
        )
        call("compiling", "prepare", self.module.name, message_text(settings))
        self.define(*rule_base.dynamic)

    @property
    def predicates(self) -> Container[Predicate]:
        return self._definitions.predicates

    def define(self, *predicates: Predicate) -> None:
        """Compile some predicates and all that they are seen to call."""
        with self._lock:
            groups = strong_components(predicates, self.analysis.callees, self._defined)
            needed = [member for group in groups for member in group]
            definitions = tuple((*member, self._clause_terms(member)) for member in needed)
            call("compiling", "define", self.module.name, message_text(definitions))
            self._defined.update(needed)

    def body_of(self, question: Term) -> Term:
        return self._waiting.rewritten("true", question)

    def adopt(self, asserted: Term) -> tuple[Term, ...]:
        """Number an uncertain clause that the program asserts, and give it in the form that is compiled."""
        with self._lock:
            self._next_number += 1
            clauses = clauses_of(asserted, self._next_number, "<asserted>", 1, f"{term_text(asserted)}.", value_of)
            return tuple(self._rule_term(Rule(clause.head, clause.body, clause), False) for clause in clauses)

    def written_clauses(self, predicate: Predicate) -> tuple[Term, ...]:
        """For `clause/2,3`: the head, body and probability of each."""
        clauses = self._facts.program.definitions.get(predicate, ())
        return tuple((each.head, each.body, 1.0 if each.probability is None else each.probability) for each in clauses)

    def _clause_terms(self, predicate: Predicate) -> tuple[Term, ...]:
        if (facts := self._definitions.plain_facts(predicate)) is not None:
            return tuple(Compound("-", (fact.head, self._item(fact))) for fact in facts if fact.weight)
        return tuple(self._rule_term(rule, True) for rule in self._definitions.rules(predicate))

    def _item(self, fact: Clause) -> Term:
        return Compound("x" if fact.weight == 1 else "u", (self._facts.node_of(fact),))

    def _rule_term(self, rule: Rule, is_written: bool) -> Term:
        head, body, clause = rule
        if not isinstance(clause, Clause):
            return Compound("clause", (clause, head, body, body, "certain"))
        chance: Term = "certain"
        if is_written and clause.is_plain_fact and predicate_of(clause.head).name != "\\+":
            chance = Compound("fact", (self._item(clause), clause.weight))
        elif clause.probability is not None:
            labels = tuple(arguments(part)[0] for part in clause.alternatives)
            computed = () if all(isinstance(label, float) for label in labels) else labels
            premises = [goal for goal in operands(clause.body, ",") if predicate_of(goal) in self.predicates]
            needed = tuple(variables((clause.head, clause.probability, *clause.alternatives, *premises)))
            chance = Compound("chance", (clause.probability, computed, needed, tuple(clause.grounding_variables())))
        self.origins.append(clause)
        waiting = self._waiting.rewritten(head, body)
        return Compound("clause", (len(self.origins) - 1, head, waiting, body, chance))
