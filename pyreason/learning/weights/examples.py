"""What weights are fitted to: a file of examples, or a knowledge base's own facts."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pyreason.arrays import distinct
from pyreason.engine.prolog.reading import Reader, value_of
from pyreason.errors import InputError
from pyreason.kb.decoding import file_text
from pyreason.language.normalising import clauses_of
from pyreason.language.observations import Observation, stated_evidence
from pyreason.language.program import Program
from pyreason.language.terms import Compound, Predicate, Var, arguments, is_ground, predicate_of
from pyreason.learning.weights.formulas import asked_in_full

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner

_MOST_HEADS = 300
_MOST_OF_A_KIND = 10


class Example(NamedTuple):
    """Goals that were seen together. A sampled one has a `share` over 1, and one from a file has its `line`."""

    observed: list[Observation]
    share: float = 1
    line: int | None = None


def read_examples(path: Path) -> list[Example]:
    """As ProbLog has them: `evidence/1` and `evidence/2` facts, with a line of dashes between examples."""
    text, name = file_text(path, str(path)), str(path)
    dashes = re.compile(r"^[ \t]*-{3,}[ \t]*$", re.MULTILINE)
    breaks = np.array([line for line, row in enumerate(text.split("\n"), 1) if dashes.match(row)])
    examples: dict[int, Example] = {}
    for term, line, typed in Reader().sentences(dashes.sub("", text), name):
        is_evidence = predicate_of(term) in (("evidence", 1), ("evidence", 2)) and is_ground(term)
        if not is_evidence or not isinstance(arguments(term)[0], str | Compound):
            raise InputError("expected evidence(Goal, true) or evidence(Goal, false), with no variable", name, line)
        observed = stated_evidence(Program(tuple(clauses_of(term, 0, name, line, typed, value_of)))) or []
        examples.setdefault(int(breaks.searchsorted(line)), Example([], 1, line)).observed.extend(observed)
    if not examples:
        raise InputError("it holds no examples", name)
    return list(examples.values())


def stored_examples(reasoner: "Reasoner", seed: int, timeout: float | None) -> list[Example]:
    """For a sample of each extended relation's heads, what the rules derive: true if it is stored, else false."""
    kb, random, examples = reasoner.kb, np.random.default_rng(seed), []
    for name, rows in kb.relations.items():
        if Predicate(name, 2) not in reasoner.program.definitions:
            continue
        heads = distinct(kb.heads[rows.start : rows.stop])
        texts = kb.symbols.texts(random.permutation(heads)[:_MOST_HEADS])
        found = asked_in_full(reasoner, [Compound(name, (text, Var("Y"))) for text in texts], 0, timeout)
        for text, answers in zip(texts, found, strict=True):
            tails = sorted(str(answer.bindings["Y"]) for answer in answers if isinstance(answer.bindings["Y"], str))
            are_stored = np.array([kb.find(name, text, tail) is not None for tail in tails], np.bool_)
            for is_true in (True, False):
                own = random.permutation(np.flatnonzero(are_stored == is_true))
                count = max(len(own) / _MOST_OF_A_KIND, 1) * len(heads) / len(texts)
                goals = (Compound(name, (text, tails[place])) for place in own[:_MOST_OF_A_KIND])
                examples += [Example([(goal, is_true)], count) for goal in goals]
    return examples
