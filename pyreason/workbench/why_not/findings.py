"""What `why-not` found."""

from dataclasses import dataclass, field
from typing import Any

from pyreason.answers import Answer
from pyreason.language.program import Clause
from pyreason.language.terms import Term
from pyreason.proofs.proof import Proof

CONTRADICTORY = "each derivation contradicts itself or the evidence, so its probability is 0"


@dataclass(frozen=True)
class NearMatch:
    """Two texts that do not match, and the `goal` that would hold if they did."""

    asked: str
    found: str
    score: float
    threshold: float
    reason: str
    goal: Term


@dataclass(frozen=True)
class SimilarFacts:
    """The best few of the `total` stored facts that fit a `pattern`, which is the failed goal with one part freed."""

    pattern: Term
    total: int
    best: list[Term]


@dataclass
class Attempt:
    """How far one branch of a rule got. A question of several goals has no `clause`."""

    clause: Clause | None
    held: list[Term] = field(default_factory=list)
    """The goals that hold together, as in the best of their `ways`."""
    ways: int = 1
    failed: Term | None = None
    """The first goal that holds in none of those ways. None where the `cause` lies outside the body."""
    untried: list[Term] = field(default_factory=list)
    cause: str | None = None
    cases: list["Failure"] = field(default_factory=list)
    """The failed goal as the best ways call it."""


@dataclass
class Failure:
    """A goal that has no proof."""

    goal: Term
    cause: str | None = None
    attempts: list[Attempt] = field(default_factory=list)
    """Those with the fewest goals left come first."""
    near_matches: list[NearMatch] = field(default_factory=list)
    similar_facts: list[SimilarFacts] = field(default_factory=list)
    blocker: Proof | None = None
    """For a negation, the proof of what it denies."""


@dataclass
class WhyNot:
    """Why a goal has no proof, or else what weakens it. `str` gives the report."""

    goal: Term
    answer: Answer | None = None
    """The best answer, if the goal holds after all."""
    weakened_by: list[Proof] = field(default_factory=list)
    """The proofs of what that answer's proof denies."""
    failure: Failure | None = None
    unknown: dict[str, list[str]] = field(default_factory=dict)
    """Atoms that are in no fact and no head, each with the known atoms that are spelled like it."""
    holds_instead: list[Term] = field(default_factory=list)
    """The goal with one atom respelled."""
    missing_facts: list[list[Term]] = field(default_factory=list)
    """Sets of facts, all of one size. The engine has confirmed that adding any one set proves the goal."""
    is_fewest: bool = False
    """Whether the search tried every smaller set but the goal itself, or every set if it found none."""
    search_stopped: bool = False
    """Whether the search for missing facts used up its share of the budget."""
    cut_short: str | None = None

    @property
    def holds(self) -> bool:
        return self.answer is not None

    def record(self) -> dict[str, Any]:
        """As `--format json` prints it."""
        from pyreason.workbench.why_not.records import record

        return record(self)

    def __str__(self) -> str:
        from pyreason.workbench.why_not.text import text

        return text(self)
