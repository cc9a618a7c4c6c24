"""The libraries that rule files import: SWI-Prolog's, and those in the installed `problog` package."""

import re
from collections.abc import Container, Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

from pyreason.engine.prolog.files import text_of
from pyreason.engine.prolog.reading import Reader, Sentence
from pyreason.errors import InputError, SetupError
from pyreason.language.terms import Compound, Predicate, Term, Var, arguments, has_functor, predicate_of

_IN_PROBLOG = frozenset({"lists", "apply", "aggregate", "collect", "control", "cut", "scope", "string"})
_SUPPLIED = frozenset({"assert", "db", "record"})
"""ProbLog has these in Python, and the engine has their predicates built in."""
_ALSO_IN_SWI = frozenset({"lists", "apply", "aggregate"})
_USED_WITHOUT_NAMING = frozenset({"collect", "scope"})
_DIFFERENT_IN_PROBLOG = frozenset(
    {"max_member", "min_member", "include", "exclude", "partition", "convlist", "scanl", "sub_string"}
)
_UNSUPPORTED = frozenset({"aproblog", "nlp4plp", "chr"})


class Libraries:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._imported: dict[str, None] = {}

    @property
    def has_problogs_own(self) -> bool:
        return not _ALSO_IN_SWI.issuperset(self._imported)

    def use(self, name: str) -> None:
        name = name.removesuffix(".py").removesuffix(".pl")
        if name in _UNSUPPORTED:
            raise InputError(f"library({name}) is not supported")
        if not re.fullmatch(r"\w+(/\w+)*", name):
            raise InputError(f"{name} is not the name of a library")
        if name == "collect":
            self._reader.declare(Compound("op", (700, "yfx", "=>")))
        if name in _IN_PROBLOG | _SUPPLIED:
            self._imported[name] = None
        else:
            self._reader.declare(Compound("use_module", (Compound("library", (name,)),)))

    def needed(
        self, texts: Iterable[str], defined: Container[Predicate], is_problog: bool
    ) -> Iterator[tuple[Sentence, str]]:
        """The clauses that some program text may call and that SWI-Prolog does not supply, each with its file."""
        if _IN_PROBLOG.isdisjoint(self._imported):
            return
        by_name: dict[str, list[tuple[Sentence, str]]] = {}
        wanted = sorted({word for text in texts for word in _words(text)})
        for library, sentence in self._sentences():
            name = _defined_by(sentence.term).name
            by_name.setdefault(name, []).append((sentence, f"library({library})"))
            wanted += [name] * (library in _USED_WITHOUT_NAMING)
        for name in wanted:
            for sentence, file in by_name.pop(name, ()):
                predicate = _defined_by(sentence.term)
                is_preferred = name in (":", "=>") or (is_problog and name in _DIFFERENT_IN_PROBLOG)
                if name == ":" or (
                    predicate not in defined and (is_preferred or not self._reader.is_builtin(predicate))
                ):
                    wanted += _words(sentence.text)
                    yield sentence, file

    def _sentences(self) -> Iterator[tuple[str, Sentence]]:
        package = find_spec("problog")
        if package is None or package.origin is None:
            raise SetupError("ProbLog's libraries come with the package problog: pip install problog")
        names = [name for name in self._imported if name in _IN_PROBLOG]
        for name in names:
            file = f"library({name})"
            text = text_of(Path(package.origin).parent / "library" / f"{name}.pl", file)
            for sentence in self._reader.sentences(text, file):
                match sentence.term:
                    case Compound(":-", (Compound("use_module", (Compound("library", (str(other),)), *_)),)):
                        names += [other] * (other in _IN_PROBLOG and other not in names)
                    case term if not has_functor(term, ":-", 1):
                        yield name, sentence


def without_aggregate(clause: Term) -> Term:
    """`total(Group, sum<X>) :- Body` stands for a call to `aggregate/5` of ProbLog's `library(aggregate)`."""
    if not has_functor(clause, ":-", 2):
        return clause
    head, body = clause.args
    atom, result = head.args[1] if has_functor(head, ":", 2) else head, Var("_#result")
    match atom:
        case Compound(name, (*grouped, Compound("<>", (function, variable)))):
            plain: Term = Compound(name, (*grouped, result))
            group = tuple(grouped)
            call = Compound("aggregate", (function, variable, group, body, Compound(",", (group, result))))
            return Compound(":-", (plain if atom is head else Compound(":", (arguments(head)[0], plain)), call))
    return clause


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]\w*", text) + ["aggregate"] * ("<" in text)


def _defined_by(clause: Term) -> Predicate:
    head = clause.args[0] if has_functor(clause, ":-", 2) else clause
    return predicate_of(head.args[1] if has_functor(head, "::", 2) else head)
