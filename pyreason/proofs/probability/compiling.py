"""From rules to one decision diagram for each atom."""

from collections.abc import Iterable, Iterator, Sequence, Set
from typing import TypeAlias

from pyreason.proofs.probability.diagrams import Diagram, Diagrams, Limit
from pyreason.proofs.probability.layouts import Strategy
from pyreason.proofs.probability.rules import Task

Equation: TypeAlias = dict[tuple[int, ...], Diagram]
"""An atom of a cycle holds if, for some entry, the diagram holds and so do those atoms of the cycle."""

_MOST_SUBSTITUTIONS = 400


class Compiler:
    """Its methods raise `TooHard` at the limit.

    A choice of weight 0 or 1 is a constant, unless `keeps_certain` asks for a variable.
    """

    def __init__(self, task: Task, strategy: Strategy, limit: Limit, keeps_certain: bool = False) -> None:
        layout = strategy(task)
        self.diagrams = Diagrams(task, layout, limit)
        self._task = task
        self._places = {atom: i for i, atom in enumerate(layout.order)}
        self._keeps_certain = keeps_certain
        self._compiled: dict[int, Diagram] = {}
        self._eliminated: dict[int, Equation] = {}
        self._components: Iterator[list[int]] = iter(task.components)

    def diagram(self, atom: int) -> Diagram:
        """Cheapest when the task's targets are asked for in their order."""
        while atom not in self._compiled and atom not in self._eliminated:
            self._compile(next(self._components))
        return self._literal(2 * atom)

    def _compile(self, component: list[int]) -> None:
        atom, diagrams = component[0], self.diagrams
        bodies = self._task.rules[atom]
        if not bodies:
            weight = self._task.weights[atom]
            is_variable = self._keeps_certain or 0 < weight < 1
            self._compiled[atom] = diagrams.choice(atom) if is_variable else diagrams.true if weight else diagrams.false
        elif len(component) == 1:
            self._compiled[atom] = diagrams.any_of([self._body(body) for body in bodies if 2 * atom not in body])
        else:
            members = set(component)
            bottom_first = sorted(component, key=self._places.__getitem__, reverse=True)
            equations = {member: self._equation(member, members) for member in bottom_first}
            self._eliminate(equations)
            self._iterate(equations)

    def _body(self, literals: Iterable[int]) -> Diagram:
        return self.diagrams.all_of([self._literal(literal) for literal in literals])

    def _literal(self, literal: int) -> Diagram:
        if literal >> 1 not in self._compiled:
            self._substitute_back(literal >> 1)
        diagram = self._compiled[literal >> 1]
        return ~diagram if literal & 1 else diagram

    def _equation(self, atom: int, members: Set[int]) -> Equation:
        entries: dict[tuple[int, ...], list[Diagram]] = {}
        for body in self._task.rules[atom]:
            inside = {literal >> 1 for literal in body} & members
            if atom not in inside:
                outside = self._body(literal for literal in body if literal >> 1 not in members)
                entries.setdefault(tuple(sorted(inside)), []).append(outside)
        return {inside: self.diagrams.any_of(parts) for inside, parts in entries.items()}

    def _eliminate(self, equations: dict[int, Equation]) -> None:
        """Gaussian elimination, for linear recursion. Iteration would build the far larger diagrams of short paths."""
        if any(len(inside) > 1 for equation in equations.values() for inside in equation):
            return
        users = _users(equations)
        for atom, equation in list(equations.items()):
            if len(equation) * len(users[atom]) > _MOST_SUBSTITUTIONS:
                continue
            self._eliminated[atom] = equations.pop(atom)
            for user in sorted(users.pop(atom), key=self._places.__getitem__):
                target = equations[user]
                factor = target.pop((atom,))
                for inside, diagram in equation.items():
                    if inside != (user,):
                        through = self.diagrams.all_of([factor, diagram])
                        target[inside] = self.diagrams.any_of([target.get(inside, self.diagrams.false), through])
                        for premise in inside:
                            users[premise].add(user)
            for inside in equation:
                for premise in inside:
                    users[premise].discard(atom)

    def _iterate(self, equations: dict[int, Equation]) -> None:
        """The least fixpoint of the immediate consequence operator (Vlasselaer et al., 2015)."""
        users = _users(equations)
        self._compiled.update(dict.fromkeys(equations, self.diagrams.false))
        stale = set(equations)
        while stale:
            for atom in sorted(stale, key=self._places.__getitem__, reverse=True):
                stale.remove(atom)
                diagram = self._value(equations[atom])
                if diagram != self._compiled[atom]:
                    self._compiled[atom] = diagram
                    stale |= users[atom]

    def _substitute_back(self, atom: int) -> None:
        pending = [atom]
        while pending:
            equation = self._eliminated[pending[-1]]
            missing = [premise for inside in equation for premise in inside if premise not in self._compiled]
            if missing:
                pending.append(missing[0])
            else:
                self._compiled[pending.pop()] = self._value(equation)

    def _value(self, equation: Equation) -> Diagram:
        return self.diagrams.any_of([self._entry(diagram, inside) for inside, diagram in equation.items()])

    def _entry(self, diagram: Diagram, inside: Sequence[int]) -> Diagram:
        return self.diagrams.all_of([diagram, *(self._compiled[premise] for premise in inside)])


def _users(equations: dict[int, Equation]) -> dict[int, set[int]]:
    users: dict[int, set[int]] = {atom: set() for atom in equations}
    for atom, equation in equations.items():
        for inside in equation:
            for premise in inside:
                users[premise].add(atom)
    return users
