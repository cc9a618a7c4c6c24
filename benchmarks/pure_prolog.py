"""Pure Prolog programs, with no proofs asked for, beside `swipl`. Each is timed as a whole cold process."""

import json
import tempfile
from pathlib import Path

from measuring import PYREASON, report, run_command

REPEATS = 3

# Each defines main/1.
PROGRAMS = {
    "naive reverse": """
        app([], L, L).
        app([H|T], L, [H|R]) :- app(T, L, R).
        nrev([], []).
        nrev([H|T], R) :- nrev(T, S), app(S, [H], R).
        main(F) :- numlist(1, 400, L), forall(between(1, 600, _), nrev(L, _)), nrev(L, [F|_]).
    """,
    "all solutions of 10 queens": """
        pick(X, [X|T], T).
        pick(X, [H|T], [H|R]) :- pick(X, T, R).
        safe(_, _, []).
        safe(Q, D, [P|Ps]) :- Q =\\= P + D, Q =\\= P - D, E is D + 1, safe(Q, E, Ps).
        place([], Qs, Qs).
        place(Free, Done, Qs) :- pick(Q, Free, Rest), safe(Q, 1, Done), place(Rest, [Q|Done], Qs).
        main(N) :- numlist(1, 10, L), findall(Qs, (between(1, 4, _), place(L, [], Qs)), All), length(All, N).
    """,
    "quicksort": """
        split([], _, [], []).
        split([X|Xs], P, [X|Lo], Hi) :- X =< P, split(Xs, P, Lo, Hi).
        split([X|Xs], P, Lo, [X|Hi]) :- X > P, split(Xs, P, Lo, Hi).
        qsort([], S, S).
        qsort([P|Xs], S, T) :- split(Xs, P, Lo, Hi), qsort(Lo, S, [P|M]), qsort(Hi, M, T).
        scrambled(L) :- findall(X, (between(1, 5000, I), X is I * I * 7919 mod 100003), L).
        main(X) :- scrambled(L), forall(between(1, 100, _), qsort(L, _, [])), qsort(L, [X|_], []).
    """,
    "Takeuchi, with cuts": """
        tak(X, Y, Z, Z) :- X =< Y, !.
        tak(X, Y, Z, A) :-
            X1 is X - 1, Y1 is Y - 1, Z1 is Z - 1,
            tak(X1, Y, Z, P), tak(Y1, Z, X, Q), tak(Z1, X, Y, R), tak(P, Q, R, A).
        main(A) :- tak(27, 18, 9, A).
    """,
    "Collatz lengths": """
        steps(N, S, T) :-
            (   N =:= 1 -> T = S
            ;   ( N mod 2 =:= 0 -> M is N // 2 ; M is 3 * N + 1 ), R is S + 1, steps(M, R, T)
            ).
        main(Most) :- aggregate_all(max(T), (between(1, 50000, N), steps(N, 0, T)), Most).
    """,
    "Euclid": """
        gcd(A, 0, A).
        gcd(A, B, G) :- B > 0, C is A mod B, gcd(B, C, G).
        main(S) :- aggregate_all(sum(G), (between(1, 900, A), between(1, 900, B), gcd(A, B, G)), S).
    """,
    "sieve, with assert": """
        :- dynamic struck/1.
        strike(I, N) :- Top is N // I, between(I, Top, J), K is I * J, \\+ struck(K), assertz(struck(K)), fail.
        strike(_, _).
        main(C) :-
            N = 1000000, forall((between(2, 1000, I), \\+ struck(I)), strike(I, N)),
            aggregate_all(count, (between(2, N, I), \\+ struck(I)), C).
    """,
    "counter, with retract": """
        :- dynamic count/1.
        count(0).
        step :- retract(count(N)), M is N + 1, assertz(count(M)).
        main(N) :- forall(between(1, 500000, _), step), count(N).
    """,
    "grammar": """
        sum(V) --> term(A), more(A, V).
        more(A, V) --> [+], term(B), { C is A + B }, more(C, V).
        more(V, V) --> [].
        term(N) --> [N], { integer(N) }.
        term(V) --> token('('), sum(V), token(')').
        token(T) --> [T].
        main(V) :-
            findall(T, (between(1, 500, I), member(T, ['(', I, +, 1, ')', +])), Ts), append(Ts, [0], All),
            forall(between(1, 2000, _), phrase(sum(_), All)), phrase(sum(V), All).
    """,
    "higher order": """
        twice(X, Y) :- Y is 2 * X.
        add(X, A, B) :- B is A + X.
        each(_, [], []).
        each(G, [X|Xs], [Y|Ys]) :- call(G, X, Y), each(G, Xs, Ys).
        pass(L, S) :- maplist(twice, L, M), each(twice, M, N), foldl(add, N, 0, S).
        main(S) :- numlist(1, 1000, L), forall(between(1, 3000, _), pass(L, _)), pass(L, S).
    """,
    "association lists and atoms": """
        note(I, Old, New) :- K is I * I mod 5003, atom_concat(key, K, A), put_assoc(A, Old, I, New).
        main(N) :- numlist(1, 400000, L), empty_assoc(E), foldl(note, L, E, T), assoc_to_keys(T, Ks), length(Ks, N).
    """,
    "tabled closure": """
        :- table reach/2.
        link(X, Y) :- between(1, 1000, X), Y is (X * 7 + 1) mod 1000.
        link(X, Y) :- between(1, 1000, X), Y is X + 1.
        reach(X, Y) :- link(X, Y).
        reach(X, Z) :- reach(X, Y), link(Y, Z).
        main(N) :- aggregate_all(count, reach(_, _), N).
    """,
}


def compare(name, source, folder):
    path = Path(folder, "program.pl")
    path.write_text(source)
    ours = run_command(PYREASON, "ask", "main(X)", "-r", path, "--proofs", 0, "--format", "json", repeats=REPEATS)
    theirs = run_command("swipl", "-g", "main(X), print(X)", "-t", "halt", path, repeats=REPEATS)
    found = [str(answer["bindings"]["X"]) for answer in json.loads(ours.stdout)["answers"]]
    if found != [theirs.stdout]:
        raise SystemExit(f"{name}: pyreason gives {found}, and swipl {theirs.stdout}")
    report(name, ours.seconds, "swipl", theirs.seconds)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for program in PROGRAMS.items():
            compare(*program, scratch)
