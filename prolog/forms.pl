:- module(pyreason_forms, [rewritten/2, writes/2, gathering/6, extended/3, own_modes/2, mangled/4]).

/** <module> Goals that the translators take apart themselves
*/

:- set_module(base(system)).

%!  rewritten(+Goal, -Simpler) is semidet.
%   Goal means Simpler. Fails if that cannot be known before more of it is bound.
rewritten(not(Goal), \+ Goal).
rewritten(tnot(Goal), \+ Goal).
rewritten((A '|' B), (A ; B)).
rewritten(_^Goal, call(Goal)).
rewritten(once(Goal), '$if'(once/1, Goal, true, fail)).
rewritten(ignore(Goal), '$if'(ignore/1, Goal, true, true)).
rewritten((Branch ; Else), '$if'(->, If, Then, Else)) :- nonvar(Branch), Branch = (If -> Then).
rewritten((Branch ; Else), '$soft'(If, Then, Else)) :- nonvar(Branch), Branch = (If *-> Then).
rewritten((If -> Then), '$if'(->, If, Then, fail)).
rewritten((If *-> Then), (call(If), Then)).
rewritten(stored(Goals), call(Simpler)) :-
    nonvar(Goals),
    (   Goals = (A, B) -> Simpler = (stored(A), stored(B)) ; Goals = (A ; B), Simpler = (stored(A) ; stored(B)) ).
rewritten(possible(Goal), possibly(Goal)).
rewritten(not_exists(Goal), \+ Goal).
rewritten(call_dcg(Body, List, Rest), phrase(Body, List, Rest)).
rewritten(phrase(Body, List), phrase(Body, List, [])).
rewritten(phrase(Body, List, Rest), call((Before = List, After = Rest, Goal))) :-
    nonvar(Body),
    catch(dcg_translate_rule(('$phrase' --> Body), ('$phrase'(Before, After) :- Goal)), error(_, _), fail).
rewritten(apply(Closure, Arguments), Goal) :-
    is_list(Arguments),
    Goal =.. [call, Closure|Arguments].
rewritten(Goal, Simpler) :-
    compound(Goal),
    compound_name_arguments(Goal, Name, [First|Arguments]),
    variadic(Name, First, Arguments, Simpler).

variadic(Name, Stream, Arguments, Goal) :-
    Stream == user_output,
    writes(Name, Arguments),
    Goal =.. [Name, user_error|Arguments].
variadic(call, Closure, [Argument|Arguments], call(Goal)) :-
    extended(Closure, [Argument|Arguments], Goal).
variadic(call_nc, Closure, Arguments, Goal) :-
    Goal =.. [call, Closure|Arguments].
variadic(try_call, Closure, Arguments, catch(Goal, _, fail)) :-
    Goal =.. [call, Closure|Arguments].
variadic(>>, Parameters, [Body|Arguments], ('$lambda'(Parameters, Body, Arguments, Goal), call(Goal))).

%!  writes(+Name, +Arguments) is semidet.
%   A goal that has a stream and then these arguments writes to that stream.
writes(Name, Arguments) :-
    length(Arguments, Count),
    memberchk(Name-Count, [ nl-0, flush_output-0, write-1, writeln-1, writeq-1, print-1, write_canonical-1, tab-1,
                            put_char-1, portray_clause-1, write_term-2, format-2
                          ]).

%!  gathering(+Goal, -Culprit, -Counting, -Inner, -Hole, -Skeleton) is semidet.
%   Goal collects the solutions of Inner. Skeleton is Goal with Hole in its place, `^` included.
gathering(Goal, Name/Arity, Counting, Inner, Hole, Skeleton) :-
    functor(Goal, Name, Arity),
    gathers(Name, Arity, Position, Counting),
    Goal =.. [Name|Arguments],
    holed(Position, Arguments, Inner, Hole, Holed),
    Skeleton =.. [Name|Holed].

gathers(findall, 3, 2, proofs).
gathers(findall, 4, 2, proofs).
gathers(bagof, 3, 2, proofs).
gathers(setof, 3, 2, answers).
gathers(aggregate_all, 3, 2, proofs).
gathers(aggregate_all, 4, 3, answers).
gathers(aggregate, 3, 2, proofs).
gathers(aggregate, 4, 3, answers).
gathers(all, 3, 2, answers).
gathers(all_or_none, 3, 2, answers).

holed(1, [Inner|Rest], Inner, Hole, [Hole|Rest]) :- !.
holed(Position, [Argument|Arguments], Inner, Hole, [Argument|Holed]) :-
    Next is Position - 1,
    holed(Next, Arguments, Inner, Hole, Holed).

%!  extended(+Closure, +Arguments, -Goal) is semidet.
extended(Closure, Arguments, Goal) :-
    callable(Closure),
    (   Closure = Scope:Inner
    ->  extended(Inner, Arguments, Longer), Goal = Scope:Longer
    ;   Closure =.. Parts, '$append'(Parts, Arguments, All), Goal =.. All
    ).

%!  own_modes(+Goal, -Modes) is semidet.
%   Which arguments are goals, where SWI-Prolog does not know the predicate or declares it otherwise.
own_modes(Goal, Modes) :-
    Goal =.. [Name|Arguments],
    length(Arguments, Arity),
    (   gathers(Name, Arity, Position, _) -> Mode = (^)
    ;   memberchk(Name, [call, call_nc, try_call]), Arity > 0 -> Position = 1, Mode is Arity - 1
    ;   memberchk(Name/Arity, [possibly/1, possible/1, tnot/1, not_exists/1]) -> Position = 1, Mode = 0
    ;   memberchk(Name, [phrase, call_dcg]), between(2, 3, Arity) -> Position = 1, Mode = (//)
    ),
    findall(Each, ( between(1, Arity, Place), ( Place == Position -> Each = Mode ; Each = (?) ) ), Modes).

%!  mangled(+Prefix, +Goal, +Extra:list, -Code) is det.
%   A rule file's predicates are compiled under other names, so they clash with none of SWI-Prolog's.
mangled(Prefix, Goal, Extra, Code) :-
    Goal =.. [Name|Arguments],
    atom_concat(Prefix, Name, Mangled),
    '$append'(Arguments, Extra, All),
    Code =.. [Mangled|All].
