import math

import pytest

from pyreason import ChoiceSettings, InputError, Reasoner, SetupError
from pyreason.abduction.events import events_of, relation_asked
from pyreason.abduction.parsing import Parser
from pyreason.abduction.settings import GeneratorSettings
from pyreason.kb.importing import import_files

STORY = "Alex thanked Jesse."
FACTS = """\
PersonX thanks PersonY\txReact\tgrateful
PersonX thanks PersonY\toReact\tappreciated
PersonX thanks PersonY\txWant\tto return the favor
PersonX loses the keys\txReact\tupset
PersonX loses the keys\txWant\tto call a locksmith
PersonX loses the keys\txAttr\tcareless
"""


@pytest.fixture(scope="module")
def parser():
    return Parser()


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chains")
    (folder / "facts.tsv").write_text(FACTS)
    import_files([folder / "facts.tsv"], folder / "kb")
    return folder / "kb"


def steps_of(decision):
    return decision.answers[0].proofs[0].steps()


def test_each_clause_is_an_event_with_its_subject(parser):
    story = "Riley ate too many sweets and went to the bathroom. The party ended."
    events = events_of(parser.parse([story])[story])
    assert events == ["Riley ate too many sweets", "Riley went to the bathroom", "The party ended"]


@pytest.mark.parametrize(
    ("asked", "relation"),
    [
        ("How would Alex feel afterwards?", "x_react"),
        ("How would Jesse feel as a result?", "o_react"),
        ("What will Others want to do next?", "o_want"),
        ("What will happen to Alex?", "x_effect"),
        ("What does Alex need to do before this?", "x_need"),
        ("Why did Alex do this?", "x_intent"),
        ("How would you describe Alex?", "x_attr"),
    ],
)
def test_a_question_names_a_relation(parser, asked, relation):
    assert relation_asked(parser.parse([STORY])[STORY], asked) == relation


def test_the_question_decides_which_chain_wins(kb):
    chooser, choices = Reasoner(kb=kb).chooser(), ["upset", "grateful", "appreciated"]
    assert chooser.method == "chain"
    assert chooser.choose(STORY, choices, "How would Alex feel?").best == 1
    decision = chooser.choose(f"{STORY} How would Jesse feel?", choices)
    assert decision.best == 2
    assert sum(step.energy for step in steps_of(decision)[-1].premises) == pytest.approx(decision.energies[2])


def test_the_papers_score_is_equation_seven(kb):
    chooser = Reasoner(kb=kb).chooser(ChoiceSettings(scoring="paper"))
    decision = chooser.choose(f"{STORY} Alex lost a key.", ["glad", "sad"], "How would Alex feel?")
    vector = dict(
        zip(
            texts := ["someone thanked someone else", "someone lost a key", "glad", "sad", "grateful", "upset"],
            chooser.texts.of(texts),
            strict=True,
        )
    )
    heads = chooser.texts.of(["someone thanks someone else", "someone loses the keys"])
    for choice, energy in zip(["glad", "sad"], decision.energies, strict=True):
        best = (
            max(
                (vector[event] @ head) * (vector[tail] @ vector[choice])
                for head, tail in zip(heads, texts[4:], strict=True)
            )
            for event in texts[:2]
        )
        assert energy == pytest.approx(-sum(map(math.log, best)), abs=1e-4)


def test_a_chain_runs_through_rules(kb):
    reasoner = Reasoner(kb=kb, source="0.5::x_react(X, Y) :- x_attr(X, Y).")
    decision = reasoner.chooser().choose("Kai lost the keys.", ["proud", "careless"], "How would Kai feel?")
    assert decision.best == 1
    assert any(step.kind == "rule" for step in steps_of(decision))


def test_a_trained_generator_proposes_marked_facts_only_far_from_the_kb(kb, tmp_path):
    from pyreason.abduction.generator_training import train_generator

    reasoner = Reasoner(kb=kb)
    report = train_generator(reasoner.kb, tmp_path / "model", GeneratorSettings(epochs=6))
    assert report.loss_after < report.loss_before
    chooser = reasoner.chooser(ChoiceSettings(scoring="paper", generator=str(tmp_path / "model")))
    far = chooser.choose("The volcano erupted.", ["scared", "sleepy"], "How would Kai feel?")
    assert any(step.kind == "proposed" for step in steps_of(far))
    assert "proposed" in far.answers.export("text")
    near = chooser.choose(STORY, ["scared", "sleepy"], "How would Alex feel?")
    assert "proposed" not in near.answers.export("text")
    (tmp_path / "model" / "remarks.txt").write_text("mine")
    with pytest.raises(InputError, match=r"holds remarks\.txt"):
        train_generator(reasoner.kb, tmp_path / "model", GeneratorSettings())


def test_a_generator_that_is_missing_is_named_even_if_no_event_needs_it(kb, tmp_path):
    with pytest.raises(SetupError, match="cannot load the sequence-to-sequence model"):
        Reasoner(kb=kb).chooser(ChoiceSettings(generator=str(tmp_path / "absent"))).choose(STORY, ["glad", "sad"])


def test_events_without_a_social_relation_are_left_to_energy(tmp_path):
    (tmp_path / "facts.tsv").write_text("PersonX eats\tisAfter\tPersonX cooks\n")
    import_files([tmp_path / "facts.tsv"], tmp_path / "kb")
    assert Reasoner(kb=tmp_path / "kb").chooser().method == "energy"


def test_training_does_not_replace_another_folder(kb):
    from pyreason.abduction.generator_training import train_generator

    with pytest.raises(InputError, match="is not a generator"):
        train_generator(Reasoner(kb=kb).kb, kb, GeneratorSettings())
