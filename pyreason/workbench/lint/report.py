"""What `lint` found."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self, TypeAlias

from pyreason.explain.captions import counted, visible
from pyreason.language.program import Clause

Severity: TypeAlias = Literal["error", "warning", "note"]
"""An error stops a question, a warning is likely a mistake, and a note is no fault."""


@dataclass(frozen=True)
class Finding:
    """A likely mistake in one clause. `check` names its kind."""

    file: str
    line: int
    severity: Severity
    check: str
    message: str

    @classmethod
    def at(cls, clause: Clause, check: str, message: str, severity: Severity = "warning") -> Self:
        return cls(clause.file, clause.line, severity, check, message)

    def __str__(self) -> str:
        return visible(f"{self.file}:{self.line}: {self.severity}: {self.message} [{self.check}]")


@dataclass(frozen=True)
class RuleCount:
    """The distinct facts that one rule derives; how many of them are stored; how many are stored as `not_...`."""

    file: str
    line: int
    head: str
    derived: int | None = None
    confirmed: int | None = None
    """None where no facts of the head's predicate are stored."""
    denied: int | None = None
    why_uncounted: str | None = None


@dataclass(frozen=True)
class LintReport:
    """The findings in the order of the files, and what each rule derives. `str` gives the report."""

    findings: tuple[Finding, ...]
    rules: tuple[RuleCount, ...]
    cut_short: str | None = None

    @property
    def faults(self) -> list[Finding]:
        """The errors and warnings."""
        return [finding for finding in self.findings if finding.severity != "note"]

    def record(self) -> dict[str, Any]:
        """As `--format json` prints it."""
        return {"faults": len(self.faults), "complete": self.cut_short is None, **asdict(self)}

    def __str__(self) -> str:
        verdict = f"{counted(len(self.faults), 'fault')}." if self.faults else "No faults."
        blocks = [[*map(str, self.findings)], [*self._table()], [verdict]]
        return "\n\n".join("\n".join(lines) for lines in blocks if lines)

    def _table(self) -> Iterator[str]:
        if self.rules:
            yield f"{'derives':>10}  {'confirmed':>16}  {'denied':>7}  rule"
        for rule in self.rules:
            share = f" ({rule.confirmed / rule.derived:.1%})" if rule.derived and rule.confirmed is not None else ""
            numbers = f"{_number(rule.derived):>10}  {_number(rule.confirmed) + share:>16}  {_number(rule.denied):>7}"
            excuse = f"  (not counted: {rule.why_uncounted})" if rule.why_uncounted else ""
            yield visible(f"{numbers}  {rule.file}:{rule.line}  {rule.head}{excuse}")


def _number(count: int | None) -> str:
    return "-" if count is None else f"{count:,}"
