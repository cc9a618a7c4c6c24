% The bonds of `choose --method energy`. Copy this file and name the copy with -r to change them,
% or add rules in a file of your own: `-r bonds -r mine.pl`.
%
% bond(X, Y): X and Y speak for each other. clash(X, Y): they speak against each other.
% Neither has a direction, and its strength is the product of its best proof, so a weight on a
% rule scales its bonds. A relation from outside ConceptNet and ATOMIC that no rule reads is a bond.

% Kinds and parts
bond(X, Y) :- is_a(X, Y) ; instance_of(X, Y) ; inherits_from(X, Y) ; manner_of(X, Y) ; defined_as(X, Y).
bond(X, Y) :- part_of(X, Y) ; has_a(X, Y) ; made_of(X, Y) ; made_up_of(X, Y).

% What things are like, where they are, and what they are for
bond(X, Y) :- has_property(X, Y) ; capable_of(X, Y) ; receives_action(X, Y) ; created_by(X, Y).
bond(X, Y) :- at_location(X, Y) ; located_near(X, Y) ; location_of_action(X, Y).
bond(X, Y) :- used_for(X, Y) ; object_use(X, Y).

% Events and motives
bond(X, Y) :- causes(X, Y) ; entails(X, Y) ; has_prerequisite(X, Y) ; is_before(X, Y) ; is_after(X, Y).
bond(X, Y) :- has_subevent(X, Y) ; has_first_subevent(X, Y) ; has_last_subevent(X, Y).
bond(X, Y) :- desires(X, Y) ; desire_of(X, Y) ; causes_desire(X, Y) ; motivated_by_goal(X, Y).
bond(X, Y) :- x_intent(X, Y) ; x_need(X, Y) ; x_reason(X, Y) ; x_attr(X, Y).
bond(X, Y) :- x_effect(X, Y) ; x_react(X, Y) ; x_want(X, Y) ; o_effect(X, Y) ; o_react(X, Y) ; o_want(X, Y).

% Words. Opposites belong to one topic, so they support each other here.
bond(X, Y) :- related_to(X, Y) ; synonym(X, Y) ; similar_to(X, Y) ; symbol_of(X, Y) ; has_context(X, Y).
bond(X, Y) :- form_of(X, Y) ; derived_from(X, Y) ; etymologically_related_to(X, Y).
bond(X, Y) :- antonym(X, Y) ; distinct_from(X, Y).

% Negative assertions
clash(X, Y) :- not_is_a(X, Y) ; not_has_a(X, Y) ; not_made_of(X, Y) ; not_has_property(X, Y).
clash(X, Y) :- not_capable_of(X, Y) ; not_used_for(X, Y) ; not_causes(X, Y) ; not_desires(X, Y).

:- template(bond(X, Y), "{X} goes with {Y}").
:- template(clash(X, Y), "{X} speaks against {Y}").
