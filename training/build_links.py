"""Write the table that `pyreason.matching.links` reads: pairs of words, and how likely each pair means the same."""

import numpy as np
from labelled import labelled_pairs, split
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sources import argument_parser
from word_pairs import RARE, cached_word_pairs
from wordnet import WordNet, plain

from pyreason.matching.links import LEAST_SCORE, LINKS_FILE, Relation


def main():
    arguments = argument_parser(__doc__).parse_args()
    wordnet = WordNet(arguments.wordnet)
    pairs = cached_word_pairs(wordnet, arguments.work)
    rows, labels = labelled_rows(split(labelled_pairs(wordnet, arguments))[0], pairs, wordnet)
    model, features = classifier(pairs["names"]), pairs["features"]
    scores = model.fit(features[rows], labels).predict_proba(features)[:, 1]
    # A labelled pair is scored as if unseen, or the network would learn to trust links too much.
    folds = StratifiedKFold(8, shuffle=True, random_state=0)
    scores[rows] = cross_val_predict(model, features[rows], labels, cv=folds, method="predict_proba")[:, 1]
    print(f"{len(rows):,} labelled pairs of words, cross-validated AUC {roc_auc_score(labels, scores[rows]):.3f}")
    write(pairs, scores, len(wordnet.words))


def labelled_rows(labelled, pairs, wordnet):
    numbers = {word: number for number, word in enumerate(wordnet.words)}
    rows = {ends: row for row, ends in enumerate(zip(pairs["first"].tolist(), pairs["second"].tolist(), strict=True))}
    ends = {tuple(sorted(numbers.get(plain(text), -1) for text in pair[2:])): pair.same for pair in labelled}
    found = {rows[key]: same for key, same in ends.items() if key in rows}
    return np.array(list(found)), np.array(list(found.values()))


def classifier(names):
    signs = [{"+": 1, "-": -1}.get(name[0], 0) for name in names]
    trees = HistGradientBoostingClassifier(
        learning_rate=0.04, max_iter=200, max_depth=4, max_features=0.3, monotonic_cst=signs, random_state=0
    )
    linear = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=1000))
    return VotingClassifier([("trees", trees), ("linear", linear)], voting="soft")


def write(pairs, scores, word_count):
    """Unlikely pairs are kept only where they explain a refusal: opposites, and everyday siblings."""
    first, second, kinds = pairs["first"], pairs["second"], pairs["kinds"]
    scores[kinds == Relation.OPPOSITE] = 0
    is_everyday = np.maximum(pairs["rarity"][first], pairs["rarity"][second]) < RARE
    kept = (scores >= LEAST_SCORE) | (kinds == Relation.OPPOSITE) | (is_everyday & (kinds == Relation.SIBLING))
    np.savez_compressed(
        LINKS_FILE,
        counts=np.bincount(first[kept], minlength=word_count).astype(np.uint16),
        # Planes of bytes compress far better than whole numbers do.
        partners=second[kept].astype("<u4").view(np.uint8).reshape(-1, 4).T.copy(),
        scores=(np.rint(scores[kept] * 50) * 2).astype(np.uint8),
        relations=kinds[kept],
    )
    print(f"{kept.sum():,} of {len(kept):,} pairs kept, in {LINKS_FILE.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
