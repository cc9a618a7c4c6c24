"""Reads rule files and the files that they load, and deals with their directives."""

from pathlib import Path
from typing import NamedTuple

from pyreason.engine.prolog.reading import Reader, Sentence, value_of
from pyreason.errors import InputError
from pyreason.language.normalising import clauses_of, normal_body
from pyreason.language.program import Clause, Program, Template
from pyreason.language.terms import (
    Compound,
    Predicate,
    String,
    Term,
    Var,
    has_functor,
    operands,
    predicate_of,
    subterms,
)
from pyreason.language.writing import term_text
from pyreason.places import shipped_file

LARGEST_FILE_MEGABYTES = 256
_DEEPEST_LOADING = 50
_LOADING = frozenset({"consult", "ensure_loaded", "include", "use_module", "load_files", "reexport", "autoload"})
_WITHOUT_EFFECT = frozenset({"discontiguous", "style_check", "meta_predicate", "encoding", "public", "nocache"})
_CHANGING = frozenset({"assert", "asserta", "assertz", "retract", "retractall"})
_SYNTAX_FLAGS = frozenset({"double_quotes", "back_quotes"})


class Directive(NamedTuple):
    """A goal that runs once, before Prolog first answers a question."""

    goal: Term
    file: str
    line: int


class Loader:
    def __init__(self, reader: Reader, unsafe: bool) -> None:
        self.clauses: list[Clause] = []
        self.directives: list[Directive] = []
        self.libraries: list[str] = []
        self.tabled: dict[Predicate, tuple[Term, ...]] = {}
        """With the modes of each, if it has any."""
        self.unknown_fails = False
        self._reader = reader
        self._unsafe = unsafe
        self._names: dict[Path, str] = {}
        self._depth = 0
        self._sentence_count = 0
        self._dynamic: set[Predicate] = set()
        self._changed: list[Term] = []
        self._matches: dict[tuple[str, str], float] = {}
        self._templates: list[Template] = []

    def changed(self) -> frozenset[Predicate]:
        """The predicates that the program may assert to or retract from."""
        named = frozenset(predicate_of(head) for head in self._changed if not isinstance(head, Var))
        return named | self._dynamic if any(isinstance(head, Var) for head in self._changed) else named

    def is_problog(self) -> bool:
        return any(clause.probability is not None or has_functor(clause.head, "query", 1) for clause in self.clauses)

    def program(self) -> Program:
        changed, moded = self.changed(), {predicate for predicate, modes in self.tabled.items() if modes}
        denied = {predicate_of(c.head.args[0]) for c in self.clauses if has_functor(c.head, "\\+", 1)}
        return Program(
            tuple(self.clauses),
            tuple(self._names.values()),
            frozenset(self._dynamic.union(self.tabled, changed, denied)),
            changed | denied | moded,
            self._matches,
            tuple(self._templates),
        )

    def load_file(self, path: Path, name: str) -> None:
        """Each file is read once, however often it is named."""
        place = path.resolve()
        if place in self._names:
            return
        if place.parent == shipped_file("rules", "").resolve() and path.is_absolute():
            name = path.name
        self._names[place] = name
        self.load_text(_text_of(path, name), name, path.parent)

    def load_text(self, text: str, file: str, folder: Path) -> None:
        for sentence in self._reader.sentences("%" + text[1:] if text.startswith("#!") else text, file):
            try:
                self._add(sentence, file, folder)
            except InputError as error:
                if error.line is not None:
                    raise
                raise InputError(str(error), file, sentence.line) from None

    def _add(self, sentence: Sentence, file: str, folder: Path) -> None:
        term, line, text = sentence
        if "assert" in text or "retract" in text:
            self._changed.extend(_changed_heads(term))
        if isinstance(term, Compound) and term.name in (":-", "?-") and len(term.args) == 1:
            self._obey(term.args[0], file, line, folder)
        else:
            self.clauses.extend(clauses_of(term, self._sentence_count, file, line, text, value_of))
            self._sentence_count += 1

    def _obey(self, directive: Term, file: str, line: int, folder: Path) -> None:
        match directive:
            case tuple():
                self._load(directive, file, folder)
            case Compound(name, (named, *_)) if name in _LOADING:
                self._load(named, file, folder)
            case Compound(",", _) if all(map(_is_declaration, operands(directive, ","))):
                for part in operands(directive, ","):
                    self._obey(part, file, line, folder)
            case Compound("dynamic" | "multifile" | "thread_local", (named,)):
                self._dynamic.update(_indicated(named))
            case Compound("table", (named,)):
                self.tabled.update(dict.fromkeys(_indicated(named), ()))
            case Compound("module", (_, tuple(exports))):
                for export in exports:
                    if has_functor(export, "op", 3):
                        self._reader.declare(export)
            case Compound("op", (_, _, _)):
                self._reader.declare(directive)
            case Compound("set_prolog_flag", (flag, _)) if flag in _SYNTAX_FLAGS:
                self._reader.declare(directive)
            case Compound("unknown", ("fail",)) | Compound("set_prolog_flag", ("unknown", "fail")):
                self.unknown_fails = True
            case Compound("match" | "no_match" | "template" as name, _):
                self._declare_wording(name, directive.args)
            case Compound(name, _) if name in _WITHOUT_EFFECT:
                pass
            case Compound("if" | "elif", _) | "else" | "endif":
                raise InputError("conditional compilation (:- if) is not supported")
            case Compound("initialization", (goal, *_)) | goal:
                self.directives.append(Directive(normal_body(goal), file, line))

    def _declare_wording(self, name: str, args: tuple[Term, ...]) -> None:
        match name, [arg.text if isinstance(arg, String) else arg for arg in args]:
            case "match", [str(left), str(right)]:
                self._matches[left, right] = 1.0
            case "match", [str(left), str(right), int(score) | float(score)] if 0 <= score <= 1:
                self._matches[left, right] = float(score)
            case "no_match", [str(left), str(right)]:
                self._matches[left, right] = 0.0
            case "template", [str() | Compound() as goal, str(wording)]:
                self._templates.append(Template(goal, wording))
            case "template", _:
                raise InputError('a template is a goal and its wording, as in template(flies(X), "{X} can fly")')
            case _:
                raise InputError(f"{name} takes two atoms" + ", and perhaps a score from 0 to 1" * (name == "match"))

    def _load(self, named: Term, file: str, folder: Path) -> None:
        if isinstance(named, tuple):
            for item in named:
                self._load(item, file, folder)
            return
        if has_functor(named, "library", 1):
            self._load_library(_path_text(named.args[0]))
            return
        written = _path_text(named)
        if written.endswith(".py"):
            raise InputError(f"ProbLog's Python extensions are not supported: {written}")
        if (folder / f"{written}.pl").is_file():
            written += ".pl"
        if self._depth >= _DEEPEST_LOADING:
            raise InputError(f"files load one another more than {_DEEPEST_LOADING} deep, which is the limit")
        self._depth += 1
        self.load_file(folder / written, str(Path(file).parent / written))
        self._depth -= 1

    def _load_library(self, name: str) -> None:
        self.libraries.append(name)
        if name not in ("lists", "apply"):
            self._reader.declare(Compound("use_module", (Compound("library", (name,)),)))


def _text_of(path: Path, name: str) -> str:
    try:
        with path.open(encoding="utf-8-sig") as stream:
            text = stream.read(LARGEST_FILE_MEGABYTES * 2**20 + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", name) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("it is not UTF-8 text: save it as UTF-8", name, line) from None
    if len(text) > LARGEST_FILE_MEGABYTES * 2**20:
        raise InputError(f"a rule file is limited to {LARGEST_FILE_MEGABYTES} MB: put facts in a knowledge base", name)
    return text


def _path_text(named: Term) -> str:
    parts = [part.text if isinstance(part, String) else part for part in operands(named, "/")]
    if not all(isinstance(part, str) and "\0" not in part for part in parts):
        raise InputError(f"{term_text(named)} does not name a file")
    return "/".join(map(str, parts))


def _is_declaration(goal: Term) -> bool:
    return predicate_of(goal).name in _LOADING | _WITHOUT_EFFECT | {"op", "dynamic", "table"}


def _indicated(named: Term) -> list[Predicate]:
    match named:
        case tuple(items) | Compound(",", items):
            return [predicate for item in items for predicate in _indicated(item)]
        case Compound("/", (str(name), int(arity))):
            return [Predicate(name, arity)]
        case Compound("//", (str(name), int(arity))):
            return [Predicate(name, arity + 2)]
        case Compound("as", (inner, _)):
            return _indicated(inner)
    raise InputError(f"expected Name/Arity, not {term_text(named)} (tabling with modes is not supported)")


def _changed_heads(term: Term) -> list[Term]:
    """The heads of the clauses that a term may assert or retract."""
    heads = []
    for part in subterms(term):
        if isinstance(part, Compound) and part.name in _CHANGING and len(part.args) == 1:
            head = part.args[0]
            head = head.args[0] if has_functor(head, ":-", 2) else head
            heads.append(head.args[1] if has_functor(head, "::", 2) else head)
        elif isinstance(part, str) and part in _CHANGING:
            heads.append(Var("_"))
    return heads
