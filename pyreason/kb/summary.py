"""What an import assumed, kept and left out."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class FileSummary:
    file: str
    facts: int = 0
    assumed: list[str] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)

    def leave_out(self, reason: str, rows: int) -> None:
        if rows:
            self.left_out[reason] = self.left_out.get(reason, 0) + int(rows)


@dataclass(frozen=True)
class ImportSummary:
    """`facts` is the size of the knowledge base afterwards. Each fact that was read is either `added` or `repeated`."""

    kb: str
    facts: int
    added: int
    repeated: int
    left_out: dict[str, int]
    files: list[FileSummary]

    def __str__(self) -> str:
        lines = []
        for file in self.files:
            lines.append(f"{file.file}: {counted(file.facts, 'fact')} read")
            lines += [f"  {assumption}" for assumption in file.assumed]
            lines += [f"  left out {rows:,}: {reason}" for reason, rows in file.left_out.items()]
        lines.append(f"{self.kb} holds {counted(self.facts, 'fact')}: {self.added:,} added, {self.repeated:,} repeated")
        return "\n".join(lines)


def total_left_out(files: list[FileSummary]) -> dict[str, int]:
    return dict(sum((Counter(file.left_out) for file in files), Counter[str]()))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
