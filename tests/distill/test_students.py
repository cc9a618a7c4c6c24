"""Each kind of student on each task, and what it is taught."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
import transformers
from scipy.special import softmax
from student_samples import EATS, SEEN, accuracy, questions, taught, tiny_encoder, write_labels, write_questions

from pyreason import InputError, Question, Student, StudentSettings, train_student
from pyreason.abduction.examples import SIMILARITY_CLASSES, Example
from pyreason.distill.batches import MAX_TOKENS, Batcher
from pyreason.distill.label_file import read_labels
from pyreason.distill.lessons import gold_lessons, lesson_of, teacher_lessons

ANIMALS, FOODS = list(EATS), list(EATS.values())


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return StudentSettings(encoder=tiny_encoder(tmp_path_factory.mktemp("tiny")), learning_rate=1e-3)


@pytest.mark.parametrize("architecture", ["bilstm", "esim"])
def test_a_recurrent_student_learns_and_is_the_same_when_loaded(tiny, tmp_path, architecture):
    labels, asked = write_labels(tmp_path / "l", taught(questions(SEEN, 320))), questions(SEEN, 60, seed=1)
    settings = replace(tiny, architecture=architecture, epochs=3, learning_rate=5e-4)
    student, loaded = train_student(labels, tmp_path / "s", settings), Student.load(tmp_path / "s")
    assert accuracy(loaded, asked) > 0.9
    assert list(student.predict(asked)) == list(loaded.predict(asked))
    alone = np.concatenate([loaded.scores([own])[0] for own in asked[:8]])
    long = Question("The tiger " * 40, ("a long meal of soup and bread", "fish"))
    assert np.concatenate(loaded.scores([*asked[:8], long])[:8]) == pytest.approx(alone, abs=1e-3)


def test_classes_of_one_text(tiny, tmp_path):
    rows = [(Example(f"I saw {word}"), [0.9, 0.1] if word in ANIMALS else [0.1, 0.9]) for word in ANIMALS + FOODS]
    train_student(write_labels(tmp_path / "l", rows, "classification", ["animal", "food"]), tmp_path / "s", tiny)
    student = Student.load(tmp_path / "s")
    assert [own.answer for own in student.predict([item for item, _ in rows])] == ["animal"] * 6 + ["food"] * 6
    with pytest.raises(InputError, match="cannot read a Question"):
        student.ranks(questions(SEEN, 1))


def test_classes_of_a_pair_hold_for_unseen_words(tiny, tmp_path):
    def pairs(words, count):
        drawn = (random.Random(seed).sample(words, 3) for seed in range(count))
        return [(f"{a} and {b}", f"some {c if place % 2 else a}") for place, (a, b, c) in enumerate(drawn)]

    numbers = list(map(str, range(200)))
    rows = [(Example(*pair), [1 - place % 2, place % 2]) for place, pair in enumerate(pairs(numbers, 320))]
    student = train_student(write_labels(tmp_path / "l", rows, "classification", ["yes", "no"]), tmp_path / "s", tiny)
    assert student.class_energies(pairs(FOODS, 20)).argmin(1).tolist() == [0, 1] * 10


def test_similarity_follows_the_teacher_and_is_symmetric(tiny, tmp_path):
    pairs = [(first, second) for first in ANIMALS + FOODS for second in ANIMALS + FOODS if first < second]
    wanted = np.array([0.8 if first in EATS and second in EATS else 0.1 for first, second in pairs])
    rows = [(Example(*pair), [0.5, 0.5], score) for pair, score in zip(pairs, wanted, strict=True)]
    labels = write_labels(tmp_path / "l", rows, "similarity", SIMILARITY_CLASSES)
    student = train_student(labels, tmp_path / "s", replace(tiny, epochs=40))
    assert np.abs(student.similarities(pairs) - wanted).mean() < 0.1
    assert student.similarities([pair[::-1] for pair in pairs]) == pytest.approx(student.similarities(pairs), abs=0.01)


def test_gold_rows_correct_the_teacher_as_if_added_to_its_student(tiny, tmp_path):
    asked = [Question(f"The {animal} eats", ("soup", "fish"), label=0) for animal in ANIMALS]
    labels = write_labels(tmp_path / "l", taught([replace(own, label=1) for own in asked]))
    gold = write_questions(tmp_path / "gold.jsonl", asked)
    assert accuracy(train_student(labels, tmp_path / "plain", tiny), asked) == 0
    both = train_student(labels, tmp_path / "both", tiny, labelled=gold)
    later = train_student(
        None, tmp_path / "later", replace(tiny, encoder=None), labelled=asked, start=tmp_path / "plain"
    )
    assert accuracy(both, asked) == 1
    assert list(both.predict(asked)) == list(later.predict(asked))


def test_gold_rows_that_are_noise_are_not_learned_by_heart(tiny, tmp_path):
    chance, settings = random.Random(0), replace(tiny, epochs=8)
    texts = [f"{chance.randrange(500)} {chance.randrange(500)}" for _ in range(400)]
    noise = [Question("a", tuple(texts[start : start + 4]), label=0) for start in range(0, 400, 4)]
    guarded = train_student(None, tmp_path / "guarded", settings, labelled=noise)
    by_heart = train_student(None, tmp_path / "too few to hold out", settings, labelled=noise[:79])
    leads = [np.mean([own[0] - own.mean() for own in student.scores(noise[:79])]) for student in (guarded, by_heart)]
    assert leads[0] < leads[1] / 2 and leads[1] > 0.3


def test_an_encoder_of_another_family(tiny, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny.encoder)
    config = transformers.DistilBertConfig(vocab_size=len(tokenizer), dim=32, n_layers=2, n_heads=2, hidden_dim=32)
    transformers.DistilBertModel(config).save_pretrained(tmp_path / "base")
    tokenizer.save_pretrained(tmp_path / "base")
    asked = questions(SEEN, 200)
    train_student(None, tmp_path / "s", replace(tiny, encoder=str(tmp_path / "base"), epochs=6), labelled=asked)
    assert accuracy(Student.load(tmp_path / "s"), asked) > 0.9


def test_the_temperature_multiplies_that_of_the_labels(tmp_path):
    energies = np.array([-1.0, 0.5, 2.0])
    labels = read_labels(write_labels(tmp_path / "l", [(Question("a", ("x", "y", "z")), list(softmax(-energies / 2)))]))
    for temperature in (1e-6, 0.25, 1, 3):
        assert teacher_lessons(labels, temperature, 1)[0].target == pytest.approx(softmax(-energies / 2 / temperature))


def test_confident_rows_are_kept_class_by_class(tmp_path):
    rows = [(Example(str(share)), [share, 1 - share]) for share in (0.8, 0.99, 0.7, 0.9, 0.45, 0.4)]
    labels = read_labels(write_labels(tmp_path / "l", rows, "classification", ["a", "b"]))
    assert {lesson.given for lesson in teacher_lessons(labels, 1, 0.5)} == {"0.99", "0.9", "0.4"}


def test_a_long_text_keeps_both_ends_and_a_stage_keeps_to_its_tokens(tiny):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny.encoder)
    batcher = Batcher(tokenizer, [lesson_of(Example(f"first {'and ' * 900} last"))] * 160)
    words = tokenizer.convert_ids_to_tokens(batcher.tensors([0])["tokens"][0])
    assert (words[:2], words[-2:], len(words)) == (["[CLS]", "first"], ["last", "[SEP]"], MAX_TOKENS)
    assert sum(map(len, batcher.shuffled(9, 32 * MAX_TOKENS, seed=0))) == 32


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "there is nothing to learn from"),
        (["gold.jsonl"], "gold.jsonl:1: is not a row that `pyreason label` wrote"),
        (["--labelled", "bare.jsonl"], "bare.jsonl: 3 of the 3 labelled rows have no label"),
        (["l", "--temperature", "nan"], "the temperature must be over 0, not nan"),
        (["l", "--confident", "50"], "at most 1, not 50.0"),
        (["l", "--start", "nowhere"], "nowhere: no such student"),
        (["l", "--start", "nowhere", "--encoder", "bert"], "keeps its own architecture and encoder"),
        (["l", "--kb", "starter"], "say how many with --extra"),
        (["l", "--encoder", "empty"], "cannot load the encoder"),
        (["l", "--extra", "5", "--kb", "gone"], "gone: no such knowledge base"),
    ],
)
def test_bad_input_is_named(cli, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    write_labels(tmp_path / "l", taught(questions(SEEN, 3)))
    write_questions(tmp_path / "gold.jsonl", questions(SEEN, 3))
    write_questions(tmp_path / "bare.jsonl", [replace(own, label=None) for own in questions(SEEN, 3)])
    result = cli("distill", *words, "-o", "student")
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert not list(tmp_path.glob("*student*"))


def test_gold_rows_alone_teach_classes_and_a_pair_is_refused(tiny, tmp_path, cli):
    rows = "".join(f"I saw {word},{'Animal' if word in ANIMALS else 'food'}\n" for word in FOODS + ANIMALS)
    (tmp_path / "gold.csv").write_text(f"text,label\n{rows}")
    student = train_student(None, tmp_path / "s", tiny, labelled=tmp_path / "gold.csv")
    assert [own.answer for own in student.predict([Example("I saw soup"), Example("I saw tiger")])] == [
        "food",
        "Animal",
    ]
    (tmp_path / "pairs.csv").write_text("text,text_pair\nI saw soup,I saw tiger\n")
    result = cli("predict", tmp_path / "pairs.csv", "--student", tmp_path / "s")
    assert result.exit_code == 2 and "pairs.csv: the student learned from single texts" in result.stderr


@pytest.mark.parametrize(("scores", "wanted"), [([0.5, 0.2], [0.5, 0.2]), ([3, 1], [0.6, 0.2]), ([80, 0], [0.8, 0])])
def test_gold_similarities_keep_their_scale_where_none_is_at_its_top(scores, wanted):
    lessons = gold_lessons([Example("a", "b", score) for score in scores], "similarity", ())
    assert [own.target[0] for own in lessons] == pytest.approx(wanted)


def test_rows_that_the_limit_of_tokens_leaves_unread_are_told(tiny, tmp_path, capsys):
    labels = write_labels(tmp_path / "l", taught(questions(SEEN, 64)))
    train_student(labels, tmp_path / "s", replace(tiny, tokens=10))
    assert "a random 16 of the 64 rows from the teacher" in capsys.readouterr().err
    assert json.loads((tmp_path / "s/student.json").read_text())["rows_read"]["the teacher"] == 16
