"""Which goals a body calls, through control constructs and meta-calls, and what those reach."""

from collections.abc import Callable, Iterator
from functools import cached_property
from types import MappingProxyType
from typing import Literal, NamedTuple

from pyreason.components import strong_components
from pyreason.language.effects import changes_state, writes
from pyreason.language.program import Clause, Program
from pyreason.language.terms import (
    Compound,
    Predicate,
    Term,
    Var,
    arguments,
    has_functor,
    make_term,
    predicate_of,
    subterms,
)

Setting = Literal["needed", "optional", "gathered", "negated"]
"""Whether a goal stands in the body itself, in one of its branches, in a `findall` or the like, or under a negation."""

_SETTINGS: tuple[Setting, ...] = ("needed", "optional", "gathered", "negated")
# The arguments that are goals, and how they are called.
_META_CALLS: MappingProxyType[tuple[str, int], tuple[tuple[int, ...], Setting]] = MappingProxyType(
    {
        **dict.fromkeys([(",", 2), ("->", 2), ("*->", 2)], ((0, 1), "needed")),
        **dict.fromkeys([("stored", 1), ("possibly", 1), ("possible", 1), ("once", 1)], ((0,), "needed")),
        **dict.fromkeys([("\\+", 1), ("not", 1), ("tnot", 1)], ((0,), "negated")),
        **dict.fromkeys([("findall", 3), ("findall", 4), ("bagof", 3), ("setof", 3), ("all", 3)], ((1,), "gathered")),
        **dict.fromkeys([("aggregate_all", 3), ("aggregate", 3), ("all_or_none", 3)], ((1,), "gathered")),
        **dict.fromkeys([("subquery", 2), ("subquery", 3), ("ignore", 1)], ((0,), "gathered")),
        (";", 2): ((0, 1), "optional"),
        ("catch", 3): ((0, 2), "optional"),
        ("forall", 2): ((0, 1), "negated"),
        ("^", 2): ((1,), "needed"),
    }
)
# Each calls its first argument with so many more arguments than it has others.
_CLOSURE_CALLS = MappingProxyType(
    dict.fromkeys(["call", "maplist", "foldl", "convlist"], 0)
    | {"include": -1, "exclude": -1, "partition": -2, "phrase": 1, "predsort": 1}
)
# The engine may table a call of these, but a second run of one alone can still differ.
_MOMENTARY = frozenset(
    """
    nb_current recorded statistics close flush_output writenl debugprint
    var nonvar ground term_variables copy_term numbervars
    """.split()  # noqa: SIM905
)


class Called(NamedTuple):
    goal: Term
    setting: Setting


def calls_in(body: Term) -> Iterator[Called]:
    """The goals that can be told from the text, left to right. A closure gets variables for its missing arguments."""
    pending = [Called(body, "needed")]
    while pending:
        goal, setting = called = pending.pop()
        if meta_call := _META_CALLS.get(predicate_of(goal)):
            inner = max(setting, meta_call[1], key=_SETTINGS.index)
            pending += [Called(arguments(goal)[place], inner) for place in reversed(meta_call[0])]
        elif isinstance(goal, str | Compound):
            yield called
            if closure := _closure_goal(goal):
                pending.append(Called(closure, max(setting, "gathered", key=_SETTINGS.index)))


def _has_mark(goal: Term) -> bool:
    return any(has_functor(part, "~", 1) for part in subterms(goal))


def _closure_goal(goal: str | Compound) -> Term | None:
    if not isinstance(goal, Compound) or goal.name not in _CLOSURE_CALLS:
        return None
    takes_two = goal.name == "phrase" or has_functor(goal, "partition", 6)
    closure, count = goal.args[0], 2 if takes_two else len(goal.args) - 1 + _CLOSURE_CALLS[goal.name]
    if not isinstance(closure, str | Compound) or predicate_of(closure).name in (">>", ":", "^", "\\"):
        return None
    if goal.name == "phrase" and predicate_of(closure) in _META_CALLS:
        return None
    return make_term(predicate_of(closure).name, (*arguments(closure), *(Var(f"_#more{n}") for n in range(count))))


class CallGraph:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.calls: dict[Predicate, list[tuple[Clause, Called]]] = {
            predicate: [(clause, call) for clause in clauses if clause.body != "true" for call in calls_in(clause.body)]
            for predicate, clauses in program.definitions.items()
        }

    def callees(self, predicate: Predicate) -> list[Predicate]:
        return [predicate_of(called.goal) for _, called in self.calls.get(predicate, ())]

    @cached_property
    def components(self) -> list[list[Predicate]]:
        """Predicates that are defined through each other, after all that they call."""
        return list(strong_components(self.calls, self.callees))

    def reaching(self, is_wanted: Callable[[Term], bool]) -> set[Predicate]:
        """The predicates that call a wanted goal, directly or not."""
        found: set[Predicate] = set()
        for component in self.components:
            goals = (called.goal for member in component for _, called in self.calls.get(member, ()))
            if any(predicate_of(goal) in found or is_wanted(goal) for goal in goals):
                found.update(component)
        return found

    def depends_on_the_moment(self, body: Term) -> bool:
        """Whether it has side effects, reads state or looks at unbound variables, so that a second run may differ."""
        goals = (called.goal for called in calls_in(body))
        return any(predicate_of(goal) in self._stateful or self._is_stateful(goal) for goal in goals)

    @property
    def has_state(self) -> bool:
        return bool(self._stateful or self._program.procedural)

    def reaches_a_mark(self, body: Term) -> bool:
        return _has_mark(body) or any(predicate_of(called.goal) in self._marked for called in calls_in(body))

    @cached_property
    def _marked(self) -> set[Predicate]:
        return self.reaching(_has_mark)

    @cached_property
    def _stateful(self) -> set[Predicate]:
        return self.reaching(self._is_stateful)

    def _is_stateful(self, goal: Term) -> bool:
        predicate = predicate_of(goal)
        has_effect = changes_state(goal) or writes(goal) or predicate.name in _MOMENTARY
        return predicate in self._program.procedural or (has_effect and predicate not in self.calls)
