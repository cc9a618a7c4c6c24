:- module(pyreason_closures, [library_call/3, guarded/5]).

/** <module> Translates a call to a built-in or library predicate, with the goals that it is given
*/

:- set_module(base(system)).
:- use_module(forms).
:- use_module(builtins).
:- use_module(native).

%!  library_call(+Goal, +Context, -Code) is det.
library_call(Goal, Context, Code) :-
    Context = context(Module, _, _, _),
    Module:'$libraries'(Libraries),
    (   builtin(Libraries, Goal, Home, Modes)
    ->  Goal =.. [Name|Arguments],
        closures(Modes, Arguments, Context, Translated),
        Called =.. [Name|Translated],
        guarded(Home, Called, Modes, Module, Code)
    ;   Code = (pyreason_calling:undefined(Goal), true)
    ).

%!  guarded(+Home, +Goal, +Modes, +Module, -Code) is det.
%   Code calls a built-in, after the sandbox has seen its arguments if they matter. The `true` keeps the calling clause
%   on the stack, so that an error can name its line.
guarded(Home, Goal, Modes, Module, Code) :-
    (   writes_to_standard_error(Goal, _) -> Call = (nb_getval(pyreason_purpose, replay) -> true ; Home:Goal)
    ;   Home == system, \+ memberchk(:, Modes) -> Call = Goal
    ;   Call = Home:Goal
    ),
    (   is_always_safe(Home, Goal, Modes) -> Code = (Call, true)
    ;   Module:'$option'(unsafe) -> Code = (pyreason_builtins:checked_in_replay(Home, Goal, Modes), Call, true)
    ;   Code = (pyreason_builtins:checked(Home, Goal, Modes), Call, true)
    ).

closures([], [], _, []).
closures([Mode|Modes], [Argument|Arguments], Context, [Translated|Rest]) :-
    Context = context(Module, Phase, _, Doubt),
    (   ( Mode == (^) -> Count = 0 ; integer(Mode), Count = Mode )
    ->  closure(Count, Argument, context(Module, Phase, none, Doubt), Code),
        Translated = Module:Code
    ;   Translated = Argument
    ),
    closures(Modes, Arguments, Context, Rest).

closure(0, Goal, Context, Code) :- !,
    native(Goal, Context, Code).
closure(Count, Closure, Context, Code) :-
    length(Extra, Count),
    (   nonvar(Closure), Closure = (Parameters>>Body), lambda_arity(Parameters, Count)
    ->  native(Body, Context, Inner),
        arg(1, Context, Module),
        use_module(library(yall), []),
        Code = yall:(Parameters>>(Module:Inner))
    ;   extended(Closure, Extra, Goal)
    ->  native(Goal, Context, Whole),
        (   shortened(Whole, Extra, Short) -> Code = Short ; Code = '$call'(Closure) )
    ;   deferred(Closure, Context, Code)
    ).

lambda_arity(Parameters, Count) :-
    nonvar(Parameters),
    (   Parameters = _/List -> true ; List = Parameters ),
    is_list(List),
    length(List, Count).

% The closure that gives Code when it is called with Extra.
shortened((Code, true), Extra, Short) :- !,
    shortened(Code, Extra, Short).
shortened(Home:Code, Extra, Home:Short) :- !,
    shortened(Code, Extra, Short).
shortened(Code, Extra, Short) :-
    Code =.. Parts,
    '$append'([Name|Arguments], Last, Parts),
    Last == Extra,
    term_variables(Arguments, Others),
    \+ ( '$member'(Other, Others), '$member'(Each, Extra), Other == Each ),
    !,
    Short =.. [Name|Arguments].
