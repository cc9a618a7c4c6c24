import json
import math
import shutil
import subprocess
import sys

import pytest
import rdflib

from pyreason import ChoiceSettings, InputError, Question, Reasoner, SetupError
from pyreason.abduction import parsing
from pyreason.abduction.concepts import ConceptFinder
from pyreason.abduction.settings import TEXT_ENCODERS
from pyreason.explain.formats import FORMATS
from pyreason.kb.importing import import_files
from pyreason.matching.settings import DEFAULT_ENCODER

FACTS = """\
IsA\tpiano\tinstrument\t2
UsedFor\tinstrument\tmusic\t1
UsedFor\tspoon\tice cream\t2
NotCapableOf\tpenguin\tfly\t2
CapableOf\tpenguin\tswim\t1
tunes\ttuner\tpiano\t1
"""
PAPER = ChoiceSettings(scoring="paper")


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("choosing")
    (folder / "facts.tsv").write_text(FACTS)
    import_files([folder / "facts.tsv"], folder / "kb", columns="relation,head,tail,weight")
    return folder / "kb"


@pytest.fixture(scope="module")
def paper(kb):
    return Reasoner(kb=kb).chooser(PAPER)


@pytest.fixture(scope="module")
def starter():
    return Reasoner().chooser()


def test_concepts_are_lemmas_and_phrases_with_their_dependencies():
    nodes = {"child": 0, "eat": 1, "ice cream": 2, "cream": 3}
    question = Question("The children ate", ("the ice creams", "zorbs"))
    [(evidence, (first, second))] = ConceptFinder(nodes.get, parsing.Parser()).ground([question])
    assert evidence.texts == ["child", "eat"]
    assert "ice cream" in first.texts
    assert first.depend(1, 3)
    assert second.nodes.tolist() == [-1]


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("They can't swim.", ["can't swim"]),
        ("They can\u2019t swim.", ["can't swim"]),
        ("We like ice-cream.", ["ice cream"]),
        ("We saw ice. Cream is white.", []),
    ],
)
def test_a_phrase_keeps_its_clitics_and_ends_at_punctuation(text, phrases):
    finder = ConceptFinder({"can't swim": 0, "ice cream": 1}.get, parsing.Parser())
    [(evidence, _)] = finder.ground([Question(text, ("a", "b"))])
    assert [own for own in evidence.texts if " " in own] == phrases


def test_a_cue_links_two_concepts(paper):
    decision = paper.choose("She sits at the piano.", ["There is soup.", "There is music."])
    assert decision.energies.tolist() == pytest.approx([0, -(math.tanh(2) + math.tanh(1)) / 2])
    [link] = decision.answers[0].proofs[0].root.premises
    assert [step.kind for step in link.premises] == ["grounded", "rule", "ungrounded", "rule", "grounded"]


def test_a_dependency_doubles_a_bond_and_a_denial_raises_the_energy(paper):
    assert paper.choose("The penguin can", ["fly", "swim"]).energies.tolist() == pytest.approx(
        [math.tanh(2), -math.tanh(1)]
    )
    apart = paper.choose("I see a penguin.", ["We fly.", "We swim."])
    assert apart.energies.tolist() == pytest.approx([math.tanh(2) / 2, -math.tanh(1) / 2])


def test_a_relation_of_the_users_own_is_a_bond(paper):
    assert paper.choose("Here is the piano.", ["A cook comes.", "A tuner comes."]).best == 1


def test_a_tie_goes_to_the_stronger_grounded_bonds():
    source = "0.4::is_a(cat, pet). 0.4::is_a(pet, toy). 0.8::is_a(cat, mouse)."
    decision = Reasoner(source=source).chooser(PAPER).choose("Here is a cat.", ["A toy.", "A mouse."])
    assert decision.preference(0, 1) == pytest.approx(0.5)
    assert decision.best == 1


def test_choices_that_nothing_tells_apart_are_called_tied(paper):
    assert paper.choose("Rain falls.", ["red", "blue"]).verdict() == "No choice is best: 1, 2 are tied."


def test_comparisons_follow_bradley_and_terry(starter):
    decision = starter.choose("Where would you find a book?", ["in the ocean", "in a library", "in an oven"])
    odds = [math.exp(-energy) for energy in decision.energies]
    assert decision.best == 1
    assert decision.preference(1, 0) == pytest.approx(odds[1] / (odds[0] + odds[1]))
    assert decision.probabilities().tolist() == pytest.approx([own / sum(odds) for own in odds])
    for answer in decision.answers:
        assert sum(step.energy for step in answer.proofs[0].root.premises) == pytest.approx(answer.score)


def test_an_energy_depends_neither_on_the_other_choices_nor_on_the_batch(starter):
    question = Question("A dog chases", ("a cat", "", "!!", "a cloud"))
    together = list(starter.decide([Question("", ("x", "y")), question]))[1]
    alone = starter.choose(question.context, ["a cloud", "a cat"])
    assert alone.energies.tolist() == pytest.approx(together.energies[[3, 0]].tolist(), abs=1e-5)


@pytest.mark.parametrize("context", ["Where is a dog kept?", "A dog chases", "A dog barks. It", "A dog barks. " * 20])
def test_an_energy_is_the_same_to_the_last_bit_in_any_block(starter, context):
    question = Question(context, ("a cat", "in a kennel", "runs to the house"))
    others = [Question(f"Where is book {n}?", ("on a shelf", f"in box {n}")) for n in range(20)]
    *_, together = Reasoner().chooser().decide([*others, question])
    assert next(starter.decide([question])).energies.tolist() == together.energies.tolist()


@pytest.mark.parametrize(
    "context", ["Where would you find a zorb?", "A zorb is found in a", "Here is a zorb. It is in a"]
)
def test_a_fact_decides_between_words_that_no_encoder_knows(context):
    for place, word in enumerate(choices := ["blick", "snarp"]):
        assert Reasoner(source=f"at_location(zorb, {word}).").chooser().choose(context, choices).best == place


def test_the_control_is_the_strongest_encoder_that_reads_a_question(starter):
    from sentence_transformers import SentenceTransformer

    choices = ("a shelf", "the sea", "a reading room", "an oven", "lunch")
    for context, name in ("Where is a book?", TEXT_ENCODERS["energy"]), ("She reads a book. " * 15, DEFAULT_ENCODER):
        first, *others = SentenceTransformer(name).encode([context, *choices], normalize_embeddings=True)
        [found] = starter.cosines([Question(context, choices)])
        assert found - found.mean() == pytest.approx(others @ first - (others @ first).mean(), abs=0.04)


def test_a_text_encoder_can_be_named(kb):
    chooser = Reasoner(kb=kb).chooser(ChoiceSettings(text_encoder=DEFAULT_ENCODER))
    assert chooser.encoders.texts is chooser.encoders.nodes
    with pytest.raises(InputError, match="takes no text encoder"):
        ChoiceSettings(scoring="paper", text_encoder=DEFAULT_ENCODER)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_tells_concepts_apart_and_shows_energies(paper, format):
    if format == "svg" and not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    text = paper.choose("She sits at the piano.", ['<b>"50%" {x}', "There is music."]).answers.export(format)
    assert text.lower().count("grounded") > text.lower().count("ungrounded") > 0
    assert "0.482" in text
    if format == "turtle":
        assert len(rdflib.Graph().parse(data=text))


def test_the_command_keeps_json_clean(cli, kb):
    result = cli("choose", "The penguin can", "fly", "swim", "--kb", kb, "--scoring", "paper", "--format", "json")
    assert [answer["bindings"]["Choice"] for answer in json.loads(result.stdout)["answers"]] == ["swim", "fly"]
    assert "Best: choice 2" in result.stderr


def test_the_command_spares_the_kbs_own_file(cli, kb):
    result = cli("choose", "The penguin can", "fly", "swim", "--kb", kb, "--format", "text", "-o", kb / "facts.kb")
    assert (result.exit_code, len(Reasoner(kb=kb).kb)) == (2, 6)


def test_bad_requests_are_refused(kb, paper):
    with pytest.raises(InputError, match="choice 2 is empty"):
        paper.choose("Rain", ["wet", " "])
    with pytest.raises(InputError, match="2 to 100 choices"):
        paper.choose("Rain", ["wet"])
    with pytest.raises(InputError, match="ATOMIC's relations"):
        Reasoner(kb=kb).chooser(ChoiceSettings("chain")).choose("Rain", ["wet", "dry"])
    with pytest.raises(InputError, match="only the method chain"):
        Reasoner(kb=kb).chooser(ChoiceSettings(generator="any"))


def test_a_missing_english_model_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(parsing, "MODEL", "en_absent")
    with pytest.raises(SetupError, match="python -m spacy download en_absent"):
        parsing.Parser().parse(["text"])


def test_a_command_answers_the_same_without_importing_torch_or_faiss(kb, cli):
    words = [
        "choose",
        "She sits at the piano.",
        "There is soup.",
        "There is music.",
        "--kb",
        str(kb),
        "--format",
        "json",
    ]
    expected = cli(*words).stdout
    program = (
        f"import sys; from pyreason.commands import main; main({words}, standalone_mode=False);"
        "assert 'spacy' in sys.modules and not {'torch', 'transformers', 'faiss'} & set(sys.modules); import torch"
    )
    assert (
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == expected
    )


def test_one_text_is_not_taken_for_its_letters(kb):
    assert Question("a", iter(["b", "c"])) == Question("a", ("b", "c"))
    for make in (Question, Reasoner(kb=kb).chooser().choose):
        with pytest.raises(InputError, match="not one text"):
            make("a", "bc")
