"""ProbLog programs, one or more for each feature of the language. ProbLog itself says what their answers are."""

STAFF = """
works(ann, lab, 30). works(bob, lab, 50). works(cy, shop, 20). works(di, lab, 30).
"""

ACCEPTED = {
    "computed probabilities": """
        P::hit(N) :- between(1, 3, N), P is 1 / (N + 1).
        W::lamp(W).
        1/3::third.
        twice :- lamp(0.2), lamp(0.7), lamp(0.2).
        query(hit(_)). query(twice). query(third).
    """,
    "computed disjunction": """
        P::side(N, up); Q::side(N, down) :- between(1, 2, N), P is N / 5, Q is 1 - P.
        same :- side(1, S), side(2, S).
        query(same). query(side(_, _)).
    """,
    "hidden Markov model": """
        0.5::at(0, dry); 0.5::at(0, wet) <- true.
        0.7::at(T, dry); 0.3::at(T, wet) <- T > 0, S is T - 1, at(S, dry).
        0.4::at(T, dry); 0.6::at(T, wet) <- T > 0, S is T - 1, at(S, wet).
        0.9::coat(T) :- at(T, wet).
        0.2::coat(T) :- at(T, dry).
        evidence(coat(2)). evidence(coat(4), false). evidence(\\+ coat(5)).
        query(at(T, wet)) :- between(3, 6, T).
    """,
    "evidence by rule": """
        0.3::f(X) :- between(1, 4, X).
        some :- f(X), X > 2.
        evidence(f(X), false) :- between(1, 3, X).
        evidence(some, true).
        query(f(_)).
    """,
    "paths as lists": """
        :- use_module(library(lists)).
        0.6::e(a, b). 0.5::e(b, a). 0.7::e(b, c). 0.2::e(a, c).
        walk(X, X, Seen, Seen).
        walk(X, Z, Seen, Path) :- e(X, Y), \\+ member(Y, Seen), walk(Y, Z, [Y|Seen], Path).
        query(walk(a, _, [a], _)).
    """,
    "cycles among compound terms": """
        0.6::e(n(1), n(2)). 0.5::e(n(2), n(1)). 0.7::e(n(2), n(3)).
        r(p(X, Y)) :- e(X, Y).
        r(p(X, Z)) :- r(p(X, Y)), r(p(Y, Z)).
        query(r(_)).
    """,
    "negation inside recursion": """
        0.8::move(a, b). 0.5::move(b, c). 0.4::move(a, c). 0.9::move(c, d).
        win(X) :- move(X, Y), \\+ win(Y).
        query(win(_)). query(win(d)).
    """,
    "negative heads": """
        0.6::wet(lawn). 0.5::sun. 0.3::rain.
        wet(road) :- rain.
        0.8::\\+wet(X) :- sun, outside(X).
        \\+wet(road) :- \\+sun.
        outside(lawn). outside(road).
        query(wet(_)).
    """,
    "findall keeps repeats and order": """
        0.1::seen(x). 0.5::seen(y). 0.7::seen(x).
        log(L) :- findall(X, seen(X), L).
        once_each(L) :- all(X, seen(X), L).
        maybe(L) :- all_or_none(X, seen(X), L).
        query(log(_)). query(once_each(_)). query(maybe(_)). query(log([y, y])).
    """,
    "findall over shared causes": """
        0.4::open(1). 0.3::open(2).
        sells(1, tea). sells(1, jam). sells(2, ink).
        offer(X) :- open(S), sells(S, X).
        count(N) :- findall(X, offer(X), L), length(L, N).
        nested(L) :- findall(S-M, (open(S), findall(X, (sells(S, X), offer(X)), M)), L).
        query(count(_)). query(nested(_)).
    """,
    "findall over a disjunction": """
        0.2::c(r); 0.3::c(g); 0.4::c(b).
        got(L) :- findall(X, c(X), L).
        query(got(_)).
    """,
    "forall": """
        0.5::ok(1). 0.4::ok(2). 0.3::asked(1). asked(2).
        fine :- forall(asked(X), ok(X)).
        query(fine).
    """,
    "calls": """
        0.3::p(1). 0.6::p(2).
        twice(G) :- call(G, 1), call(G, 2).
        built(X) :- G =.. [p, X], G.
        neither :- G = p(_), \\+ G.
        loop(X) :- call(loop, X).
        loop(X) :- call(p(X)).
        tried :- try_call(missing(1)).
        query(twice(p)). query(built(_)). query(neither). query(loop(_)). query(tried). query(\\+ p(1)).
    """,
    "open heads": """
        0.4::l(1). 0.3::r(2). 0.1::both(1, 2).
        pair(X, _) :- l(X).
        pair(_, Y) :- r(Y).
        pair(X, Y) :- both(X, Y).
        left(X) :- pair(X, _).
        late :- pair(X, Y), X = 7, Y = 2.
        query(pair(1, 2)). query(left(1)). query(late).
    """,
    "tests see partial bindings": """
        0.3::u. 0.6::v.
        set(A, _) :- u, A = k.
        set(_, B) :- v, B = k.
        full(A, B) :- A == k, B == k.
        full(A, B) :- set(A, B), full(A, B).
        query(full(_, _)).
    """,
    "subquery": """
        0.3::a. 0.4::b.
        c :- a. c :- b.
        plain(P) :- subquery(c, P).
        given(P) :- subquery(a, P, [b]).
        denied(P) :- subquery(c, P, [\\+ b]).
        P::copy :- subquery(c, P).
        query(plain(_)). query(given(_)). query(denied(_)). query(copy).
    """,
    "certain recursion is tabled": """
        fib(0, 1). fib(1, 1).
        fib(N, F) :- N > 1, A is N - 1, B is N - 2, fib(A, FA), fib(B, FB), F is FA + FB.
        round(0).
        round(X) :- between(0, 4, X), Y is (X + 1) mod 5, round(Y).
        query(fib(60, _)). query(round(_)).
    """,
    "certain search is tabled": """
        0.5::open.
        step(at(X, Y), at(A, Y)) :- X < 20, A is X + 1.
        step(at(X, Y), at(X, B)) :- Y < 20, B is Y + 1.
        reach(at(20, 20)).
        reach(at(X, Y)) :- step(at(X, Y), Next), reach(Next).
        q :- open, reach(at(0, 0)).
        query(q).
    """,
    "arithmetic": """
        v(1, X) :- X is 4 / 2.
        v(2, X) :- X is -7 // 2.
        v(3, X) :- X is 0.1 + 0.2.
        v(4, X) :- X is 2 ** 3.
        v(5, X) :- E = 6 / 3, X is E + 1.
        v(6, X) :- X is integer(2.7) + max(1, 2) + abs(-3) + 7 mod 4.
        v(7, X) :- X is round(2.5) + 10 * round(3.5) + 100 * round(-0.5) + 1000 * round(0.7).
        query(v(_, _)).
    """,
    "glued operators": "0.5::a. .25::b. q:-\\+a,b. r:-not(a),not b. query(q). query(r).",
    "unknown predicates fail": ":- unknown(fail). 0.5::a. p :- a, \\+ gone. q :- gone. query(p). query(q).",
    "clause": """
        a :- b, c. d(1). 0.2::d(2). b. c.
        body(B) :- clause(a, B).
        weight(X, P) :- clause(d(X), true, P).
        query(body(_)). query(weight(_, _)).
    """,
    "library(lists)": """
        :- use_module(library(lists)).
        any(X) :- select_uniform(one, [a, b, c], X, _).
        two(X, Y) :- select_weighted(1, [1, 2, 5], [a, b, c], X, R), select_uniform(2, R, Y, _).
        top(X) :- max_member([1, 5, 2], X).
        query(any(_)). query(two(_, _)). query(top(_)). query(append([_, _], [1, 2])).
    """,
    "library(apply)": """
        :- use_module(library(apply)).
        0.5::good(1). 0.2::good(2). good(3).
        0.9::add(X, A, B) :- B is A + X.
        kept(L) :- include(good, [1, 2, 3, 4], L).
        split(A, B) :- partition(good, [1, 2], A, B).
        every :- maplist(good, [1, 2, 1]).
        total(S) :- foldl(add, [1, 2, 3], 0, S).
        query(kept(_)). query(split(_, _)). query(every). query(total(_)).
    """,
    "library(aggregate)": STAFF
    + """
        :- use_module(library(aggregate)).
        0.5::works(ed, shop, 40).
        mean(D, avg<S>) :- works(_P, D, S).
        best(max<S>) :- works(_P, _D, S).
        firm:bill(D, sum<S>) :- works(_P, D, S).
        query(mean(_, _)). query(best(_)). query(firm:bill(_, _)).
    """,
    "library(collect)": STAFF
    + """
        :- use_module(library(collect)).
        :- use_module(library(aggregate)).
        collect_top(Code, Group, X, Top) :- aggregate(max, X, Group, Code, (Group, Top)).
        names(D, L) :- (works(P, D, _)) => D / list(P, L).
        top(T) :- (works(_, _, S), S < 50) => top(S, T).
        query(names(_, _)). query(top(_)).
    """,
    "library(cut)": """
        :- use_module(library(cut)).
        0.3::sunny. 0.6::dry.
        plan(1, beach) :- sunny.
        plan(2, walk) :- dry.
        plan(3, home).
        day(X) :- cut(plan(X)).
        rank(N) :- cut(plan(_), N).
        query(day(_)). query(rank(_)).
    """,
    "library(scope)": """
        :- use_module(library(scope)).
        0.4::room(1):lit. room(2):warm. outside.
        room(3):X :- room(1):X; room(2):X.
        query(room(3):_). query(room(3):(lit, warm)). query([room(1), room(2)]:warm). query(room(1):outside).
    """,
    "scopes without the library": """
        0.3::s:v(1); 0.5::s:v(2).
        t:big :- s:v(X), X > 1, \\+ s:v(1).
        query(s:_). query(_:big).
    """,
    "library(assert)": """
        :- use_module(library(assert)).
        :- assertz(n(1)).
        0.5::coin.
        grow :- assertz(m(2)).
        q(X, Y) :- grow, n(X), m(Y), coin.
        query(q(_, _)).
    """,
    "library(string)": """
        :- use_module(library(string)).
        q(A, B) :- concat([ab, c], A), join('_', [x, y], B).
        query(q(_, _)).
    """,
    "a library keeps its own predicates": """
        :- use_module(library(lists)).
        sum_list(_, 100). make_list(shopping, monday, long).
        pick(X) :- select_weighted(urn, [1, 3], [red, blue], X, _).
        toss(X) :- select_uniform(coin, [head, tail], X, _).
        own(S) :- sum_list([1], S).
        query(pick(_)). query(toss(_)). query(own(_)).
    """,
    "a consulted library joins the program": STAFF
    + """
        :- use_module(library(aggregate)).
        sum(small, change).
        bill(D, sum<S>) :- works(_P, D, S).
        query(bill(_, _)). query(sum(small, _)).
    """,
    "sample_uniform1": """
        draw(Key, X) :- sample_uniform1(Key, [red, blue, red], X).
        differ(Key) :- draw(first, X), draw(Key, Y), X \\= Y.
        query(draw(first, _)). query(differ(first)). query(differ(second)).
    """,
    "bitwise operators and integer results": """
        v(1, X) :- X is 12 # 10 + 1.
        v(2, X) :- X is 6 >< 3.
        v(3, X) :- X is sign(-2.5).
        v(4, X) :- X is float_integer_part(7.5).
        query(v(_, _)).
    """,
    "type tests on lists": """
        open :- is_list([1|_]).
        closed :- is_list([1]).
        improper :- is_list([1|2]).
        unbound :- is_list(_).
        empty :- atom([]), callable([]).
        full :- atom([1]).
        query(open). query(closed). query(improper). query(unbound). query(empty). query(full).
    """,
}

REJECTED = {
    "0.5::a. b :- a. evidence(a). evidence(b, false). query(a).": "inconsistent",
    "0.5::c.\na :- c, \\+b.\nb :- \\+a.\nquery(a).": "a cycle through negation",
    "0.5::f(_).\nq :- f(_). query(q).": r"<source>:1: .* f\(_\) with a variable still unbound",
    "0.5::a(X) :- \\+ b(X). 0.5::b(1). query(a(_)).": "with a variable still unbound",
    "likes(ann, _).\n0.5::glad(X) :- likes(X, Y). query(glad(ann)).": "<source>:2: .* a variable still unbound",
    ":- use_module(library(lists)). length(rope, 5). query(select_uniform(k, [a], _, _)).": "built-in length/2",
    "q(X) :-\n  findall(Y, mising(Y), X).\nmissing(1). query(q(_)).": "<source>:1: unknown predicate mising/1; did you",
    "0.5::a(1). p(X, _) :- a(X). query(p(_, _)).": "is uncertain and still has a variable",
    "a(1). a(L) :- findall(X, a(X), L). query(a(_)).": "findall/3 needs every answer of a",
    "0.5::a(1). f(L) :- findall(X, a(X), L). query(f(word)).": "<source>:1: type error: `list' expected",
    "P::a(P).\nquery(a(1.5)).": "<source>:1: the probability 1.5 is not between 0 and 1",
    "P::a; P::b :- P is 0.7.\nquery(a). query(b).": "<source>:1: .* add up to 1.4",
    "q :- X > 1, X = f(_). query(q).": "<source>:1: .*not sufficiently instantiated",
}
