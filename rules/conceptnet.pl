% Everyday reasoning over ConceptNet's relations: `-r conceptnet`.
%
% Chains are short on purpose. ConceptNet does not tell the senses of a word apart, so its is_a
% has a cycle of some 2,000 concepts, and under a full closure nearly everything is everything.
% `stored(G)` reads G from the facts alone, and so takes exactly one step.

% Kinds

kind_of(X, Kind) :- is_a(X, Kind), X \== Kind.
0.8::kind_of(X, Kind) :- is_a(X, Parent), is_a(Parent, Kind), X \== Kind.

:- template(kind_of(X, Kind), "{X} counts as {Kind}").

% Inheritance, with exceptions
%
% A thing is usually like its kind. An exception, stated for the thing or for a kind that it
% directly belongs to, takes away what it would inherit, as far as the exception is believed.

0.9::has_property(X, P) :- kind_of(X, Kind), stored(has_property(Kind, P)), \+ lacks_property(X, P).
0.9::capable_of(X, Act) :- kind_of(X, Kind), stored(capable_of(Kind, Act)), \+ unable_to(X, Act).
0.9::has_a(X, Part) :- kind_of(X, Kind), stored(has_a(Kind, Part)), \+ not_has_a(X, Part).
0.8::desires(X, Wish) :- kind_of(X, Kind), stored(desires(Kind, Wish)), \+ not_desires(X, Wish).

lacks_property(X, P) :- not_has_property(X, P).
lacks_property(X, P) :- is_a(X, Kind), not_has_property(Kind, P).

unable_to(X, Act) :- not_capable_of(X, Act).
unable_to(X, Act) :- is_a(X, Kind), not_capable_of(Kind, Act).

flies(X) :- capable_of(X, fly).
swims(X) :- capable_of(X, swim).

:- template(lacks_property(X, P), "{X} is known not to be {P}").
:- template(unable_to(X, Act), "{X} is known to be unable to {Act}").
:- template(flies(X), "{X} flies").
:- template(swims(X), "{X} swims").

% Location

found_in(X, Place) :- at_location(X, Place).
0.7::found_in(X, Place) :- is_a(X, Kind), at_location(Kind, Place), X \== Place.
0.8::found_in(X, Place) :- at_location(X, Spot), part_of(Spot, Place), X \== Place.
0.6::found_in(X, Place) :- at_location(X, Spot), at_location(Spot, Place), X \== Place.
0.7::found_in(Part, Place) :- part_of(Part, Whole), at_location(Whole, Place), Part \== Place.

:- template(found_in(X, Place), "{X} is likely to be found in or at {Place}").

% Cause

leads_to(Cause, Effect) :- causes(Cause, Effect).
0.7::leads_to(Cause, Effect) :- causes(Cause, Between), causes(Between, Effect), Cause \== Effect.
0.5::leads_to(Cause, Effect) :-
    causes(Cause, First), causes(First, Second), causes(Second, Effect), Cause \== Effect.

makes_want(Cause, Wish) :- causes_desire(Cause, Wish).
0.7::makes_want(Cause, Wish) :- causes(Cause, State), causes_desire(State, Wish).

:- template(leads_to(Cause, Effect), "“{Cause}” may end in “{Effect}”").
:- template(makes_want(Cause, Wish), "after “{Cause}”, people want to {Wish}").

% Purpose

good_for(X, Use) :- used_for(X, Use).
0.8::good_for(X, Use) :- is_a(X, Kind), used_for(Kind, Use), \+ not_used_for(X, Use).
0.6::good_for(X, Goal) :- used_for(X, Use), motivated_by_goal(Use, Goal).
0.5::good_for(X, Effect) :- used_for(X, Use), causes(Use, Effect).

requires(Act, Step) :- has_prerequisite(Act, Step).
0.7::requires(Act, Step) :- has_prerequisite(Act, Between), has_prerequisite(Between, Step), Act \== Step.

:- template(good_for(X, Use), "{X} is good for “{Use}”").
:- template(requires(Act, Step), "“{Act}” cannot happen without “{Step}”").
