import pytest
from sample_proofs import answer, answers, birds, chain, fact

from pyreason import Reasoner
from pyreason.explain.as_text import proof_text
from pyreason.explain.captions import figure


def test_every_kind_of_step():
    expected = r"""
0.66    flies(robin)
        proof 1, score 0.66:
        flies(robin)                       rule        rules.pl:2
        ├─ is_a(robin, bird) [1]           rule 0.9    rules.pl:1
        │  ├─ is_a(robin, songbird)        fact 0.96   facts.tsv:4
        │  └─ is_a(songbird, bird)         fact 0.75   facts.tsv:1
        ├─ \+ not_capable_of(robin, fly)   negation 0.8
        └─ robin \== rock                  built-in
        proof 2, score 0.33:
        flies(robin)                       rule        rules.pl:2
        ├─ is_a(robin, bird)               fact 0.5    facts.tsv:9
        ├─ \+ not_capable_of(robin, fly)   negation 0.8
        └─ robin \== rock                  built-in

0.4123 to 0.5624 (bounds)  flies(robins)
        flies(robins)                      rule        rules.pl:2
        ├─ is_a(~robins, bird)             by weak match
        │  ├─ match(robins, robin)         match 0.85
        │  └─ is_a(robin, bird)            see [1]
        ├─ \+ not_capable_of(robins, fly)  negation 0.8
        └─ robins \== rock                 built-in
        what moves the probability most:
        - is_a(robin, songbird)            fact 0.96   facts.tsv:4  0.1 without it, 0.45 if certain
        - match(robins, robin)             match 0.85  at least 0 without it, at least 0.5 if certain

0.25    flies(bat)                         fact 0.75   facts.tsv:1

rules.pl:1  0.9::is_a(X, Z) :- is_a(X, Y), is_a(Y, Z).
rules.pl:2  flies(X) :-
                is_a(~X, bird),
                \+ not_capable_of(X, fly), X \== rock.

The best 3 of 4 answers, by probability; 1 more not shown.
"""
    assert birds().export() == expected.lstrip()


def test_no_answers_is_not_claimed_of_an_unfinished_search():
    assert answers().export() == "No answers.\n"
    assert answers(cut_short="time").export().startswith("No answers so far.\nIncomplete:")


def test_a_deep_proof_goes_on_at_the_margin():
    lines = [" ".join(line.split()) for line in chain(14).export().splitlines()]
    assert lines[12].endswith("├─ reach(2) see [1]")
    assert lines[25] == "reach(2) [1] rule rules.pl:1"


def test_an_answer_keeps_its_own_wording_above_the_proof():
    reworded = answer(fact("x_want", "e", "PersonY"), conclusion=fact("x_want", "e", "Jesse").goal)
    first, second = reworded.export().splitlines()[:2]
    assert first == "0.5     x_want(e, 'Jesse')"
    assert second.strip().startswith("x_want(e, 'PersonY')")


def test_one_proof_alone():
    assert proof_text(birds()[2].proofs[0]) == "flies(bat)  fact 0.75  facts.tsv:1"


@pytest.mark.parametrize(
    ("score", "shown"), [(0.4375, "0.4375"), (0.999993, "0.99999"), (1.0, "1"), (1e-300, "1e-300"), (-2.5, "-2.5")]
)
def test_figures(score, shown):
    assert figure(score) == shown


def test_reprs():
    assert repr(birds()[1]) == "<Answer flies(robins), probability 0.4123 to 0.5624 (bounds)>"
    assert repr(birds("time").best(1)) == "<4 answers (incomplete) to flies(X): flies(robin) 0.66; ...>"
    assert repr(answers()) == "<0 answers to p(X)>"
    assert str(birds()) == birds().export().rstrip()


def test_goals_line_up_whatever_the_width_of_their_scores():
    text = str(Reasoner(source="0.99999::p(a) :- q. 0.5::p(b) :- q. q.").ask("p(X)"))
    assert [line[:13] for line in text.splitlines()[:5]] == [
        "0.99999  p(a)",
        "         └─ q",
        "",
        "0.5      p(b)",
        "         └─ q",
    ]
