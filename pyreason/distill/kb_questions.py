"""Extra questions, made from a knowledge base's facts and from what its rules prove."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from pyreason.abduction.columns import ColumnChainer
from pyreason.abduction.questions import Question
from pyreason.distill.fact_wordings import is_worded, worded
from pyreason.distill.inheriting import teachers_facts
from pyreason.distill.label_file import Provenance
from pyreason.engine.theory import RuleSources, Theory
from pyreason.errors import InputError
from pyreason.kb.store import KnowledgeBase
from pyreason.language.terms import Predicate
from pyreason.matching.settings import MatchSettings
from pyreason.places import shipped_file

# What `rules/conceptnet.pl` calls a relation once it is chained. Others are extended under their own names.
_CHAINED = MappingProxyType(
    {
        "is_a": "kind_of",
        "at_location": "found_in",
        "causes": "leads_to",
        "causes_desire": "makes_want",
        "used_for": "good_for",
        "has_prerequisite": "requires",
    }
)
_WRONG_CHOICES = 3
_LOOKED_AT = 20
_PROVED_SHARE = 0.25
_LONGEST_TEXT = 300


class _Fact(NamedTuple):
    relation: str
    node: int
    head: str
    tail: str


def teachers_theory(made: Provenance, kb: Sequence[str]) -> Theory:
    """The teacher's facts, unless `kb` names others, under its rule files and the stock ones for ConceptNet."""
    # The label file has a stock library by its name, and any other rule file by its absolute path.
    files = [shipped_file("rules", "conceptnet.pl"), *filter(Path.is_absolute, map(Path, made.rules))]
    return Theory(teachers_facts(made, kb), RuleSources(files, "", MatchSettings(), unsafe=False))


def kb_questions(theory: Theory, texts: Iterable[str], count: int, seed: int) -> list[Question]:
    """At most `count`, about the words of `texts` where possible. No wrong choice can be proved."""
    chance = random.Random(seed)
    facts = _nearest_facts(theory.kb, set().union(*map(_words, texts)), count, chance)
    by_relation = defaultdict[str, list[_Fact]](list)
    for fact in facts:
        by_relation[fact.relation].append(fact)
    chainer, questions = ColumnChainer(theory), []
    for relation, own in by_relation.items():
        name = _CHAINED.get(relation, relation)
        proved = _proved(chainer, name if Predicate(name, 2) in theory.program.definitions else relation, own)
        for fact in own:
            true = proved[fact.node]
            derived = [tail for tail in true if theory.kb.find(relation, fact.head, tail) is None]
            right = max(derived, key=true.__getitem__) if derived and chance.random() < _PROVED_SHARE else fact.tail
            others = chance.sample(own, min(len(own), _LOOKED_AT))
            if wrong := _wrong_choices([other.tail for other in others], right, true):
                choices = chance.sample([right, *wrong], len(wrong) + 1)
                questions.append(worded(relation, fact.head, choices, choices.index(right), chance))
    if not questions:
        raise InputError("no question could be made from the knowledge base: it needs two unlike facts of a relation")
    return questions


def _nearest_facts(kb: KnowledgeBase, vocabulary: set[str], count: int, chance: random.Random) -> list[_Fact]:
    """Of a random sample, those with the fewest words that are not in the vocabulary."""
    ranges = [np.arange(rows.start, rows.stop) for name, rows in kb.relations.items() if is_worded(name)]
    rows = np.concatenate([np.empty(0, int), *ranges])
    rows = rows[chance.sample(range(len(rows)), min(len(rows), _LOOKED_AT * count))]
    columns = map(kb.relation_of, rows.tolist()), kb.heads[rows].tolist()
    facts = map(_Fact, *columns, kb.symbols.texts(kb.heads[rows]), kb.symbols.texts(kb.tails[rows]))
    usable = [fact for fact in facts if fact.head != fact.tail and len(fact.head + fact.tail) <= _LONGEST_TEXT]
    return sorted(usable, key=lambda fact: len(_words(f"{fact.head} {fact.tail}") - vocabulary))[:count]


def _proved(chainer: ColumnChainer, name: str, facts: Sequence[_Fact]) -> dict[int, dict[str, float]]:
    """For each head, the score of each tail."""
    lefts, rights, _, scores = chainer.proved(name, np.unique(np.array([fact.node for fact in facts], np.int32)))
    found = defaultdict[int, dict[str, float]](dict)
    for left, right, score in zip(lefts.tolist(), rights.tolist(), scores.tolist(), strict=True):
        if score > 0:
            found[left][str(chainer.graph.constants.term(right))[:_LONGEST_TEXT]] = score
    return found


def _wrong_choices(candidates: Sequence[str], right: str, true: dict[str, float]) -> list[str]:
    unlike = [tail for tail in dict.fromkeys(candidates) if tail != right and not _words(tail) & _words(right)]
    return [tail for tail in unlike if tail not in true][:_WRONG_CHOICES]


def _words(text: str) -> set[str]:
    """Without the shortest, which say little, and without ATOMIC's placeholders."""
    return set(re.findall(r"\b(?!person[xyz])[^\W_]{4,}", text.casefold()))
