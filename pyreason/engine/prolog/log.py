"""What a job derived, as it is sent by `prolog/derivations.pl`."""

from typing import Any, NamedTuple

from pyreason.engine.prolog.definitions import as_written
from pyreason.engine.prolog.wire import decoded
from pyreason.language.terms import Term


class Logged(NamedTuple):
    atom: int
    origin: int | str
    weight: float
    values: list[Any]
    items: list[Any]
    """Each is an atom, `["node", Node]`, `["not", Goal, Atom]`, or `[Kind, Goal]` for a goal that is certain."""


class Log:
    """Terms stay encoded, since most are never read."""

    def __init__(self) -> None:
        self.terms: dict[int, Any] = {}
        self.derivations: list[Logged] = []

    def term(self, atom: int) -> Term:
        return as_written(decoded(self.terms.get(atom, "fail")))
