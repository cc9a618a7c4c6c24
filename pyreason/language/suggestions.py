"""What a predicate that is not known may be a slip for."""

from collections.abc import Iterable

from pyreason.errors import InputError
from pyreason.language.terms import Predicate


def unknown_predicate(
    predicate: Predicate, known: Iterable[Predicate], file: str | None = None, line: int | None = None
) -> InputError:
    return InputError(f"unknown predicate {predicate}{suggestion(predicate, known)}", file, line)


def suggestion(predicate: Predicate, known: Iterable[Predicate]) -> str:
    """`; did you mean ...?` with the closest known predicates, or nothing."""
    from difflib import get_close_matches

    if predicate == ("::", 2):
        return "; a probability goes before a clause's head, not in its body"
    if predicate == ("~", 1):
        return "; ~ marks an argument for a weak match, and \\+ negates a goal"

    def bare(name: str) -> str:
        return name.lower().replace("_", "")

    by_name: dict[str, list[Predicate]] = {}
    for other in sorted(known):
        if not other.name.startswith("$"):
            by_name.setdefault(bare(other.name), []).append(other)
    own = bare(predicate.name)
    names = [own] if own in by_name else get_close_matches(own, by_name, 3, 0.7)
    close = [str(other) for name in names for other in by_name[name]]
    return f"; did you mean {' or '.join(close)}?" if close else ""
