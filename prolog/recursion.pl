:- module(pyreason_recursion, [enter/6, descend/4, tick/2, gathered_again/1]).

/** <module> Certain recursion that may loop

Tabling makes such a call end, but loses Prolog's order, its repeated answers and its laziness. So where those can be
seen, the call first runs as plain Prolog, watched for a loop; only a predicate that does loop is tabled.
*/

:- set_module(base(system)).
:- set_prolog_flag(optimise, true).

:- thread_local loops/2.

%!  enter(+Style, ?Goal, -Left, -Watch, :Plain, :Tabled) is nondet.
%   Plain and Tabled both solve Goal. The styles are described in pyreason/engine/prolog/recursion.py.
enter(Style, Goal, Left, Watch, Plain, Tabled) :-
    b_getval(pyreason_bag, Bag),
    functor(Goal, Name, Arity),
    (   ( loops(Name, Arity) ; Bag == off, prefers_tabling(Style, Goal) ), term_attvars(Goal, [])
    ->  tabled(Tabled)
    ;   first_watch(Style, Left, Watch),
        catch(Plain, '$pyreason'(loops), after_loop(Name, Arity, Bag, Tabled))
    ).

prefers_tabling(tabled, Goal) :- ( \+ order_is_seen ; ground(Goal) ).
prefers_tabling(repeating, _) :- \+ order_is_seen.

order_is_seen :-
    nb_getval(pyreason_ordered, true).

first_watch(generating, _, ticks(Allowance)) :- !,
    (   order_is_seen -> Allowance = 50_000_000 ; Allowance = 200_000 ).
first_watch(Style, Left, watch(0, 1, _, Left)) :-
    calls_between_checks(Style, Left).

calls_between_checks(tabled, 0).
calls_between_checks(building, 0).
calls_between_checks(linear, 32).
calls_between_checks(repeating, 1_000_000_000_000).

tabled(Goal) :-
    nb_setval(pyreason_has_tables, true),
    call(Goal).

% The loop may have given some answers many times, which a findall/3 around it must not keep.
after_loop(Name, Arity, Bag, Tabled) :-
    (   loops(Name, Arity) -> tabled(Tabled)
    ;   assertz(loops(Name, Arity)),
        (   Bag == off -> tabled(Tabled) ; throw('$pyreason'(gather_again)) )
    ).

%!  gathered_again(:Goal) is nondet.
%   Goal collects solutions, and starts again if it meets a predicate that loops.
gathered_again(Goal) :-
    catch(Goal, '$pyreason'(gather_again), gathered_again(Goal)).

%!  descend(+Watch, +Goal, -Left, -Deeper) is det.
%   Brent's cycle detection, on a sample of the chain of recursive calls: each is compared with one earlier call.
%   A comparison takes time in proportion to the goal's size, so larger goals are sampled less often.
descend(watch(Remaining, Span, Earlier, Stride), Goal, Left, Deeper) :-
    (   Goal =@= Earlier -> throw('$pyreason'(loops))
    ;   Remaining == 0
    ->  copy_term(Goal, Copy),
        '$term_size'(Goal, _, Cells),
        Left is max(Stride, Cells // 64),
        Twice is 2 * Span,
        Deeper = watch(Twice, Twice, Copy, Left)
    ;   Fewer is Remaining - 1, Left = Stride, Deeper = watch(Fewer, Span, Earlier, Stride)
    ).

%!  tick(+Watch, +Cost) is det.
%   A generator such as `n(Y) :- n(X), Y is X + 1` calls itself on purpose, so it gets an allowance of steps instead.
tick(Watch, Cost) :-
    arg(1, Watch, Left),
    (   Left < Cost -> throw('$pyreason'(loops)) ; Fewer is Left - Cost, nb_setarg(1, Watch, Fewer) ).
