"""What `verify` found."""

from dataclasses import asdict, dataclass
from typing import Any

from pyreason.explain.captions import counted, visible

_MOST_SHOWN = 20


@dataclass(frozen=True)
class Remark:
    """`answer` and `proof` count from 1. `step` is an index into the proof's `steps`, as `premises` are."""

    cause: str
    goal: str
    answer: int | None = None
    proof: int | None = None
    step: int | None = None

    def __str__(self) -> str:
        numbers = (("answer", self.answer), ("proof", self.proof), ("step", self.step))
        place = ", ".join(f"{name} {number}" for name, number in numbers if number is not None) or "the question"
        return visible(f"{place}: {self.goal}: {self.cause}")


@dataclass(frozen=True)
class Verification:
    """True if every check was made and passed."""

    answers: int
    proofs: int
    steps: int
    faults: tuple[Remark, ...]
    unchecked: tuple[Remark, ...]
    """Steps that cannot be checked alone."""
    notes: tuple[str, ...]
    cut_short: str | None

    def __bool__(self) -> bool:
        return not self.faults and self.cut_short is None

    def record(self) -> dict[str, Any]:
        """As `--format json` prints it."""
        return {"valid": bool(self), "complete": self.cut_short is None, **asdict(self)}

    def __str__(self) -> str:
        lines = [*_listed("fault", self.faults), *_listed("unchecked", self.unchecked)]
        lines += [visible(f"note: {note}") for note in self.notes]
        sizes = f"{counted(self.answers, 'answer')}, {counted(self.proofs, 'proof')}, {counted(self.steps, 'step')}"
        if self.faults:
            verdict = f"Not verified: {counted(len(self.faults), 'fault')} in {sizes}."
        elif self.cut_short:
            verdict = f"Unfinished: no fault so far in {sizes}."
        else:
            verdict = f"Verified: {sizes}{f', but for {len(self.unchecked):,} unchecked' if self.unchecked else ''}."
        return "\n".join([*lines, verdict])


def _listed(label: str, remarks: tuple[Remark, ...]) -> list[str]:
    more = len(remarks) - _MOST_SHOWN
    return [f"{label}: {remark}" for remark in remarks[:_MOST_SHOWN]] + [f"{label}: and {more:,} more"] * (more > 0)
