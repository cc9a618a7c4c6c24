:- module(pyreason_recursion, [enter/5, descend/3, tick/1]).

/** <module> Certain recursion that may loop

Tabling makes such a call end, but loses Prolog's order, its repeated answers and its laziness. So where those can be
seen, the call first runs as plain Prolog, watched for a loop; only one that does loop is tabled.
*/

:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(requests).

:- thread_local loops/1.

%!  enter(+Style, ?Goal, -Watch, +Plain, +Tabled) is nondet.
%   Plain and Tabled both solve Goal. The styles are described in pyreason/engine/prolog/recursion.py.
enter(Style, Goal, Watch, Plain, Tabled) :-
    code_module(Module),
    b_getval(pyreason_bag, Bag),
    (   term_attvars(Goal, []) -> strategy(Style, Bag, Goal, Strategy) ; Strategy = lazily ),
    watch(Style, Watch),
    nb_setval(pyreason_has_tables, true),
    solve(Strategy, Goal, Watch, Module:Plain, Module:Tabled).

strategy(flat, Bag, Goal, Strategy) :-
    (   Bag == off, \+ nb_current(pyreason_ordered, true) -> Strategy = tabled
    ;   strategy(ordered, Bag, Goal, Strategy)
    ).
strategy(ordered, Bag, Goal, Strategy) :-
    (   has_looped(Goal) -> Strategy = tabled
    ;   Bag \== off -> Strategy = eagerly
    ;   ground(Goal) -> Strategy = tabled
    ;   Strategy = lazily
    ).
strategy(building, Bag, Goal, Strategy) :-
    (   has_looped(Goal) -> Strategy = tabled
    ;   Bag \== off -> Strategy = without_repeating
    ;   Strategy = lazily
    ).
strategy(generating, Bag, Goal, Strategy) :-
    (   ( Bag \== off ; has_looped(Goal) ) -> Strategy = tabled ; Strategy = lazily ).

watch(generating, ticks(200_000)) :- !.
watch(building, watch(8, 8, _)) :- !.
watch(_, watch(0, 1, _)).

solve(tabled, _, _, _, Tabled) :-
    call(Tabled).
solve(lazily, Goal, _, Plain, Tabled) :-
    catch(Plain, '$pyreason'(loops), ( note_loop(Goal), call(Tabled) )).
solve(eagerly, Goal, _, Plain, Tabled) :-
    (   catch(findall(Goal, Plain, Answers), '$pyreason'(loops), fail)
    ->  '$member'(Goal, Answers)
    ;   note_loop(Goal),
        call(Tabled)
    ).
solve(without_repeating, Goal, _, Plain, Tabled) :-
    trie_new(Given),
    catch(( call(Plain), copy_term_nat(Goal, Answer), trie_update(Given, Answer, true) ),
          '$pyreason'(loops),
          ( note_loop(Goal), call(Tabled), \+ trie_lookup(Given, Goal, _) )).

has_looped(Goal) :-
    functor(Goal, Name, Arity),
    loops(Name/Arity).

note_loop(Goal) :-
    functor(Goal, Name, Arity),
    assertz(loops(Name/Arity)).

%!  descend(+Watch, +Goal, -Deeper) is det.
%   Brent's cycle detection along the chain of recursive calls: each is compared with one earlier call.
descend(watch(Left, Span, Earlier), Goal, Deeper) :-
    (   Goal =@= Earlier -> throw('$pyreason'(loops))
    ;   Left == 0 -> copy_term(Goal, Copy), Twice is 2 * Span, Deeper = watch(Twice, Twice, Copy)
    ;   Fewer is Left - 1, Deeper = watch(Fewer, Span, Earlier)
    ).

%!  tick(+Watch) is det.
%   A generator such as `n(Y) :- n(X), Y is X + 1` calls itself on purpose, so it gets an allowance of steps instead.
tick(Watch) :-
    arg(1, Watch, Left),
    (   Left == 0 -> throw('$pyreason'(loops)) ; Fewer is Left - 1, nb_setarg(1, Watch, Fewer) ).
