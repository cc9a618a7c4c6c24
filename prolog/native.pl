:- module(pyreason_native,
          [native/3, is_certain/3, kind/3, has_marks/2, has_cut/1, unquantified/4, gathering_code/7,
           deferred/3, shown/2, either_code/5]).

/** <module> Translates a goal into code that runs as plain Prolog and records nothing

A context is context(Module, Phase, Recursion, Doubt). Phase is `static` for a clause, whose variables may be bound
later, or `running`. Recursion says how calls within one recursive group are made. Doubt is bound as soon as the goal
may reach something uncertain; native code that does so has the question start again.
*/

:- set_module(base(system)).
:- use_module(forms).
:- use_module(builtins).
:- use_module(requests).
:- use_module(problog).
:- use_module(closures).

%!  is_certain(+Goal, +Context, -Code) is semidet.
is_certain(Goal, context(Module, Phase, Recursion, _), Code) :-
    native(Goal, context(Module, Phase, Recursion, Doubt), Code),
    var(Doubt).

%!  kind(+Goal, +Context, -Kind) is semidet.
%   Goal is one of the program's predicates, and Kind is `later` if that is not compiled yet.
kind(Goal, context(Module, Phase, _, _), Kind) :-
    functor(Goal, Name, Arity),
    Module:'$kind'(Name, Arity, Known),
    \+ ( Goal = Scope:_, atom(Scope), module_property(Scope, class(library)) ),
    !,
    (   ( Known == chainer ; Module:'$defined'(Name, Arity) ) -> Kind = Known
    ;   Phase == running -> atom_string(Name, Text), ask_python(["define", Text, Arity], _), Kind = Known
    ;   Module:'$defining'(Name, Arity) -> Kind = Known
    ;   Kind = later
    ).

has_marks(Goal, context(Module, _, _, _)) :-
    compound(Goal),
    arg(_, Goal, Argument),
    nonvar(Argument),
    Argument = ~(_),
    !,
    \+ Module:'$option'(own_tilde).

%!  native(+Goal, +Context, -Code) is det.
native(Goal, Context, Code) :-
    (   var(Goal) -> deferred(Goal, Context, Code)
    ;   \+ callable(Goal) -> Code = (throw(error(type_error(callable, Goal), _)), fail)
    ;   kind(Goal, Context, Kind) -> program_call(Kind, Goal, Context, Code)
    ;   rewritten(Goal, Simpler) -> native(Simpler, Context, Code)
    ;   control(Goal, Context, Found) -> Code = Found
    ;   special(Goal, Context, Found) -> Code = Found
    ;   library_call(Goal, Context, Code)
    ).

deferred(Goal, context(_, _, _, true), '$call'(Goal)).

uncertain(Goal, context(_, _, _, true), (throw('$pyreason'(uncertain(Goal))), fail)).

program_call(Kind, Goal, Context, Code) :-
    (   has_marks(Goal, Context) -> uncertain(Goal, Context, Code)
    ;   Kind == later -> deferred(Goal, Context, Code)
    ;   Kind == facts(true) -> mangled('f:', Goal, [_], Code)
    ;   Kind = certain(_, Group, _) -> Context = context(_, _, Recursion, _), rule_call(Recursion, Group, Goal, Code)
    ;   uncertain(Goal, Context, Code)
    ).

rule_call(tabled(Group), Group, Goal, Code) :- !,
    mangled('t:', Goal, [], Code).
rule_call(watched(Group, Left, Watch), Group, Goal, Code) :- !,
    mangled('p:', Goal, [Fewer, Watch], Unchecked),
    mangled('p:', Goal, [Full, Deeper], Checked),
    Code = (   Left > 0 -> Fewer is Left - 1, Unchecked
           ;   pyreason_recursion:descend(Watch, Goal, Full, Deeper), Checked
           ).
rule_call(counted(Group, Left, Watch), Group, Goal,
          (pyreason_recursion:tick(Watch, 500), Code, pyreason_recursion:tick(Watch, 1))) :- !,
    mangled('p:', Goal, [Left, Watch], Code).
rule_call(_, _, Goal, Code) :-
    mangled('n:', Goal, [], Code).

control(!, _, !).
control(true, _, true).
control((A, B), Context, (CodeA, CodeB)) :-
    native(A, Context, CodeA),
    native(B, Context, CodeB).
control((A ; B), Context, ((CodeA, true) ; CodeB)) :-
    native(A, Context, CodeA),
    native(B, Context, CodeB).
control('$if'(_, If, Then, Else), Context, (CodeIf -> CodeThen ; CodeElse)) :-
    native(If, Context, CodeIf),
    native(Then, Context, CodeThen),
    native(Else, Context, CodeElse).
control('$soft'(If, Then, Else), Context, (CodeIf *-> CodeThen ; CodeElse)) :-
    native(If, Context, CodeIf),
    native(Then, Context, CodeThen),
    native(Else, Context, CodeElse).
control(\+ Goal, Context, \+ Code) :-
    native(Goal, Context, Inner),
    (   compound(Goal), kind(Goal, Context, certain(Style, _, _)), Style \== plain
    ->  Code = (b_setval(pyreason_bag, off), Inner)
    ;   Code = Inner
    ).
control(forall(Condition, Action), Context, \+ (CodeCondition, \+ CodeAction)) :-
    native(call(Condition), Context, CodeCondition),
    native(Action, Context, CodeAction).
control(call(Goal), Context, Code) :-
    native(Goal, Context, Inner),
    (   has_cut(Inner) -> Code = call(Inner) ; Code = Inner ).
control(catch(Goal, Catcher, Recovery), Context, catch(Code, Ball, (pyreason_calling:caught(Ball, Catcher), Then))) :-
    native(Goal, Context, Code),
    native(Recovery, Context, Then).
control('$waiting'(_, Body), Context, Code) :-
    native(Body, Context, Code).
control('$wait'(Variables, Slot, Goal), Context, (ground(Variables) -> Code ; Slot = waiting)) :-
    native(Goal, Context, Code).
control('$resume'(Slot, Goal), Context, (nonvar(Slot) -> Code ; true)) :-
    native(Goal, Context, Code).
control('$either'(Variable, Flag, Exact, Weak), Context, Code) :-
    native(Exact, Context, ExactCode),
    native(Weak, Context, WeakCode),
    either_code(Variable, Flag, ExactCode, WeakCode, Code).
control('$same'(A, B), _, A = B).

either_code(Variable, Flag, Exact, Weak, (( var(Variable) ; nonvar(Flag) ) -> Flag = up, Exact ; Weak)).

%!  shown(+Goal, -Shown) is det.
%   Goal as it was typed. '$waiting'(Typed, Body) is an inner body in which goals wait for their variables.
shown(Goal, Shown) :-
    (   var(Goal) -> Shown = Goal
    ;   Goal = '$waiting'(Typed, _) -> Shown = Typed
    ;   Goal = possibly(Inner) -> shown(Inner, Typed), Shown = possibly(Typed)
    ;   Shown = Goal
    ).

has_cut(!).
has_cut((A, B)) :- ( has_cut(A) ; has_cut(B) ).
has_cut((A ; B)) :- ( has_cut(A) ; has_cut(B) ).
has_cut((_ -> B)) :- has_cut(B).
has_cut((_ *-> B)) :- has_cut(B).

special(Goal, Context, Code) :-
    Goal =.. [call, Closure|Arguments],
    Context = context(_, _, _, true),
    Code =.. ['$call', Closure|Arguments].
special(Goal, Context, Code) :-
    gathering(Goal, _, Counting, Inner, Hole, Skeleton),
    unquantified(Inner, Bare, Hidden^Gathered, Quantified),
    (   var(Bare), Context = context(_, static, _, _) -> deferred(Goal, Context, Code)
    ;   native(Bare, Context, Plain),
        (   Counting == proofs -> Bag = bag([]) ; Bag = off ),
        Gathered = (b_setval(pyreason_bag, Bag), Plain),
        term_variables(Bare, Own),
        term_variables(Own-Plain, All),
        '$append'(Own, Hidden, All),
        gathering_code(Skeleton, Hole, Bare, Gathered, Quantified, Context, Gather),
        Code = (pyreason_recursion:gathered_again(Gather), true)
    ).
special(possibly(Goal), context(Module, Phase, _, _), Code) :-
    shown(Goal, Shown),
    pyreason_recording:recorded_body(Goal, context(Module, Phase, none, _), _, Solve),
    (   Solve = (Only, _ = _), subsumes_term(pyreason_chaining:chained(_, _), Only) -> Code = Only
    ;   Code = pyreason_worlds:derivable(Shown, Solve)
    ).
special(stored(Goal), Context, Code) :-
    uncertain(stored(Goal), Context, Code).
special('$lambda'(Parameters, Body, Arguments, Goal), _, pyreason_calling:lambda(Parameters, Body, Arguments, Goal)).
special(Scope:Goal, Context, Code) :-
    (   ( var(Scope) ; var(Goal) ) -> unbound(Scope:Goal, Context, Code)
    ;   atom(Scope), callable(Goal), arg(1, Context, Module), Module:'$libraries'(Libraries),
        builtin(Libraries, Goal, Scope, _), kind(Goal, Context, _)
    ->  library_call(Goal, Context, Code)
    ;   native(Goal, Context, Code)
    ).
special(phrase(Body, List, Rest), Context, Code) :-
    unbound(phrase(Body, List, Rest), Context, Code).
special(apply(Closure, Arguments), Context, Code) :-
    unbound(apply(Closure, Arguments), Context, Code).
special(Goal, context(Module, _, _, _), (Code, true)) :-
    pyreason_database:directly(Goal, Module, Code).
special(Goal, _, (pyreason_database:Own, true)) :-
    pyreason_database:replaces(Goal, Own).
special(Goal, context(Module, _, _, _), Code) :-
    (   Module:'$option'(problog), in_problog(Goal, Code) -> true ; from_problog(Goal, Code) ).

unbound(Goal, Context, Code) :-
    (   Context = context(_, static, _, _) -> deferred(Goal, Context, Code)
    ;   Code = throw(error(instantiation_error, _))
    ).

%!  unquantified(+Goal, -Bare, +Replacement, -Quantified) is det.
%   Goal is Bare under any number of `^`, and Quantified is Replacement under the same.
unquantified(Goal, Bare, Replacement, Quantified) :-
    (   nonvar(Goal), Goal = Variables^Inner
    ->  Quantified = Variables^Rest,
        unquantified(Inner, Bare, Replacement, Rest)
    ;   Bare = Goal,
        Quantified = Replacement
    ).

%!  gathering_code(+Skeleton, -Hole, +Bare, +Gathered, +Quantified, +Context, -Code) is det.
%   Code is Skeleton over the code Gathered, which solves Bare; Quantified is that code under its `^`.
gathering_code(Skeleton, Hole, Bare, Gathered, Quantified, context(Module, _, _, _), Code) :-
    functor(Skeleton, Name, _),
    (   Skeleton = findall(_, _, List), Module:'$option'(problog)
    ->  Hole = Module:Gathered, Code = pyreason_problog:into_list(List, Skeleton)
    ;   memberchk(Name, [all, all_or_none])
    ->  Hole = Module:Gathered, Code = pyreason_problog:distinct_answers(Bare, Skeleton)
    ;   (   memberchk(Name, [findall, aggregate_all]) -> Hole = Module:Gathered ; Hole = Module:Quantified ),
        builtin(system, Skeleton, Home, _),
        Code = Home:Skeleton
    ).
