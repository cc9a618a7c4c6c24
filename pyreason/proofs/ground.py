"""A propositional program in columns, and the ways to cut it down."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyreason.arrays import CHUNK_ROWS, Flags, Floats, Ints, distinct, expand_ranges, lowest_connected, offsets

_ALIAS_DOUBLINGS = 3


def stable_order(values: Ints) -> Ints:
    """For values that fit 32 bits. To sort them with their positions is several times faster than `argsort`."""
    both = np.left_shift(values, 32, dtype=np.int64)
    both |= np.arange(len(values))
    both.sort()
    both &= 0xFFFFFFFF
    return both


class Groups:
    """The positions of a column, by the value that they hold."""

    def __init__(self, values: Ints, value_count: int) -> None:
        self.order = stable_order(values)
        self.counts = np.bincount(values, minlength=value_count)
        self.starts = offsets(self.counts)

    def of(self, value: int) -> Ints:
        return self.order[self.starts[value] : self.starts[value + 1]]

    def of_all(self, values: Ints) -> tuple[Ints, Ints]:
        """For each position that holds one of the values: which of them, and the position."""
        owners, members = expand_ranges(self.starts.take(values), self.counts.take(values))
        return owners, self.order.take(members)


@dataclass(frozen=True)
class GroundProgram:
    """Locally stratified rules over numbered atoms. An atom with no rule is an independent random choice.

    A literal is `2 * atom`, plus 1 if it is negated. Rule `i` derives `heads[i]` from the next `sizes[i]` literals.
    """

    weights: Floats
    """The probability of each choice, and 0 for an atom that has rules."""
    heads: Ints
    sizes: Ints
    literals: Ints

    @property
    def atom_count(self) -> int:
        return len(self.weights)

    @cached_property
    def atoms(self) -> Ints:
        """The atom of each literal."""
        return self.literals >> 1

    @cached_property
    def negated(self) -> Flags:
        return (self.literals & 1).astype(np.bool_)

    @cached_property
    def owners(self) -> Ints:
        """The rule of each literal."""
        return np.arange(len(self.heads)).repeat(self.sizes)

    @cached_property
    def starts(self) -> Ints:
        return offsets(self.sizes)

    @cached_property
    def rules(self) -> Groups:
        return Groups(self.heads, self.atom_count)

    @cached_property
    def uses(self) -> Groups:
        return Groups(self.atoms, self.atom_count)

    @cached_property
    def is_choice(self) -> Flags:
        return self.rules.counts == 0

    def bodies(self, rules: Ints) -> tuple[Ints, Ints]:
        """For each literal of some rules: which of them, and its position."""
        return expand_ranges(self.starts.take(rules), self.sizes.take(rules))

    def premises(self, atoms: Ints) -> tuple[Ints, Ints]:
        """For each literal in the rules of some atoms: which of them, and the literal's atom."""
        rule_owners, rules = self.rules.of_all(atoms)
        literal_owners, positions = self.bodies(rules)
        return rule_owners.take(literal_owners), self.atoms.take(positions)

    def users(self, atoms: Ints) -> Ints:
        """The head of the rule, for each use of one of the atoms."""
        return self.heads.take(self.owners.take(self.uses.of_all(atoms)[1]))

    def support(self, atoms: Ints) -> Flags:
        """Marks the atoms, and all that they depend on."""
        reached = np.zeros(self.atom_count, np.bool_)
        while len(atoms):
            reached[atoms] = True
            found = self.premises(atoms)[1]
            atoms = distinct(found[~reached.take(found)])
        return reached

    def dependents(self, atoms: Ints) -> Flags:
        """Marks the atoms, and all that depend on them."""
        reached = np.zeros(self.atom_count, np.bool_)
        while len(atoms):
            reached[atoms] = True
            found = self.users(atoms)
            atoms = distinct(found[~reached.take(found)])
        return reached

    def layers(self) -> Iterator[Ints]:
        """The atoms with rules, in chunks, each after all that it depends on. Those behind a cycle are left out."""
        derived = ~self.is_choice
        waiting = np.bincount(self.heads.take(self.owners[derived.take(self.atoms)]), minlength=self.atom_count)
        layer = (derived & (waiting == 0)).nonzero()[0]
        while len(layer):
            yield from (layer[start : start + CHUNK_ROWS] for start in range(0, len(layer), CHUNK_ROWS))
            users = self.users(layer)
            np.subtract.at(waiting, users, 1)
            layer = distinct(users[waiting.take(users) == 0])

    def parts(self) -> Ints:
        """For each atom with rules, the lowest of those that rules connect it to. Shared choices connect nothing."""
        links = ~self.is_choice.take(self.atoms)
        return lowest_connected(self.heads.take(self.owners[links]), self.atoms[links], self.atom_count)

    def rules_with(self, literals: Flags) -> Flags:
        found = np.zeros(len(self.heads), np.bool_)
        found[self.owners[literals]] = True
        return found

    def keeping(self, rules: Flags, literals: Flags | None = None) -> "GroundProgram":
        if literals is None and rules.all():
            return self
        kept = rules.take(self.owners) if literals is None else rules.take(self.owners) & literals
        sizes = np.bincount(self.owners[kept], minlength=len(rules))
        return GroundProgram(self.weights, self.heads[rules], sizes[rules], self.literals[kept])

    def behind(self, atoms: Ints) -> "GroundProgram":
        return self.keeping(self.support(atoms).take(self.heads))

    def with_choices(self, atoms: Ints, weights: Floats | float) -> "GroundProgram":
        """The program in which some atoms have these probabilities in place of their rules."""
        changed, stays = self.weights.copy(), np.ones(self.atom_count, np.bool_)
        changed[atoms], stays[atoms] = weights, False
        return GroundProgram(changed, self.heads, self.sizes, self.literals).keeping(stays.take(self.heads))

    def with_conjunction(self, literals: Sequence[int]) -> tuple["GroundProgram", int]:
        """The program with one more atom, which holds where all the literals do; and that atom."""
        program = GroundProgram(
            np.append(self.weights, 0.0),
            np.append(self.heads, self.atom_count),
            np.append(self.sizes, len(literals)),
            np.append(self.literals, np.array(literals, np.int64)),
        )
        return program, self.atom_count

    def without_constants(self) -> "GroundProgram":
        """Drops the literals that always hold, and the rules with one that never does."""
        constant = (self.is_choice & ((self.weights == 0) | (self.weights == 1))).take(self.atoms)
        if not constant.any():
            return self
        fails = constant & ((self.weights.take(self.atoms) == 1) == self.negated)
        return self.keeping(~self.rules_with(fails), ~constant)

    def without_aliases(self) -> tuple["GroundProgram", Ints]:
        """Bodies skip each atom whose only rule is one other atom. Also returns what stands for each atom."""
        units = ((self.sizes == 1) & (self.rules.counts.take(self.heads) == 1)).nonzero()[0]
        units = units[~self.negated.take(self.starts.take(units))]
        meant = np.arange(self.atom_count)
        if not len(units):
            return self, meant
        meant[self.heads.take(units)] = self.atoms.take(self.starts.take(units))
        for _ in range(_ALIAS_DOUBLINGS):
            meant = meant.take(meant)
        return GroundProgram(self.weights, self.heads, self.sizes, 2 * meant.take(self.atoms) + self.negated), meant

    def without_redundancy(self) -> "GroundProgram":
        """Drops repeated literals, rules that need their own head, and rules that hold a whole one-literal rule."""
        heads, width = self.heads.take(self.owners), 2 * self.atom_count
        in_rule = self.owners * width + self.literals
        order = np.argsort(in_rule, kind="stable")
        repeated = np.zeros(len(order), np.bool_)
        repeated[order[1:]] = in_rule[order[1:]] == in_rule[order[:-1]]
        of_head, is_unit = heads.astype(np.int64) * width + self.literals, self.sizes.take(self.owners) == 1
        units = np.append(np.sort(of_head[is_unit]), -1)
        subsumed = ~is_unit & (units.take(units[:-1].searchsorted(of_head)) == of_head)
        return self.keeping(~self.rules_with(subsumed | (self.literals == 2 * heads)), ~repeated)
