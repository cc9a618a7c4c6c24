"""A goal as a shape and the constants that fill it, so that goals of one shape are planned once and run together."""

from typing import NamedTuple

from pyreason.language.bodies import NUMERIC_TESTS, is_control
from pyreason.language.terms import Compound, Term, Var, has_functor, is_ground, joined, operands, unmarked


class Shaped(NamedTuple):
    shape: Term
    values: tuple[Term, ...]


def parameter(number: int) -> Var:
    return Var(f"${number}")


def is_fixed(argument: Term) -> bool:
    """Whether it has one value throughout a question: it is a constant or a parameter."""
    return not isinstance(argument, Var) or argument.name.removeprefix("$").isdigit()


def shaped(goal: Term) -> Shaped:
    """Put a parameter for each ground argument."""
    values: list[Term] = []

    def argument_shape(argument: Term) -> Term:
        if isinstance(argument, Var):
            return argument
        if has_functor(argument, "~", 1):
            return Compound("~", (argument_shape(unmarked(argument)),))
        if not is_ground(argument):
            return argument
        values.append(argument)
        return parameter(len(values) - 1)

    def goal_shape(part: Term) -> Term:
        if not isinstance(part, Compound):
            return part
        if is_control(part):
            if len(part.args) == 2:
                return joined([goal_shape(operand) for operand in operands(part, part.name)], part.name)
            return Compound(part.name, (goal_shape(part.args[0]),))
        if part.name in NUMERIC_TESTS and not all(isinstance(side, Var | int | float) for side in part.args):
            return part
        return Compound(part.name, tuple([argument_shape(argument) for argument in part.args]))

    return Shaped(goal_shape(goal), tuple(values))
