import json

import pytest

from pyreason.errors import InputError
from pyreason.matching.pairs import read_pairs

PAIRS = [("sofa", "couch"), ("is safe", "is not safe")]


def test_text_gives_score_verdict_and_reason(cli):
    assert cli("match", "3 apples", "4 apples").stdout == "0.00  no match  3 apples ~ 4 apples  (the numbers differ)\n"


def test_json_has_a_row_for_each_pair_in_order(cli, tmp_path):
    (tmp_path / "pairs.tsv").write_text("".join(f"{left}\t{right}\n" for left, right in PAIRS * 200))
    rows = json.loads(cli("match", "--input", tmp_path / "pairs.tsv", "--format", "json").stdout)["matches"]
    assert [(row["left"], row["right"], row["unifies"]) for row in rows] == [
        (*PAIRS[0], True),
        (*PAIRS[1], False),
    ] * 200
    assert rows[0]["score"] > 0.5 > rows[1]["score"]


def test_matcher_and_threshold_change_the_verdict(cli):
    assert "  match  " in cli("match", *PAIRS[1], "--matcher", "cosine").stdout
    assert "no match" in cli("match", *PAIRS[1], "--matcher", "cosine", "--threshold", "0.99").stdout


def test_rule_files_have_the_last_word(cli, tmp_path):
    (tmp_path / "rules.pl").write_text(":- no_match(couch, sofa).")
    printed = cli("match", "sofa", "couch", "-r", tmp_path / "rules.pl").stdout
    assert printed == "0.00  no match  sofa ~ couch  (declared in a rule file)\n"


def test_bytes_that_are_not_text_do_no_harm(cli):
    assert not json.loads(cli("match", "a\udcff", "b", "--format", "json").stdout)["matches"][0]["unifies"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["sofa"], "give two texts"),
        (["a", "b", "--threshold", "80"], "the threshold must be from 0 to 1, not 80.0"),
        (["--input", "missing.tsv"], "missing.tsv"),
    ],
)
def test_bad_arguments(cli, words, message):
    result = cli("match", *words)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    "content",
    [
        "sofa\tcouch\nis safe\tis not safe",
        "\ufeffsofa,couch\r\n\r\nis safe,is not safe\r\n",
        'My pairs\n\nLeft;Right\n"sofa";"couch"\n# a note\nis safe; is not safe;\n',
        "id\tlabel\tsentence2\tsentence1\n1\t1\tcouch\tsofa\n2\t0\tis not safe\tis safe\n",
        "1\tsofa\tcouch\ttrue\n2\tis safe\tis not safe\tfalse\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    (tmp_path / "pairs.txt").write_bytes(content.encode())
    assert read_pairs(tmp_path / "pairs.txt") == PAIRS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "pairs.txt: no pairs"),
        (b"sofa\tcouch\ncar\n", "pairs.txt:2: expected two texts, found 1"),
        (b"a1,b1\na2,b2\nwell, fine,okay\n", "pairs.txt:3: expected 2 cells, found 3"),
        (b"sofa\tcouch\ncaf\xe9\tcafe\n", "pairs.txt:2: not UTF-8 text"),
        (b"sofa\t" + b"x" * 1001, "pairs.txt:1: a text is longer than the limit of 1,000 characters"),
    ],
    ids=range(5),
)
def test_faulty_tables_name_the_line(tmp_path, content, message):
    (tmp_path / "pairs.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_pairs(tmp_path / "pairs.txt")
