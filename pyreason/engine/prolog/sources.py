"""Reads rule files and the files that they load, and deals with their directives."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from pyreason.engine.prolog.declarations import changed_heads, indicated, path_text, renamings
from pyreason.engine.prolog.files import csv_facts, sqlite_facts
from pyreason.engine.prolog.libraries import Libraries, without_aggregate
from pyreason.engine.prolog.reading import Reader, Sentence, value_of
from pyreason.engine.prolog.wordings import Wordings
from pyreason.errors import InputError
from pyreason.kb.decoding import file_text
from pyreason.language.normalising import clauses_of, normal_body
from pyreason.language.program import Clause, Program
from pyreason.language.terms import (
    Compound,
    Predicate,
    Term,
    Var,
    has_functor,
    marked_positions,
    operands,
    predicate_of,
    subterms,
)
from pyreason.language.writing import term_text
from pyreason.places import shipped_file

_DEEPEST_LOADING = 50
_LOADING = frozenset({"consult", "ensure_loaded", "include", "use_module", "load_files", "reexport", "autoload"})
_WITHOUT_EFFECT = frozenset({"discontiguous", "style_check", "meta_predicate", "encoding", "public", "nocache"})
_SYNTAX_FLAGS = frozenset({"double_quotes", "back_quotes"})
_FLAGS_WITHOUT_EFFECT = frozenset(
    {"verbose", "answer_write_options", "toplevel_print_options", "stack_limit", "table_space", "optimise", "encoding"}
)


class Directive(NamedTuple):
    """A goal that runs once, before Prolog first answers a question."""

    goal: Term
    file: str
    line: int


class Loader:
    def __init__(self, reader: Reader) -> None:
        self.clauses: list[Clause] = []
        self.directives: list[Directive] = []
        self.tabled: dict[Predicate, tuple[Term, ...]] = {}
        """With the modes of each, if it has any."""
        self.unknown_fails = False
        self.is_problog = False
        self.has_own_tilde = False
        """Whether the program declares `~` as an operator, which then marks no weak match."""
        self._reader = reader
        self._libraries = Libraries(reader)
        self._modules: set[str] = set()
        self._names: dict[Path, str] = {}
        self._depth = 0
        self._sentence_count = 0
        self._dynamic: set[Predicate] = set()
        self._changed: list[Term] = []
        self._wordings = Wordings()

    def changed(self) -> frozenset[Predicate]:
        """The predicates that the program may assert to or retract from."""
        named = frozenset(predicate_of(head) for head in self._changed if not isinstance(head, Var))
        return named | self._dynamic if any(isinstance(head, Var) for head in self._changed) else named

    def finish(self) -> Program:
        defined = {predicate_of(clause.head) for clause in self.clauses}
        self._refuse_clashes(defined)
        is_weighted = any(clause.probability is not None for clause in self.clauses)
        self.is_problog = is_weighted or ("query", 1) in defined or self._libraries.has_problogs_own
        texts = (clause.text for clause in tuple(self.clauses))
        named = chain(texts, (term_text(directive.goal) for directive in self.directives))
        for sentence, file in self._libraries.needed(named, defined, self.is_problog):
            self._add_clauses(sentence, file)
        changed, moded = self.changed(), {predicate for predicate, modes in self.tabled.items() if modes}
        denied = {predicate_of(c.head.args[0]) for c in self.clauses if has_functor(c.head, "\\+", 1)}
        plain = {predicate_of(c.head) for c in self.clauses if "~" in c.text} if self.has_own_tilde else set()
        return Program(
            tuple(self.clauses),
            tuple(self._names.values()),
            frozenset(self._dynamic.union(self.tabled, changed, denied)),
            changed | denied | moded | plain,
            self._wordings.matches,
            tuple(self._wordings.templates),
        )

    def _refuse_clashes(self, defined: set[Predicate]) -> None:
        expanding = defined.intersection([("term_expansion", 2), ("goal_expansion", 2)])
        first: dict[Predicate, Clause] = {}
        for clause in self.clauses if expanding or self._modules else ():
            predicate = predicate_of(clause.head)
            files = {first.setdefault(predicate, clause).file, clause.file}
            if predicate in expanding:
                raise InputError(f"{predicate} is not supported", clause.file, clause.line)
            if len(files) > 1 and files & self._modules and predicate not in self._dynamic:
                cause = f"{predicate} is also defined at {first[predicate].source}, and modules share their predicates"
                raise InputError(f"{cause}: rename one", clause.file, clause.line)

    def load_file(self, path: Path, name: str) -> None:
        """Each file is read once, however often it is named."""
        place = path.resolve()
        if place in self._names:
            return
        if place.parent == shipped_file("rules", "").resolve() and path.is_absolute():
            name = path.name
        self._names[place] = name
        self.load_text(file_text(path, name), name, path.parent)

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
        self._libraries.notice(text)
        if ("assert" in text or "retract" in text) and "library(assert)" not in text:
            self._changed.extend(changed_heads(term))
        if isinstance(term, Compound) and term.name in (":-", "?-") and len(term.args) == 1:
            self._obey(term.args[0], file, line, folder)
        else:
            self._add_clauses(sentence, file)

    def _add_clauses(self, sentence: Sentence, file: str) -> None:
        term, line, text = sentence
        term = without_aggregate(term) if "<" in text else term
        clauses = clauses_of(term, self._sentence_count, file, line, text, value_of)
        if "~" in text and not self.has_own_tilde and any(marked_positions(clause.head) for clause in clauses):
            raise InputError("~ asks for a weak match, so it cannot stand in a head: mark the goal that calls this")
        self.clauses.extend(clauses)
        self._sentence_count += 1

    def _obey(self, directive: Term, file: str, line: int, folder: Path) -> None:
        match directive:
            case tuple():
                self._load(directive, file, folder)
            case Compound("use_module", (named, imports)):
                self._load(named, file, folder)
                for clause in renamings(named, imports):
                    self._add_clauses(Sentence(clause, line, f"{term_text(clause)}."), file)
            case Compound("csv_load", (named, predicate)):
                name = str(Path(file).parent / path_text(named))
                self._load_table(csv_facts(folder / path_text(named), name, path_text(predicate)), name)
            case Compound("sqlite_load", (named,)):
                name = str(Path(file).parent / path_text(named))
                self._load_table(sqlite_facts(folder / path_text(named), name), name)
            case Compound("set_prolog_flag", (flag, _)) if flag in _FLAGS_WITHOUT_EFFECT:
                pass
            case Compound(name, (named, *_)) if name in _LOADING:
                self._load(named, file, folder)
            case Compound(",", _) if all(map(_is_declaration, operands(directive, ","))):
                for part in operands(directive, ","):
                    self._obey(part, file, line, folder)
            case Compound("dynamic" | "multifile" | "thread_local", (named,)) | Compound("dynamic", (named, _)):
                self._dynamic.update(indicated(named))
            case Compound("table", (named,)):
                self.tabled.update(indicated(named))
            case Compound("module", (_, tuple(exports))):
                self._modules.add(file)
                for export in exports:
                    if has_functor(export, "op", 3):
                        self._obey(export, file, line, folder)
            case Compound("op", (_, _, names)):
                self.has_own_tilde |= "~" in subterms(names)
                self._reader.declare(directive)
            case Compound("set_prolog_flag", (flag, _)) if flag in _SYNTAX_FLAGS:
                self._reader.declare(directive)
            case Compound("unknown", ("fail",)) | Compound("set_prolog_flag", ("unknown", "fail")):
                self.unknown_fails = True
            case Compound("match" | "no_match" | "template" as name, _):
                self._wordings.declare(name, directive.args)
            case Compound(name, _) if name in _WITHOUT_EFFECT:
                pass
            case Compound("if" | "elif", _) | "else" | "endif":
                raise InputError("conditional compilation (:- if) is not supported")
            case Compound("initialization", (goal, *_)) | goal:
                self.directives.append(Directive(normal_body(goal), file, line))

    def _load(self, named: Term, file: str, folder: Path) -> None:
        if isinstance(named, tuple):
            for item in named:
                self._load(item, file, folder)
            return
        if has_functor(named, "library", 1):
            self._libraries.use(path_text(named.args[0]))
            return
        written = path_text(named)
        if written.endswith(".py"):
            raise InputError(f"ProbLog's Python extensions are not supported: {written}")
        if (folder / f"{written}.pl").is_file():
            written += ".pl"
        if self._depth >= _DEEPEST_LOADING:
            raise InputError(f"files load one another more than {_DEEPEST_LOADING} deep, which is the limit")
        self._depth += 1
        self.load_file(folder / written, str(Path(file).parent / written))
        self._depth -= 1

    def _load_table(self, facts: Iterable[tuple[Term, int]], name: str) -> None:
        for fact, line in facts:
            self._add_clauses(Sentence(fact, line, f"{term_text(fact)}."), name)


def _is_declaration(goal: Term) -> bool:
    return predicate_of(goal).name in _LOADING | _WITHOUT_EFFECT | {"op", "dynamic", "table"}
