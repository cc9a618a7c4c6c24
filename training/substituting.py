"""More training pairs: labelled pairs of words, put into phrases of the knowledge bases.

Shared words raise the cosine of any two phrases, and these pairs show the network how little that means.
"""

import random
from collections import defaultdict

from labelled import Labelled
from sources import knowledge_base

from pyreason.matching.lexicon import shipped_lexicon

SIZE = 3000


def in_phrases(pairs, arguments):
    chance, lexicon, holders = random.Random(0), shipped_lexicon(), defaultdict(list)
    for kb in (knowledge_base(name, arguments) for name in ("conceptnet", "atomic")):
        for text in kb.symbols.texts(range(len(kb.symbols))):
            if 2 <= len(words := text.split()) <= 6 and text not in lexicon.numbers:
                for word in words:
                    holders[word].append(words)
    made = []
    for _, same, *ends in (pair for pair in pairs if pair.kind not in ("doubtful", "alike")):
        old, new = chance.sample(ends, 2)
        if old in holders and new in lexicon.numbers and lexicon.word(old).parts[:1] == lexicon.word(new).parts[:1]:
            words = chance.choice(holders[old])
            texts = " ".join(words), " ".join(new if word == old else word for word in words)
            if new not in words:
                made.append(Labelled("substituted", same, *texts))
    return chance.sample(made, min(SIZE, len(made)))
