:- module(pyreason_derivations,
          [ start_log/1, next_id/1, name_atom/2, derive/2, derived/3, is_sure/1, support/2, weighed/5,
            logged_count/1, unseen_proof/2, export_log/1
          ]).

/** <module> A job's log of ground atoms and their derivations

A derivation is d(Origin, Weight, Values, Items). Origin is a clause's number, or one of the words that
pyreason/engine/prolog/steps.py explains. Values name the random choice of a weighted clause. There is one item for
each goal that was called:

    Atom            an atom of this log, by number; late(Atom) if it was delivered to a suspended call
    x(Node) u(Node) a node of Python's proof graph that is certain, or is not
    not(Atom, Goal) the negation of an uncertain goal
    certain(Goal)   a goal that ran natively, and whose proof can be replayed
    test(Goal)      a built-in, or any goal that is not explained further
    absent(Goal)    the negation of a goal that cannot hold
*/

:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(wire).
:- use_module(requests).

:- thread_local atom_term/2, derivation/5, sure/1, keeps_proofs/0.

start_log(KeepsProofs) :-
    nb_setval(pyreason_ids, 0),
    nb_setval(pyreason_logged, 0),
    (   KeepsProofs == true -> assertz(keeps_proofs) ; true ).

next_id(Id) :-
    nb_getval(pyreason_ids, Id),
    Next is Id + 1,
    nb_setval(pyreason_ids, Next).

logged_count(Count) :-
    nb_getval(pyreason_logged, Count).

name_atom(Atom, Term) :-
    assertz(atom_term(Atom, Term)).

derive(Atom, d(Origin, Weight, Values, Items)) :-
    (   keeps_proofs -> Kept = Items ; with_nodes(Items, Kept) ),
    assertz(derivation(Atom, Origin, Weight, Values, Kept)),
    nb_getval(pyreason_logged, Count),
    Next is Count + 1,
    nb_setval(pyreason_logged, Next),
    (   Weight == 1.0, all_sure(Kept), \+ sure(Atom) -> assertz(sure(Atom)) ; true ).

%!  derived(+Term, +Derivation, -Item) is det.
%   A new atom that has just this derivation, unless nothing would ever read it.
derived(Term, Derivation, Item) :-
    (   \+ keeps_proofs, Derivation = d(_, 1.0, _, Items), with_nodes(Items, [])
    ->  Item = test(true)
    ;   next_id(Item),
        name_atom(Item, Term),
        derive(Item, Derivation)
    ).

with_nodes([], []).
with_nodes([Item|Items], Kept) :-
    (   has_no_node(Item) -> Kept = Rest ; Kept = [Item|Rest] ),
    with_nodes(Items, Rest).

has_no_node(certain(_)).
has_no_node(test(_)).
has_no_node(absent(_)).

all_sure([]).
all_sure([Item|Items]) :-
    is_sure(Item),
    all_sure(Items).

%!  is_sure(+Item) is semidet.
%   Item holds in every world.
is_sure(Atom) :- integer(Atom), !, sure(Atom).
is_sure(late(Atom)) :- !, sure(Atom).
is_sure(x(_)) :- !.
is_sure(Item) :- has_no_node(Item).

%!  support(+Item, -Leaves:ordset) is det.
%   Item holds just where all of Leaves do, so items with equal support hold together.
support(Item, Leaves) :-
    findall(Leaf, leaf(Item, 6, Leaf), All),
    sort(All, Leaves).

leaf(Item, Depth, Leaf) :-
    \+ is_sure(Item),
    (   integer(Item), Depth > 0, findall(Weight-Items, derivation(Item, _, Weight, _, Items), [1.0-Premises])
    ->  Below is Depth - 1,
        '$member'(Premise, Premises),
        leaf(Premise, Below, Leaf)
    ;   Item = not(Atom, _) -> Leaf = not(Atom)
    ;   Leaf = Item
    ).

%!  weighed(+Head, +Needed, +Label, +AllLabels, -Weight:float) is semidet.
%   The probability of one grounding of a weighted clause. Needed is the part of it that must be ground. Fails at 0,
%   since what holds in no world must not be seen by possibly/1.
weighed(Head, Needed, Label, AllLabels, Weight) :-
    (   ground(Needed-AllLabels) -> true
    ;   refuse('this probabilistic clause was used as ~s with a variable still unbound: each of its variables needs \c
                a value, from the call or from its body', [term(Head)])
    ),
    (   float(Label), Label >= 0, Label =< 1 -> Weight = Label ; probability(Label, Weight) ),
    (   AllLabels == [] -> true
    ;   total(AllLabels, 0, Total),
        (   Total =< 1.000001 -> true
        ;   refuse('the probabilities of an annotated disjunction add up to ~15g, which is more than 1', [Total])
        )
    ),
    Weight > 0.

probability(Label, Weight) :-
    catch(Value is float(Label), error(_, _), refuse('the probability ~s is not a number', [term(Label)])),
    (   Value >= -1.0e-9, Value =< 1 + 1.0e-9 -> Weight is max(0.0, min(1.0, Value))
    ;   refuse('the probability ~s is not between 0 and 1', [term(Value)])
    ).

total([], Total, Total).
total([Label|Labels], Before, Total) :-
    probability(Label, Weight),
    After is Before + Weight,
    total(Labels, After, Total).

%!  unseen_proof(+Root, -Atoms) is det.
%   The atoms of Root's first proof that Python has not seen.
unseen_proof(Root, Atoms) :-
    trie_new(Seen),
    unseen_proof([Root], Seen, Atoms).

unseen_proof([], _, []).
unseen_proof([Item|Pending], Seen, Atoms) :-
    (   ( Item = late(Atom) -> true ; Atom = Item ), integer(Atom), atom_term(Atom, _), trie_insert(Seen, Atom),
        derivation(Atom, _, _, _, Items)
    ->  Atoms = [Atom|Rest],
        '$append'(Items, Pending, More),
        unseen_proof(More, Seen, Rest)
    ;   unseen_proof(Pending, Seen, Atoms)
    ).

%!  export_log(+Extent) is det.
%   Send Python what it has not seen: `all`; proof(Atoms), the first derivation of each; or first(Count, IsSettled),
%   which leaves out each derivation that negates an atom for which IsSettled fails.
export_log(Extent) :-
    Last = last(-1),
    in_parts("derivations", [Atom, Origin, Weight, ValueData, ItemData],
             ( unseen(Extent, derivation(Atom, From, Weight, Values, Items)),
               (   arg(1, Last, Highest), Atom > Highest -> nb_setarg(1, Last, Atom) ; true ),
               (   atom(From) -> atom_string(From, Origin) ; Origin = From ),
               encoded_values(Values, ValueData),
               encoded_items(Items, ItemData)
             )),
    in_parts("atoms", [Atom, Data], ( unseen_atom(Extent, Last, Atom, Term), encoded_atom(Term, Data) )),
    nb_setval(pyreason_logged, 0).

unseen(all, Derivation) :-
    retract(Derivation).
unseen(proof(Atoms), Derivation) :-
    '$member'(Atom, Atoms),
    arg(1, Derivation, Atom),
    once(Derivation).
unseen(first(Count, IsSettled), Derivation) :-
    once(findnsols(Count, Derivation, Derivation, First)),
    '$member'(Derivation, First),
    arg(5, Derivation, Items),
    forall('$member'(not(Atom, _), Items), call(IsSettled, Atom)).

unseen_atom(all, _, Atom, Term) :-
    retract(atom_term(Atom, Term)).
unseen_atom(proof(Atoms), _, Atom, Term) :-
    '$member'(Atom, Atoms),
    retract(atom_term(Atom, Term)).
unseen_atom(first(_, _), last(Highest), Atom, Term) :-
    atom_term(Atom, Term),
    (   Atom > Highest -> !, fail ; true ).

:- meta_predicate in_parts(+, ?, 0).
in_parts(Kind, Row, Goal) :-
    forall(( findnsols(5000, Row, Goal, Rows), Rows \== [] ), tell_python([Kind, Rows])).

% An answer is given whole or refused. Other terms are only ever shown.
encoded_atom('$answer'(Term), Data) :- !, encoded(Term, Data).
encoded_atom(Term, Data) :- abridged(Term, Data).

encoded_values([], []).
encoded_values([Value|Values], [Data|Rest]) :-
    (   var(Value) -> Data = [] ; abridged(Value, Data) ),
    encoded_values(Values, Rest).

encoded_items([], []).
encoded_items([Item|Items], [Data|Rest]) :-
    (   integer(Item) -> Data = Item ; encoded_item(Item, Data) ),
    encoded_items(Items, Rest).

encoded_item(late(Atom), Atom).
encoded_item(x(Node), ["node", Node]).
encoded_item(u(Node), ["node", Node]).
encoded_item(not(Atom, Goal), ["not", Data, Atom]) :- abridged(Goal, Data).
encoded_item(certain(Goal), ["certain", Data]) :- abridged(Goal, Data).
encoded_item(test(Goal), ["test", Data]) :- abridged(Goal, Data).
encoded_item(absent(Goal), ["absent", Data]) :- abridged(Goal, Data).
