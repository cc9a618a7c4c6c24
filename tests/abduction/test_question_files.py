import gzip
import json

import pytest

from pyreason import InputError, Question
from pyreason.tasks.question_files import read_questions

PLAIN = Question("It rains, hard.", ("sun", "wet, cold", "dry"), label=1)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def arc(names, key):
    choices = [{"text": text, "label": name} for text, name in zip(PLAIN.choices, names, strict=True)]
    return lines({"question": {"stem": PLAIN.context, "choices": choices}, "answerKey": key})


@pytest.fixture
def read(tmp_path):
    def read(text, name="questions.txt", **beside):
        for other, content in {name: text, **beside}.items():
            (tmp_path / other).write_text(content, "utf-8", newline="")
        return read_questions(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "text",
    [
        lines({"context": PLAIN.context, "choices": PLAIN.choices, "label": 1}),
        lines({"Context": PLAIN.context, "Choices": PLAIN.choices, "Label": "B"}),
        lines({"question": PLAIN.context, "options": PLAIN.choices, "answer": "Wet, cold"}),
        json.dumps([{"context": PLAIN.context, "choices": PLAIN.choices, "label": "1"}], indent=2),
        lines({"question": PLAIN.context, "choices": {"text": PLAIN.choices, "label": list("123")}, "answerKey": "2"}),
        arc("ABC", "B"),
        arc("123", "2"),
        'context,choices,label\n"It rains, hard.","[""sun"", ""wet, cold"", ""dry""]",1\n',
        "context\tchoices\tlabel\nIt rains, hard.\t['sun' 'wet, cold' 'dry']\t1.0\n",
        "\ufeffMy questions\r\n\r\nCONTEXT;Choices;Label\r\nIt rains, hard.;sun|wet, cold|dry;b\r\n;;\r\n",
        "context\tchoices\tlabel\nIt rains, hard.\t| sun | wet, cold | dry |\t1\n",
        'label,context,choice 1,choice 2,choice 3,choice 4\nB,"It rains, hard.",sun,"wet, cold",dry,\n',
    ],
)
def test_every_layout_gives_the_same_question(read, text):
    assert read(text) == [PLAIN]


def test_a_table_may_stand_in_a_block_of_code(read):
    assert read("```csv\ncontext,choices\nA bird can,fly|read\n```\n") == [Question("A bird can", ("fly", "read"))]


def test_piqa_counts_its_labels_from_zero_and_socialiqa_from_one(read):
    piqa = lines({"goal": "To boil", "sol1": "heat", "sol2": "cool"})
    assert read(piqa, "valid.jsonl", **{"valid-labels.lst": "1\n"}) == [Question("To boil", ("heat", "cool"), "", 1)]
    social = lines({"context": "Al ran.", "question": "Why?", "answerA": "x", "answerB": "y", "answerC": "z"})
    assert read(social, "dev.jsonl", **{"dev-labels.lst": "1\n"}) == [Question("Al ran.", ("x", "y", "z"), "Why?", 0)]


def test_copa_in_both_layouts(read):
    xml = '<c><item asks-for="cause" most-plausible-alternative="1"><p>It fell.</p><a1>Wind</a1><a2>Sun</a2></item></c>'
    jsonl = lines({"premise": "It fell.", "choice1": "Wind", "choice2": "Sun", "question": "cause", "label": 0})
    assert read(xml) == read(jsonl) == [Question("It fell.", ("Wind", "Sun"), "What was the cause?", 0)]


def test_a_file_that_counts_from_one_shows_it(read):
    assert [own.label for own in read("context,choices,label\nq,a|b,1\nr,a|b,2\n")] == [0, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no questions"),
        ('{"context": "a", "choices": ["x", "y"]}\n{"context": \n', ":2: not valid JSON"),
        (lines({"context": "a", "choices": ["x"]}), ":1: a question needs 2 to 100 choices, not 1"),
        (lines({"choices": ["x", "y"]}), ":1: the question has no `context`"),
        (lines({"context": "a" * 10_001, "choices": ["x", "y"]}), "longer than the limit"),
        ("context,choices,label\nq,a|b,0\nr,a|b,2\n", ":3: the label '2' names none of the 2 choices"),
        ("context,choices,label\nq, with a comma,a|b,0\n", ":2: expected 3 cells, found 4"),
        ("dog\tis_a\tpet\n", ":1: expected JSON, or a header"),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_labels_must_be_as_many_as_questions(read):
    with pytest.raises(InputError, match="has 2 labels for 1 questions"):
        read(lines({"context": "a", "choices": ["x", "y"]}), "q.jsonl", **{"q-labels.lst": "0\n1\n"})


def test_compressed_questions_find_their_labels(tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(lines({"context": "a", "choices": ["x", "y"]}).encode()))
    (tmp_path / "a-labels.lst").write_text("B\n")
    assert read_questions(tmp_path / "a.jsonl.gz")[0].label == 1


def test_the_public_files(data):
    tasks = data / "tasks"
    social = read_questions(tasks / "socialiqa/dev.jsonl")
    assert len(social) == 1954
    assert social == read_questions(tasks / "socialiqa/socialIQa_v1.4_dev.jsonl")
    assert read_questions(tasks / "swag/val_first91.csv") == read_questions(tasks / "swag/val_first500.jsonl")[:91]
    hellaswag = read_questions(tasks / "hellaswag/hellaswag_val.jsonl.gz")
    assert len(hellaswag) == 10_042
    assert not any("[step]" in text for own in hellaswag for text in (own.context, *own.choices))
    assert {len(own.choices) for own in read_questions(tasks / "openbookqa/dev.jsonl")} == {4}
