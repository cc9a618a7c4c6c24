"""Pure Prolog programs, each with a goal `t(X)`. Stock `swipl` says what their answers are."""

PROGRAMS = {
    "cuts": """
        sign(N, neg) :- N < 0, !.
        sign(0, zero) :- !.
        sign(_, pos).
        first(X) :- member(X, [a, b, c]), X \\== a, !.
        t(S) :- member(N, [-2, 0, 5]), sign(N, S).
        t(X) :- first(X).
        t(X) :- ( member(X, [1, 2]), ! ; X = 3 ).
        t(never).
    """,
    "a cut is local to call and to negation": """
        t(X) :- member(X, [1, 2]), call(!).
        t(X) :- G = (member(X, [3, 4]), !), G.
        t(X) :- member(X, [5, 6]), \\+ (!, fail).
        t(L) :- findall(X, (member(X, [7, 8]), !), L).
    """,
    "if-then-else": """
        t(a(X)) :- ( member(X, [1, 2]) -> true ; X = none ).
        t(b(X)) :- ( member(X, [1, 2]) *-> true ; X = none ).
        t(c(X)) :- ( member(X, []) *-> true ; X = none ).
        t(d(X)) :- member(X, [1, 2, 3]), ( X > 1 -> true ).
        t(e(X)) :- once(member(X, [x, y])), ignore(fail).
    """,
    "all solutions": """
        age(ann, 3). age(bob, 5). age(cy, 3). age(ann, 3).
        t(f(L)) :- findall(P, age(P, _), L).
        t(b(A, L)) :- bagof(P, age(P, A), L).
        t(s(L)) :- setof(A-P, age(P, A), L).
        t(q(L)) :- setof(A, P^age(P, A), L).
        t(g(L)) :- G = P^age(P, A), setof(A, G, L).
        t(a(N, M)) :- aggregate_all(count, age(_, _), N), aggregate_all(max(A), age(_, A), M).
        t(n(P, N)) :- aggregate(count, A^age(P, A), N).
        t(all) :- forall(age(_, A), A > 2).
    """,
    "findall counts each path": """
        e(a, b). e(a, c). e(b, d). e(c, d). e(d, f).
        path(X, Y) :- e(X, Y).
        path(X, Z) :- e(X, Y), path(Y, Z).
        t(L) :- findall(Y, path(a, Y), L).
        t(first(Y)) :- path(a, Y), \\+ e(a, Y), !.
    """,
    "generators are lazy": """
        n(0).
        n(Y) :- n(X), Y is X + 1.
        peano(z).
        peano(s(X)) :- peano(X).
        t(X) :- once((n(X), X > 700)).
        t(X) :- once((peano(X), X = s(s(_)))).
        t(L) :- findall(X, limit(3, peano(X)), L).
        t(N) :- length(_, N), N > 2, !.
    """,
    "a failure-driven loop": """
        :- dynamic count/1.
        count(0).
        again.
        again :- again.
        t(M) :- again, retract(count(N)), M is N + 1, assertz(count(M)), M >= 5000, !.
    """,
    "higher order": """
        double(X, Y) :- Y is 2 * X.
        small(X) :- X < 3.
        compose(F, G, X, Z) :- call(F, X, Y), call(G, Y, Z).
        by_size(O, A, B) :- atom_length(A, X), atom_length(B, Y), compare(O, X, Y).
        t(L) :- maplist(compose(double, succ), [1, 2], L).
        t(A-B) :- partition(small, [1, 5, 2], A, B).
        t(S) :- foldl([X, A, B]>>(B is A + X), [1, 2, 3], 0, S).
        t(L) :- N = 10, maplist([X, Y]>>(double(X, D), Y is D + N), [1], L).
        t(L) :- predsort(by_size, [ccc, a, bb], L).
        t(L) :- maplist(maplist(double), [[1], [2, 3]], L).
        t(L) :- lists:append([a], [b], L).
    """,
    "grammars": """
        :- use_module(library(dcg/basics)).
        :- set_prolog_flag(double_quotes, codes).
        sum(V) --> integer(A), blanks, ( "+" -> blanks, sum(B), { V is A + B } ; { V = A } ).
        ab([]) --> [].
        ab([X|T]) --> [X], { memberchk(X, [a, b]) }, ab(T).
        peek(X), [X] --> [X].
        t(V) :- phrase(sum(V), "1 + 20 +300").
        t(L-R) :- phrase(ab(L), [a, b, c], R).
        t(X-R) :- phrase((peek(X), [_]), [k, l], R).
        t(N) :- G = ab(L), phrase(G, [a, a]), length(L, N).
        t(L) :- phrase(sequence(ab1, L), [a, a]).
        ab1(one) --> [a].
        :- use_module(library(dcg/high_order)).
    """,
    "the database": """
        :- dynamic item/1, rule/1.
        item(1).
        :- assertz(item(2)), asserta(item(0)).
        t(L) :- findall(X, item(X), L).
        t(L) :- retract(item(1)), assertz((rule(X) :- item(Y), X is Y + 10)), findall(X, rule(X), L).
        t(B) :- clause(rule(7), (B0, _)), functor(B0, B, _).
        t(N) :- forall(item(X), assertz(item(X))), aggregate_all(count, item(_), N).
        t(empty) :- retractall(item(_)), \\+ item(_).
        t(X) :- G =.. [made, 4], assertz(G), call(G), arg(1, G, X).
    """,
    "recursion sees the database change": """
        :- dynamic e/2.
        e(a, b).
        path(X, Y) :- e(X, Y).
        path(X, Z) :- e(X, Y), path(Y, Z).
        t(A-B) :- ( path(a, c) -> A = yes ; A = no ), assertz(e(b, c)), ( path(a, c) -> B = yes ; B = no ).
    """,
    "global variables": """
        :- nb_setval(total, 0).
        add(X) :- nb_getval(total, A), B is A + X, nb_setval(total, B).
        t(T) :- forall(between(1, 4, X), add(X)), nb_getval(total, T).
        t(N) :- flag(own_counter, _, 5), flag(own_counter, N, N).
        t(N) :- S = count(0), forall(member(_, [a, b]), (arg(1, S, A), B is A + 1, nb_setarg(1, S, B))), arg(1, S, N).
    """,
    "the recorded database": """
        t(L) :- recordz(k, a), recordz(k, b, R), recorda(k, c), erase(R), findall(X, recorded(k, X), L).
    """,
    "a cut before a failure": """
        p(a) :- !, fail.
        p(a).
        p(b).
        t(X) :- q(X), p(X).
        q(a). q(b).
    """,
    "exceptions": """
        risky(X) :- X > 1, throw(too_big(X)).
        t(Y) :- catch(risky(2), too_big(Y), true).
        t(E) :- catch(_ is 1 / 0, error(E, _), true).
        t(E) :- catch(atom_length(_, _), error(E, _), true).
        t(E) :- catch(call(nowhere), error(E, _), true).
        t(X) :- catch(member(X, [p, q]), _, fail).
        t(done) :- setup_call_cleanup(true, true, true).
    """,
    "a meta-interpreter": """
        likes(ann, X) :- tasty(X), cheap(X).
        tasty(pie). tasty(fig). cheap(fig).
        prove(true, true) :- !.
        prove((A, B), (P, Q)) :- !, prove(A, P), prove(B, Q).
        prove(G, by(G, P)) :- clause(G, B), prove(B, P).
        t(P) :- prove(likes(ann, _), P).
    """,
    "tabling": """
        :- table conn/2, short(_, _, min).
        e(1, 2). e(2, 3). e(3, 1). e(1, 3).
        conn(X, Y) :- conn(X, Z), e(Z, Y).
        conn(X, Y) :- e(X, Y).
        short(X, Y, 1) :- e(X, Y).
        short(X, Y, N) :- short(X, Z, M), e(Z, Y), N is M + 1.
        t(N) :- aggregate_all(count, conn(_, _), N).
        t(Y-N) :- short(1, Y, N).
    """,
    "constraints": """
        :- use_module(library(clpfd)).
        t(X-Y) :- [X, Y] ins 1..5, X + Y #= 7, X #< Y, label([X, Y]).
        t(X) :- dif(X, a), member(X, [a, b]).
        t(Y) :- freeze(X, Y = woke(X)), X = 1.
    """,
    "terms and text": """
        :- op(700, xfx, likes).
        ann likes 'it\\'s ñ'.
        t(X) :- ann likes X.
        t(S) :- format(atom(S), "~w-~a", [f(x), b]).
        t(L) :- split_string("a b", " ", "", L).
        t(X) :- X is 2 ** 200 + 7 // 2 + 4 / 2.
        t(X) :- atom_to_term('f(A, b)', X, _), X = f(a, _).
        t(S) :- with_output_to(string(S), write(1 + 2)).
        t(A) :- term_to_atom(f(x, "s"), A).
        t(L) :- msort([b, 1, "s", f(x), 1.5, []], L).
        t(V) :- list_to_assoc([k-1], A), get_assoc(k, A, V).
        t({a, b}).
    """,
    "own versions of library predicates": """
        :- use_module(library(lists), [append/3 as join]).
        append(a, b, c).
        t(L) :- join([1], [2], L).
        member(X, only(X)).
        t(X-Y) :- append(X, Y, _).
        t(X) :- member(X, only(one)).
        t(L) :- flatten([[1], [2]], L).
    """,
}
