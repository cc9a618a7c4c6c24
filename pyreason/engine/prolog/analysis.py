"""What kind of code each predicate gets. The kinds are terms, for `prolog/compiling.pl`:

- `chainer`: the forward chainer answers it.
- `facts(AreCertain)`: a table of ground facts.
- `certain(Style, Group, Replay)`: it runs natively. `Replay` says how it is run again for a proof, or is `opaque`.
- `uncertain(Tabling)`: it records its derivations, `tabled` or `untabled`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto

from pyreason.components import strong_components
from pyreason.engine.prolog.calls import CallFinder
from pyreason.engine.prolog.definitions import Definitions
from pyreason.engine.prolog.loading import RuleBase
from pyreason.engine.prolog.recursion import Outline, style_of
from pyreason.errors import InputError
from pyreason.language.effects import ASSERTING, changes_state, writes
from pyreason.language.program import Clause
from pyreason.language.terms import (
    Compound,
    Predicate,
    Term,
    Var,
    arguments,
    has_functor,
    marked_positions,
    predicate_of,
)

_COMMITTING = frozenset({"!", "->", "once", "ignore", "limit", "findnsols", "call_nth", "offset"})


class Trait(Flag):
    """What a predicate may do, itself or through those that it calls."""

    NONE = 0
    UNCERTAIN = auto()
    CHANGES = auto()
    WRITES = auto()
    COMMITS = auto()


@dataclass(slots=True)
class _Summary:
    traits: Trait = Trait.NONE
    clauses: list[Outline] = field(default_factory=list)
    callees: dict[Predicate, Trait] = field(default_factory=dict)
    """For each, which of its traits reach this predicate."""


class Analysis:
    def __init__(self, rule_base: RuleBase, definitions: Definitions, is_wary: bool) -> None:
        """`is_wary` takes a goal that is known only at run time to be uncertain."""
        self.kinds: dict[Predicate, Term] = {}
        self._rule_base = rule_base
        self._definitions = definitions
        self._is_wary = is_wary
        self._is_weighted = any(clause.probability is not None for clause in rule_base.program.clauses)
        self._finder = CallFinder(definitions.predicates.__contains__, rule_base.reader.modes)
        self._summaries = {predicate: _Summary() for predicate in sorted(definitions.predicates)}
        for predicate, summary in self._summaries.items():
            self._summarise(predicate, summary)
        for directive in rule_base.directives:
            self._note(directive.goal, directive.goal, _Summary())
        for number, group in enumerate(strong_components(self._summaries, self.callees)):
            self._judge(group, number)

    def callees(self, predicate: Predicate) -> Iterable[Predicate]:
        return self._summaries[predicate].callees

    def sees_order(self, goal: Term) -> bool:
        """Whether the order in which answers are found may change what a question does."""
        summary = _Summary()
        self._note(goal, goal, summary)
        traits = [summary.traits, *(self._summaries[callee].traits for callee in summary.callees)]
        return any(each & ~Trait.UNCERTAIN for each in traits)

    def _summarise(self, predicate: Predicate, summary: _Summary) -> None:
        if predicate in self._definitions.chained:
            self.kinds[predicate], summary.traits = "chainer", Trait.UNCERTAIN
        elif (facts := self._definitions.plain_facts(predicate)) is not None:
            are_certain = all(fact.weight == 1 for fact in facts)
            self.kinds[predicate] = Compound("facts", ("true" if are_certain else "false",))
            summary.traits = Trait.NONE if are_certain else Trait.UNCERTAIN
        else:
            for head, body, origin in self._definitions.rules(predicate):
                if not isinstance(origin, Clause) or origin.probability is not None:
                    summary.traits |= Trait.UNCERTAIN
                self._note(head, body, summary, isinstance(origin, Clause) and "-->" in origin.text)

    def _note(self, head: Term, body: Term, summary: _Summary, is_grammar: bool = False) -> None:
        calls = [] if body == "true" else [call for call in self._finder.calls(body) if not call.is_apart]
        summary.clauses.append(Outline(head, calls, is_grammar))
        for call in calls:
            goal, felt = call.goal, ~Trait.UNCERTAIN if call.is_settled else ~Trait.NONE
            if isinstance(goal, Var):
                summary.traits |= Trait.UNCERTAIN & felt if self._is_wary else Trait.NONE
            elif (predicate := predicate_of(goal)) in self._summaries:
                summary.callees[predicate] = summary.callees.get(predicate, Trait.NONE) | felt
                if marked_positions(goal) and not self._rule_base.has_own_tilde:
                    summary.traits |= Trait.UNCERTAIN & felt
            else:
                summary.traits |= _trait_of_builtin(goal) & felt
                if predicate.name in ASSERTING and predicate.arity == 1:
                    self._note_assertion(arguments(goal)[0])

    def _note_assertion(self, clause: Term) -> None:
        heads, body = clause.args if has_functor(clause, ":-", 2) else (clause, "true")
        if has_functor(heads, ";", 2):
            for head in heads.args:
                self._note_assertion(Compound(":-", (head, body)))
            return
        head = heads.args[1] if has_functor(heads, "::", 2) else heads
        if isinstance(head, str | Compound) and (summary := self._summaries.get(predicate_of(head))):
            summary.traits |= Trait.NONE if head is heads else Trait.UNCERTAIN
            self._note(head, body, summary)

    def _judge(self, group: Sequence[Predicate], number: int) -> None:
        if group[0] in self.kinds:
            return
        members, traits = set(group), Trait.NONE
        for member in group:
            for predicate, felt in [(member, ~Trait.NONE), *self._summaries[member].callees.items()]:
                traits |= self._summaries[predicate].traits & felt
        clauses = [clause for member in group for clause in self._summaries[member].clauses]
        calls = [call for clause in clauses for call in clause.calls]
        inner = [call for call in calls if not isinstance(call.goal, Var) and predicate_of(call.goal) in members]
        is_declared = any(member in self._rule_base.tabled for member in group)
        has_effects = bool(traits & (Trait.CHANGES | Trait.WRITES))
        is_procedural = not is_declared and (has_effects or any(call.goal == "!" for call in calls))
        is_dynamic = not members.isdisjoint(self._rule_base.dynamic)
        style = (
            "plain"
            if is_procedural or is_dynamic or not inner
            else style_of(clauses, members, self._rule_base.is_problog, self._is_weighted)
        )
        if (style != "plain" or is_declared) and any(call.is_guarded for call in inner):
            # Native tabling cannot wait for a table to be complete, nor find a cycle through negation.
            if is_declared or not traits & Trait.COMMITS:
                traits |= Trait.UNCERTAIN
            style = "plain"
        for member in group:
            self._summaries[member].traits = traits
            modes = self._rule_base.tabled.get(member)
            if Trait.UNCERTAIN in traits:
                if modes:
                    raise InputError(f"{member} is uncertain or negates itself, so it cannot be tabled with modes")
                self.kinds[member] = Compound("uncertain", ("untabled" if is_procedural else "tabled",))
                continue
            is_opaque = Trait.CHANGES in traits or member in self._rule_base.dynamic or modes
            replay = (
                "opaque"
                if is_opaque
                else "tabled"
                if style in ("tabled", "building", "linear") or is_declared
                else "untabled"
            )
            own_style = Compound("declared", (modes or (),)) if is_declared else style
            self.kinds[member] = Compound("certain", (own_style, number, replay))


def _trait_of_builtin(goal: Term) -> Trait:
    predicate = predicate_of(goal)
    if changes_state(goal):
        return Trait.CHANGES
    if writes(goal):
        return Trait.WRITES
    if predicate.name in _COMMITTING:
        return Trait.COMMITS
    return Trait.UNCERTAIN if predicate == ("stored", 1) else Trait.NONE
