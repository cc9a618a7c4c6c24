import random
import re

import pytest
from learning_samples import imported
from problog.learning.lfi import read_examples, run_lfi
from problog.program import PrologString

from pyreason import Reasoner

ALARM = """% t(_):: in a comment stays
t(0.5)::burglary.
0.2::earthquake.
t(_)::alarm :- burglary.
t(_)::alarm :- earthquake, \\+ burglary.
"""


def weights(text):
    return [float(weight) for weight in re.findall(r"^([\d.e-]+)::", text, re.MULTILINE)]


def alarm_examples():
    chance, blocks = random.Random(0), []
    for _ in range(60):
        burglary, earthquake = chance.random() < 0.4, chance.random() < 0.2
        alarm = chance.random() < (0.8 if burglary else 0.5 * earthquake)
        seen = {"alarm": alarm} | ({"burglary": burglary} if chance.random() < 0.7 else {})
        blocks.append("".join(f"evidence({goal}, {str(holds).lower()}).\n" for goal, holds in seen.items()))
    return "---\n".join(blocks)


@pytest.fixture
def fitted(tmp_path, cli):
    def run(rules, examples=None, *options):
        (tmp_path / "rules.pl").write_text(rules)
        if examples is not None:
            (tmp_path / "seen.pl").write_text(examples)
            options = ("--examples", tmp_path / "seen.pl", *options)
        result = cli("learn", "--weights", tmp_path / "rules.pl", *options)
        return result.stdout if result.exit_code == 0 else result.stderr.replace(f"{tmp_path}/", "")

    return run


def test_partly_observed_examples_give_problogs_weights(fitted, tmp_path):
    text = fitted(ALARM, alarm_examples())
    examples = list(read_examples(tmp_path / "seen.pl"))
    theirs = run_lfi(PrologString(ALARM.replace("t(_)", "t(0.5)")), examples, min_improv=1e-9)[1]
    ours = weights(text)
    assert [ours[0], *ours[2:]] == pytest.approx(theirs, abs=2e-3)
    assert re.sub(r"(?m)^\S+::", "", text) == re.sub(r"(?m)^\S+::", "", ALARM)


def test_a_weight_is_fitted_per_grounding_and_no_fact_proves_itself(fitted, tmp_path):
    """Each of 100 heads has two paths to one tail, which is stored for 64: 1 - (1 - w) ** 2 = 0.64."""
    facts = [(f"x{n}", "p", f"m{n}{side}") for n in range(100) for side in "ab"]
    facts += [(f"m{n}{side}", "q", f"y{n}") for n in range(100) for side in "ab"]
    facts += [(f"x{n}", "r", f"y{n}") for n in range(64)] + [(f"x{n}", "r", "elsewhere") for n in range(100)]
    kb = imported(tmp_path, facts)
    text = fitted("t(_)::r(X, Y) :- p(X, Z), q(Z, Y).", None, "--kb", kb)
    assert weights(text) == [0.4]
    assert Reasoner(kb=kb, source=text).ask("r(x99, y99)")[0].score == pytest.approx(0.64)


def test_examples_may_rest_on_uncertain_stored_facts(fitted, tmp_path):
    kb = imported(tmp_path, [(f"b{n}", "kind", "bird", 0.8) for n in range(10)])
    seen = "".join(f"evidence(flies(b{n}), {'true' if n < 6 else 'false'}).\r\n" for n in range(10))
    assert weights(fitted("t(1.0)::flies(X) :- kind(X, bird).", seen, "--kb", kb)) == [0.75]


@pytest.mark.parametrize(
    ("rules", "examples", "message"),
    [
        ("0.5::a.", "evidence(a).", "rules.pl: it has no weight to fit"),
        ("t(_)::a.\nt(_)::b.", "evidence(a).", "rules.pl:2: no example depends on this weight"),
        ("t(_)::a.\nb :- a,.", "evidence(a).", "rules.pl:2: syntax error"),
        ("t(_)::a. b :- a.", "evidence(a).\n---\nevidence(b).\nevidence(a, false).", "seen.pl:3: no weights make"),
        ("t(_)::a.", "evidence(a).\na.", "seen.pl:2: expected evidence"),
        ("t(_)::a.", "", "seen.pl: it holds no examples"),
        ("t(_)::a; t(_)::b.", "evidence(a).", "rules.pl:1: "),
        ("t(_)::a.", None, "give --kb or --examples"),
    ],
)
def test_faults_are_named(fitted, rules, examples, message):
    assert message in fitted(rules, examples)
