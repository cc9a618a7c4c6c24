"""Which grounder takes which predicate."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from weakref import WeakKeyDictionary, WeakSet

from pyreason.components import strong_components
from pyreason.engine.datalog.lookups import copying_rule, lookup_relation
from pyreason.engine.datalog.relations import UNBOUND, Relation, Rule
from pyreason.engine.datalog.translation import NotDatalog, Translator
from pyreason.errors import InputError
from pyreason.kb.relations import KNOWN_RELATIONS
from pyreason.kb.store import KnowledgeBase
from pyreason.language.bodies import called_goals
from pyreason.language.program import Clause
from pyreason.language.suggestions import unknown_predicate
from pyreason.language.terms import Compound, Predicate, Term, Var, predicate_of
from pyreason.proofs.constants import Constants
from pyreason.proofs.facts import StoredFacts


def stored_predicates(kb: KnowledgeBase) -> frozenset[Predicate]:
    """The knowledge base's relations, and the known ones that it lacks, which are empty."""
    return frozenset(Predicate(name, 2) for name in KNOWN_RELATIONS.union(kb.relations))


class Plan:
    """A program's Datalog part, as relations. The rest, with all that calls it, is left to Prolog.

    A predicate is translated when a question first reaches it.
    """

    def __init__(self, facts: StoredFacts, is_builtin: Callable[[Predicate], bool]) -> None:
        self.facts = facts
        self.constants = Constants(facts.kb)
        """Holds the constants of the stored facts, and is only ever extended by a copy, for one question."""
        self.known = stored_predicates(facts.kb).union(facts.program.definitions)
        self.relations: dict[Predicate, Relation] = {}
        self._is_builtin = is_builtin
        self._lookups: dict[Predicate, Relation] = {}
        # Held weakly, since each question adds relations.
        self._prolog_only: WeakSet[Relation] = WeakSet()
        self._faults: WeakKeyDictionary[Relation, InputError] = WeakKeyDictionary()
        self._unknown = Relation("$unknown", 0)
        self._translator = Translator(self._called, self._looked_up, self.known.__contains__)
        self._judged: WeakSet[Relation] = WeakSet()
        self._add_definitions()

    @cached_property
    def datalog(self) -> frozenset[Predicate]:
        """The predicates that the chainer can answer alone."""
        self._judge(self.relations.values())
        excluded = self._prolog_only.union(self._faults)
        return frozenset(predicate for predicate, relation in self.relations.items() if relation not in excluded)

    @cached_property
    def delegated(self) -> frozenset[Predicate]:
        """Those of `datalog` that Prolog hands to the chainer: they rest on the knowledge base or on weak matches."""
        kb, defined = self.facts.kb, self.facts.program.definitions
        needy = {
            lookup
            for predicate, lookup in self._lookups.items()
            if predicate not in defined or (predicate.arity == 2 and predicate.name in kb.relations)
        }
        return self._reaching(needy)

    @cached_property
    def weak(self) -> frozenset[Predicate]:
        """Those of `datalog` that rest on weak matches."""
        return self._reaching(set())

    def question(self, goal: Term, given: Sequence[Var], found: Sequence[Var]) -> Relation | None:
        """The relation that answers a goal, or None if that takes Prolog."""
        if fault := self._unknown_call(goal):
            raise fault
        try:
            relation = self._translator.body_relation("question", goal, given, found)
        except NotDatalog:
            return None
        self._judge([relation])
        if relation in self._prolog_only:
            return None
        if relation in self._faults:
            raise self._faults[relation].with_traceback(None)
        return relation

    def _reaching(self, found: set[Relation]) -> frozenset[Predicate]:
        """Those of `datalog` that reach a weak mark or one of some relations."""
        for component in strong_components(self.relations.values(), Relation.callees):
            calls = [call for relation in component for rule in relation.rules for call in rule.calls]
            if any(call.marked or call.relation in found for call in calls):
                found.update(component)
        return frozenset(predicate for predicate in self.datalog if self.relations[predicate] in found)

    def _add_definitions(self) -> None:
        program = self.facts.program
        for predicate in sorted(self.known):
            plain: list[Clause] = []
            others: list[Clause] = []
            for clause in program.definitions.get(predicate, ()):
                (plain if clause.is_plain_fact else others).append(clause)
            lookup = self._lookups[predicate] = lookup_relation(predicate, plain, self.facts, self.constants)
            self.relations[predicate] = lookup
            if others or predicate in program.procedural:
                self.relations[predicate] = Relation(*predicate, partial(self._translated, predicate, others))
        self.constants.id_of(UNBOUND)

    def _translated(self, predicate: Predicate, clauses: list[Clause]) -> list[Rule]:
        relation, lookup = self.relations[predicate], self._lookups[predicate]
        rules: list[Rule] = [copying_rule(lookup)] if lookup.stored is None or lookup.stored.count else []
        if predicate in self.facts.program.procedural:
            self._prolog_only.add(relation)
        try:
            for clause in clauses:
                rules += self._translator.clause_rules(clause)
                if fault := self._unknown_call(clause.body, clause):
                    self._faults.setdefault(relation, fault)
        except NotDatalog:
            self._prolog_only.add(relation)
        return rules

    def _judge(self, roots: Iterable[Relation]) -> None:
        """Find recursion, and pass on to callers what keeps the chainer from a relation."""
        for component in strong_components(roots, Relation.callees, self._judged):
            members = set(component)
            calls = [call for relation in component for rule in relation.rules for call in rule.calls]
            inner = [call for call in calls if call.relation in members]
            reached = [*component, *(call.relation for call in calls)]
            if any(call.role != "premise" for call in inner) or any(map(self._prolog_only.__contains__, reached)):
                self._prolog_only.update(component)
            if fault := next((self._faults[other] for other in reached if other in self._faults), None):
                self._faults.update(dict.fromkeys(component, fault))
            for relation in component:
                relation.recursion = component[0] if inner else None
            self._judged.update(component)

    def _unknown_call(self, body: Term, clause: Clause | None = None) -> InputError | None:
        for goal in called_goals(body):
            predicate = predicate_of(goal)
            if isinstance(goal, str | Compound) and predicate not in self.known and not self._is_builtin(predicate):
                place = (clause.file, clause.line) if clause else (None, None)
                return unknown_predicate(predicate, self.known, *place)
        return None

    def _called(self, predicate: Predicate) -> Relation:
        return self.relations.get(predicate) or self._undefined(predicate)

    def _looked_up(self, predicate: Predicate) -> Relation:
        return self._lookups.get(predicate) or self._undefined(predicate)

    def _undefined(self, predicate: Predicate) -> Relation:
        if self._is_builtin(predicate):
            raise NotDatalog
        return self._unknown
