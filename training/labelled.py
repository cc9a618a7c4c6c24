"""The model-labelled pairs, and their division into training and test pairs.

`written.tsv` holds pairs that a language model wrote. `sampled.tsv` holds its labels for pairs that `sample_pairs.py`
drew from public data, which are named by digests. Pairs labelled `?`, as garbled or arguable, are left out.
"""

from typing import NamedTuple

from sources import LABELS, digest, knowledge_base, social_texts

TEST_SHARE = 0.3


class Labelled(NamedTuple):
    kind: str
    same: bool
    left: str
    right: str


def labelled_pairs(wordnet, arguments):
    texts = [*wordnet.words, *social_texts("context", arguments)]
    for kb in (knowledge_base(name, arguments) for name in ("conceptnet", "atomic")):
        texts += kb.symbols.texts(range(len(kb.symbols)))
    known = {digest(text): text for text in texts}
    sampled = [pair._replace(left=known[pair.left], right=known[pair.right]) for pair in _read("sampled.tsv")]
    return list({frozenset(pair[2:]): pair for pair in sampled + _read("written.tsv")}.values())


def split(pairs):
    """Training and test pairs. A training pair that shares a phrase with a test pair is dropped."""
    test = [pair for pair in pairs if int(digest("\t".join(sorted(pair[2:]))), 16) % 100 < 100 * TEST_SHARE]
    return apart_from(test, pairs), test


def apart_from(others, pairs):
    phrases = {text.casefold() for pair in others for text in pair[2:]}
    return [pair for pair in pairs if phrases.isdisjoint(text.casefold() for text in pair[2:])]


def _read(name):
    rows = [line.split("\t") for line in (LABELS / name).read_text("utf-8").splitlines()[1:]]
    return [Labelled(kind, same == "1", left, right) for kind, same, left, right in rows if same != "?"]
