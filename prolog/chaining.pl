:- module(pyreason_chaining, []).

/** <module> Goals that the forward chainer solves
*/

:- set_module(base(system)).
:- use_module(wire).
:- use_module(requests).
:- use_module(forms).

:- thread_local
    asked/1,        % Key of a call
    answer/3,       % Key, Goal, Item
    copied/4.       % Goal, its arguments, Item, the call that reads them from a copy

%!  chained(?Goal, -Item) is nondet.
%   Each answer comes once. Python is asked once for each variant, and may give the whole of Goal's predicate.
chained(Goal, Item) :-
    (   ( Goal = stored(Lookup) -> nonvar(Lookup) ; true ), copied(Goal, Arguments, Item, Fact), are_unmarked(Arguments)
    ->  call(Fact)
    ;   copy_term_nat(Goal, Call),
        variant_sha1(Call, Key),
        (   asked(Key) -> answer(Key, Goal, Item)
        ;   encoded(Call, Data),
            ask_python(["chain", Data], Reply),
            keep(Reply, Key),
            chained(Goal, Item)
        )
    ).

are_unmarked([]).
are_unmarked([Argument|Arguments]) :-
    \+ ( nonvar(Argument), Argument = ~(_) ),
    are_unmarked(Arguments).

keep(whole(Goal), _) :- !,
    (   Goal = stored(Lookup) -> Prefix = 's:' ; Lookup = Goal, Prefix = 'c:' ),
    mangled(Prefix, Lookup, [Item], Fact),
    functor(Fact, Name, Arity),
    with_mutex(pyreason_chaining, thread_local(Name/Arity)),
    keep_parts(Name),
    Lookup =.. [_|Arguments],
    assertz(copied(Goal, Arguments, Item, Fact)).
keep(Answers, Key) :-
    forall('$member'(Answer-Item, Answers), assertz(answer(Key, Answer, Item))),
    assertz(asked(Key)).

keep_parts(Name) :-
    repeat,
    ask_python(["part"], Part),
    (   Part = part(Constants, Columns, Nodes, AreSure) -> keep_rows(Nodes, AreSure, Columns, Constants, Name), fail
    ;   !
    ).

% A column holds places in Constants.
keep_rows([], _, _, _, _).
keep_rows([Node|Nodes], [IsSure|AreSure], Columns, Constants, Name) :-
    (   IsSure == 1 -> Item = x(Node) ; Item = u(Node) ),
    first_row(Columns, Constants, Item, Arguments, Rests),
    Fact =.. [Name|Arguments],
    assertz(Fact),
    keep_rows(Nodes, AreSure, Rests, Constants, Name).

first_row([], _, Item, [Item], []).
first_row([[Place|Rest]|Columns], Constants, Item, [Constant|Arguments], [Rest|Rests]) :-
    arg(Place, Constants, Constant),
    first_row(Columns, Constants, Item, Arguments, Rests).
