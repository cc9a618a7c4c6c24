"""Print pairs to label: phrases with one of their nearest neighbours, as queries meet them, or linked words."""

import random
import re

import numpy as np
from sources import argument_parser, digest, knowledge_base, social_texts
from word_pairs import cached_word_pairs
from wordnet import WordNet

from pyreason.matching.links import Relation
from pyreason.matching.resources import Resources
from pyreason.matching.settings import MatchSettings
from pyreason.matching.vocabulary import Vocabulary

# Synonyms are rare among linked words, so they are drawn more often.
SHARES = {Relation.SYNONYM: 0.45, Relation.SIMILAR: 0.22, Relation.NARROWER: 0.17, Relation.SIBLING: 0.1}


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("source", choices=["events", "tails", "stories", "concepts", "words"])
    parser.add_argument("count", type=int)
    arguments = parser.parse_args()
    sample = linked_words if arguments.source == "words" else neighbouring_phrases
    for left, right in sample(arguments, random.Random(0)):
        print(arguments.source, digest(left), digest(right), left, right, sep="\t")


def neighbouring_phrases(arguments, chance):
    kb = knowledge_base("conceptnet" if arguments.source == "concepts" else "atomic", arguments)
    uses = np.bincount(np.concatenate([kb.heads, kb.tails]))
    ids = np.unique(kb.heads) if arguments.source in ("events", "stories") else np.flatnonzero(uses >= 2)
    texts = kb.symbols.texts(ids)
    if arguments.source != "concepts":
        kept = [text.startswith("PersonX") != (arguments.source == "tails") for text in texts]
        ids, texts = ids[kept], [text for text, keep in zip(texts, kept, strict=True) if keep]
    if arguments.source == "stories":
        texts = sorted({text for text in social_texts("context", arguments) if len(text.split()) <= 10})
    anchors = chance.sample(texts, arguments.count)
    vocabulary = Vocabulary(Resources(kb, MatchSettings()), [])
    for anchor in anchors:
        near = vocabulary.texts(vocabulary.nearest([anchor], 30, ids.astype(np.int32))[1])
        different = [text for text in near if letters(text) != letters(anchor)]
        yield anchor, chance.choice(different[: {"stories": 1, "events": 2}.get(arguments.source, 5)])


def linked_words(arguments, chance):
    wordnet = WordNet(arguments.wordnet)
    pairs, kb = cached_word_pairs(wordnet, arguments.work), knowledge_base("conceptnet", arguments)
    uses = np.append(np.bincount(np.concatenate([kb.heads, kb.tails])), 0)[kb.symbols.find_all(wordnet.words)]
    first, second = pairs["first"], pairs["second"]
    weights = np.minimum(np.minimum(uses[first], uses[second]), 12) ** 2 + 1.0
    weights *= pairs["features"][:, 0].clip(0.01) ** 2
    rows = []
    for relation, share in (SHARES | {Relation.DERIVED: 1 - sum(SHARES.values())}).items():
        chances = weights * (pairs["kinds"] == relation)
        size = round(share * arguments.count)
        rows += np.random.default_rng(0).choice(len(first), size, replace=False, p=chances / chances.sum()).tolist()
    chance.shuffle(rows)
    return [(wordnet.words[first[row]], wordnet.words[second[row]]) for row in rows]


def letters(text):
    return re.sub(r"\W", "", text.lower())


if __name__ == "__main__":
    main()
