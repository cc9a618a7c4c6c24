import json

import numpy as np
import pytest
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import balanced_accuracy_score

from pyreason import ChoiceSettings, Example, InputError, LabelSettings, Reasoner, StudentSettings, train_student
from pyreason.abduction.focus import focus_of
from pyreason.evaluation.similarity import evaluate_similarity, spearman_interval
from pyreason.explain.formats import FORMATS
from pyreason.tasks.example_files import read_examples


@pytest.fixture(scope="module")
def reasoner():
    return Reasoner()


@pytest.fixture(scope="module")
def judges(reasoner):
    stock = {name: reasoner.classifier(name) for name in ("sentiment", "question-type", "entailment")}
    return stock | {"similarity": reasoner.comparer()}


@pytest.mark.parametrize(
    ("classes", "texts", "expected"),
    [
        ("sentiment", ["The soup was cold and the waiter rude."], "negative"),
        ("sentiment", ["It has a plot. " * 200 + "I loved every minute, a real delight."], "positive"),
        ("question-type", ["Which French city has the most bridges?"], "LOC"),
        ("question-type", ["How heavy is a whale?"], "NUM"),
        ("entailment", ["The dog bit the man.", "The man was bitten by the dog."], "entailment"),
        ("entailment", ["She bought three apples.", "She bought 3 apples."], "entailment"),
        ("entailment", ["She bought three apples.", "She bought 4 apples."], "not_entailment"),
        ("entailment", ["The dog bit the man.", "The man bit the dog."], "not_entailment"),
        ("entailment", ["Alex is not happy.", "Alex is happy."], "not_entailment"),
        ("entailment", ["Sam passed the exam.", "Sam failed the exam."], "not_entailment"),
    ],
)
def test_the_stock_classes(judges, classes, texts, expected):
    assert judges[classes].names[judges[classes].classify(*texts).best] == expected


@pytest.mark.parametrize(
    ("question", "focus"),
    [
        ("What is an atom?", "what is it?"),
        ("What is the name of Peru's longest river?", "what river?"),
        ("What kind of animal is a newt?", "what animal?"),
        ("What year did the Vietnam War end?", "what year?"),
        ("What does NASA stand for?", "what does it stand for?"),
        ("Name a large mammal.", "what mammal?"),
        ("How did it start?", "how?"),
    ],
)
def test_what_a_question_asks_for(judges, question, focus):
    assert focus_of(judges["question-type"].parser.parse([question])[question]) == focus


@pytest.mark.parametrize("name", ["sentiment", "question-type", "entailment", "similarity"])
def test_reasons_add_up_and_export(judges, name):
    second = "A <b>pet</b> isn't reading 3 books." if name in ("entailment", "similarity") else ""
    texts = ["Which dog reads 2 novels in Paris?", "?", "what", "日本語"]
    for decision in judges[name].decide(Example(text, second) for text in texts):
        for answer in decision.answers:
            assert sum(step.energy for step in answer.proofs[0].root.premises) == pytest.approx(answer.score)
    assert all(decision.answers.export(format) for format in FORMATS if format != "svg")


def test_a_fact_decides_between_words_that_the_encoder_does_not_know():
    classes, bests = {"a": "It is a zib.", "b": "It is a zob."}, []
    for kind in ("zib", "zob"):
        classifier = Reasoner(source=f"bond(wug, {kind}).").classifier(classes)
        bests.append((decision := classifier.classify("A wug.")).best)
        assert f"link(wug, {kind})" in str(decision)
    assert bests == [0, 1]
    assert "link(" not in str(
        Reasoner(source="bond(wug, zib).").classifier(classes, ChoiceSettings(links=False)).classify("A wug.")
    )


def test_similarity_is_symmetric_and_ordered(judges):
    comparer, text = judges["similarity"], "A man is playing a guitar."
    others = [text, "A man plays the guitar.", "A man is not playing a guitar.", "Stocks fell sharply."]
    forth = [comparer.similarity(comparer.compare(text, other)) for other in others]
    assert forth == pytest.approx([comparer.similarity(comparer.compare(other, text)) for other in others], abs=1e-6)
    assert forth == sorted(forth, reverse=True) and forth[0] == pytest.approx(1) and forth[-1] < 0.2


def test_rows_of_the_wrong_shape_are_refused(judges):
    for name, texts, cause in (
        ("sentiment", ("a", "b"), "word a class with"),
        ("entailment", ("a",), "comes alone"),
        ("similarity", ("a",), "comes alone"),
        ("similarity", ("a", "long " * 3000), "longer than the limit"),
    ):
        with pytest.raises(InputError, match=cause):
            judges[name].check([Example(*texts)])


def test_eval_classify_agrees_with_scikit_learn(cli, tmp_path):
    rows = [("Who won?", "who"), ("Who lost?", "who"), ("Where is it?", "who"), ("Where was he?", "where")]
    (tmp_path / "a.csv").write_text("text,label\n" + "".join(f"{text},{label}\n" for text, label in rows))
    words = ["--class", "where=Where?", "--class", "who=Who?", "--format", "json"]
    report = json.loads(cli("eval", "classify", tmp_path / "a.csv", *words).stdout)
    expected = balanced_accuracy_score([label for _, label in rows], ["who", "who", "where", "where"])
    assert (report["accuracy"], report["balanced_accuracy"]) == pytest.approx((0.75, expected))
    assert report["controls"]["commonest_class"]["balanced_accuracy"] == pytest.approx(0.5)
    assert "name its classes" in cli("eval", "classify", tmp_path / "a.csv").stderr


def test_eval_similarity_agrees_with_scipy(reasoner, data, tmp_path):
    lines = (data / "tasks/stsb/sts-train.csv").read_text().splitlines()[::60]
    (tmp_path / "sts.csv").write_text("\n".join(lines))
    report = evaluate_similarity(reasoner, tmp_path / "sts.csv")
    gold, figures = [example.label for example in read_examples(tmp_path / "sts.csv")], report.as_dict()
    assert figures["spearman"] == pytest.approx(spearmanr(report.scores, gold).statistic)
    assert figures["pearson"] == pytest.approx(pearsonr(report.scores, gold).statistic)
    assert figures["spearman"] > max(0.7, figures["controls"]["word_overlap"]["spearman"])


def test_the_interval_of_a_correlation_covers_the_truth():
    samples = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], (400, 60))
    truth = 6 / np.pi * np.arcsin(0.8 / 2)
    intervals = [spearman_interval(spearmanr(sample).statistic, 60) for sample in samples]
    assert 0.92 < np.mean([low < truth < high for low, high in intervals]) < 0.98


def test_a_few_pairs_in_perfect_order_prove_little():
    assert spearman_interval(1, 4)[0] < 0 < 0.99 < spearman_interval(1, 100)[0] < spearman_interval(1, 100)[1] == 1


def test_a_student_is_judged_beside_the_same_controls(reasoner, cli, tmp_path):
    things = ("it", "the book", "the king", "her dog", "the tower", "a poem", "that song", "the bridge")
    rows = [
        Example(f"{word} {verb} {thing}?", label=word)
        for word, verb in (("Who", "made"), ("Where", "is"))
        for thing in things
    ]
    classes = {"Who": "Who?", "Where": "Where?"}
    reasoner.label(rows, tmp_path / "labels.jsonl", LabelSettings(classes=classes))
    train_student(tmp_path / "labels.jsonl", tmp_path / "student", StudentSettings(layers=0))
    (tmp_path / "a.csv").write_text("text,label\nWho made the cake?,who\nWhere is Paris?,where\n")
    words = [tmp_path / "a.csv", "--student", tmp_path / "student", "--format", "json"]
    report = json.loads(cli("eval", "classify", *words, "--class", "Where=Where?", "--class", "Who=Who?").stdout)
    assert (report["method"], report["accuracy"], report["controls"]["encoder_alone"]["accuracy"]) == ("student", 1, 1)
    assert "encoder_alone" not in json.loads(cli("eval", "classify", *words).stdout)["controls"]
    (tmp_path / "a.csv").write_text("text,text_pair,score\na,b,1\nc,d,2\n")
    assert "task is classification, not similarity" in cli("eval", "similarity", *words).stderr


def test_slips_on_the_command_line_are_named_or_do_no_harm(cli, tmp_path):
    (file := tmp_path / "news.txt").write_text("Stocks fell.")
    for words in (("classify", file, "--classes", "sentiment"), ("similarity", file, "b"), ("choose", file, "a", "b")):
        assert "`pyreason label` reads files" in cli(*words).stderr
    assert "once for each" in cli("classify", "Stocks fell.", "--class", "sports,business").stderr
    assert "Best: choice 2, positive" in cli("classify", "A fine film. " * 400, "--classes", "Sentiment").stdout
