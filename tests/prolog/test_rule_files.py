import pytest

from pyreason import Reasoner
from pyreason.errors import InputError
from pyreason.kb.decoding import MAX_TEXT_MEGABYTES

PROGRAM = "% piñatas\n0.5::has(piñata).\nq(N) :-\n    has(X),\n    atom_length(X, N).\n"


def found(reasoner, goal):
    return [str(answer.goal) for answer in reasoner.ask(goal)]


@pytest.mark.parametrize(
    "saved",
    [
        PROGRAM.encode("utf-8-sig"),
        PROGRAM.replace("\n", "\r\n").encode(),
        PROGRAM.replace("\n", "\r").encode(),
        PROGRAM.rstrip().encode(),
        PROGRAM.replace("% piñatas", "#!/usr/bin/env swipl").encode(),
    ],
    ids=["BOM", "CRLF", "CR", "no last newline", "script"],
)
def test_a_file_as_people_save_it(tmp_path, saved):
    (tmp_path / "p.pl").write_bytes(saved)
    (answer,) = Reasoner(tmp_path / "p.pl").ask("q(N)")
    assert (answer.bindings, answer.score) == ({"N": 6}, 0.5)
    assert answer.proofs[0].root.source.endswith("p.pl:3")


def test_another_encoding_is_named(tmp_path):
    (tmp_path / "p.pl").write_bytes(PROGRAM.encode("cp1252"))
    with pytest.raises(InputError, match=r"p\.pl:1: not UTF-8 text"):
        Reasoner(tmp_path / "p.pl")


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "p.pl").open("wb") as stream:
        stream.truncate(MAX_TEXT_MEGABYTES * 2**20 + 1)
    with pytest.raises(InputError, match="larger than the limit of 256 MB"):
        Reasoner(tmp_path / "p.pl")


@pytest.mark.parametrize(
    "term", ["f(" * 50_000 + "a" + ")" * 50_000, "1" + " + 1" * 50_000, "- " * 50_000 + "a"], ids=len
)
def test_a_term_past_the_depth_limit_is_refused(term):
    with pytest.raises(InputError, match="<source>:2: a term is nested more than 200 deep"):
        Reasoner(source=f"a.\np({term}).")


def test_long_lists_and_deep_terms_at_run_time():
    reasoner = Reasoner(
        source="0.5::c. nest(0, z) :- c. nest(N, s(T)) :- N > 0, M is N - 1, nest(M, T). deep :- nest(500, _)."
    )
    assert reasoner.ask("deep")[0].score == 0.5
    assert len(reasoner.ask("numlist(1, 50000, L)")[0].bindings["L"]) == 50_000
    with pytest.raises(InputError, match="nested more than 200 deep"):
        reasoner.ask("nest(500, T)")
    with pytest.raises(InputError, match="cyclic"):
        reasoner.ask("X = [a|X]")


def test_files_load_files_relative_to_themselves_and_once(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "main.pl").write_text(":- use_module(lib/sizes).\n:- ['lib/facts'].\nq(S) :- f(X), S is_size_of X.")
    (tmp_path / "lib/sizes.pl").write_text(
        ":- module(sizes, [op(700, xfx, is_size_of)]).\n:- consult(facts), ensure_loaded('../main').\n"
        "S is_size_of X :- atom_length(X, S)."
    )
    (tmp_path / "lib/facts.pl").write_text("0.5::f(abc).")
    (answer,) = Reasoner(tmp_path / "main.pl").ask("q(S)")
    assert (answer.bindings, answer.score) == ({"S": 3}, 0.5)


def test_modules_whose_private_predicates_clash_are_refused(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.pl").write_text(f":- module({name}, []).\nhelper({name}).")
    with pytest.raises(InputError, match=r"b\.pl:2: helper/1 is also defined at .*a\.pl:2"):
        Reasoner([tmp_path / "a.pl", tmp_path / "b.pl"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("p(a, b.", "syntax error"),
        (":- consult(absent).", "absent: cannot read it"),
        (":- use_module(library(absent)).", "does not exist"),
        (":- use_module('extension.py').", "Python extensions are not supported"),
        (":- use_module(library(chr)).", r"library\(chr\) is not supported"),
        (":- if(true).", "conditional compilation"),
        (":- table p(_, lattice(q/3)).", "the tabling modes min, max"),
        ("term_expansion(a, b).", "term_expansion/2 is not supported"),
        ("p(X), X > 0 => true.", "single-sided rules"),
        ("0.9:p.", "with two colons"),
        ("p:0.9.", "with two colons"),
        ("0,9::p.", "takes a decimal point"),
        ("p :- 0.9::fine.", "goes before a clause's head"),
        ("p :- ~fine.", "negates a goal"),
        ("q(~X) :- r(X).", "cannot stand in a head"),
        (':- template(q(X), "{Y} flies").', r"has \{Y\}, which is no variable of q\(X\)"),
        ("?::choose.", "decisions"),
        ("t(_)::learn.", "a weight to be learned"),
        ("normal(0, 1)::height.", "is not a number"),
        ("p :- create_scope([], _).", "create_scope is not supported"),
        ("p :- X is 1 / 0, X > 0.", "zero_divisor"),
        ("p :- atom_length(_, _).", "not sufficiently instantiated"),
        (":- table p/0. 0.5::c. p :- findall(x, (p, c), _).", "findall/3 needs every answer of p"),
        ("p :- throw(oops).", "nothing catches the exception oops"),
        (":- atom_length(_, _).\np.", "not sufficiently instantiated"),
    ],
)
def test_a_fault_is_named_with_its_line(text, cause):
    with pytest.raises(InputError, match=f"^<source>:2: .*{cause}"):
        Reasoner(source=f"fine.\n{text}").ask("p")


def test_a_directive_that_fails_is_reported_and_passed_over(caplog):
    assert found(Reasoner(source="p(a).\n:- p(b)."), "p(X)") == ["p(a)"]
    assert caplog.messages == ["<source>:2: the directive p(b) failed"]


@pytest.mark.parametrize("saved", [b"\xef\xbb\xbfname,n\r\n\r\nann, 1\r\n", b'name,n\n"ann",1'])
def test_a_csv_table_as_people_save_it(tmp_path, saved):
    (tmp_path / "t.csv").write_bytes(saved)
    (tmp_path / "p.pl").write_text(":- csv_load('t.csv', row).")
    assert found(Reasoner(tmp_path / "p.pl"), "row(A, B)") == ["row(ann, 1)"]


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        ("is_a(ice cream, X)", "goes in single quotes, as in 'ice cream'"),
        ("IsA(dog, X)", "starts with a small letter, as in is_a"),
        ("is_a(Dog, pet", "a bracket is not closed"),
        ("is_a (dog, X)", "no space may stand between is_a and its bracket"),
        ("# pets\nis_a(dog, X)", "a comment starts with %"),
        ("is_a(dog, X), X != pet", "in place of !="),
        ("is_a(dog's, X)", "a quote is not closed"),
        ("is_a(\u2018ice cream\u2019, X)", "straight quotes"),
        ("is_a(dog, X)\nis_a(cat, X)", "a full stop or a comma missing"),
    ],
)
def test_a_common_slip_gets_a_hint(slip, advice):
    with pytest.raises(InputError, match=advice):
        Reasoner(source="a.").ask(slip)
    with pytest.raises(InputError, match=f"^<source>:.*{advice}"):
        Reasoner(source=f"a.\n{slip}.\n")


def test_a_goal_may_be_pasted_with_its_prompt():
    assert found(Reasoner(source="p(a)."), "?- p(X).") == ["p(a)"]


def test_a_program_that_declares_the_tilde_keeps_it_as_a_plain_operator():
    reasoner = Reasoner(
        source=r"""
        :- op(300, fy, ~).
        given(p). given(~q). 0.5::lit(r).
        holds(~A) :- !, \+ holds(A).
        holds(A) :- given(A).
        holds(A) :- lit(A).
        denied(X) :- given(~X).
        dark :- holds(~r).
        """
    )
    assert found(reasoner, "denied(X)") == ["denied(q)"]
    assert [bool(reasoner.ask(goal)) for goal in ("given(~p)", "given(~q)", "holds(~p)")] == [False, True, False]
    assert reasoner.ask("dark")[0].score == 0.5


def test_a_list_of_files_as_a_goal_says_how_to_load_them():
    with pytest.raises(InputError, match="name rule files with -r"):
        Reasoner(source="a.").ask("[other]")


@pytest.mark.parametrize("quote", "'\"`")
def test_a_long_quote_that_is_not_closed_is_refused_at_once(quote):
    """Searching again from each escaped quote would take hours."""
    with pytest.raises(InputError, match="<source>:2: syntax error: End of file in quoted"):
        Reasoner(source=f"a(16'ff).\nb({quote}" + f"\\{quote}" * 400_000 + ").\n")


def test_a_radix_opens_no_quote():
    assert Reasoner(source="a(X):-X=16'ff,\\+fail,1>-1.").ask("a(X)")[0].bindings == {"X": 255}
