import json

import numpy as np
import pytest
from scipy.stats import binomtest

from pyreason import InputError, Question, Reasoner
from pyreason.evaluation.question_answering import evaluate_questions, wilson_interval
from pyreason.tasks.question_files import read_questions


class ByContext:
    """Picks the choice that the context names."""

    method = "naming"

    def ranks(self, questions):
        return [np.array([float(choice != own.context) for choice in own.choices]) for own in questions]

    def cosines(self, questions):
        return Reasoner().chooser().cosines(questions)


def test_length_alone_scores_chance_when_balanced():
    long_is_right, short_is_right = (
        Question("elephant", ("ox", "elephant"), label=1),
        Question("", ("ox", "yak"), "", 0),
    )
    report = evaluate_questions(ByContext(), [long_is_right] * 3 + [short_is_right]).as_dict()
    assert (report["accuracy"], report["balanced_accuracy"]) == pytest.approx((3.5 / 4, 0.75))
    controls = {name: (own["accuracy"], own["balanced_accuracy"]) for name, own in report["controls"].items()}
    assert controls["longest_choice"] == pytest.approx((0.75, 0.5))
    assert controls["chance"] == controls["no_context"] == pytest.approx((0.5, 0.5))
    assert controls["encoder_alone"] == pytest.approx((3.5 / 4, 0.75))


@pytest.mark.parametrize(("right", "count"), [(0, 10), (7, 10), (210, 500)])
def test_the_interval_is_wilsons(right, count):
    expected = binomtest(right, count).proportion_ci(method="wilson")
    assert wilson_interval(right / count, count) == pytest.approx(tuple(expected), abs=1e-6)


def test_questions_without_labels_are_refused():
    with pytest.raises(InputError, match="1 of the 1 questions have no label"):
        evaluate_questions(ByContext(), [Question("a", ("a", "b"))])


def test_the_command_reports_its_controls(cli, tmp_path):
    (tmp_path / "q.csv").write_text("context,choices\nWhere would you find a book?,in a library|in the deep ocean\n")
    (tmp_path / "key.txt").write_text("A\n")
    report = json.loads(
        cli("eval", "qa", tmp_path / "q.csv", "--labels", tmp_path / "key.txt", "--format", "json").stdout
    )
    assert (report["accuracy"], report["method"]) == (1, "energy")
    assert report["controls"]["longest_choice"]["accuracy"] == 0


def test_the_longest_choice_on_openbookqa(data):
    report = evaluate_questions(ByContext(), read_questions(data / "tasks/openbookqa/dev.jsonl")).as_dict()
    assert report["controls"]["longest_choice"]["accuracy"] == pytest.approx(0.42, abs=0.01)
    assert report["controls"]["longest_choice"]["balanced_accuracy"] == pytest.approx(0.25)
