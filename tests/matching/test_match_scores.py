import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyreason.kb.store import KnowledgeBase
from pyreason.matching.calibrated import NETWORK_FILE
from pyreason.matching.evidence import FEATURES
from pyreason.matching.names import anonymous, restore_names
from pyreason.matching.neighbours import NeighbourTable
from pyreason.matching.settings import MAX_TEXT_LENGTH, MatchSettings

LABELS = Path(__file__).parents[2] / "training" / "labels"


@pytest.fixture(scope="module")
def table():
    return NeighbourTable(KnowledgeBase.empty(), MatchSettings())


@pytest.mark.parametrize(
    ("left", "right", "reason"),
    [
        ("is safe", "is not safe", "only one is negated"),
        ("passes the exam", "fails the exam", "opposites: fails / passes"),
        ("PersonX passes the exam", "PersonX fails the exam", "opposites: fails / passes"),
        ("Alex thanks Jesse", "Jesse thanks Alex", "the roles are swapped"),
        ("3 apples", "4 apples", "the numbers differ"),
        ("monday", "tuesday", "two of a kind: monday / tuesday"),
        ("PersonX ca n't swim", "PersonX can swim", "only one is negated"),
        ("PersonX hardly sleeps", "PersonX sleeps", "only one is negated"),
        ("Alex thanks Jesse", "Alex thanks Morgan", "the people differ"),
        ("twenty one pears", "twenty two pears", "the numbers differ"),
        ("meet at 9 am", "meet at 9 p.m.", "the numbers differ"),
        ("third floor", "4th floor", "the numbers differ"),
        ("turn the tap on", "turn the tap off", "opposites: ..."),
        ("from home to work", "from work to home", "the roles are swapped"),
        ("eats before running", "runs before eating", "the roles are swapped"),
        ("PersonX helps PersonY", "PersonX is helped by PersonY", "the roles are swapped"),
        ("to love", "to be loved", "only one is passive"),
        ("PersonX stops eating meat", "PersonX eats meat", "only one has: stops"),
        ("all birds fly", "some birds fly", "the words differ: all / some"),
        ("tea and milk", "tea or milk", "the words differ: and / or"),
        ("is a dog", "has a dog", "one is what the other has"),
        ("hot dog", "dog", "only one has: hot"),
        ("vitamin a", "vitamin", "only one has: a"),
        ("!!!", "???", "there are no words to compare"),
        ("dog " * MAX_TEXT_LENGTH, "dogs " * MAX_TEXT_LENGTH, "a text of over 1,000 characters matches only itself"),
    ],
    ids=lambda text: text[:25],
)
def test_refuses_with_the_reason(table, left, right, reason):
    verdict = table.verdict(left, right)
    assert not verdict.unifies
    assert verdict.reason == reason or (reason.endswith("...") and verdict.reason.startswith(reason[:-3]))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("car", "automobile"),
        ("sofa", "couch"),
        ("Sydney got a really good score on the test", "PersonX gets a good score"),
        ("Alex thanks Jesse", "PersonX thanks PersonY"),
        ("Jesse is thanked by Alex", "PersonX thanks PersonY"),
        ("Alex eats pizza", "PersonX eats ___"),
        ("penguins", "penguin"),
        ("ice_cream", "Ice-Cream"),
        ("a dozen roses", "12 roses"),
        ("is not safe", "is unsafe"),
        ("to be cheerful", "cheerful"),
    ],
)
def test_accepts(table, left, right):
    assert table.verdict(left, right).unifies


def test_meets_the_targets_on_held_out_pairs_where_cosine_does_not(table):
    rows = [line.split("\t") for line in (LABELS / "test_written.tsv").read_text("utf-8").splitlines()[1:]]
    same, pairs = np.array([row[1] == "1" for row in rows]), [tuple(row[2:]) for row in rows]
    verdicts = table.verdicts(pairs)
    accepted, scores = np.array([v.unifies for v in verdicts]), np.array([v.score for v in verdicts])
    assert accepted[same].mean() >= 0.75
    assert accepted[~same].mean() <= 0.1
    assert np.abs(np.bincount((scores * 10).astype(int), scores - same)).sum() / len(rows) < 0.1
    plain = NeighbourTable(KnowledgeBase.empty(), MatchSettings(matcher="cosine")).verdicts(pairs)
    assert np.mean([verdict.unifies for verdict in plain], where=~same) > 0.3


WORDS = "PersonX PersonY's Alex Rose ___ not n't a the to by is has her 2 first am dogs eats eaten off hot dog é 犬 ' -"
phrases = st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join) | st.text(max_size=12)


@settings(max_examples=200)
@given(phrases, phrases)
def test_any_two_texts_get_one_score_in_both_directions(table, left, right):
    forward, backward = table.verdicts([(left, right), (right, left)])
    assert forward == backward == table.verdict(left, right)
    assert (forward.score == 1) == (left == right)
    assert forward.score >= 0
    assert forward.reason


def test_the_weights_keep_the_signs_of_their_features():
    network = json.loads(NETWORK_FILE.read_bytes())
    assert (np.array(network["weights"]).T * [*FEATURES.values(), 1, 1] >= 0).all()
    assert min(network["outputs"]) >= 0


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("Alex thanks Jesse", "someone thanks someone else"),
        ("PersonX thanks PersonY", "someone thanks someone else"),
        ("Carol takes Tyler's ___", "someone takes someone else's something"),
        ("Water boils", "Water boils"),
        ("Alex lives in Paris", "someone lives in Paris"),
        ("x ray", "x ray"),
    ],
)
def test_people_are_brought_to_one_form(text, form):
    assert anonymous(text) == form


def test_names_go_back_role_by_role():
    assert restore_names("PersonY hugs PersonX", "Alex thanks Jesse", "PersonX thanks PersonY") == "Jesse hugs Alex"
    assert restore_names("PersonY smiles", "Jesse is thanked by Alex", "PersonX thanks PersonY") == "Jesse smiles"
    assert restore_names("PersonZ waves", "Alex thanks Jesse", "PersonX thanks PersonY") == "PersonZ waves"
