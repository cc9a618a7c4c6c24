"""Test pairs whose labels follow from WordNet, ConceptNet and ATOMIC themselves."""

import random
import re

import numpy as np
from labelled import Labelled
from sources import knowledge_base

from pyreason.matching.lexicon import shipped_lexicon

NAMES = ["Alice", "Bruno", "Casey", "Dmitri", "Emma", "Farid", "Grace", "Hugo", "Ingrid", "Jordan", "Keiko", "Liam"]


def derived_pairs(wordnet, arguments):
    """Each kind's pairs in a random order."""
    chance = random.Random(0)
    conceptnet, atomic = (knowledge_base(name, arguments) for name in ("conceptnet", "atomic"))
    for pairs in (_of_wordnet(wordnet, chance), _of_conceptnet(conceptnet), _of_atomic(atomic, chance)):
        found = sorted({pair for pair in pairs if pair.left != pair.right})
        yield from chance.sample(found, len(found))


def _of_wordnet(wordnet, chance):
    """A word stands for its commonest sense only, and must occur in WordNet's tagged texts."""

    def words(synset):
        usual = [w for w in synset.words if max(wordnet.senses[w], key=lambda s: wordnet.counts[w, s]) is synset]
        return [word for word in usual if wordnet.counts[word, synset]]

    for synset in wordnet.synsets:
        if len(own := words(synset)) > 1:
            yield Labelled("WordNet synonyms", True, *chance.sample(own, 2))
        if len(kinds := [found[0] for found in map(words, synset.linked("~")) if found]) > 1:
            yield Labelled("WordNet siblings", False, *chance.sample(kinds, 2))
        for symbol, _, source, target in synset.pointers:
            if symbol == "!" and source < target:
                yield Labelled("WordNet antonyms", False, source, target)


def _of_conceptnet(kb):
    texts, lexicon = kb.symbols.texts(range(len(kb.symbols))), shipped_lexicon()
    for row in range(len(kb)):
        if kb.relation_of(row) == "antonym":
            yield Labelled("ConceptNet antonyms", False, texts[kb.heads[row]], texts[kb.tails[row]])
    known = set(texts)
    for text in texts:
        words = text.split()
        if (bare := re.sub(r"\b(an?|the|your|some) ", "", text)) in known and len(words) > 2:
            yield Labelled("ConceptNet function words", True, text, bare)
        if len(words) == 2 and f"{text}s" in known:
            yield Labelled("ConceptNet plurals", True, text, f"{text}s")
        if len(words) == 2 and all(lexicon.word(word).parts[:1] == "n" and word in known for word in words):
            yield Labelled("ConceptNet compound and its first word", False, text, words[0])


def _of_atomic(kb, chance):
    for text in kb.symbols.texts(np.unique(kb.heads)):
        words = text.split()
        if words[0] != "PersonX" or len(words) < 3 or "PersonZ" in text:
            continue
        first, second = chance.sample(NAMES, 2)
        yield Labelled("ATOMIC with names", True, text, text.replace("PersonX", first).replace("PersonY", second))
        if "PersonY" in words:
            swapped = re.sub("Person[XY]", lambda found: "PersonY" if found[0] == "PersonX" else "PersonX", text)
            yield Labelled("ATOMIC with roles swapped", False, text, swapped)
        yield Labelled("ATOMIC negated", False, text, " ".join([words[0], "never", *words[1:]]))
