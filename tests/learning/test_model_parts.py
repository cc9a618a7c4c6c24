import numpy as np
import pytest
import torch
from learning_samples import imported, tangle
from scipy.stats import rankdata

from pyreason import Reasoner
from pyreason.learning.contrast import Descent
from pyreason.learning.graph import Edges, Graph, Triples
from pyreason.learning.model.clues import CLUE_COUNT
from pyreason.learning.model.examples import Batch, Example, head_start
from pyreason.learning.model.features import Features, Scaling
from pyreason.learning.model.nearness import Nearness
from pyreason.learning.model.neighbourhoods import _mean_ranks
from pyreason.learning.model.overlap import Overlap
from pyreason.learning.model.ranker import Ranker
from pyreason.learning.model.splits import split_of
from pyreason.learning.model.tensors import one_thread
from pyreason.matching.vectors import cosines


def graph_of(node_count, heads, tails):
    facts = Triples(np.array(heads), np.zeros(len(heads), np.int64), np.array(tails))
    return Graph(node_count, ["p"], facts, np.ones(len(heads)), np.ones(len(heads)))


def random_vectors(count):
    return np.random.default_rng(0).integers(-127, 128, (count, 32)).astype(np.int8)


@pytest.mark.parametrize("is_granted", [True, False])
@one_thread()
def test_the_ranker_does_not_learn_that_a_node_without_facts_is_an_answer(is_granted):
    """Node 1000 has no facts and answers half of the queries. Nodes 0 to 999 have one each, and share the rest."""
    graph = graph_of(1001, range(500), range(500, 1000))
    queries = Edges(np.zeros(2000, np.int64), np.zeros(2000, np.int64), np.arange(2000).clip(max=1000))
    odds = head_start(graph, queries)
    assert odds == pytest.approx(np.log(500), abs=0.01)

    random, is_bare = np.random.default_rng(0), np.arange(20) == 0
    clues = np.tile(is_bare[:, None], CLUE_COUNT).astype(np.float32)
    answers = random.choice(20, 4000, p=np.where(is_bare, 500, 1) / 519).tolist()
    examples = [Example(clues, 0, answer, 0, is_granted * odds * is_bare) for answer in answers]
    torch.manual_seed(0)
    ranker = Ranker(2)
    losses = ranker.losses(examples, random)
    Descent(ranker, 6e-3, 0).run(lambda: losses.pop()(), len(losses), "")
    _, bare, other, *_ = ranker(Batch.of(examples[:1]))[0].tolist()
    assert bare - other == pytest.approx(0 if is_granted else odds, abs=1.5)


def test_a_hidden_fact_leaves_no_trace_in_a_nodes_features():
    views, graph = [random_vectors(6)], graph_of(6, [0, 0, 1, 3], [1, 2, 2, 0])
    features = Features(views, Scaling.of(views), Overlap(list("abcdef")).holding([]), np.zeros(6, np.int64))
    whole, hidden, missing = (
        features.of(np.arange(6), *own).others
        for own in ([graph], [graph, np.array([1])], [graph.keeping(np.array([0, 2, 3]))])
    )
    assert torch.equal(hidden, missing)
    assert not torch.equal(hidden, whole)


def test_tied_facts_share_their_rank_of_trust():
    values = np.random.default_rng(0).integers(9, size=50) / 3
    assert _mean_ranks(values).tolist() == rankdata(values).tolist()


def test_nearest_nodes_are_exact_whatever_was_asked_before():
    vectors, nodes = random_vectors(300), np.arange(300)
    vectors[:, 0] = 127
    expected = np.argsort(-cosines(vectors[:, None], vectors), kind="stable")[:, :6]
    nearness = Nearness(vectors)
    nearness.nearest(nodes[::7], 5)
    assert nearness.nearest(nodes, 5).tolist() == expected.tolist()


@pytest.mark.parametrize("members", [1, 3, 10])
def test_folds_share_no_fact_with_each_other_or_with_validation(tmp_path, members):
    kb = Reasoner(kb=imported(tmp_path, tangle(0, count=60))).kb
    split = split_of(kb, None, None, members, np.random.default_rng(0))
    held = np.concatenate([split.withheld, *split.folds])
    assert len(split.folds) == members and all(map(len, split.folds))
    assert len(set(held)) == len(held) == len(kb) - len(split.without(*split.folds))
    assert len(split.valid.links) and not split.without().holds(split.valid).any()
