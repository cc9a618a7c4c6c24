import pytest

from pyreason import InputError, Reasoner
from pyreason.kb.importing import import_files
from pyreason.kb.store import KnowledgeBase

BOOK = (
    '\ufeff"A magnet attracts iron, nickel, and cobalt"\r\n\r\n'
    "Plants need sunlight in order to grow\r\nA bee is an insect.\r\n"
)


@pytest.fixture
def imported(tmp_path):
    def imported(text):
        (tmp_path / "book.txt").write_text(text, "utf-8", newline="")
        import_files([tmp_path / "book.txt"], tmp_path / "kb")
        return tmp_path / "kb"

    return imported


def test_each_line_is_a_fact_with_its_source(imported):
    kb = KnowledgeBase.open(imported(BOOK))
    assert len(kb) == 3
    assert kb.source(kb.find("states", "book.txt", "Plants need sunlight in order to grow")) == "book.txt:3"
    assert kb.find("states", "book.txt", "A magnet attracts iron, nickel, and cobalt") is not None


@pytest.mark.parametrize(
    "table",
    [
        "a very long head\tof a broken row\n",
        "a big dog IsA good pet\na small cat IsA good pet\n",
        "a big dog, likes, a long walk\na small cat, likes, to sleep, a, lot, indeed\n",
    ],
)
def test_a_broken_table_is_not_taken_for_sentences(imported, table):
    with pytest.raises(InputError):
        imported(table)


def test_a_sentence_explains_a_choice(imported):
    decision = Reasoner(kb=imported(BOOK)).chooser().choose("A magnet will pull", ["a wooden peg", "an iron nail"])
    assert decision.best == 1
    assert [step.source for step in decision.answers[0].proofs[0].steps() if step.kind == "fact"] == ["book.txt:1"]
