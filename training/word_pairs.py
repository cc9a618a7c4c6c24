"""Pairs of words that may mean the same, and what WordNet and two encoders say of each."""

import re

import faiss
import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sources import cached_vectors
from tokenizers import Tokenizer

from pyreason.matching.lexicon import shipped_lexicon
from pyreason.matching.links import Relation
from pyreason.matching.settings import DEFAULT_ENCODER
from pyreason.matching.vectors import cosines, unit_length

SECOND_ENCODER = "sentence-transformers/all-mpnet-base-v2"
NEAREST = 15
# A word's rarity is its place in the encoder's vocabulary, or this.
RARE = 40_000


class WordPairs:
    """Words are numbered as in the lexicon. `first` is below `second` in every pair."""

    def __init__(self, wordnet, work):
        self.wordnet, self.numbers = wordnet, {word: number for number, word in enumerate(wordnet.words)}
        self.vectors = cached_vectors(wordnet.words, work)
        self.definitions = unit_length(cached_vectors([synset.definition for synset in wordnet.synsets], work))
        self.uses = np.array([sum(wordnet.counts[word, s] for s in wordnet.senses[word]) for word in wordnet.words])
        vocabulary = Tokenizer.from_pretrained(DEFAULT_ENCODER).get_vocab()
        self.rarity = np.array([vocabulary.get(word, RARE) for word in wordnet.words])
        self.is_everyday = (self.uses > 0) | (self.rarity < RARE)
        everyday = [word for word, kept in zip(wordnet.words, self.is_everyday, strict=True) if kept]
        self.second_vectors = np.ones((len(wordnet.words), 768), np.int8)
        self.second_vectors[self.is_everyday] = cached_vectors(everyday, work, SECOND_ENCODER)
        self.shares = self._sense_shares()
        self.members = (self.shares[0] > 0).astype(np.float32)
        self.relations = self._synset_relations()
        self.opposites, self.derived = self._word_relation("!"), self._word_relation("+", "\\", "<")
        self.first, self.second = self._candidates()

    def kinds(self):
        """The relation to name for each pair."""
        likely = self.shares[1]
        strength = {name: self._between(likely @ relation, likely) for name, relation in self.relations.items()}
        synonyms, opposites = strength["same"], self._at(self.opposites) > 0
        similar = strength["similar"] + strength["see also"] + strength["verb group"]
        choices = {
            Relation.OPPOSITE: opposites | (strength["opposite"] > 0.05 + 2 * (synonyms + similar)),
            Relation.SYNONYM: synonyms > 0,
            Relation.DERIVED: self._at(self.derived) > 0,
            Relation.SIMILAR: similar > 0,
            Relation.NARROWER: strength["kind"] > 0,
            Relation.SIBLING: strength["sibling"] + strength["cousin"] > 0,
        }
        return np.select(list(choices.values()), list(choices), Relation.RELATED).astype(np.uint8)

    def features(self):
        """Columns by name. Those that start with `+` can only speak for sameness, and those with `-` against it."""
        first, second, columns = self.first, self.second, {}

        def both_ways(name, one, other):
            columns[f"{name} least"], columns[f"{name} most"] = np.minimum(one, other), np.maximum(one, other)

        def crossed(name, left, right):
            both_ways(name, self._between(left, right), self._between(right, left))

        for name, vectors in (("+cosine", self.vectors), ("+second cosine", self.second_vectors)):
            columns[name] = _in_blocks(lambda a, b, v=vectors: cosines(v[a], v[b]), first, second)
        is_rare = ~(self.is_everyday[first] & self.is_everyday[second])
        columns["+second cosine"][is_rare] = columns["+cosine"][is_rare]
        # Synonyms stand out from a word's other neighbours, while all weekdays are about as near to each other.
        for name in ("+cosine", "+second cosine"):
            crowd = _fifth_highest(columns[name], first, second)
            both_ways(f"{name} above the crowd", columns[name] - crowd[first], columns[name] - crowd[second])
        for number, shares in enumerate(self.shares):
            for name, relation in self.relations.items():
                sign = {"opposite": "-", "sibling": "", "cousin": ""}.get(name, "+")
                columns[f"{sign}{name} {number}"] = self._between(shares @ relation, shares) ** 0.5
            crossed(f"+shared sense {number}", shares, self.members)
        likely, defining = self.shares[1], self._defining_words()
        crossed("+defines", likely @ defining, sparse.identity(len(self.uses), np.float32, "csr"))
        meanings = likely @ self.definitions
        meanings /= np.linalg.norm(meanings, axis=1, keepdims=True)
        columns["+definitions"] = _in_blocks(lambda a, b: np.vecdot(meanings[a], meanings[b]), first, second)
        near = sum(self.relations[name] for name in ("same", "similar", "see also", "verb group"))
        for name, relation in (("thesaurus", near), ("wide thesaurus", near + self.relations["kind"] / 2)):
            entries = normalize(likely @ relation @ self.shares[2].T)
            columns[f"+{name}"] = self._between(entries, entries) ** 0.5
        columns["+shared defining words"] = self._between(*[TfidfTransformer().fit_transform(likely @ defining)] * 2)
        words = unit_length(self.vectors)

        def fit(a, b):
            return np.vecdot(words[a], meanings[b])

        both_ways("+fits definition", _in_blocks(fit, first, second), _in_blocks(fit, second, first))
        parts = likely @ _matrix(
            [(s.number, "nvar".index(s.part), 1) for s in self.wordnet.synsets], (likely.shape[1], 4)
        )
        for place, part in enumerate("nvar"):
            columns[f"both {part}"] = np.minimum(*(parts[:, place].toarray().ravel()[side] for side in (first, second)))
        columns["-antonyms"], columns["+derived"] = self._at(self.opposites), self._at(self.derived)
        narrower = np.log1p(likely @ np.array([len(synset.linked("~")) for synset in self.wordnet.synsets]))
        lengths = np.array([word.count(" ") for word in self.wordnet.words])
        measures = {"uses": np.log1p(self.uses), "rarity": np.log(self.rarity), "narrower": narrower, "spaces": lengths}
        for name, values in (measures | {"senses": np.log(self.members.sum(axis=1).A1)}).items():
            both_ways(name, values[first], values[second])
        texts = [(self.wordnet.words[a], self.wordnet.words[b]) for a, b in zip(first, second, strict=True)]
        columns["shared letters"] = np.array([_shared_letters(a, b) for a, b in texts])
        columns["shared word"] = np.array([bool({*a.split()} & {*b.split()}) for a, b in texts])
        return {name: values.astype(np.float32) for name, values in columns.items()}

    def _sense_shares(self):
        """Three guesses at how often a word has each sense: by tagged uses; also by its vector; and so within a part
        of speech."""
        entries, words = ([], [], []), unit_length(self.vectors)
        for number, word in enumerate(self.wordnet.words):
            senses = self.wordnet.senses[word]
            parts = np.array([ord(synset.part) for synset in senses])
            same_part = parts[:, None] == parts
            counted = np.array([self.wordnet.counts[word, s] for s in senses]) + 1 / np.tril(same_part).sum(axis=1)
            fitted = counted**0.6 * np.exp(6 * self.definitions[[s.number for s in senses]] @ words[number])
            guesses = (counted / counted.sum(), fitted / fitted.sum(), fitted / (same_part * fitted).max(axis=1))
            for found, shares in zip(entries, guesses, strict=True):
                found += zip([number] * len(senses), [s.number for s in senses], shares.tolist(), strict=True)
        return [_matrix(found, (len(words), len(self.definitions))) for found in entries]

    def _synset_relations(self):
        size = len(self.wordnet.synsets)

        def pointers(*symbols):
            found = {(s.number, target.number, 1) for s in self.wordnet.synsets for target in s.linked(*symbols)}
            return _matrix(sorted(found), (size, size))

        same, similar, opposite, broader = sparse.identity(size, np.float32, "csr"), *map(pointers, "&!@")
        few = sparse.diags((broader.sum(axis=0).A1 <= 150).astype(np.float32))
        return {
            "same": same,
            "similar": similar,
            "see also": pointers("^").maximum(pointers("^").T),
            "verb group": pointers("$"),
            "kind": broader + broader.T,
            "sibling": broader @ few @ broader.T,
            "cousin": similar @ similar,
            "opposite": (same + similar) @ opposite @ (same + similar),
        }

    def _word_relation(self, *symbols):
        found = {
            (self.numbers[source], self.numbers[target], 1)
            for synset in self.wordnet.synsets
            for symbol, _, source, target in synset.pointers
            if symbol in symbols and source
        }
        matrix = _matrix(sorted(found), (len(self.numbers),) * 2)
        return matrix.maximum(matrix.T)

    def _defining_words(self):
        """For each synset, the words of its definition: early ones, and those of short definitions, count more."""
        lexicon, entries = shipped_lexicon(), []
        for synset in self.wordnet.synsets:
            words = re.findall(r"[a-z]+", re.sub(r"\(.*?\)", "", synset.definition.lower()))
            for place, word in enumerate(words):
                if (lemma := next(iter(lexicon.word(word).lemmas))) in self.numbers:
                    entries.append((synset.number, self.numbers[lemma], ((place + 1) * len(words)) ** -0.3))
        return _matrix(entries, (len(self.wordnet.synsets), len(self.numbers)))

    def _candidates(self):
        near = sum(self.relations[name] for name in ("similar", "see also", "verb group", "kind", "opposite"))
        related = sparse.triu(self.members @ near @ self.members.T, 1).tocoo()
        closeness = _in_blocks(lambda a, b: cosines(self.vectors[a], self.vectors[b]), related.row, related.col)
        is_close = closeness > np.where(np.minimum(self.uses[related.row], self.uses[related.col]) > 1, 0.1, 0.35)
        listed = sparse.triu(self.members @ self.members.T + self.opposites + self.derived, 1).tocoo()
        everyday = np.flatnonzero(self.is_everyday)
        pairs = [(related.row[is_close], related.col[is_close]), (listed.row, listed.col)]
        for vectors in (self.vectors, self.second_vectors):
            directions = unit_length(vectors[everyday])
            nearest = faiss.knn(directions, directions, NEAREST + 1, faiss.METRIC_INNER_PRODUCT)[1]
            pairs.append((everyday.repeat(NEAREST + 1), everyday[nearest].ravel()))
        one, other = (np.concatenate(side).astype(np.int64) for side in zip(*pairs, strict=True))
        keys = np.unique((np.minimum(one, other) << 32 | np.maximum(one, other))[one != other])
        return keys >> 32, keys & 0xFFFFFFFF

    def _between(self, left, right):
        left, right = left.tocsr(), right.tocsr()
        return _in_blocks(lambda a, b: left[a].multiply(right[b]).sum(axis=1).A1, self.first, self.second)

    def _at(self, matrix):
        return matrix.tocsr()[self.first, self.second].A1


def _matrix(entries, shape):
    rows, columns, values = zip(*entries, strict=True)
    return sparse.csr_matrix((values, (rows, columns)), shape, np.float32)


def _in_blocks(function, first, second, size=50_000):
    return np.concatenate(
        [function(first[at : at + size], second[at : at + size]) for at in range(0, len(first), size)]
    )


def _fifth_highest(values, first, second):
    """For each word, among the values of its pairs."""
    words, values = np.concatenate([first, second]), np.tile(values, 2)
    order = np.lexsort((-values, words))
    words, values = words[order], values[order]
    is_fifth = np.arange(len(words)) - words.searchsorted(words) == 4
    found = np.full(words[-1] + 1, 0.3)
    found[words[is_fifth]] = values[is_fifth]
    return found


def _shared_letters(one, other):
    first, second = ({text[at : at + 2] for at in range(len(text) - 1)} for text in (f" {one} ", f" {other} "))
    return len(first & second) / len(first | second)


def cached_word_pairs(wordnet, work):
    """The arrays `first`, `second`, `kinds`, `is_everyday`, `names` and `features`."""
    file = work / "word_pairs.npz"
    if not file.exists():
        pairs = WordPairs(wordnet, work)
        columns = pairs.features()
        described = {"kinds": pairs.kinds(), "names": list(columns), "features": np.column_stack([*columns.values()])}
        np.savez(file, first=pairs.first, second=pairs.second, is_everyday=pairs.is_everyday, **described)
    return dict(np.load(file))
