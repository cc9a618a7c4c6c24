"""Which predicates call which, and what those reach."""

from collections.abc import Callable
from functools import cached_property

from pyreason.components import strong_components
from pyreason.engine.prolog.calls import Call, CallFinder
from pyreason.engine.prolog.definitions import NEGATIVE_HEADS
from pyreason.engine.theory import Theory
from pyreason.language.effects import changes_state, writes
from pyreason.language.program import Clause
from pyreason.language.terms import Compound, Predicate, Term, has_functor, predicate_of, subterms

# The engine may table a call of these, but a second run of one alone can still differ.
_MOMENTARY = frozenset(
    """
    nb_current recorded statistics close flush_output writenl debugprint
    var nonvar ground term_variables copy_term numbervars
    """.split()  # noqa: SIM905
)


def _has_mark(goal: Term) -> bool:
    return any(has_functor(part, "~", 1) for part in subterms(goal))


class CallGraph:
    def __init__(self, theory: Theory) -> None:
        self._program = theory.program
        self._finder = CallFinder((theory.plan.known - {NEGATIVE_HEADS}).__contains__, theory.rule_base.reader.modes)

    def calls_in(self, body: Term) -> list[Call]:
        """The goals that can be told from the text, left to right, without the constructs around them."""
        calls = () if body == "true" else self._finder.calls(body)
        return [call for call in calls if isinstance(call.goal, str | Compound) and not call.is_construct]

    @cached_property
    def calls(self) -> dict[Predicate, list[tuple[Clause, Call]]]:
        return {
            predicate: [(clause, call) for clause in clauses for call in self.calls_in(clause.body)]
            for predicate, clauses in self._program.definitions.items()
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
        goals = (called.goal for called in self.calls_in(body))
        return any(predicate_of(goal) in self._stateful or self._is_stateful(goal) for goal in goals)

    @property
    def has_state(self) -> bool:
        return bool(self._stateful or self._program.procedural)

    def reaches_a_mark(self, body: Term) -> bool:
        return _has_mark(body) or any(predicate_of(called.goal) in self._marked for called in self.calls_in(body))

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
