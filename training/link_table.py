"""The table that `pyreason.matching.links` reads: pairs of words, and how likely each pair means the same."""

import numpy as np
from guessing import GUESSES, guessed_relations
from labelled import weights_of
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import StandardScaler
from word_pairs import cached_word_pairs
from wordnet import plain

from pyreason.matching.links import LEAST_SCORE, LINKS_FILE, Relation

CONTRASTS = {"antonym": Relation.OPPOSITE, "sibling": Relation.SIBLING}
LABEL_WEIGHT = 0.8
LEAST_CONTRAST = 0.85


class LinkTable:
    """`scores` treat each labelled pair as unseen, or the network would learn to trust links too much."""

    def __init__(self, wordnet, labelled, work):
        self.words, self.pairs = wordnet.words, cached_word_pairs(wordnet, work)
        self.guesses = guessed_relations(self.pairs, self.words, work)
        self.labelled = labelled_rows(labelled, self.pairs, wordnet)
        self.rows, self.labels = np.array(list(self.labelled)), np.array([pair.same for pair in self.labelled.values()])
        weighted = {"sample_weight": weights_of(self.labelled.values())}
        model, features = (
            classifier([*self.pairs["names"], *GUESSES]),
            StandardScaler().fit_transform(np.hstack([self.pairs["features"], self.guesses])),
        )
        self.scores = model.fit(features[self.rows], self.labels, **weighted).predict_proba(features)[:, 1]
        folds = StratifiedKFold(8, shuffle=True, random_state=0)
        unseen = cross_val_predict(
            model, features[self.rows], self.labels, cv=folds, params=weighted, method="predict_proba"
        )
        self.scores[self.rows] = unseen[:, 1]
        print(f"{len(self.rows):,} pairs of words, cross-validated AUC {roc_auc_score(self.labels, unseen[:, 1]):.3f}")

    def take_in_labels(self):
        self.scores[self.rows] += LABEL_WEIGHT * (self.labels - self.scores[self.rows])
        for row, pair in self.labelled.items():
            if pair.kind in CONTRASTS:
                self.scores[row], self.pairs["kinds"][row] = 0, CONTRASTS[pair.kind]

    def write(self):
        """Unlikely pairs are kept only where they speak against a match: opposites, and everyday siblings."""
        first, second, kinds = self.pairs["first"], self.pairs["second"], self.pairs["kinds"].copy()
        is_likely, contrast = self.scores >= LEAST_SCORE, self.guesses[:, 1:].sum(axis=1)
        kinds[(kinds == Relation.OPPOSITE) & (self.scores > 0.7)] = Relation.SIMILAR
        kinds[(kinds == Relation.RELATED) & ~is_likely & (contrast > LEAST_CONTRAST)] = Relation.SIBLING
        is_everyday = self.pairs["is_everyday"][first] & self.pairs["is_everyday"][second]
        kept = is_likely | (kinds == Relation.OPPOSITE) | (is_everyday & (kinds == Relation.SIBLING))
        scores = self.scores * (is_likely & (kinds != Relation.OPPOSITE))
        np.savez_compressed(
            LINKS_FILE,
            counts=np.bincount(first[kept], minlength=len(self.words)).astype(np.uint16),
            # Planes of bytes compress far better than whole numbers do.
            partners=second[kept].astype("<u4").view(np.uint8).reshape(-1, 4).T.copy(),
            scores=(np.rint(scores[kept] * 50) * 2).astype(np.uint8),
            relations=kinds[kept],
        )
        print(f"{kept.sum():,} of {len(kept):,} pairs kept, in {LINKS_FILE.stat().st_size:,} bytes")


def labelled_rows(labelled, pairs, wordnet):
    numbers = {word: number for number, word in enumerate(wordnet.words)}
    rows = {ends: row for row, ends in enumerate(zip(pairs["first"].tolist(), pairs["second"].tolist(), strict=True))}
    ends = {tuple(sorted(numbers.get(plain(text), -1) for text in pair[2:])): pair for pair in labelled}
    return {rows[key]: pair for key, pair in ends.items() if key in rows}


def classifier(names):
    signs = [{"+": 1, "-": -1}.get(name[0], 0) for name in names]
    trees = HistGradientBoostingClassifier(
        learning_rate=0.04, max_iter=350, max_depth=4, max_features=0.3, monotonic_cst=signs, random_state=0
    )
    linear = LogisticRegression(C=0.1, max_iter=1000)
    return VotingClassifier([("trees", trees), ("linear", linear)], voting="soft")
