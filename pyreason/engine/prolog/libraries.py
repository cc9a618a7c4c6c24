"""The libraries that rule files import: SWI-Prolog's, and those in the installed `problog` package."""

import re
from collections.abc import Container, Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

from pyreason.engine.prolog.reading import Reader, Sentence
from pyreason.errors import InputError, SetupError
from pyreason.kb.decoding import file_text
from pyreason.language.terms import Compound, Predicate, Term, Var, arguments, has_functor, predicate_of, subterms

_IN_PROBLOG = frozenset({"lists", "apply", "aggregate", "collect", "control", "cut", "scope", "string"})
_SUPPLIED = frozenset({"assert", "db", "record"})
"""ProbLog has these in Python, and the engine has their predicates built in."""
_ALSO_IN_SWI = frozenset({"lists", "apply", "aggregate"})
_USED_WITHOUT_NAMING = frozenset({"collect", "scope"})
_DIFFERENT_IN_PROBLOG = frozenset(
    {"max_member", "min_member", "include", "exclude", "partition", "convlist", "scanl", "sub_string"}
)
_BUILT_IN = "builtin"
_MODULES = frozenset({"lists", "apply", "cut", "string", _BUILT_IN})
"""The clauses of any other library join the program's own, as if it were consulted."""
_SAMPLING = r"""
sample_uniform1(Key, Items, Item) :- length(Items, Left), sample_among(Key, Items, Left, Item).
sample_among(Key, [Item|_], Left, Item) :- sample_stops(Key, Left).
sample_among(Key, [_|Items], Left, Item) :-
    Left > 1, \+ sample_stops(Key, Left), Fewer is Left - 1, sample_among(Key, Items, Fewer, Item).
1/Left::sample_stops(_Key, Left).
"""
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

    def notice(self, text: str) -> None:
        """A built-in of ProbLog's that makes random choices needs clauses, though no file imports them."""
        if "sample_uniform1" in text:
            self._imported[_BUILT_IN] = None

    def needed(
        self, texts: Iterable[str], defined: Container[Predicate], is_problog: bool
    ) -> Iterator[tuple[Sentence, str]]:
        """The clauses that some program text may call and that SWI-Prolog does not supply, each with its file."""
        if _SUPPLIED.issuperset(self._imported):
            return
        by_name: dict[str, list[tuple[Sentence, str]]] = {}
        wanted = sorted({word for text in texts for word in _words(text)})
        for library, sentence in _kept_apart(list(self._sentences()), defined):
            name = _defined_by(sentence.term).name
            by_name.setdefault(name, []).append((sentence, library))
            wanted += [name] * (library in _USED_WITHOUT_NAMING)
        for name in wanted:
            for sentence, library in by_name.pop(name, ()):
                predicate = _defined_by(sentence.term)
                is_preferred = is_problog and (library not in _MODULES or name in _DIFFERENT_IN_PROBLOG)
                if is_preferred or not (predicate in defined or self._reader.is_builtin(predicate)):
                    used = [predicate_of(part) for part in subterms(sentence.term) if isinstance(part, str | Compound)]
                    self._refuse_redefined(used, defined, library)
                    wanted += [each.name for each in used]
                    yield sentence, f"library({library})"

    def _refuse_redefined(self, used: Iterable[Predicate], defined: Container[Predicate], library: str) -> None:
        for predicate in used if library in _MODULES else ():
            if predicate in defined and self._reader.is_builtin(predicate):
                raise InputError(f"library({library}) needs the built-in {predicate}, so give yours another name")

    def _sentences(self) -> Iterator[tuple[str, Sentence]]:
        names = [name for name in self._imported if name not in _SUPPLIED]
        for name in names:
            file = f"library({name})"
            for sentence in self._reader.sentences(_SAMPLING if name == _BUILT_IN else _source(name, file), file):
                match sentence.term:
                    case Compound(":-", (Compound("use_module", (Compound("library", (str(other),)), *_)),)):
                        names += [other] * (other in _IN_PROBLOG and other not in names)
                    case term if not has_functor(term, ":-", 1):
                        yield name, sentence


def _source(library: str, file: str) -> str:
    package = find_spec("problog")
    if package is None or package.origin is None:
        raise SetupError("ProbLog's libraries come with the package problog: pip install problog")
    return file_text(Path(package.origin).parent / "library" / f"{library}.pl", file)


def _kept_apart(sentences: list[tuple[str, Sentence]], defined: Container[Predicate]) -> list[tuple[str, Sentence]]:
    """A module goes on calling its own predicates, under other names, where the program defines the same."""
    names = {
        predicate: f"{library}:{predicate.name}"
        for library, sentence in sentences
        if library in _MODULES and (predicate := _defined_by(sentence.term)) in defined
    }

    def renamed(term: Term) -> Term:
        if not isinstance(term, Compound):
            return term
        return Compound(names.get(predicate_of(term), term.name), tuple(map(renamed, term.args)))

    return [
        (library, sentence._replace(term=renamed(sentence.term)) if library in _MODULES else sentence)
        for library, sentence in sentences
    ]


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
