"""The built-ins that do more than succeed or fail, so that it matters how often and when they are called."""

from pyreason.language.bodies import NUMERIC_TESTS
from pyreason.language.terms import Compound, Term, predicate_of, subterms

ASSERTING = frozenset({"assert", "asserta", "assertz"})

_CHANGING = ASSERTING | frozenset(
    """
    retract retractall recorda recordz erase flag nb_setval nb_getval nb_linkval b_setval b_getval nb_setarg setarg
    gensym random random_between random_member random_select random_permutation randseq randset maybe
    read read_term get_time shell open
    """.split()  # noqa: SIM905
)
_CHANGING_FUNCTIONS = frozenset({("random", 1), ("random_float", 0), ("cputime", 0), ("realtime", 0)})
_WRITING = frozenset(
    """
    write writeln writeq write_canonical write_term print print_message portray_clause format nl tab put_char
    """.split()  # noqa: SIM905
)


def changes_state(goal: Term) -> bool:
    """Whether a call of a built-in changes what later calls give: it asserts, reads or draws a random number, say."""
    name = predicate_of(goal).name
    if name == "is" or name in NUMERIC_TESTS:
        functions = (predicate_of(part) for part in subterms(goal) if isinstance(part, str | Compound))
        return not _CHANGING_FUNCTIONS.isdisjoint(functions)
    return name in _CHANGING


def writes(goal: Term) -> bool:
    return predicate_of(goal).name in _WRITING
