"""Rule files, read into a program."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path

from pyreason.engine.prolog.reading import Reader
from pyreason.engine.prolog.sources import Loader
from pyreason.errors import InputError
from pyreason.language.bodies import called_goals
from pyreason.language.normalising import normal_body
from pyreason.language.terms import Compound, Predicate, Term, has_functor, predicate_of

_REMEMBERED_BUILTINS = 1024


class RuleBase:
    """The rules of one reasoner. It shares nothing with another."""

    def __init__(
        self, files: Sequence[str | Path], source: str = "", stored: Collection[Predicate] = (), unsafe: bool = False
    ) -> None:
        self.stored = frozenset(stored)
        self.unsafe = unsafe
        self.reader = Reader()
        loader = Loader(self.reader)
        for file in files:
            loader.load_file(Path(file), str(file))
        if source:
            loader.load_text(source, "<source>", Path())
        self.program = loader.finish()
        self.directives = loader.directives
        self.tabled = loader.tabled
        self.dynamic = loader.changed()
        self.unknown_fails = loader.unknown_fails
        self.is_problog = loader.is_problog
        self.has_own_tilde = loader.has_own_tilde
        self._is_builtin = lru_cache(_REMEMBERED_BUILTINS)(self.reader.is_builtin)
        if not unsafe:
            self._check_directives()

    def _check_directives(self) -> None:
        """The sandbox sees every call as it is made. This refuses the plain cases early, at load."""
        for body, file, line in self.directives:
            for goal in called_goals(body):
                if predicate_of(goal) not in self.program.definitions and predicate_of(goal) not in self.stored:
                    try:
                        self.reader.check(goal)
                    except InputError as error:
                        raise InputError(error.cause, file, line) from None

    def read_terms(self, texts: Sequence[str]) -> list[Term]:
        terms = (term.args[0] if has_functor(term, "?-", 1) else term for term in self.reader.terms(texts))
        return [normal_body(term) if isinstance(term, Compound) else term for term in terms]

    def is_builtin(self, predicate: Predicate) -> bool:
        """Whether Prolog supplies it: built in, imported or autoloadable. After `unknown(fail)`, it supplies all."""
        return self.unknown_fails or self._is_builtin(predicate)

    def close(self) -> None:
        self.reader.module.close()
