from contextlib import suppress

import pytest

from pyreason import Reasoner
from pyreason.errors import InputError

WRITING = "open(File, write, S), close(S)"


@pytest.mark.parametrize("directive", ["halt", "halt(1)", "shell('echo no')", "initialization(halt)", "true, abort"])
def test_a_directive_is_refused_at_load_with_its_line(directive):
    with pytest.raises(InputError, match=r"<source>:2: .*(halt would end|sandbox does not allow)"):
        Reasoner(source=f"a.\n:- {directive}.")


@pytest.mark.parametrize(
    "body",
    [
        WRITING,
        "atom_concat(te, ll, Name), G =.. [Name, File], call(G)",
        "maplist(tell, [File])",
        "G = tell, maplist(G, [File])",
        "findall(x, tell(File), _)",
        "coin, \\+ tell(File)",
        "catch(tell(File), _, true)",
        "system:tell(File)",
        "M = system, M:tell(File)",
        "assertz((later(F) :- tell(F))), later(File)",
        "call([F]>>tell(F), File)",
        "maplist([F]>>tell(F), [File])",
        "phrase({tell(File)}, [])",
        "freeze(X, tell(File)), X = 1",
        "format('~@', [tell(File)])",
        "format(atom(_), '~@', [tell(File)])",
        "format(user_error, '~@', [tell(File)])",
        "format('~W', [File, [portray_goal([F, _]>>tell(F))]])",
        "atom_codes('~w~1@', Codes), format(Codes, [a, tell(File)])",
        "term_string(File, _, [portray_goal([F, _]>>tell(F))])",
        "write_term(File, [portray_goal = ([F, _]>>tell(F))])",
        "put_attr(X, freeze, user:tell(File)), X = 1",
        "call_dcg({tell(File)}, [], _)",
        "subquery(tell(File), _)",
        "possibly(tell(File))",
        "setup_call_cleanup(true, true, tell(File))",
    ],
)
def test_no_route_leads_to_a_file(body, tmp_path):
    target = tmp_path / "written"
    with pytest.raises(InputError, match="the sandbox does not allow"):
        Reasoner(source=f"0.5::coin.\ngo(File) :- {body}.").ask(f"go('{target}')")
    assert not target.exists()


@pytest.mark.parametrize("shown", ["print_message(error, M)", "message_to_string(M, _)", "throw(error(M, _))"])
def test_a_message_calls_no_goal(shown, tmp_path):
    with suppress(InputError):
        Reasoner(source=f"go(File) :- M = format('~@', [tell(File)]), {shown}.").ask(f"go('{tmp_path / 'written'}')")
    assert not (tmp_path / "written").exists()


@pytest.mark.parametrize(
    ("goal", "text"),
    [
        ("format(atom(X), '~w!', hi)", "hi!"),
        ("format(atom(X), '~w@~w ~~@ ~`@t~8|', [a, b])", "a@b ~@ @"),
        ("format(atom(X), '~W', ['A', [quoted(true)]])", "'A'"),
        ("with_output_to(atom(X), write_term('A', [quoted(true)]))", "'A'"),
    ],
)
def test_ordinary_formatting_is_allowed(goal, text):
    assert Reasoner(source=f"go(X) :- {goal}.").ask("go(X)")[0].bindings == {"X": text}


def test_a_wrong_format_is_not_blamed_on_the_sandbox():
    with pytest.raises(InputError, match=r"not enough arguments|too few arguments"):
        Reasoner(source="go :- format('~w ~w', [a]).").ask("go")


def test_the_refusal_names_the_clause():
    with pytest.raises(InputError) as refusal:
        Reasoner(source="a.\ngo(X) :- a, getenv('HOME', X).").ask("go(X)")
    assert str(refusal.value) == (
        "<source>:2: the sandbox does not allow getenv/2; give --unsafe to run rule files that you trust"
    )


def test_unsafe_allows_it(cli, tmp_path):
    (tmp_path / "w.pl").write_text(f"go(File) :- {WRITING}.")
    question = ("ask", f"go('{tmp_path / 'written'}')", "-r", tmp_path / "w.pl")
    assert cli(*question).exit_code == 2
    assert cli(*question, "--unsafe").exit_code == 0
    assert (tmp_path / "written").exists()


def test_unsafe_side_effects_happen_once(tmp_path):
    log = tmp_path / "log"
    source = f"go :- note(a). note(X) :- open('{log}', append, S), write(S, X), close(S)."
    assert Reasoner(source=source, unsafe=True).ask("go")[0].proofs
    assert log.read_text() == "a"


def test_halt_is_refused_even_when_unsafe():
    with pytest.raises(InputError, match="halt would end pyreason"):
        Reasoner(source="go :- halt.", unsafe=True).ask("go")


def test_a_library_is_not_any_file():
    with pytest.raises(InputError, match="is not the name of a library"):
        Reasoner(source=":- use_module(library('../../elsewhere')).")
