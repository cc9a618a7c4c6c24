import pytest
from sample_proofs import answer, birds, by_rule, clause, fact, goal

from pyreason import Reasoner
from pyreason.answers import Context
from pyreason.explain.relation_wordings import RELATION_WORDINGS
from pyreason.explain.wording import Wording
from pyreason.kb.relations import KNOWN_RELATIONS
from pyreason.language.program import Template
from pyreason.language.terms import Var
from pyreason.proofs.proof import Step

X, Y = Var("X"), Var("Y")


def test_every_known_relation_has_a_wording_of_both_its_nodes():
    assert set(RELATION_WORDINGS) == KNOWN_RELATIONS
    assert all("{0}" in wording and "{1}" in wording for wording in RELATION_WORDINGS.values())


def test_a_whole_explanation():
    lines = birds()[1].export("english").splitlines()
    assert lines[0].startswith(
        "Answer 1: robins flies. The chance of this is between 41.23% and 56.24%; these are bounds"
    )
    assert lines[1:9] == [
        "This holds (by the rule at rules.pl:2), because:",
        "  - robins is a kind of bird (going by similar wording), because:",
        "    - “robins” means much the same as “robin” (a weak match of 85%).",
        "    - robin is a kind of bird (by the rule at rules.pl:1), because:",
        "      - robin is a kind of songbird (a fact from facts.tsv:4, 96% sure).",
        "      - songbird is a kind of bird (a fact from facts.tsv:1, 75% sure).",
        "  - the exception that robins cannot fly may not apply (it is 20% likely, which leaves 80%).",
        "  - robins is not the same as rock.",
    ]
    rule = "holds 90% of the time: X is a kind of Z, provided that X is a kind of Y, and Y is a kind of Z."
    assert f"The rule at rules.pl:1 {rule}" in lines


@pytest.mark.parametrize(
    ("term", "sentence"),
    [
        ("rain", "“rain” holds"),
        (goal("bird", "tweety"), "“bird” holds for tweety"),
        (goal("dangerous", "ice"), "“dangerous” holds for ice"),
        (goal("can_swim", "fish"), "fish can swim"),
        (goal("likes", "ann", "ice cream"), "ann likes ice cream"),
        (goal("parent_of", "ann", "bob"), "ann is parent of bob"),
        (goal("route", "a", "b", 3), "“route” holds for a, b and 3"),
        (goal("\\+", goal("has_a", "fish", Var("_#1"))), "nothing shows that fish has something"),
        (goal("\\+", goal(",", goal("<", 1, 2), "rain")), "nothing shows that (1 is less than 2, and “rain” holds)"),
        (goal("is", 3, goal("+", 1, 2)), "1 + 2 comes to 3"),
    ],
)
def test_goals_without_a_template(term, sentence):
    assert Wording().goal(term) == sentence


def test_the_first_template_that_fits_wins():
    wording = Wording(
        [
            Template(goal("is_a", X, "pet"), "people keep {X} at home."),
            Template(goal("near", X, X), "{X} is where it is"),
            Template(goal("near", X, goal("place", Y)), "{Y} is close to {X} {Z} {}"),
        ]
    )
    assert wording.goal(goal("is_a", goal("~", "dogs"), "pet")) == "people keep dogs at home"
    assert wording.goal(goal("is_a", "dog", "animal")) == "dog is a kind of animal"
    assert wording.goal(goal("near", "a", "a")) == "a is where it is"
    assert wording.goal(goal("near", "{Y}", goal("place", "b"))) == "b is close to {Y} {Z} {}"


def test_templates_come_from_the_question():
    context = Context(None, templates=(Template(goal("flies", X), "{X} can fly"),))
    assert "Answer 1: tweety can fly." in answer(fact("flies", "tweety"), context=context).export("english")


def test_the_askers_names_are_put_back_above_a_weak_match():
    asked, found = "Alex thanks Jesse", "PersonX thanks PersonY"
    premises = (Step("match", goal("match", asked, found), 0.9), fact("x_want", found, "to hug PersonY"))
    weak = Step("weak", goal("x_want", goal("~", asked), "to hug PersonY"), premises=premises)
    english = answer(by_rule(goal("happens", "to hug PersonY"), clause("happens."), weak)).export("english")
    assert "Answer 1: to hug Jesse happens." in english
    assert "when Alex thanks Jesse, Alex then wants “to hug Jesse” (going by" in english
    assert "“Alex thanks Jesse” means much the same as “PersonX thanks PersonY”" in english
    assert "when PersonX thanks PersonY, PersonX then wants “to hug PersonY” (a fact" in english
    assert "Alex then wants" in answer(conclusion=goal("x_want", asked, "to hug Jesse")).export("english")


@pytest.mark.parametrize(
    ("goal", "wording"),
    [
        ("aggregate_all(count, is_a(X, bird), N)", "2 is the number of cases where"),
        ("aggregate_all(max(A), has_a(_, A), N)", "4 is the largest"),
        ("setof(X, K^is_a(X, K), L)", "[emu, tit] lists each"),
    ],
)
def test_counts_and_lists_are_worded(goal, wording):
    reasoner = Reasoner(source="is_a(tit, bird). is_a(emu, bird). has_a(dog, 4).")
    assert wording in reasoner.ask(goal).export("english")
