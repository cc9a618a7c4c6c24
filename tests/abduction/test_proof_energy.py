import json

import pytest

from pyreason import Reasoner


def energies(source, goal):
    return [(answer.bindings.get("X"), answer.score) for answer in Reasoner(source=source).ask(goal, score="energy")]


def test_the_lowest_energy_comes_first_though_its_product_is_lower():
    source = "0.9::a. 0.6::b. 0.7::c. p(short) :- a. 0.5::p(long) :- b, c."
    assert energies(source, "p(X)") == [("long", pytest.approx(-1.3)), ("short", pytest.approx(-0.9))]


def test_it_is_the_energy_of_the_best_proof_by_product():
    assert energies("0.9::a. 0.6::b. 0.7::c. p :- a. p :- b, c.", "p") == [(None, pytest.approx(-0.9))]


def test_a_fact_counts_once_and_a_negation_not_at_all():
    assert energies("0.8::a. 0.3::n. b :- a. p :- a, b, \\+ n.", "p") == [(None, pytest.approx(-0.8))]


def test_a_negative_assertion_raises_the_energy():
    source = "0.8::not_capable_of(emu, fly). 0.5::is_a(emu, bird). odd(X) :- is_a(X, bird), not_capable_of(X, fly)."
    assert energies(source, "odd(X)") == [("emu", pytest.approx(0.3))]


def test_a_match_scales_its_bond():
    source = ":- match(zq1, zq2, 0.5). 0.8::is_a(zq2, pet)."
    assert energies(source, "is_a(~zq1, X)") == [("pet", pytest.approx(-0.4))]


def test_the_command_shows_each_bonds_energy(cli):
    answer = json.loads(cli("ask", "flies(robin)", "--score", "energy", "--format", "json").stdout)["answers"][0]
    assert answer["score"] == pytest.approx(sum(step.get("energy", 0) for step in answer["proofs"][0]["steps"]))
    assert answer["score"] < 0
