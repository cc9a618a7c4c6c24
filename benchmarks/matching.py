"""Weak queries: cold against loading sentence-transformers, warm against plain cosine, and the index's recall."""

import random
import statistics
import sys
import time

import faiss
import numpy as np
from inputs import atomic_kb, conceptnet_kb
from measuring import PYREASON, parse_arguments, report, run_command

from pyreason import MatchSettings, Reasoner
from pyreason.kb.store import KnowledgeBase
from pyreason.language.terms import Compound, Var
from pyreason.matching.resources import Resources
from pyreason.matching.settings import DEFAULT_ENCODER
from pyreason.matching.vectors import cosines, unit_length
from pyreason.matching.vocabulary import Vocabulary

QUERIES = 400
NEAREST = 10
LOAD_MODEL = f"from sentence_transformers import SentenceTransformer; SentenceTransformer({DEFAULT_ENCODER!r})"


def main():
    arguments = parse_arguments(__doc__)
    folders = {"x_want": atomic_kb(arguments), "is_a": conceptnet_kb(arguments)}
    for relation, folder in folders.items():
        run_command(PYREASON, "kb", "embed", "--kb", folder)
        kb = KnowledgeBase.open(folder)
        heads = np.unique(kb.heads[[kb.relation_of(row) == relation for row in range(len(kb))]])
        phrases = [reworded(text) for text in random.Random(0).sample(kb.symbols.texts(heads), QUERIES)]
        warm(folder, relation, phrases)
        recall(kb, phrases, "all nodes", np.arange(len(kb.symbols), dtype=np.int32))
        recall(kb, phrases, f"heads of {relation}", heads.astype(np.int32))
    ours = run_command(PYREASON, "ask", "x_want(~'Alex thanks Jesse', X)", "--kb", folders["x_want"], repeats=5)
    peer = run_command(sys.executable, "-c", LOAD_MODEL, repeats=3)
    report("a cold weak query", ours.seconds, "loading sentence-transformers", peer.seconds)


def reworded(text):
    """A phrase that the knowledge base does not have."""
    return text.replace("PersonX", "Alex").replace("PersonY", "Jesse") if "PersonX" in text else f"the {text}"


def warm(folder, relation, phrases):
    """Each phrase is new to each reasoner. They take turns, so that both meet the same load."""
    times = {matcher: [] for matcher in ("calibrated", "cosine")}
    reasoners = {matcher: Reasoner(kb=folder, matching=MatchSettings(matcher=matcher)) for matcher in times}
    for number, phrase in enumerate(phrases):
        goal = Compound(relation, (Compound("~", (phrase,)), Var("X")))
        for matcher in sorted(times, reverse=number % 2):
            start = time.perf_counter()
            list(reasoners[matcher].ask(goal, limit=10))
            times[matcher].append(time.perf_counter() - start)
    for name, average in (("median", statistics.median), ("mean", statistics.mean)):
        ours, plain = (1000 * average(found[20:]) for found in times.values())
        print(f"a warm {relation} query, {name}: calibrated {ours:.2f} ms, cosine {plain:.2f} ms, {ours / plain:.2f}x")


def recall(kb, phrases, name, among):
    """The share of the nearest nodes that are as near as an exhaustive search's last."""
    resources = Resources(kb, MatchSettings())
    queries, vectors = resources.encoder.encode(phrases), resources.embeddings.vectors[among]
    exact = faiss.knn(unit_length(queries), unit_length(vectors), NEAREST, faiss.METRIC_INNER_PRODUCT)[1]
    least = cosines(queries[:, None], vectors[exact]).min(axis=1)
    new = np.flatnonzero([kb.symbols.find(phrase) is None for phrase in phrases])
    places, _, found = Vocabulary(resources, []).nearest([phrases[place] for place in new], NEAREST, among)
    share = (found >= least[new][places]).sum() / NEAREST / len(new)
    print(f"recall at {NEAREST} among {len(among):,} {name}: {share:.3f}")


if __name__ == "__main__":
    main()
