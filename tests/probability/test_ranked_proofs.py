from contextlib import suppress
from math import prod

import brute_force
import pytest
from random_programs import random_program

from pyreason import Reasoner
from pyreason.language.writing import term_text

PROOFS = 12


def shape(step):
    return step.goal, step.clause, *map(shape, step.premises)


def leaves(proof):
    return sorted(term_text(step.goal) for step in proof.steps() if not step.premises)


@pytest.mark.parametrize(
    ("score", "combine", "features"),
    [
        ("product", prod, {"negation", "disjunctions"}),
        ("min", min, {"negation", "disjunctions"}),
        ("prob", prod, set()),
    ],
)
@pytest.mark.parametrize("force_prolog", [False, True])
def test_they_are_the_best_of_all_trees(score, combine, features, force_prolog):
    compared = 0
    for program in (random_program(seed, features) for seed in range(60)):
        rules = brute_force.ground_rules(program)
        scores = brute_force.best_scores(rules, combine)
        reasoner = program.reasoner()
        reasoner._theory.force_prolog = force_prolog
        for answer in reasoner.ask(score=score, proofs=PROOFS) if len(rules) < 40 else ():
            with suppress(brute_force.TooLarge):
                every = sorted(brute_force.proofs(rules, term_text(answer.goal), combine, scores), reverse=True)
                assert [proof.score for proof in answer.proofs] == pytest.approx(every[:PROOFS]), program.source
                assert len({shape(proof.root) for proof in answer.proofs}) == len(answer.proofs)
                compared += len(every) > 2
    assert compared > 15


@pytest.mark.parametrize(
    "impossible",
    ["0.9::y. q :- y, \\+ y.", "0.5::y; 0.5::z. q :- y, z.", "0.9::y. z :- y. q :- y, \\+ z."],
)
def test_only_prob_skips_a_proof_that_contradicts_itself(impossible):
    reasoner = Reasoner(source=f"0.01::x. q :- x. {impossible}")
    assert [leaves(proof) for proof in reasoner.ask("q", proofs=5)[0].proofs] == [["x"]]
    assert len(reasoner.ask("q", proofs=5, score="product")[0].proofs) == 2


def test_a_fact_that_is_stated_twice_has_two_proofs():
    (answer,) = Reasoner(source="0.5::f.\n0.4::f.\nf :- fail.").ask("f", proofs=5)
    assert [(proof.score, proof.root.source) for proof in answer.proofs] == [(0.5, "<source>:1"), (0.4, "<source>:2")]


def test_the_best_of_countless_proofs_come_at_once():
    steps = "".join(f"0.9::e({i}, {i + 1}, a). 0.8::e({i}, {i + 1}, b).\n" for i in range(200))
    reasoner = Reasoner(source=f"{steps}at(0). at(Y) :- at(X), e(X, Y, _).")
    (answer,) = reasoner.ask("at(200)", proofs=20, score="product")
    assert [proof.score / 0.9**199 for proof in answer.proofs] == pytest.approx([0.9] + [0.8] * 19)
