:- module(pyreason_calling, []).

/** <module> What translated code calls when a goal is known only as it runs, or is not Prolog's to solve
*/

:- set_module(base(system)).
:- use_module(wire).
:- use_module(requests).
:- use_module(forms).
:- use_module(derivations).
:- use_module(tables).
:- use_module(worlds).
:- use_module(native).
:- use_module(recording).
:- use_module(chaining, []).

:- thread_local matched/2.

%!  natively(+Closure, +Arguments) is nondet.
%   The last clause of each '$call'/N. It adds a clause for a predicate of the program, so the next call is direct.
natively(Closure, Arguments) :-
    code_module(Module),
    goal_of(Closure, Arguments, Goal),
    native(Goal, context(Module, running, none, _), Code),
    (   Closure \= _:_, is_direct(Goal, Module) -> shortcut(Closure, Arguments, Module) ; true ),
    call(Module:Code).

is_direct(Goal, Module) :-
    (   kind(Goal, context(Module, running, none, _), Kind) -> ( Kind = certain(_, _, _) ; Kind = facts(true) )
    ;   Module:'$libraries'(Libraries), \+ rewritten(Goal, _), \+ pyreason_database:replaces(Goal, _),
        pyreason_builtins:builtin(Libraries, Goal, _, Modes), Goal \== !, forall('$member'(Mode, Modes), Mode == (?))
    ).

shortcut(Closure, Arguments, Module) :-
    functor(Closure, Name, Arity),
    functor(General, Name, Arity),
    length(Arguments, Count),
    length(Extra, Count),
    extended(General, Extra, Goal),
    Context = context(Module, running, none, _),
    native(Goal, Context, Code),
    Head =.. ['$closure', General|Extra],
    (   kind(Goal, Context, _) -> Test = (\+ pyreason_native:has_marks(Goal, Context)) ; Test = true ),
    asserta(Module:(Head :- Test, !, Code)).

goal_of(Closure, Arguments, Goal) :-
    (   Arguments == [], callable(Closure) -> Goal = Closure
    ;   extended(Closure, Arguments, Goal) -> true
    ;   callable(Closure) -> throw(error(instantiation_error, _))
    ;   '$must_be'(callable, Closure)
    ).

%!  solved(+Closure, +Arguments, -Item) is nondet.
solved(Goal, Item) :-
    solved(Goal, [], Item).

solved(Closure, Arguments, Item) :-
    code_module(Module),
    goal_of(Closure, Arguments, Goal),
    recorded_body(Goal, context(Module, running, none, _), Items, Code),
    call(Module:Code),
    as_one(Goal, Items, Item).

as_one(Goal, Items, Item) :-
    (   Items = [Only] -> Item = Only
    ;   Items == [] -> Item = test(Goal)
    ;   derived(Goal, d(body, 1.0, [], Items), Item)
    ).

% It may have been asserted since the call was compiled.
undefined(Goal) :-
    code_module(Module),
    functor(Goal, Name, Arity),
    (   Module:'$kind'(Name, Arity, _) -> natively(Goal, [])
    ;   \+ Module:'$option'(unknown_fails),
        throw(error(existence_error(procedure, Name/Arity), Name/Arity))
    ).

% Budgets and refusals are not a rule file's to catch.
caught(Ball, Catcher) :-
    (   Ball \= '$pyreason'(_), Ball \= error(resource_error(_), _), Ball = Catcher -> true ; throw(Ball) ).

lambda(Parameters, Body, Arguments, Goal) :-
    (   nonvar(Parameters), Parameters = Free/List -> true ; Free = [], List = Parameters ),
    copy_term_nat(Free-List-Body, Free-Names-Copy),
    '$must_be'(list, Names),
    bind(Names, Arguments, Extra),
    goal_of(Copy, Extra, Goal).

bind([], Extra, Extra).
bind([Name|Names], [Name|Arguments], Extra) :-
    bind(Names, Arguments, Extra).

new_log(log([])).

logged(log(Reversed), Items) :-
    reversed(Reversed, [], Items).

reversed([], Items, Items).
reversed([Item|Earlier], Later, Items) :-
    reversed(Earlier, [Item|Later], Items).

logging(Log, Culprit, Closure) :- log_call(Log, Culprit, Closure, []).
logging(Log, Culprit, Closure, A) :- log_call(Log, Culprit, Closure, [A]).
logging(Log, Culprit, Closure, A, B) :- log_call(Log, Culprit, Closure, [A, B]).
logging(Log, Culprit, Closure, A, B, C) :- log_call(Log, Culprit, Closure, [A, B, C]).
logging(Log, Culprit, Closure, A, B, C, D) :- log_call(Log, Culprit, Closure, [A, B, C, D]).
logging(Log, Culprit, Closure, A, B, C, D, E) :- log_call(Log, Culprit, Closure, [A, B, C, D, E]).
logging(Log, Culprit, Closure, A, B, C, D, E, F) :- log_call(Log, Culprit, Closure, [A, B, C, D, E, F]).

log_call(Log, Culprit, Closure, Arguments) :-
    (   Culprit == none -> solved(Closure, Arguments, Item)
    ;   isolated(pyreason_calling:solved(Closure, Arguments, Item), Culprit),
        committed([Item], Culprit)
    ),
    arg(1, Log, Earlier),
    setarg(1, Log, [Item|Earlier]).

%!  weakly(?Goal, -Item) is nondet.
%   Solves a goal that has weak marks, on a predicate that the chainer does not run.
weakly(Goal, Item) :-
    Goal =.. [Name|Arguments],
    replaced(Arguments, Found, Shown, Items, [Last]),
    Exact =.. [Name|Found],
    solved(Exact, Last),
    (   Items = [_] -> Item = Last
    ;   Asked =.. [Name|Shown],
        derived(Asked, d(weak, 1.0, [], Items), Item)
    ).

replaced([], [], [], Items, Items).
replaced([Argument|Arguments], [Found|AllFound], [Shown|AllShown], Items, Rest) :-
    (   nonvar(Argument), Argument = ~(Asked)
    ->  (   Found = Asked, Shown = Asked, Items = Others
        ;   atom(Asked), neighbour(Asked, Found, Match), Shown = Argument, Items = [Match|Others]
        )
    ;   Found = Argument, Shown = Argument, Items = Others
    ),
    replaced(Arguments, AllFound, AllShown, Others, Rest).

neighbour(Asked, Found, Match) :-
    (   matched(Asked, Neighbours) -> true
    ;   atom_string(Asked, Text),
        ask_python(["match", Text], Neighbours),
        assertz(matched(Asked, Neighbours))
    ),
    '$member'(Found-Match, Neighbours).
