% Social reasoning over ATOMIC's events: `-r atomic`.
%
% ATOMIC's events are free text, so a lookup marks its event with `~`: "Sydney gets a good score"
% then finds "PersonX gets a good score". The same mark links what one event leads to with the
% event that says it in other words.

% What is said of one event

intends(Event, Aim) :- x_intent(~Event, Aim).
needs(Event, Need) :- x_need(~Event, Need).
feels(Event, Feeling) :- x_react(~Event, Feeling).
others_feel(Event, Feeling) :- o_react(~Event, Feeling).
seen_as(Event, Trait) :- x_attr(~Event, Trait).

:- template(intends(Event, Aim), "when {Event}, the aim is “{Aim}”").
:- template(needs(Event, Need), "before {Event}, there is a need: “{Need}”").
:- template(feels(Event, Feeling), "when {Event}, that person feels {Feeling}").
:- template(others_feel(Event, Feeling), "when {Event}, the others feel {Feeling}").
:- template(seen_as(Event, Trait), "when {Event}, that person is seen as {Trait}").

% What comes next: an effect usually follows, and a wish is often acted on

0.9::next_event(Event, Next) :- x_effect(~Event, Next).
0.7::next_event(Event, Next) :- x_want(~Event, Next).

:- template(next_event(Event, Next), "after {Event}, what may come next is “{Next}”").

% Chains of two events

% Intent: the aim behind the aim, and the aim of what had to be done first.
0.7::deeper_aim(Event, Aim) :- intends(Event, First), x_intent(~First, Aim).
0.6::deeper_aim(Event, Aim) :- needs(Event, Before), x_intent(~Before, Aim).

% Need: what the need needed.
0.7::needed_earlier(Event, Need) :- needs(Event, Before), x_need(~Before, Need).

% Reaction: the feelings and wishes that the next event brings.
0.8::later_feels(Event, Feeling) :- next_event(Event, Next), x_react(~Next, Feeling).
0.8::later_wants(Event, Wish) :- next_event(Event, Next), x_want(~Next, Wish).

:- template(deeper_aim(Event, Aim), "when {Event}, a deeper aim is “{Aim}”").
:- template(needed_earlier(Event, Need), "well before {Event}, there is a need: “{Need}”").
:- template(later_feels(Event, Feeling), "some time after {Event}, that person feels {Feeling}").
:- template(later_wants(Event, Wish), "some time after {Event}, that person wants “{Wish}”").
