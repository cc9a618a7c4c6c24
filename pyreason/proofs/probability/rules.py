"""A ground program as Python lists, for the work that goes an atom at a time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

from pyreason.arrays import Floats, offsets
from pyreason.components import strong_components
from pyreason.proofs.ground import GroundProgram

Rules: TypeAlias = Mapping[int, Sequence[Sequence[int]]]
"""The bodies of each atom, as literals. A choice has none."""


class RuleLists(dict[int, list[list[int]]]):
    """Converts an atom's rules when they are first read."""

    def __init__(self, program: GroundProgram) -> None:
        order = program.rules.order
        self._first_rules = program.rules.starts
        self._first_literals = offsets(program.sizes.take(order))
        self._literals = program.literals.take(program.bodies(order)[1])

    def __missing__(self, atom: int) -> list[list[int]]:
        bounds = self._first_literals[self._first_rules.item(atom) : self._first_rules.item(atom + 1) + 1].tolist()
        self[atom] = bodies = [self._literals[start:end].tolist() for start, end in pairwise(bounds)]
        return bodies


@dataclass(frozen=True)
class Task:
    """Some atoms to compile, with all that they depend on."""

    rules: Rules
    weights: Floats
    targets: Sequence[int]

    @cached_property
    def components(self) -> list[list[int]]:
        """Each comes after those that it depends on; a rule's choices come just before its head."""
        return list(strong_components(self.targets, self.premises))

    @cached_property
    def atoms(self) -> list[int]:
        return [atom for component in self.components for atom in component]

    @cached_property
    def choices(self) -> list[int]:
        return [atom for atom in self.atoms if not self.rules[atom]]

    @cached_property
    def has_cycle(self) -> bool:
        return len(self.components) < len(self.atoms)

    @cached_property
    def has_negation(self) -> bool:
        """An annotated disjunction counts, since each of its heads negates those before."""
        return any(literal & 1 for atom in self.atoms for body in self.rules[atom] for literal in body)

    @cached_property
    def neighbours(self) -> dict[int, set[int]]:
        """The atoms that each shares a rule with. A long body counts as a chain, which is how it is conjoined."""
        found: dict[int, set[int]] = {atom: set() for atom in self.atoms}
        used = {literal >> 1 for head in self.atoms for body in self.rules[head] for literal in body}
        for head in self.atoms:
            if head not in used and len(self.rules[head]) == 1:
                continue  # Joining the parts of the evidence is cheap wherever they are.
            for body in self.rules[head]:
                members = [literal >> 1 for literal in body]
                for start in range(0, max(len(members) - 3, 1), 2):
                    clique = [head, *members[start : start + 5]]
                    for member in clique:
                        found[member].update(clique)
        for atom, others in found.items():
            others.discard(atom)
        return found

    def premises(self, head: int) -> Iterable[int]:
        rules = self.rules
        for body in rules[head]:
            yield from (literal >> 1 for literal in body if rules[literal >> 1])
            yield from (literal >> 1 for literal in body if not rules[literal >> 1])
