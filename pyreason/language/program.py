"""Clauses, and the program that rule files add up to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from pyreason.language.terms import Compound, Predicate, Term, Var, is_ground, predicate_of, variables


@dataclass(frozen=True, slots=True, eq=False)
class Clause:
    """A fact or rule. An annotated disjunction gives one clause a head, and they share their `number`."""

    head: Term
    body: Term
    probability: Term | None
    """A float wherever it can be worked out at load; None on a certain clause."""
    number: int
    file: str
    line: int
    text: str
    """The clause as its author typed it."""
    alternatives: tuple[Term, ...] = ()
    """All the heads of its annotated disjunction, each as `Probability::Head`."""
    alternative: int = 0

    @property
    def source(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def weight(self) -> float:
        """The probability, on a clause that does not compute it."""
        return self.probability if isinstance(self.probability, float) else 1.0

    @property
    def is_plain_fact(self) -> bool:
        """Whether it is ground, with no body, no alternative and no probability left to compute."""
        settled = self.probability is None or isinstance(self.probability, float)
        return self.body == "true" and settled and not self.alternatives and is_ground(self.head)

    def grounding_variables(self) -> list[Var]:
        """A weighted clause fires independently for each value of these. Both grounders list them in this order."""
        return variables(Compound(":-", (self.alternatives or self.head, self.body)))


@dataclass(frozen=True, slots=True)
class Template:
    """`:- template(flies(X), "{X} can fly").` words a predicate in English."""

    goal: Term
    wording: str


@dataclass(frozen=True)
class Program:
    """All that a reasoner's rule files say."""

    clauses: tuple[Clause, ...] = ()
    files: tuple[str, ...] = ()
    """Every rule file that was read, those that others load included."""
    declared: frozenset[Predicate] = frozenset()
    """Predicates that are known even without a clause."""
    procedural: frozenset[Predicate] = frozenset()
    """Predicates that only Prolog may run, whatever their clauses look like: those it may assert to, say."""
    matches: Mapping[tuple[str, str], float] = field(default_factory=dict)
    """From `:- match(A, B).`, `:- match(A, B, Score).` and `:- no_match(A, B).`, which is a score of 0."""
    templates: tuple[Template, ...] = ()

    @cached_property
    def definitions(self) -> Mapping[Predicate, list[Clause]]:
        """The clauses of each predicate, in the order written; none for one that is only declared."""
        found: dict[Predicate, list[Clause]] = {predicate: [] for predicate in sorted(self.declared)}
        for clause in self.clauses:
            found.setdefault(predicate_of(clause.head), []).append(clause)
        return found
