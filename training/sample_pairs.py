"""Print pairs to label: phrases with one of their nearest neighbours, as queries meet them, or linked words."""

import random
import re
from collections import Counter

import numpy as np
from sources import argument_parser, digest, knowledge_base, social_texts
from word_pairs import cached_word_pairs
from wordnet import WordNet

from pyreason.matching.grammar import FUNCTION_WORDS
from pyreason.matching.lexicon import shipped_lexicon
from pyreason.matching.links import Relation, shipped_links
from pyreason.matching.neighbours import NeighbourTable
from pyreason.matching.settings import MatchSettings
from pyreason.matching.vocabulary import Vocabulary

# Synonyms are rare among linked words, so they are drawn more often.
SHARES = {Relation.SYNONYM: 0.45, Relation.SIMILAR: 0.22, Relation.NARROWER: 0.17, Relation.SIBLING: 0.1}


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("source", choices=["events", "tails", "stories", "concepts", "words", "doubtful", "alike"])
    parser.add_argument("count", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--accepted", action="store_true", help="draw neighbours that the shipped matcher may accept")
    arguments = parser.parse_args()
    sample = {"words": linked_words, "doubtful": doubtful_words, "alike": alike_words}.get(
        arguments.source, neighbouring_phrases
    )
    for left, right in sample(arguments, random.Random(arguments.seed)):
        print(
            "accepted" if arguments.accepted else arguments.source, digest(left), digest(right), left, right, sep="\t"
        )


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
    table = NeighbourTable(kb, MatchSettings())
    vocabulary = Vocabulary(table.resources, [])
    for anchor in anchors:
        near = vocabulary.texts(vocabulary.nearest([anchor], 30, ids.astype(np.int32))[1])
        different = [text for text in near if letters(text) != letters(anchor)]
        if arguments.accepted:
            verdicts = table.verdicts([(anchor, text) for text in different[:18]])
            likely = [text for text, verdict in zip(different, verdicts, strict=False) if 0.4 < verdict.score < 0.92]
            yield from ((anchor, text) for text in chance.sample(likely, min(len(likely), 2)))
        else:
            yield anchor, chance.choice(different[: {"stories": 1, "events": 2}.get(arguments.source, 5)])


def linked_words(arguments, chance):
    wordnet = WordNet(arguments.wordnet)
    pairs, kb = cached_word_pairs(wordnet, arguments.work), knowledge_base("conceptnet", arguments)
    uses = np.append(np.bincount(np.concatenate([kb.heads, kb.tails])), 0)[kb.symbols.find_all(wordnet.words)]
    first, second = pairs["first"], pairs["second"]
    weights = np.minimum(np.minimum(uses[first], uses[second]), 12) ** 2 + 1.0
    weights *= pairs["features"][:, 0].clip(0.01) ** 2
    rows, kinds = [], np.where(pairs["kinds"] == Relation.RELATED, Relation.SIMILAR, pairs["kinds"])
    for relation, share in (SHARES | {Relation.DERIVED: 1 - sum(SHARES.values())}).items():
        chances = weights * (kinds == relation)
        size = round(share * arguments.count)
        rows += (
            np.random.default_rng(arguments.seed)
            .choice(len(first), size, replace=False, p=chances / chances.sum())
            .tolist()
        )
    chance.shuffle(rows)
    return [(wordnet.words[first[row]], wordnet.words[second[row]]) for row in rows]


def doubtful_words(arguments, _):
    """The commonest pairs of which the shipped table of links is unsure."""
    lexicon, links, uses = shipped_lexicon(), shipped_links(), Counter()
    for kb in (knowledge_base(name, arguments) for name in ("conceptnet", "atomic")):
        counts = np.bincount(np.concatenate([kb.heads, kb.tails])).tolist()
        for text, count in zip(kb.symbols.texts(range(len(counts))), counts, strict=True):
            for word in {text.lower(), *text.lower().split()} - FUNCTION_WORDS:
                uses[word] += count**0.5
    pairs, words, worth = dict(np.load(arguments.work / "word_pairs.npz")), list(lexicon.numbers), {}
    for first, second in zip(pairs["first"].tolist(), pairs["second"].tolist(), strict=True):
        one, other = words[first], words[second]
        if min(uses[one], uses[other]) >= 4:
            score, relation = links.between(lexicon.word(one), lexicon.word(other))
            if relation is not Relation.INFLECTED:
                rarer = min(uses[one], uses[other], 400)
                worth[one, other] = score * (1 - score) * rarer**0.3 * min(max(uses[one], uses[other]), 400) ** 0.1
    return sorted(worth, key=worth.get, reverse=True)[: arguments.count]


def alike_words(arguments, chance):
    """Everyday words that the shipped table links, though WordNet does not call them synonyms."""
    lexicon, links, pairs = shipped_lexicon(), shipped_links(), dict(np.load(arguments.work / "word_pairs.npz"))
    first, second, words = pairs["first"], pairs["second"], list(lexicon.numbers)
    kept = pairs["is_everyday"][first] & pairs["is_everyday"][second] & (pairs["kinds"] > Relation.DERIVED)
    found = [(words[one], words[other]) for one, other in zip(first[kept], second[kept], strict=True)]
    linked = {pair: links.between(*map(lexicon.word, pair)) for pair in found}
    likely = [pair for pair, link in linked.items() if link.score > 0.45 and link.relation is not Relation.INFLECTED]
    return chance.sample(likely, arguments.count)


def letters(text):
    return re.sub(r"\W", "", text.lower())


if __name__ == "__main__":
    main()
