"""The clauses that Prolog runs for each predicate, which are not always those of the rule files."""

from typing import NamedTuple

from pyreason.engine.planning import Plan
from pyreason.language.bodies import called_goals
from pyreason.language.program import Clause
from pyreason.language.terms import Compound, Predicate, Term, Var, arguments, make_term, predicate_of

_FOR, _AGAINST = "$for ", "$against "
NEGATIVE_HEADS = Predicate("\\+", 1)


class Rule(NamedTuple):
    head: Term
    body: Term
    origin: Clause | str
    """A rule that the engine adds has a word here, which `pyreason.engine.prolog.steps` explains."""


class Definitions:
    def __init__(self, plan: Plan, dynamic: frozenset[Predicate], soft: bool, keeps_rules: bool) -> None:
        """With `keeps_rules`, the chainer gets only lookups."""
        self._plan = plan
        self._dynamic = dynamic
        self._soft = soft
        self._written = plan.facts.program.definitions
        self._denials: dict[Predicate, list[Clause]] = {}
        for clause in self._written.get(NEGATIVE_HEADS, ()):
            self._denials.setdefault(predicate_of(arguments(clause.head)[0]), []).append(clause)
        offered = plan.delegated | {each for each in plan.datalog if soft and self._is_soft(each)}
        self.chained = frozenset(each for each in offered if not keeps_rules or self._is_table(each))
        helpers = [Predicate(side + name, arity) for name, arity in self._denials for side in (_FOR, _AGAINST)]
        self.predicates = plan.known.union(helpers) - {NEGATIVE_HEADS}

    def plain_facts(self, predicate: Predicate) -> list[Clause] | None:
        """Its clauses, if it is a table of ground facts that never changes."""
        is_fixed = predicate in self._written and predicate not in self._plan.facts.program.procedural
        return self._written[predicate] if is_fixed and self._is_table(predicate) else None

    def rules(self, predicate: Predicate) -> list[Rule]:
        name, arity = predicate
        if name.startswith(_AGAINST):
            denials = self._denials[Predicate(name.removeprefix(_AGAINST), arity)]
            return [Rule(make_term(name, arguments(arguments(each.head)[0])), each.body, each) for each in denials]
        if name.startswith(_FOR):
            own = self._own_rules(Predicate(name.removeprefix(_FOR), arity))
            return [rule._replace(head=make_term(name, arguments(rule.head))) for rule in own]
        if predicate in self._denials:
            body = Compound(",", (_general(_FOR + name, arity), Compound("\\+", (_general(_AGAINST + name, arity),))))
            return [Rule(_general(name, arity), body, "undenied")]
        return self._own_rules(predicate)

    def _own_rules(self, predicate: Predicate) -> list[Rule]:
        clauses = self._written.get(predicate, [])
        is_stored = predicate.arity == 2 and predicate.name in self._plan.facts.kb.relations
        if not is_stored and not (self._soft and self._has_soft_facts(predicate)):
            return [Rule(clause.head, clause.body, clause) for clause in clauses]
        head = _general(*predicate)
        others = [Rule(clause.head, clause.body, clause) for clause in clauses if not clause.is_plain_fact]
        return [Rule(head, Compound("stored", (head,)), "same"), *others]

    def _is_table(self, predicate: Predicate) -> bool:
        return all(clause.is_plain_fact for clause in self._written.get(predicate, ()))

    def _is_soft(self, predicate: Predicate) -> bool:
        return not self._is_table(predicate) or self._has_soft_facts(predicate)

    def _has_soft_facts(self, predicate: Predicate) -> bool:
        """Only atoms match weakly. Facts beside a cut, or that may be retracted, must keep their place."""
        clauses = self._written.get(predicate, ())
        if predicate in self._dynamic or any("!" in called_goals(clause.body) for clause in clauses):
            return False
        return any(each.is_plain_fact and any(isinstance(arg, str) for arg in arguments(each.head)) for each in clauses)


def as_written(goal: Term) -> Term:
    """A goal without the names that negative heads bring in."""
    name = predicate_of(goal).name if isinstance(goal, str | Compound) else ""
    if name.startswith(_FOR):
        return make_term(name.removeprefix(_FOR), arguments(goal))
    if name.startswith(_AGAINST):
        return Compound("\\+", (make_term(name.removeprefix(_AGAINST), arguments(goal)),))
    return goal


def _general(name: str, arity: int) -> Term:
    return make_term(name, tuple(Var(f"A{place}") for place in range(arity)))
