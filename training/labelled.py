"""The model-labelled pairs.

A language model wrote and labelled the `written` files. It also labelled the `sampled` files, which `sample_pairs.py`
drew from public data, and which name their phrases by digests. The `test` files were made after training was done.
"""

from typing import NamedTuple

import numpy as np
from sources import LABELS, digest, knowledge_base, social_texts

WEIGHTS = dict.fromkeys(["events", "tails", "stories", "concepts", "words"], 1) | {
    "doubtful": 0.4,
    "alike": 1,
    "accepted": 1.2,
    "substituted": 1,
}
# Scores are probabilities among close pairs of which this share means the same.
TRUE_SHARE = 0.5


class Labelled(NamedTuple):
    kind: str
    same: bool
    left: str
    right: str


def known_texts(wordnet, arguments):
    """The phrases of the public data, by their digests."""
    texts = [*wordnet.words, *social_texts("context", arguments)]
    for kb in (knowledge_base(name, arguments) for name in ("conceptnet", "atomic")):
        texts += kb.symbols.texts(range(len(kb.symbols)))
    return {digest(text): text for text in texts}


def labelled_pairs(name, known):
    rows = [line.split("\t") for line in (LABELS / f"{name}.tsv").read_text("utf-8").splitlines()[1:]]
    text_of = known.__getitem__ if "sampled" in name else str
    return [Labelled(kind, same == "1", text_of(left), text_of(right)) for kind, same, left, right in rows]


def training_pairs(known):
    pairs = labelled_pairs("sampled", known) + labelled_pairs("written", known)
    return list({frozenset(pair[2:]): pair for pair in pairs}.values())


def weights_of(pairs):
    """Written pairs are the clearest cases, and count most."""
    weights, same = np.array([WEIGHTS.get(pair.kind, 2) for pair in pairs], float), np.array([p.same for p in pairs])
    weights *= np.where(same, TRUE_SHARE / weights[same].sum(), (1 - TRUE_SHARE) / weights[~same].sum())
    return weights / weights.mean()


def phrases_of(pairs):
    return {text.casefold() for pair in pairs for text in (pair.left, pair.right)}
