"""How many facts each rule derives on a knowledge base, and how many of those it confirms."""

from collections.abc import Sequence

from pyreason.budget import Budget, BudgetSpent
from pyreason.engine.theory import Theory
from pyreason.errors import InputError
from pyreason.language.program import Clause
from pyreason.language.terms import Compound, Term, Var, arguments, joined, make_term, predicate_of, variables
from pyreason.language.waiting import is_test
from pyreason.language.writing import term_text
from pyreason.progress import progress_bar
from pyreason.workbench.bodies import ways_through
from pyreason.workbench.calls import CallGraph
from pyreason.workbench.lint.report import Finding, RuleCount
from pyreason.workbench.prover import Prover
from pyreason.workbench.unifying import renamed
from pyreason.workbench.why_not.diagnosis import progress_of

_SECONDS_FOR_A_RULE = 10.0
_NEEDS_INPUT = "its callers must bind its arguments"


class Counting:
    """Each rule is copied under a head of its own, so that the engine lists what that rule alone adds."""

    def __init__(self, theory: Theory, graph: CallGraph, rules: Sequence[Clause], budget: Budget) -> None:
        self.notes: list[Finding] = []
        self.cut_short: str | None = None
        self._graph = graph
        self._rules = rules
        self._budget = budget
        copies = (Compound(":-", (_own_head(n, arguments(rule.head)), rule.body)) for n, rule in enumerate(rules))
        self._theory = theory.rebuilt("".join(f"{term_text(renamed(copy, 0))} .\n" for copy in copies))

    def counts(self) -> list[RuleCount]:
        counts = []
        with progress_bar("counting", len(self._rules), "rule") as bar:
            for number, rule in enumerate(self._rules):
                place = rule.file, rule.line, term_text(rule.head)
                try:
                    counts.append(RuleCount(*place, *self._numbers(number, rule)))
                except InputError as error:
                    counts.append(
                        RuleCount(*place, why_uncounted=_NEEDS_INPUT if _is_about_modes(error) else error.cause)
                    )
                except BudgetSpent as spent:
                    self.cut_short = str(spent)
                    counts.append(RuleCount(*place, why_uncounted=self.cut_short))
                bar.update()
        return counts

    def _numbers(self, number: int, rule: Clause) -> tuple[int, int | None, int | None]:
        ways = ways_through(rule.body)
        if self._graph.depends_on_the_moment(rule.body):
            raise InputError("it has side effects, or depends on when it is called")
        binding = (variables(tuple([goal for goal in goals if not is_test(goal)])) for goals in ways)
        if not all(set(bound).issuperset(variables(rule.head)) for bound in binding):
            raise InputError(_NEEDS_INPUT)
        prover, (name, arity) = Prover(self._theory, False, self._share()), predicate_of(rule.head)
        args = tuple([Var(f"A{place}") for place in range(arity)])
        derived = _own_head(number, args)
        total = prover.find(derived, 0).total
        if not total and ways:
            self._note_stop(rule, ways[0], prover)
        confirmed = self._stored_among(derived, make_term(name, args), prover)
        return total, confirmed, self._stored_among(derived, make_term(f"not_{name}", args), prover)

    def _stored_among(self, derived: Term, fact: Term, prover: Prover) -> int | None:
        predicate, theory = predicate_of(fact), self._theory
        in_kb = predicate.arity == 2 and predicate.name in theory.kb.relations
        if not in_kb and not any(clause.is_plain_fact for clause in theory.program.definitions.get(predicate, ())):
            return None
        return prover.find(joined([derived, Compound("stored", (fact,))]), 0).total

    def _note_stop(self, rule: Clause, goals: list[Term], prover: Prover) -> None:
        attempt = progress_of(goals, rule, prover).attempt
        if attempt.failed is not None:
            after = " with the goals before it" * bool(attempt.held)
            message = f"it derives nothing here: {term_text(attempt.failed)} never holds{after}"
            self.notes.append(Finding.at(rule, "derives-nothing", message, "note"))

    def _share(self) -> Budget:
        self._budget.charge()
        most = self._budget.seconds if self._budget.time_is_stated else _SECONDS_FOR_A_RULE
        return Budget(round(min(most, self._budget.seconds_left), 1), self._budget.megabytes)


def _is_about_modes(error: InputError) -> bool:
    return "instantiated" in error.cause or "still has a variable" in error.cause


def _own_head(number: int, args: tuple[Term, ...]) -> Term:
    return make_term(f"counted rule {number}", args)
