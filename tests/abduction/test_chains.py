import math

import pytest

from pyreason import ChoiceSettings, InputError, Question, Reasoner, SetupError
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


def test_a_rule_may_conclude_what_no_fact_mentions(kb):
    reasoner = Reasoner(kb=kb, source="x_want(X, 'to climb through a window') :- x_attr(X, careless).")
    decision = reasoner.chooser().choose("Kai lost the keys.", ["climb in by the window", "swim"], "What will Kai do?")
    assert "to climb through a window" in str(decision.answers[0])


def test_the_parts_of_a_pooled_chain_add_up(kb):
    decision = Reasoner(kb=kb).chooser().choose(f"{STORY} Alex lost a key.", ["glad", "sad"], "How would Alex feel?")
    links = [step for step in steps_of(decision) if step.kind == "link"]
    assert len(links) == 3
    for link in links:
        assert sum(step.energy or 0 for step in link.premises) == pytest.approx(link.energy)


def test_without_dependencies_the_context_is_one_event(kb):
    story, chooser = f"{STORY} Alex lost a key.", Reasoner(kb=kb).chooser(ChoiceSettings(dependencies=False))
    decision = chooser.choose(story, ["glad", "sad"], "How would Alex feel?")
    assert [step.goal.args[0] for step in steps_of(decision) if step.kind == "link"] == [story]


def test_the_depth_is_one_less_than_the_steps_of_a_mined_rule(tmp_path):
    """What is wanted lies three steps on, and for the last event the KB does not say so."""
    rows = []
    for n, event in enumerate([*(f"PersonX counts to {n}" for n in range(11)), "PersonX bakes bread"]):
        want = "to eat toast" if "bread" in event else f"to rest {n}"
        rows += [(event, "isBefore", f"a{n}"), (f"a{n}", "isBefore", f"b{n}"), (f"b{n}", "xIntent", want)]
        rows.append((event, "xWant", "to sit down" if "bread" in event else want))
    (tmp_path / "facts.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    import_files([tmp_path / "facts.tsv"], tmp_path / "kb")

    def facts_used(depth):
        chooser = Reasoner(kb=tmp_path / "kb").chooser(ChoiceSettings(depth=depth))
        decision = chooser.choose("Kai baked bread.", ["to eat toast", "to swim"], "What will Kai want to do next?")
        return sum(step.kind == "fact" for step in steps_of(decision))

    assert [facts_used(depth) for depth in (1, 2)] == [1, 3]
    with pytest.raises(InputError, match="takes a depth from 0 to 2"):
        facts_used(3)


def test_a_chains_energy_does_not_depend_on_the_block(kb):
    questions = [
        Question(f"Kai lost {n} keys and thanked Lee.", ("upset", f"{n} ways"), "How would Kai feel?")
        for n in range(30)
    ]
    together = [own.energies.tolist() for own in Reasoner(kb=kb).chooser().decide(questions)]
    assert next(Reasoner(kb=kb).chooser().decide(questions[17:18])).energies.tolist() == together[17]


def test_a_trained_generator_proposes_marked_facts_only_far_from_the_kb(kb, tmp_path):
    from pyreason.abduction.generating import Generator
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
    # As a kill between the two renames of a later training leaves it.
    (tmp_path / "model").rename(tmp_path / ".model.old")
    assert Generator(str(tmp_path / "model")).propose([("PersonX falls", "x_react")])[0]
    (tmp_path / ".model.old").rename(tmp_path / "model")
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
