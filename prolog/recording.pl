:- module(pyreason_recording, [recorded_body/4, recorded_call/4]).

/** <module> Translates a goal into code that lists what each solution rests on

The list holds the items of derivations.pl, one for each goal that was called. Parts that are certain run natively.
*/

:- set_module(base(system)).
:- use_module(forms).
:- use_module(builtins).
:- use_module(native).
:- use_module(closures).

%!  recorded_body(+Goal, +Context, -Items, -Code) is det.
%   A cut in Goal commits to the items before it, and to nothing outside.
recorded_body(Goal, Context, Items, Code) :-
    recorded(Goal, in(Context, Items), Items, [], Code).

recorded(Goal, In, Items, Rest, Code) :-
    In = in(Context, _),
    (   callable(Goal), \+ kind(Goal, Context, _), control(Goal, In, Items, Rest, Found)
    ->  Code = Found
    ;   one_goal(Goal, Context, Item, Solve),
        Code = (Solve, Items = [Item|Rest])
    ).

control(true, _, Items, Rest, Items = Rest).
control(!, in(_, Start), Items, Rest, (pyreason_worlds:committed(Start, 'a cut (!)'), !, Items = Rest)).
control((A, B), In, Items, Rest, (CodeA, CodeB)) :-
    recorded(A, In, Items, Middle, CodeA),
    recorded(B, In, Middle, Rest, CodeB).
control(Goal, In, Items, Rest, Code) :-
    ( Goal = (_ ; _) ; Goal = (_ -> _) ; Goal = (_ *-> _) ; Goal = (_ '|' _) ),
    rewritten(Goal, Simpler),
    recorded(Simpler, In, Items, Rest, Code).
control((A ; B), In, Items, Rest, ((CodeA, true) ; CodeB)) :-
    recorded(A, In, Items, Rest, CodeA),
    recorded(B, In, Items, Rest, CodeB).
control('$if'(Culprit, If, Then, Else), In, Items, Rest, (Test -> CodeThen ; CodeElse)) :-
    branches(Culprit, If, Then, Else, In, Items, Rest, Test, CodeThen, CodeElse).
control('$soft'(If, Then, Else), In, Items, Rest, (Test *-> CodeThen ; CodeElse)) :-
    branches(*->, If, Then, Else, In, Items, Rest, Test, CodeThen, CodeElse).
control('$waiting'(_, Body), In, Items, Rest, Code) :-
    recorded(Body, In, Items, Rest, Code).
control('$wait'(Variables, Slot, Goal), In, Items, Rest, (ground(Variables) -> Code ; Slot = Items-Rest)) :-
    recorded(Goal, In, Items, Rest, Code).
control('$resume'(Slot, Goal), In, Items, Rest, ((nonvar(Slot) -> Slot = Own-After, Code ; true), Items = Rest)) :-
    recorded(Goal, In, Own, After, Code).
control('$either'(Variable, Flag, Exact, Weak), In, Items, Rest, Code) :-
    recorded(Exact, In, Items, Rest, ExactCode),
    recorded(Weak, In, Items, Rest, WeakCode),
    either_code(Variable, Flag, ExactCode, WeakCode, Code).
control('$same'(A, B), _, Items, Rest, (A = B, Items = Rest)).

branches(Culprit, If, Then, Else, In, Items, Rest, Test, CodeThen, (Items = [absent(If)|Other], CodeElse)) :-
    In = in(Context, _),
    recorded(If, in(Context, Items), Items, Middle, CodeIf),
    (   is_certain(If, Context, _) -> Test = CodeIf
    ;   Test = ( b_getval(pyreason_bag, Bag), b_setval(pyreason_bag, off),
                 pyreason_tables:isolated(CodeIf, Culprit), pyreason_worlds:committed(Items, Culprit),
                 b_setval(pyreason_bag, Bag)
               )
    ),
    recorded(Then, In, Middle, Rest, CodeThen),
    recorded(Else, In, Other, Rest, CodeElse).

one_goal(Goal, Context, Item, Code) :-
    (   var(Goal) -> Code = pyreason_calling:solved(Goal, Item)
    ;   callable(Goal), kind(Goal, Context, Kind) -> program_call(Kind, Goal, Context, Item, Code)
    ;   Goal = (\+ Inner) -> negation(Inner, Context, Item, Code)
    ;   is_certain(Goal, Context, Native), \+ only_calls(Goal) -> Code = Native, shown(Goal, Shown), Item = test(Shown)
    ;   special(Goal, Context, Item, Found) -> Code = Found
    ;   higher_order(Goal, Context, Item, Code)
    ).

% Even when it is certain, the proof of such a goal goes on into the goal that it calls.
only_calls(Goal) :-
    functor(Goal, Name, _),
    memberchk(Name, [call, once, phrase]).

program_call(Kind, Goal, Context, Item, Code) :-
    (   Kind == chainer -> Code = pyreason_chaining:chained(Goal, Item)
    ;   has_marks(Goal, Context), Kind = facts(_) -> Code = pyreason_chaining:chained(Goal, Item)
    ;   has_marks(Goal, Context) -> Code = pyreason_calling:weakly(Goal, Item)
    ;   Kind == later -> Code = pyreason_calling:solved(Goal, Item)
    ;   Kind = certain(_, _, Replay), ( Replay == opaque ; \+ arg(3, Context, replayed) )
    ->  mangled('n:', Goal, [], Code),
        (   Replay == opaque -> Item = test(Goal) ; Item = certain(Goal) )
    ;   recorded_call(Kind, Goal, Item, Code)
    ).

%!  recorded_call(+Kind, +Goal, -Item, -Code) is det.
recorded_call(facts(_), Goal, Item, Code) :- !,
    mangled('f:', Goal, [Item], Code).
recorded_call(Kind, Goal, Item, Code) :-
    mangled('r:', Goal, [Derivation], Clauses),
    (   ( Kind = uncertain(tabled) ; Kind = certain(_, _, tabled) )
    ->  Code = pyreason_tables:tabled(Goal, Clauses, Derivation, Item)
    ;   Code = pyreason_tables:untabled(Goal, Clauses, Derivation, Item)
    ).

negation(Goal, Context, Item, Code) :-
    shown(Goal, Shown),
    (   is_certain(\+ Goal, Context, Native) -> Code = Native, Item = absent(Shown)
    ;   recorded_body(Goal, Context, Items, Inner),
        Code = pyreason_tables:negated(Shown, Inner, Items, Item)
    ).

special(call(Goal), _, Item, pyreason_calling:solved(Goal, Item)) :-
    var(Goal).
special(stored(Goal), _, Item, pyreason_chaining:chained(stored(Goal), Item)) :-
    \+ rewritten(stored(Goal), _).
special(call(Goal), Context, Item, (call(Code), pyreason_calling:as_one(Goal, Items, Item))) :-
    recorded_body(Goal, Context, Items, Code).
special(Goal, Context, Item, (Before = List, After = Rest, Code, Step)) :-
    ( Goal = phrase(Body, List), Rest = [] ; Goal = phrase(Body, List, Rest) ),
    rewritten(phrase(Body, List, Rest), call((Before = _, After = _, Parse))),
    recorded_body(call(Parse), Context, Items, Code),
    step(Goal, Items, Item, Step).
special(forall(Condition, Action), Context, Item, (Code, Step)) :-
    (   \+ has_cut(Condition) -> Opaque = Condition ; Opaque = call(Condition) ),
    negation((Opaque, \+ Action), Context, Negation, Code),
    step(forall(Condition, Action), [Negation], Item, Step).
special(catch(Goal, Catcher, Recovery), Context, Item,
        catch(Code, Ball, (pyreason_calling:caught(Ball, Catcher), Then))) :-
    one_goal(call(Goal), Context, First, Try),
    one_goal(call(Recovery), Context, Second, Recover),
    Code = (Try, Item = First),
    Then = (Recover, Item = Second).
special(Goal, Context, Item, Code) :-
    gathering(Goal, Culprit, Counting, Inner, Hole, Skeleton),
    unquantified(Inner, Bare, Solutions^Member, Quantified),
    (   var(Bare), Context = context(_, static, _, _) -> Code = pyreason_calling:solved(Goal, Item)
    ;   recorded_body(Bare, Context, Items, Solve),
        Member = system:'$member'(Bare, Solutions),
        gathering_code(Skeleton, Hole, Bare, Member, Quantified, Context, Gather),
        step(Goal, Premises, Item, Step),
        Code = (pyreason_worlds:gathered(Culprit, Counting, Bare, Solve, Items, Solutions, Premises), Gather, Step)
    ).
special(Goal, Context, Item, (Lambda, Code)) :-
    rewritten(Goal, ('$lambda'(Parameters, Body, Arguments, Called), _)),
    native('$lambda'(Parameters, Body, Arguments, Called), Context, Lambda),
    one_goal(Called, Context, Item, Code).
special(Goal, Context, Item, Code) :-
    rewritten(Goal, Simpler),
    (   Simpler = '$if'(_, _, _, _)
    ->  recorded_body(Simpler, Context, Items, Solve),
        step(Goal, Items, Item, Step),
        Code = (Solve, Step)
    ;   one_goal(Simpler, Context, Item, Code)
    ).
special(Goal, _, Item, pyreason_calling:solved(Closure, Arguments, Item)) :-
    Goal =.. [call, Closure|Arguments].
special(Scope:Goal, Context, Item, Code) :-
    nonvar(Scope),
    one_goal(call(Goal), Context, Item, Code).

step(Goal, Items, Item, pyreason_derivations:derived(Goal, d(builtin, 1.0, [], Items), Item)).

% A library predicate that calls its arguments. Each of those calls adds its item to a log that backtracking undoes.
higher_order(Goal, Context, Item, Code) :-
    Context = context(Module, Phase, _, _),
    Module:'$libraries'(Libraries),
    (   \+ own_modes(Goal, _), builtin(Libraries, Goal, Home, Modes), '$member'(Mode, Modes), integer(Mode)
    ->  Goal =.. [Name|Arguments],
        functor(Goal, Name, Arity),
        (   Home == apply, memberchk(Name, [maplist, foldl, scanl]) -> Culprit = none ; Culprit = Name/Arity ),
        logging(Modes, Arguments, Log, Culprit, Logging),
        Called =.. [Name|Logging],
        guarded(Home, Called, Modes, Module, Call),
        step(Goal, Items, Item, Step),
        Code = (pyreason_calling:new_log(Log), Call, pyreason_calling:logged(Log, Items), Step)
    ;   Phase == static -> Code = pyreason_calling:solved(Goal, Item)
    ;   Code = throw(error(instantiation_error, _))
    ).

logging([], [], _, _, []).
logging([Mode|Modes], [Argument|Arguments], Log, Culprit, [Logging|Rest]) :-
    (   integer(Mode) -> Logging = pyreason_calling:logging(Log, Culprit, Argument) ; Logging = Argument ),
    logging(Modes, Arguments, Log, Culprit, Rest).
