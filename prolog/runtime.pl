:- module(pyreason_runtime,
          [ ask/1,                      % +Goal
            stored/1,                   % ?Fact
            possibly/1,                 % +Goal
            op(950, xfx, ::),
            op(200, fy, ~),
            op(900, fy, not),
            op(1200, xfx, <-)
          ]).
:- autoload(library(apply), [maplist/2, maplist/3]).
:- autoload(library(lists), [append/3, member/2, select/3]).
:- autoload(library(occurs), [sub_term/2]).
:- autoload(library(prolog_code), [semicolon_list/2]).
:- autoload(library(solution_sequences), [distinct/2]).

/** <module> Run pyreason's rule files on an exported knowledge base

Load this module first, then the export and the rule files:

    swipl runtime.pl kb.pl rules.pl
    ?- ask(x_want(~'Alex thanks Jesse', Want)).

All that can be derived is true here: weights are dropped, and \+ is Prolog's. Clauses are rewritten as they load into
the module `user`, and tabled at the end of each file.
*/

%   Rule files are UTF-8, whatever the locale.
:- set_prolog_flag(encoding, utf8).

:- multifile user:match/2, user:fact_probability/2.
:- dynamic declared/1, declared_match/3, calls/2, keeps_order/1.

%!  ask(+Goal) is nondet.
%   Each distinct answer to a goal that is written like a rule's body.

ask(Goal) :-
    term_variables(Goal, Variables),
    rewritten_body(Goal, Body),
    distinct(Variables, user:Body).

%!  possibly(+Goal) is nondet.

possibly(Goal) :-
    ask(Goal).

%!  stored(?Fact) is nondet.
%   Fact is in the export or a rule file, whatever rules add to its relation.

stored(Fact) :-
    var(Fact),
    !,
    user:fact_probability(Fact, _).
stored((First, Rest)) :-
    !,
    stored(First),
    stored(Rest).
stored(Fact) :-
    unmarked(Fact, Plain, Marks),
    !,
    maplist(near, Marks),
    clause(user:Plain, true).
stored(Fact) :-
    clause(user:Fact, true).


                /*******************************
                *          DIRECTIVES          *
                *******************************/

%!  obey(+Directive) is semidet.
%   Fails on all but pyreason's own directives.

obey(template(_, _)).
obey(match(Left, Right)) :-
    declare_match(Left, Right, 1).
obey(match(Left, Right, Score)) :-
    declare_match(Left, Right, Score).
obey(no_match(Left, Right)) :-
    declare_match(Left, Right, 0).

declare_match(LeftText, RightText, Score) :-
    maplist(atom_string, [Left, Right], [LeftText, RightText]),
    forall(member(From-To, [Left-Right, Right-Left]),
           ( retractall(declared_match(From, To, _)),
             assertz(declared_match(From, To, Score))
           )).

%   A template's variables are used in its wording.
:- multifile user:message_hook/3.

user:message_hook(singletons((:- template(_, _)), _), warning, _).


                /*******************************
                *            CLAUSES           *
                *******************************/

%!  plain_clauses(+Term, -Clauses) is semidet.
%   Fails on directives, grammar rules and clauses for other modules.

plain_clauses(Term, Clauses) :-
    heads_and_body(Term, Heads, Body),
    semicolon_list(Heads, Alternatives),
    findall(Clause, (member(Weighted, Alternatives), plain_clause(Weighted, Body, Clause)), Clauses).

heads_and_body((Heads :- Body), Heads, Body) :- !.
heads_and_body((Heads <- Body), Heads, Body) :- !.
heads_and_body(Heads, Heads, true) :-
    \+ memberchk(Heads, [(:- _), (?- _), (_ --> _), (_ => _), _:_, [_|_], begin_of_file]).

plain_clause(Weight::Head, Body, Clause) :-
    !,
    (   number(Weight),
        Weight =:= 0
    ->  plain_clause(Head, fail, Clause)
    ;   plain_clause(Head, Body, Clause)
    ).
plain_clause(\+ Head, _, _) :-
    !,
    throw(error(domain_error(positive_head, \+ Head), context(_, 'a negative head needs pyreason or ProbLog'))).
plain_clause(Head, true, Head) :-
    !,
    declare(Head).
plain_clause(Head, Body, (Head :- Rewritten)) :-
    declare(Head),
    note_rule(Head, Body),
    (   flat(Head)
    ->  rewritten_body(Body, Rewritten)
    ;   with_matches(Body, Rewritten)
    ).

%   A predicate's clauses may lie anywhere in any of the files.
declare(Head) :-
    indicator(Head, Predicate),
    (   declared(Predicate)
    ->  true
    ;   multifile(user:Predicate),
        discontiguous(user:Predicate),
        assertz(declared(Predicate))
    ).

indicator(Goal, Name/Arity) :-
    functor(Goal, Name, Arity).


                /*******************************
                *            BODIES            *
                *******************************/

%!  rewritten_body(+Body, -Rewritten) is det.
%   In a Datalog body, a test, negation or weak goal whose variables are still free is put off to the end.

rewritten_body(Body, (Rewritten, pyreason_runtime:resume(Waiting))) :-
    datalog(Body),
    with_waits(Body, Rewritten, [], Waiting),
    Rewritten \== Body,
    !.
rewritten_body(Body, Rewritten) :-
    with_matches(Body, Rewritten).

with_waits((A, B), (A1, B1), Waiting0, Waiting) :-
    !,
    with_waits(A, A1, Waiting0, Waiting1),
    with_waits(B, B1, Waiting1, Waiting).
with_waits((A ; B), Either, Waiting0, Waiting) :-
    !,
    with_waits(A, A1, Waiting0, WaitingA),
    with_waits(B, B1, Waiting0, WaitingB),
    (   (A1 ; B1) == (A ; B)
    ->  Either = (A ; B),
        Waiting = Waiting0
    ;   Either = (A1, Waiting = WaitingA ; B1, Waiting = WaitingB)
    ).
with_waits(Goal, (ground(Needed) -> Ready, Waiting = Waiting0 ; Waiting = [Entry|Waiting0]), Waiting0, Waiting) :-
    waits(Goal, Kind, Needed, Ready),
    !,
    Entry = waiting(Kind, Needed, Ready).
with_waits(Goal, Goal, Waiting, Waiting).

waits(Goal, test, Goal, \+ Rewritten) :-
    negation(Goal, Negated),
    !,
    rewritten_body(Negated, Rewritten).
waits(Goal, test, Goal, Goal) :-
    comparison(Goal),
    !.
waits(Goal, weak, Marked, Ready) :-
    marked_terms(Goal, Marked),
    with_matches(Goal, Ready).

marked_terms(Goal, Marked) :-
    (   (Goal = stored(Inner) ; Goal = possibly(Inner))
    ->  marked_terms(Inner, Marked)
    ;   unmarked(Goal, _, Marks),
        maplist(arg(1), Marks, Marked)
    ).

%!  resume(+Waiting) is nondet.
%   Weak goals go first, as they bind variables; one whose marked terms nothing binds unifies exactly.

resume([]) :- !.
resume(Waiting) :-
    (   select(waiting(weak, Needed, Goal), Waiting, Rest),
        ground(Needed)
    ->  true
    ;   append(Later, [waiting(weak, _, Goal)|Earlier], Waiting),
        \+ memberchk(waiting(weak, _, _), Earlier)
    ->  append(Later, Earlier, Rest)
    ;   Waiting = [waiting(test, _, Goal)|Rest]
    ),
    call(user:Goal),
    resume(Rest).

%!  with_matches(+Body, -Rewritten) is det.
%   Each p(~X) becomes near(X-X1), p(X1), in control structures and meta-calls too.

with_matches(Goal, Goal) :-
    \+ compound(Goal),
    !.
with_matches(Goal, Rewritten) :-
    goal_arguments(Goal, Kinds),
    !,
    Goal =.. [Name|Arguments],
    maplist(argument_with_matches, Kinds, Arguments, Changed),
    Rewritten =.. [Name|Changed].
with_matches(Goal, (pyreason_runtime:maplist(near, Marks), Plain)) :-
    unmarked(Goal, Plain, Marks),
    !.
with_matches(Goal, Goal).

%   Asking about a library's predicate loads it, which would keep a rule file from defining its own of that name.
goal_arguments(Goal, Kinds) :-
    (   current_predicate(_, system:Goal)
    ;   Goal = aggregate_all(_, _, _)
    ),
    predicate_property(pyreason_runtime:Goal, meta_predicate(Specification)),
    Specification =.. [_|Kinds].

argument_with_matches(0, Goal, Rewritten) :-
    !,
    with_matches(Goal, Rewritten).
argument_with_matches(^, Goal, Rewritten) :-
    nonvar(Goal),
    sub_term(Mark, Goal),
    subsumes_term(~_, Mark),
    !,
    with_existentials(Goal, Rewritten).
argument_with_matches(_, Argument, Argument).

with_existentials(Free^Goal, Free^Rewritten) :-
    !,
    with_existentials(Goal, Rewritten).
with_existentials(Goal, ask(Goal)).

%!  unmarked(+Goal, -Plain, -Marks) is semidet.
%   Plain has a new variable for each marked argument, and Marks pairs the two.

unmarked(Goal, Plain, Marks) :-
    Goal =.. [Name|Arguments],
    unmarked_arguments(Arguments, Changed, Marks),
    Marks \== [],
    Plain =.. [Name|Changed].

unmarked_arguments([], [], []).
unmarked_arguments([Argument|Arguments], [Plain|Changed], Marks) :-
    (   subsumes_term(~_, Argument)
    ->  Argument = ~Term,
        Marks = [Term-Plain|More]
    ;   Plain = Argument,
        Marks = More
    ),
    unmarked_arguments(Arguments, Changed, More).

near(Term-Term).
near(Term-Neighbour) :-
    atom(Term),
    (   declared_match(Term, Neighbour, Score),
        Score > 0
    ;   user:match(Term, Neighbour),
        \+ declared_match(Term, Neighbour, _)
    ).

%!  datalog(+Body) is semidet.

datalog(Body) :-
    forall(body_goal(Body, Goal), datalog_goal(Goal)).

datalog_goal(Goal) :-
    nonvar(Goal),
    (   comparison(Goal)
    ->  true
    ;   flat(Goal),
        (   current_predicate(_, system:Goal)
        ->  memberchk(Goal, [true, fail, false, _ = _])
        ;   true
        )
    ).

body_goal(Body, Goal) :-
    nonvar(Body),
    (   (Body = (A, B) ; Body = (A ; B))
    ->  Parts = [A, B]
    ;   (negation(Body, Inner) ; Body = stored(Inner) ; Body = possibly(Inner))
    ->  Parts = [Inner]
    ),
    !,
    member(Part, Parts),
    body_goal(Part, Goal).
body_goal(Goal, Goal).

flat(Goal) :-
    Goal =.. [_|Arguments],
    \+ (member(Argument, Arguments), compound(Argument), Argument \= ~_).

negation(\+ Goal, Goal).
negation(not(Goal), Goal).

comparison(Goal) :-
    functor(Goal, Name, 2),
    memberchk(Name, [\=, ==, \==, <, >, =<, >=, =:=, =\=, @<, @>, @=<, @>=]).


                /*******************************
                *            TABLING           *
                *******************************/

note_rule(Head, Body) :-
    indicator(Head, Predicate),
    forall(( possible_call(Body, Goal), indicator(Goal, Callee), \+ calls(Predicate, Callee) ),
           assertz(calls(Predicate, Callee))),
    (   flat(Head),
        \+ calls(Predicate, !/0)
    ->  true
    ;   assertz(keeps_order(Predicate))
    ).

%   Outside Datalog, any term of a body may be a goal, through a meta-call.
possible_call(Body, Goal) :-
    (   datalog(Body)
    ->  body_goal(Body, Goal)
    ;   sub_term(Goal, Body),
        callable(Goal)
    ).

%!  table_rules is det.
%   Table each predicate whose rules have flat heads and no cut, and lead to no side effect. Cycles then end, and an
%   answer comes once.

table_rules :-
    abolish_all_tables,
    findall(Caller, (distinct(Callee, calls(_, Callee)), changeable(Callee), calls(Caller, Callee)), Impure),
    with_callers(Impure, [], Untabled),
    forall(( distinct(Predicate, calls(Predicate, _)),
             \+ keeps_order(Predicate),
             \+ memberchk(Predicate, Untabled),
             \+ holds_of(Predicate, tabled),
             \+ changeable(Predicate)
           ),
           table(user:Predicate)).

with_callers([], Found, Found).
with_callers([Predicate|Pending], Found0, Found) :-
    (   memberchk(Predicate, Found0)
    ->  with_callers(Pending, Found0, Found)
    ;   findall(Caller, calls(Caller, Predicate), Next, Pending),
        with_callers(Next, [Predicate|Found0], Found)
    ).

changeable(Predicate) :-
    holds_of(Predicate, dynamic).
changeable(Name/Arity) :-
    \+ declared(Name/Arity),
    (   Arity == 0
    ->  memberchk(Name, [nl, halt])
    ;   memberchk(Name, [ assert, asserta, assertz, retract, retractall, flag, b_setval, b_getval, nb_setval, nb_getval,
                          format, print, print_message, write, writeln, writeq, write_term, portray_clause, read,
                          read_term, random, random_between, random_member ])
    ).

holds_of(Name/Arity, Property) :-
    current_predicate(user:Name/Arity),
    functor(Head, Name, Arity),
    predicate_property(user:Head, Property).


%   This comes last, as it applies to all that is loaded from here on.
:- multifile user:term_expansion/2.
:- dynamic user:term_expansion/2.

user:term_expansion(Term, Clauses) :-
    prolog_load_context(module, user),
    callable(Term),
    (   Term == end_of_file
    ->  table_rules,
        fail
    ;   Term = (:- Directive)
    ->  obey(Directive),
        Clauses = []
    ;   plain_clauses(Term, Clauses)
    ).
