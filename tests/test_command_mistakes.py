"""Slips on the command line end in a message, with nothing lost."""

from pathlib import Path

import pytest

QUESTIONS = "context,choices,label\nA bird can,fly|read,A\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("import quiz.csv", "Did you mean 'kb import'?"),
        ("qa quiz.csv", "Did you mean 'eval qa'?"),
        ("label quiz.csv -o ./quiz.csv", "would be overwritten"),
        ("label quiz.csv -o labels.csv", "end the name in .jsonl"),
        ("label quiz.csv -o labels.jsonl.gz", "end the name in .jsonl"),
        ("label quiz.csv -o out/labels.jsonl", "there is no folder out"),
        ("eval qa quiz.csv --student pupil --kb starter", "--kb does not go with --student"),
        ("eval qa quiz.csv --student pupil", "pupil: no such student"),
    ],
)
def test_a_slip_is_named(cli, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    Path("quiz.csv").write_text(QUESTIONS)
    result = cli(*words.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"quiz.csv": QUESTIONS}
