import gzip
import tarfile
from collections import Counter

import pytest

from pyreason import Example, InputError
from pyreason.abduction.hypotheses import Classes
from pyreason.tasks.example_files import ExampleFile, read_examples

GOOD, BAD = 'a "fine" film, café and all', "dull"
REVIEWS = [Example(GOOD, label="positive"), Example(BAD, label="negative")]


def written(folder, name, content):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("SST-2/dev.tsv", f"sentence\tlabel\n{GOOD} \t1\n{BAD} \t0\n"),
        ("sst2.tsv", f"sentence\tlabel\n{GOOD}\t1.0\n{BAD}\t0.0\n"),
        ("sst2.tsv.gz", gzip.compress(f"sentence\tlabel\n{GOOD}\t1\n{BAD}\t0\n".encode())),
        ("a.csv", '\ufeffMy reviews\r\n\r\nID;Review;Sentiment\r\n1;"a ""fine"" film, café and all";POS\r\n2;dull;Neg'),
        (
            "a.jsonl",
            '{"text": "a \\"fine\\" film,<br />café and all", "label": "pos"}\n{"text": "dull", "label": "neg"}',
        ),
        ("a.txt", f"text\tlabel\n{GOOD}\tpositive\n{BAD}\tnegative\n".encode("utf-16")),
    ],
)
def test_reviews_in_any_layout(tmp_path, name, content):
    assert read_examples(written(tmp_path, name, content)) == REVIEWS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"{GOOD}\n\n{BAD}\n"),
        ("a.csv", 'text\n"a ""fine"" film, café and all"\ndull\n'),
        ("a.csv", 'text,,\n"a ""fine"" film, café and all",,\ndull,,\n'),
        ("a.tsv", f"Sentence\n{GOOD}\n{BAD}"),
    ],
)
def test_texts_alone(tmp_path, name, content):
    assert read_examples(written(tmp_path, name, content)) == [Example(GOOD), Example(BAD)]


def test_a_folder_for_each_class(tmp_path):
    for name, text in (("pos/1_9.txt", GOOD), ("neg/2_1.txt", BAD), ("unsup/3_0.txt", "so"), ("urls_pos.txt", "x")):
        written(tmp_path / "aclImdb/train", name, text)
    assert read_examples(tmp_path / "aclImdb/train") == [*REVIEWS, Example("so")]
    with pytest.raises(InputError, match=r"name one that has a folder for each class, as .*train"):
        ExampleFile(tmp_path / "aclImdb")
    with tarfile.open(tmp_path / "all.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "aclImdb", "aclImdb")
    with pytest.raises(InputError, match="unpack it"):
        ExampleFile(tmp_path / "all.tar.gz")


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_trec(tmp_path, encoding):
    path = written(
        tmp_path, "a.label", "My questions\nLOC:city Where is the café ?\nNUM:date When ?\n".encode(encoding)
    )
    assert read_examples(path) == [Example("Where is the café ?", label="LOC"), Example("When ?", label="NUM")]


def test_pairs_keep_their_stray_quotes(tmp_path):
    sts = 'main-news\tx\t2012\t1\t4.500\t"Go, he said\tHe left.\tsource\tsource\nmain-news\tx\t2012\t2\t0\ta"\tb\n'
    assert read_examples(written(tmp_path, "sts.csv", sts)) == [
        Example('"Go, he said', "He left.", 4.5),
        Example('a"', "b", 0),
    ]
    rte = 'index\tsentence1\tsentence2\tlabel\n0\t"Go\tHe left.\tentailment\n'
    assert read_examples(written(tmp_path, "a.tsv", rte)) == [Example('"Go', "He left.", "entailment")]


@pytest.mark.parametrize(
    ("labels", "classes", "expected"),
    [
        ("01", ("ham", "spam"), ["ham", "spam"]),
        ("21", ("ham", "spam"), ["spam", "ham"]),
        ("01", ("positive", "negative"), ["negative", "positive"]),
        ("01", ("1", "0"), ["0", "1"]),
        (("-1", "1"), ("1", "-1"), ["-1", "1"]),
        (("Not spam", ""), ("spam", "not_spam"), ["not_spam", None]),
    ],
)
def test_which_class_a_label_means(tmp_path, labels, classes, expected):
    path = written(tmp_path, "a.csv", "sentence,label\n" + "".join(f"hi,{label}\n" for label in labels))
    assert ExampleFile(path).stock is None
    assert [example.label for example in read_examples(path, classes)] == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "there are no texts"),
        ("a,b\nc,d\n", "1: expected JSON, or a header"),
        ("text,label\nhi,a\nho,c\n", "3: the label 'c' is none of a, b"),
        ("text,label\nhi, there,a\n", "2: expected 2 cells"),
        ("text,label\n,a\n", "2: the text is empty"),
        ("text,text_pair\nhi,\n", "2: the second text is empty"),
        ('{"text": "hi"}\n{"words": "ho"}', "2: the row has no `text`"),
        ('{"text": "\\ud800"}', "1: the text holds something that is not Unicode"),
        ("text\n" + "long " * 30_000, "2: .*(limit|too long)"),
        ("HUM:ind Who ?\nWhere ?\n", "2: expected TREC's"),
    ],
    ids=lambda text: text[:20],
)
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_examples(written(tmp_path, "a.csv", content), ("a", "b"))


def test_labels_of_unknown_classes_stay_as_written(tmp_path):
    path = written(tmp_path, "a.csv", "text,label\nhi,Ham\nho,1\n")
    assert [example.label for example in read_examples(path)] == ["Ham", "1"]


def test_a_table_of_wordings(tmp_path):
    path = written(tmp_path, "a.csv", "Wording;Class\nBuy now, cheap;spam\n;not_spam\nYou have won;Spam\n")
    assert Classes(path).wordings == {"spam": ("Buy now, cheap", "You have won"), "not_spam": ("not spam",)}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("sentimental", "neither a file nor one of the stock classes"),
        ({"one": "only"}, "2 to 100 classes"),
        ({"a": "same", "b": "same"}, "the same wordings"),
        ({"a": "{text_pair}", "b": "no"}, "each wording holds"),
    ],
)
def test_unfit_classes_are_refused(source, message):
    with pytest.raises(InputError, match=message):
        Classes(source)


@pytest.mark.parametrize(
    ("name", "rows", "commonest"),
    [("sst2/dev.tsv", 872, 444), ("rte/dev.tsv", 277, 146), ("trec/train_5500.label", 5452, 1250)],
)
def test_the_published_files(data, name, rows, commonest):
    counts = Counter(example.label for example in read_examples(data / "tasks" / name))
    assert (counts.total(), max(counts.values())) == (rows, commonest)


def test_a_column_may_be_named_for_the_text_of_a_review(tmp_path):
    (tmp_path / "shop.csv").write_text("id,Review Text,Polarity\n1,Fine soup,pos\n2,Cold soup,neg\n")
    found = [(example.text, example.label) for example in read_examples(tmp_path / "shop.csv")]
    assert found == [("Fine soup", "positive"), ("Cold soup", "negative")]


def test_it_is_said_which_class_a_number_is_taken_for(tmp_path, capsys):
    (tmp_path / "mail.csv").write_text("text,label\nWin a prize,1\nSee you at six,0\n")
    assert [example.label for example in read_examples(tmp_path / "mail.csv", ["ham", "spam"])] == ["spam", "ham"]
    assert capsys.readouterr().err.endswith("mail.csv: its labels are read as 0 = ham, 1 = spam\n")
