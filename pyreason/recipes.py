"""What a reasoner was made from, so that another process, or a later one, can make the same."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from pyreason.engine.theory import Theory
from pyreason.kb.opening import STARTER
from pyreason.matching.settings import MatchSettings
from pyreason.places import portable_name


class Recipe(NamedTuple):
    """Paths are absolute. `digests` stand for the content of the knowledge base and of the rules."""

    rules: tuple[str, ...]
    kb: tuple[str, ...]
    source: str
    matching: MatchSettings
    unsafe: bool
    digests: dict[str, str]


def recipe_of(theory: Theory, folders: Sequence[str]) -> Recipe:
    files, text, matching, unsafe = theory.sources
    # Stock rules are given as a Path, and go by name, since each machine keeps them in another place.
    rules = tuple(file.stem if isinstance(file, Path) else str(Path(file).resolve()) for file in files)
    kb = tuple(folder if folder == STARTER else str(Path(folder).resolve()) for folder in folders)
    content = [clause.text for clause in theory.program.clauses], sorted(theory.program.matches.items())
    digests = {"kb": theory.kb.identity, "rules": digest(content)}
    return Recipe(rules, kb, text, replace(matching, encoder=portable_name(matching.encoder)), unsafe, digests)


def digest(content: object) -> str:
    return sha256(repr(content).encode()).hexdigest()[:16]
