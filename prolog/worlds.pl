:- module(pyreason_worlds, [gathered/7, derivable/2, committed/2]).

/** <module> Control over goals that may be uncertain: all solutions, possibly/1, and commitment
*/

:- set_module(base(system)).
:- use_module(wire).
:- use_module(derivations).
:- use_module(tables).
:- use_module(recursion).

most_choices(16).
most_uncertain_solutions(2000).

%!  gathered(+Culprit, +Counting, ?Goal, +Code, ?Items, -Solutions:list, -Premises:list) is nondet.
%   Solutions are the instances of Goal that hold in some class of worlds, and Premises describe that class.
%   Counting is `proofs` or `answers`.
gathered(Culprit, Counting, Goal, Code, Items, Solutions, Premises) :-
    (   Counting == proofs,
        catch(gathered_again(pyreason_worlds:proofs(Culprit, Goal, Code, Items, Found)),
              '$pyreason'(unfolding_loops), fail)
    ->  true
    ;   answers(Culprit, Goal, Code, Items, Found)
    ),
    findall(solution(Instance, Item, Support), ( '$member'(Instance-Item, Found), support(Item, Support) ), All),
    findall(Support, ( '$member'(solution(_, _, Support), All), Support \== [] ), Supports),
    sort(Supports, Distinct),
    length(Distinct, Count),
    (   most_choices(Most), Count > Most -> too_many(Culprit, Goal) ; true ),
    world(All, [[]-true], Solutions, Premises).

proofs(Culprit, Goal, Code, Items, Found) :-
    b_getval(pyreason_bag, Outer),
    (   Outer == off -> Bag = bag([]) ; Bag = Outer ),
    Tally = tally(0),
    findall(Goal-Item,
            (   b_setval(pyreason_bag, Bag),
                isolated(Code, Culprit),
                derived(Goal, d(body, 1.0, [], Items), Item),
                count_uncertain(Item, Tally, Culprit, Goal)
            ),
            Found).

count_uncertain(Item, Tally, Culprit, Goal) :-
    (   is_sure(Item) -> true
    ;   arg(1, Tally, Count),
        (   most_uncertain_solutions(Count) -> too_many(Culprit, Goal) ; true ),
        Next is Count + 1,
        nb_setarg(1, Tally, Next)
    ).

answers(Culprit, Goal, Code, Items, Found) :-
    trie_new(Seen),
    findall(Goal-Atom,
            (   b_setval(pyreason_bag, off),
                isolated(Code, Culprit),
                (   trie_lookup(Seen, Goal, Atom) -> IsNew = false
                ;   next_id(Atom), trie_insert(Seen, Goal, Atom), name_atom(Atom, Goal), IsNew = true
                ),
                derive(Atom, d(body, 1.0, [], Items)),
                IsNew == true
            ),
            Found),
    trie_destroy(Seen).

too_many(Culprit, Goal) :-
    most_choices(Most),
    refuse('~w over ~s has more than ~d uncertain solutions, which is the limit, as each subset of them is an \c
            outcome: write possibly(Goal) to take all that is derivable as true', [Culprit, term(Goal), Most]).

world([], _, [], []).
world([solution(Goal, Item, Support)|Rest], Decided, Solutions, [Premise|Premises]) :-
    (   memberchk(Support-Holds, Decided) -> Now = Decided
    ;   ( Holds = true ; Holds = false ), Now = [Support-Holds|Decided]
    ),
    (   Holds == true -> Solutions = [Goal|Others], Premise = Item
    ;   Solutions = Others, Premise = not(Item, Goal)
    ),
    world(Rest, Now, Others, Premises).

%!  derivable(?Goal, +Code) is nondet.
%   Each distinct answer that has a derivation, however unlikely.
derivable(Goal, Code) :-
    trie_new(Seen),
    findall(Goal,
            ( b_setval(pyreason_bag, off), isolated(Code, possibly/1), trie_insert(Seen, Goal) ),
            Answers),
    trie_destroy(Seen),
    '$member'(Goal, Answers).

%!  committed(+Items, +Culprit) is det.
%   Items is an open list. To commit to them is right only if they hold in every world.
committed(Items, Culprit) :-
    (   ( var(Items) ; Items == [] ) -> true
    ;   Items = [Item|Rest], Item \= late(_), is_sure(Item) -> committed(Rest, Culprit)
    ;   Items = [late(_)|_]
    ->  refuse('~w follows a recursive call whose answers are not all known yet', [Culprit])
    ;   refuse('~w over an uncertain goal is not supported: it would commit to something that holds only in some \c
                worlds. Write the cases with \\+, or write possibly(Goal) to take all that is derivable as true',
               [Culprit])
    ).
