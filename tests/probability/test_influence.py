from dataclasses import replace

import brute_force
import pytest
from random_programs import DECLARED_MATCHES_ONLY, random_program

from pyreason import Reasoner
from pyreason.language.writing import term_text


def effects(answer):
    return [(term_text(each.step.goal), each.without, each.if_certain) for each in answer.influences]


def with_weight(program, line, weight):
    clauses = list(program.clauses)
    ((_, head),) = clauses[line - 1].heads
    clauses[line - 1] = clauses[line - 1]._replace(heads=((weight, head),))
    return replace(program, clauses=tuple(clauses))


def small_programs(features):
    for program in (random_program(seed, features) for seed in range(90)):
        if len(brute_force.ground_rules(program)) < 18 and brute_force.probabilities(program):
            yield program


@pytest.mark.parametrize("features", [set(), {"negation", "evidence"}])
def test_each_figure_is_the_probability_of_the_changed_program(features):
    compared = 0
    for program in small_programs(features):
        lines = range(1, len(program.clauses) + 1)
        changed = {line: [brute_force.probabilities(with_weight(program, line, w)) for w in (0, 1)] for line in lines}
        for answer in program.reasoner().ask(influence=True):
            listed = {each.step.clause.line: each for each in answer.influences}
            for line, outcomes in changed.items():
                if None in outcomes:
                    continue
                without, if_certain = (outcome.get(term_text(answer.goal), 0) for outcome in outcomes)
                if line in listed:
                    found = (listed[line].without, listed[line].if_certain)
                    assert found == pytest.approx((without, if_certain)), program.source
                    compared += 1
                elif not features:
                    assert without == pytest.approx(if_certain), program.source
    assert compared > 100


def test_the_largest_movement_comes_first():
    (answer,) = Reasoner(source="0.5::a. 0.9::b. 0.2::c. 0.5::idle. 0.8::q :- a, (b ; c).").ask("q", influence=True)
    assert [name for name, _, _ in effects(answer)] == ["a", "q", "b", "c"]


def test_a_fact_under_a_negation_moves_the_answer_down():
    (answer,) = Reasoner(source="0.25::hurt. 0.8::flies :- \\+ hurt.").ask("flies", influence=True)
    assert ("hurt", pytest.approx(0.8), 0) in effects(answer)


def test_a_certain_head_of_a_disjunction_excludes_the_others():
    (answer,) = Reasoner(source="0.2::a; 0.5::b. 0.5::q :- a. 0.3::q :- b.").ask("q", influence=True)
    assert {name: certain for name, _, certain in effects(answer) if name != "q"} == pytest.approx({"a": 0.5, "b": 0.3})


def test_a_weak_match_has_an_influence():
    source = ":- match(sofa, couch, 0.75). 0.8::soft(couch). q :- soft(~sofa)."
    (answer,) = Reasoner(source=source, matching=DECLARED_MATCHES_ONLY).ask("q", influence=True)
    (match,) = [each for each in answer.influences if each.step.kind == "match"]
    assert (set(match.step.goal.args), match.without, match.if_certain) == ({"sofa", "couch"}, 0, pytest.approx(0.8))
