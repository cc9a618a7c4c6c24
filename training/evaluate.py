"""Print how the shipped matcher and plain cosine judge pairs that share no phrase with the training pairs."""

from collections import Counter

import numpy as np
from derived import derived_pairs
from labelled import known_texts, labelled_pairs, phrases_of, training_pairs
from sources import argument_parser
from substituting import in_phrases
from wordnet import WordNet

from pyreason.kb.store import KnowledgeBase
from pyreason.matching.neighbours import NeighbourTable
from pyreason.matching.settings import DEFAULT_ENCODER, MATCHER_NAMES, MatchSettings

DERIVED_OF_A_KIND = 100
BINS = 10


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    arguments = parser.parse_args()
    wordnet = WordNet(arguments.wordnet)
    known = known_texts(wordnet, arguments)
    training = training_pairs(known)
    seen = phrases_of(training + in_phrases(training, arguments))
    tables = [NeighbourTable(KnowledgeBase.empty(), MatchSettings(arguments.encoder, name)) for name in MATCHER_NAMES]
    sets = {name: labelled_pairs(name, known) for name in ("test_sampled", "test_written")}
    sets = {name: unseen(pairs, seen) for name, pairs in sets.items()}
    sets["derived"] = first_of_each_kind(unseen(derived_pairs(wordnet, arguments), seen))
    sets["public data: sampled without stories, and derived"] = [
        pair for pair in sets["test_sampled"] + sets["derived"] if pair.kind != "stories"
    ]
    for name, pairs in sets.items():
        print(f"\n{name}, {len(pairs):,} pairs\n| kind | same | pairs | {' | '.join(MATCHER_NAMES)} |")
        report(pairs, [table.verdicts([pair[2:] for pair in pairs]) for table in tables])


def unseen(pairs, seen):
    return [pair for pair in pairs if seen.isdisjoint(phrases_of([pair]))]


def first_of_each_kind(pairs):
    counts, kept = Counter(), []
    for pair in pairs:
        counts[pair.kind] += 1
        if counts[pair.kind] <= DERIVED_OF_A_KIND:
            kept.append(pair)
    return kept


def report(pairs, verdicts):
    """The share that each matcher accepts."""
    kinds, same = np.array([pair.kind for pair in pairs]), np.array([pair.same for pair in pairs])
    accepted = np.array([[verdict.unifies for verdict in own] for own in verdicts])
    for label in (True, False):
        for kind in [*dict.fromkeys(kinds[same == label]), "all"]:
            rows = (same == label) & ((kinds == kind) | (kind == "all"))
            shares = " | ".join(f"{share:.0%}" for share in accepted[:, rows].mean(axis=1))
            print(f"| {kind} | {'yes' if label else 'no'} | {rows.sum()} | {shares} |")
    errors = [calibration_error(np.array([verdict.score for verdict in own]), same) for own in verdicts]
    print(f"| calibration error | | | {' | '.join(f'{error:.3f}' for error in errors)} |")


def calibration_error(scores, same):
    """The expected calibration error, over bins of equal width."""
    bins = np.minimum((scores * BINS).astype(int), BINS - 1)
    return np.abs(np.bincount(bins, scores - same)).sum() / len(scores)


if __name__ == "__main__":
    main()
