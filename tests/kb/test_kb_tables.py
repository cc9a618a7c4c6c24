import bz2
import gzip
import io
import json
import lzma
import math
import unicodedata
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kb_samples import AWKWARD_NODES, facts, imported, table_text

from pyreason.errors import InputError
from pyreason.kb.importing import import_files
from pyreason.kb.naming import predicate_name
from pyreason.kb.relations import KNOWN_RELATIONS

CLEAN = "dog\tIsA\tpet\t0.9\nice cream\tHasProperty\tcold\t0.5\npiñata\tUsedFor\tfun\t0.25\n"
EXPECTED = {
    ("is_a", "dog", "pet"): 0.9,
    ("has_property", "ice cream", "cold"): 0.5,
    ("used_for", "piñata", "fun"): 0.25,
}
ROWS = [line.split("\t") for line in CLEAN.splitlines()]
HEADER = "head\trelation\ttail\tprobability\n"
SAME_FACTS = {
    "clean": CLEAN,
    "commas": CLEAN.replace("\t", ","),
    "commas and spaces": CLEAN.replace("\t", " , "),
    "bars": CLEAN.replace("\t", "|"),
    "semicolons and decimal commas": CLEAN.replace("\t", ";").replace(".", ","),
    "percentages": CLEAN.replace("0.9", "90%").replace("0.5", "50 %"),
    "byte order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": "\n\n" + CLEAN.replace("\n", "\n \t\t\n"),
    "trailing separators": CLEAN.replace("\n", "\t\t\n"),
    "comments": "# pets\n" + CLEAN + "# end\n",
    "header": HEADER + CLEAN,
    "joined files": "\ufeff" + HEADER + CLEAN + "\ufeff" + HEADER + CLEAN,
    "title and header": "My facts, as of May, 2024\n\n" + (HEADER.upper() + CLEAN).replace("\t", ","),
    "title alone": "My facts\n" + CLEAN,
    "total row": CLEAN + "Total\t\t\t1.65\n",
    "all quoted tabs": table_text(ROWS, delimiter="\t", quoting=1),
    "all quoted commas": table_text(ROWS, quoting=1),
    "relation first": table_text([r, h, t, p] for h, r, t, p in ROWS),
    "relation last": table_text([h, t, r, p] for h, r, t, p in ROWS),
    "number first": table_text([p, h, r, t] for h, r, t, p in ROWS),
    "named order": table_text([["", "Object", "Score", "Subject", "Predicate", "source"]])
    + table_text([n, t, p, h, r, "me"] for n, (h, r, t, p) in enumerate(ROWS)),
    "only the relation named": "animal\trelation\tkind\tbelief\n" + CLEAN,
    "letter case": CLEAN.replace("IsA", "ISA").replace("UsedFor", "used for"),
    "URIs": table_text([f"/r/{r}", f"/c/en/{h.replace(' ', '_')}/n", f"/c/en/{t}", p] for h, r, t, p in ROWS),
    "underscores": CLEAN.replace(" ", "_"),
    "look-alikes": unicodedata.normalize("NFD", CLEAN).replace(" ", "\N{NO-BREAK SPACE}"),
}


@pytest.mark.parametrize("form", SAME_FACTS)
def test_ordinary_forms_of_a_table_give_the_same_facts(tmp_path, form):
    assert facts(imported(tmp_path, SAME_FACTS[form])[0]) == EXPECTED


@pytest.mark.parametrize(("name", "pack"), [("a.tsv.gz", gzip), ("a.TSV.BZ2", bz2), ("a.xz", lzma)])
def test_compressed_files(tmp_path, name, pack):
    packed = pack.compress(CLEAN.encode())
    with pytest.raises(InputError, match="cut short, damaged or misnamed"):
        imported(tmp_path, packed[:-12], name)
    assert facts(imported(tmp_path, packed, name)[0]) == EXPECTED


def test_an_archive_gives_its_data_files_and_unpacks_nothing(tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in {"../up/a.tsv": CLEAN, "README.txt": "Hello", "__MACOSX/._a.tsv": "\0"}.items():
            archive.writestr(name, text)
    kb, _ = imported(tmp_path, packed.getvalue(), "a.zip")
    assert facts(kb) == EXPECTED
    assert kb.source(kb.find("is_a", "dog", "pet")) == "a.tsv:1"
    assert not (tmp_path.parent / "up").exists()


@pytest.mark.parametrize("separator", [",", "\t", ";"])
def test_nodes_stay_text(tmp_path, separator):
    kb, _ = imported(tmp_path, table_text([[node, "likes", node] for node in AWKWARD_NODES], delimiter=separator))
    assert facts(kb) == {("likes", node, node): 1 for node in AWKWARD_NODES}
    assert kb.source(kb.find("likes", "🐈", "🐈")) == f"facts.tsv:{len(AWKWARD_NODES) + 2}"


def test_stray_quotes_in_a_tab_file_are_text(tmp_path):
    kb, _ = imported(tmp_path, 'a\tsays\t"hi\nb\tsays\tbye"\nc\tsays\t"no" twice\n')
    assert {tail for _, _, tail in facts(kb)} == {'"hi', 'bye"', '"no" twice'}


def test_a_table_of_words_parted_by_spaces(tmp_path):
    assert facts(imported(tmp_path, "peru  locatedIn south_america\n")[0]) == {
        ("located_in", "peru", "south_america"): 1
    }


@pytest.mark.parametrize(
    ("text", "probability", "weight"),
    [
        ("IsA\tdog\tpet\t2.0\n", math.tanh(2), 2),
        ("IsA\tdog\tpet\t0.5\nIsA\tcat\tpet\t3\n", math.tanh(0.5), 0.5),
        ("IsA\tdog\tpet\t0.5\n", 0.5, math.nan),
        ("rel,head,tail,weight\nIsA,dog,pet,0.5\n", math.tanh(0.5), 0.5),
        ("IsA\tdog\tpet\n", math.tanh(1), 1),
        ("dog\tisa\tpet\ndog\taffects\tcat\n", 1, math.nan),
        ("/c/en/dog\t/r/IsA\t/c/en/pet\ndog\taffects\tcat\n", math.tanh(1), 1),
        ("IsA\tdog\tpet\t2\nIsA\tdog\tpet\t30\nIsA\tdog\tpet\t40\nIsA\tdog\tpet\t3\n", 1, 40),
    ],
)
def test_strengths(tmp_path, text, probability, weight):
    kb, _ = imported(tmp_path, text)
    row = kb.find("is_a", "dog", "pet")
    assert (kb.probabilities[row], kb.weights[row]) == pytest.approx((probability, weight), nan_ok=True)


def test_the_dump_keeps_one_language(tmp_path):
    def edge(relation, head, tail):
        info = json.dumps({"surfaceText": 'a "weight": 9', "weight": 0.5})
        return f"/a/[{relation}/,{head}/,{tail}/]\t{relation}\t{head}\t{tail}\t{info}\n"

    dump = (
        edge("/r/Antonym", "/c/en/all", "/c/en/none/n/wn/x")
        + edge("/r/Synonym", "/c/fr/chat", "/c/en/cat")
        + edge("/r/dbpedia/genus", "/c/fr/chat_noir", "/c/fr/felis")
        + edge("/r/ExternalURL", "/c/en/cat", "http://example.org/cat")
        + edge("/r/IsA", "/c/enm/catte", "/c/en/cat")
    )
    kb, summary = imported(tmp_path, dump)
    assert facts(kb) == pytest.approx({("antonym", "all", "none"): math.tanh(0.5)})
    assert summary.left_out == {"another language": 3, "link to a web address": 1}
    assert ("dbpedia_genus", "chat noir", "felis") in facts(imported(tmp_path, dump, language="FR")[0])


def test_atomics_table_has_a_column_a_relation(tmp_path):
    rows = [
        ["event", "oReact", "xWant", "prefix", "split"],
        ["PersonX paints ___", '["none"]', '["to rest", " ", "to show it, twice"]', '["paints"]', "trn"],
        ["PersonX paints ___", "[]", '["to rest", "NONE"]', '["paints"]', "trn"],
    ]
    kb, summary = imported(tmp_path, table_text(rows))
    assert facts(kb) == {("x_want", "PersonX paints ___", tail): 1 for tail in ("to rest", "to show it, twice")}
    assert (summary.left_out, summary.repeated) == ({"empty tail": 1, "the tail is none": 2}, 1)


def test_options_override_what_a_table_looks_like(tmp_path):
    kb, _ = imported(tmp_path, "Nr,Ziel,Art,Kopf\n1,b,likes,a\n", columns="skip,Tail,rel,head", has_header=True)
    assert facts(kb) == {("likes", "a", "b"): 1}
    assert ("relation", "head", "tail") in facts(imported(tmp_path, "head,relation,tail\n", has_header=False)[0])


def test_a_first_row_of_data_is_not_taken_for_a_header(tmp_path):
    assert len(imported(tmp_path, "kin\tIsA\trelation\nsubject\tAntonym\tobject\n")[0]) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "facts.tsv: the file is empty"),
        ("asia\neurope\n", "facts.tsv:1: not a table of triples"),
        ("1\tone, two, three\n2\tfour, five, six\n", "facts.tsv:1: not a table of triples"),
        (CLEAN + "cat\tIsA\n", r"facts.tsv:4: expected 3 cells parted by tabs, found 2: 'cat\\tIsA'"),
        (CLEAN + "a\tIsA\tb\t1\tc\n", "facts.tsv:4: expected 4 cells"),
        (CLEAN + "a\tIsA\tb\tnan\n", "facts.tsv:4: 'nan' is not a number"),
        (CLEAN + "a\tIsA\tb\t1e999\n", "facts.tsv:4: '1e999' is too large"),
        (CLEAN + "a\tIsA\tb\t1,500\n", "facts.tsv:4: '1,500' may hold a decimal comma or a thousands comma"),
        (HEADER + CLEAN + "a\tIsA\tb\t1.5\n", "facts.tsv:5: the probability 1.5 is not between 0 and 1"),
        ("a,b,c\nd,e,f\ng,h,i,j\n", "facts.tsv:3: 'j' is not a number"),
        ('a,b,c\nd,e,"f\ng,h,i\n', "facts.tsv:2: a quote is not closed"),
        ("triple(dog, isa, pet).\ntriple(cat, isa, pet).\n", "facts.tsv:1: each row is in brackets"),
        ("('dog', 'IsA', 'pet', 0.9),\n", "facts.tsv:1: each row is in brackets"),
        ("'dog','IsA','pet'\n", "facts.tsv:1: the cells are in single quotes"),
        ("a,b,c,d,e\n", "facts.tsv:1: the table has 5 columns and no header; name the columns"),
        ("a\t<\tb\n", "facts.tsv:1: the relation '<' has no letter or digit"),
        ("a\tknows\tb\nb\t*knows\ta\n", r"facts.tsv:2: the relations 'knows' and '\*knows' would both be knows/2"),
        ("event,xWant,xNeed\ne,[1],[]\n", "facts.tsv:2: expected a JSON list of texts"),
        ("e\txWant\tnone\n", "no facts to import; left out 1: the tail is none"),
        (CLEAN.encode("latin-1"), "facts.tsv:3: not UTF-8 text"),
        (CLEAN.encode("utf-16")[:-1], "facts.tsv: it starts as UTF-16 text, but is cut short or damaged"),
        (CLEAN + "a\0", "facts.tsv:4: it holds a NUL byte"),
        pytest.param(CLEAN + "x" * 1_000_001, "facts.tsv:4: the line is longer than the limit", id="long line"),
    ],
)
def test_bad_tables_are_refused_and_leave_nothing(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        imported(tmp_path, content)
    assert not (tmp_path / "kb").exists()


@pytest.mark.parametrize(("name", "advice"), [("a.pl", "with -r"), ("a.jsonl.gz", "JSON"), ("A.XLSX", "as CSV")])
def test_other_kinds_of_file_are_named(tmp_path, name, advice):
    with pytest.raises(InputError, match=advice):
        imported(tmp_path, gzip.compress(CLEAN.encode()) if name.endswith(".gz") else CLEAN, name)


def test_nodes_may_hold_brackets(tmp_path):
    kb, _ = imported(tmp_path, "(the) dog\tlikes\tbank (river)\n")
    assert kb.find("likes", "(the) dog", "bank (river)") is not None


def test_a_compression_bomb_is_refused(tmp_path):
    row = b"a\tb\t" + b"c" * 100_000 + b"\n"
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        imported(tmp_path, gzip.compress(row * 100) * 1000, "bomb.tsv.gz")


def test_lines_are_counted_across_blocks(tmp_path):
    kb, _ = imported(tmp_path, "".join(f"n{line}\tnext\t{'é' * 500}\r\n" for line in range(1, 10_001)))
    assert [kb.source(row) for row in range(len(kb))] == [f"facts.tsv:{line}" for line in range(1, 10_001)]


PIECES = [
    *'\t\t\t,,;|"\n\n\r #_{%',
    "a",
    "IsA",
    "0.5",
    "2",
    "-1",
    "none",
    "head",
    "relation",
    "tail",
    "weight",
    "event",
]
PIECES += ["xWant", "xNeed", '["a"]', "/c/en/", "/c/", "/r/", '{"weight": 1}', "é", "\ufeff", "\x85", "٣"]


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=2).map("".join), max_size=20), st.sampled_from("\t,"))
def test_any_text_is_imported_or_refused_clearly(tmp_path_factory, cells, separator):
    text = "".join(cell + ("\n" if place % 3 == 2 else separator) for place, cell in enumerate(cells))
    try:
        kb, summary = imported(tmp_path_factory.mktemp("fuzz"), text)
    except InputError as error:
        assert "facts.tsv" in str(error)
    else:
        assert len(kb) == summary.added
        assert all(all(triple) and 0 < probability <= 1 for triple, probability in facts(kb).items())


def test_relation_names():
    spellings = {"/r/IsA": "is_a", "xIntent": "x_intent", "HasSubEvent": "has_subevent", "_also_see": "also_see"}
    spellings |= {"/film/actor": "film_actor", "hasURLPart": "has_url_part", "Größe": "größe", "Member": "kb_member"}
    assert {spelling: predicate_name(spelling) for spelling in spellings} == spellings
    assert {predicate_name(name.replace("_", "").upper()) for name in KNOWN_RELATIONS} == KNOWN_RELATIONS


def test_each_public_file_is_accounted_for_row_by_row(data, tmp_path):
    files = [path for path in sorted((data / "kg").glob("*/*")) if "2text" not in path.name and path.stem != "regions"]
    assert files
    for path, summary in zip(files, import_files(files, tmp_path / "kb").files, strict=True):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        rows = content.count(b"\n") + (not content.endswith(b"\n"))
        accounted = summary.facts + sum(summary.left_out.values())
        assert accounted > rows if path.parent.name == "atomic2019" else accounted == rows, path
        assert "title above the table" not in summary.left_out


def test_public_files_of_other_kinds_are_refused(data, tmp_path):
    for path in [*(data / "kg").glob("*/*2text*"), data / "kg/countries/regions.txt"]:
        with pytest.raises(InputError, match="not a table of triples"):
            import_files([path], tmp_path / "kb")
