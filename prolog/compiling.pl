:- module(pyreason_compiling, []).

/** <module> Compiles a program's predicates into its module

Python says what kind each predicate is (see pyreason/engine/prolog/analysis.py). Its code goes under these names:

    f:Name  plain facts, with their item as one more argument
    r:Name  clauses that record, with their derivation as one more argument
    n:Name  the native entry of a certain predicate
    p:Name  its clauses as plain Prolog, watched for a loop
    t:Name  its clauses under SWI-Prolog's tabling

A clause comes as clause(Origin, Head, Body, Typed, Chance), where Typed is the body before waiting was added to it.
*/

:- set_module(base(system)).
:- use_module(wire).
:- use_module(reader).
:- use_module(forms).
:- use_module(builtins).
:- use_module(native).
:- use_module(recording).
:- use_module(problog).
:- use_module(database).
:- use_module(recursion, []).
:- use_module(calling, []).

%!  prepare(+Module, +Settings, -Reply)
prepare(ModuleText, Text, []) :-
    atom_string(Module, ModuleText),
    own_term(Text, [Libraries, Options, Kinds, Dynamic]),
    dynamic(Module:['$kind'/3, '$defined'/2, '$defining'/2, '$dynamic'/2, '$option'/1, '$source'/4, '$origin'/2,
                    '$global'/2]),
    assertz(Module:'$libraries'(Libraries)),
    forall('$member'(Option, Options), assertz(Module:'$option'(Option))),
    forall('$member'([Name, Arity, Kind], Kinds), assertz(Module:'$kind'(Name, Arity, Kind))),
    forall('$member'([Name, Arity], Dynamic), assertz(Module:'$dynamic'(Name, Arity))),
    forall(between(0, 9, Count), add_dispatch(Module, Count)).

add_dispatch(Module, Count) :-
    length(Arguments, Count),
    Call =.. ['$call', Closure|Arguments],
    Known =.. ['$closure', Closure|Arguments],
    assertz(Module:(Call :- nonvar(Closure) -> Known ; pyreason_calling:natively(Closure, Arguments))),
    assertz(Module:(Known :- pyreason_calling:natively(Closure, Arguments))).

%!  define(+Module, +Definitions, -Reply)
%   Definitions is a list of [Name, Arity, Clauses].
define(ModuleText, Text, []) :-
    atom_string(Module, ModuleText),
    own_term(Text, Definitions),
    forall('$member'([Name, Arity, _], Definitions), assertz(Module:'$defining'(Name, Arity))),
    findall(Name/Arity,
            (   '$member'([Name, Arity, Clauses], Definitions),
                \+ Module:'$defined'(Name, Arity),
                Module:'$kind'(Name, Arity, Kind),
                functor(Head, Name, Arity),
                once(define_predicate(Kind, Module, Head, Clauses))
            ),
            Defined),
    forall('$member'(Name/Arity, Defined), assertz(Module:'$defined'(Name, Arity))).

define_predicate(facts(_), Module, Head, Facts) :-
    declare(Module, 'f:', Head, [_]),
    forall('$member'(Fact-Item, Facts), ( mangled('f:', Fact, [Item], Compiled), assertz(Module:Compiled) )).
define_predicate(uncertain(_), Module, Head, Clauses) :-
    declare(Module, 'r:', Head, [_]),
    forall('$member'(Clause, Clauses), add_recorded(z, Module, none, Clause)).
define_predicate(certain(Style, Group, Replay), Module, Head, Clauses) :-
    define_native(Style, Group, Module, Head, Clauses),
    (   Replay == opaque -> true
    ;   declare(Module, 'r:', Head, [_]),
        forall('$member'(Clause, Clauses), add_recorded(z, Module, replayed, Clause))
    ).

define_native(plain, _, Module, Head, Clauses) :- !,
    add_version(Module, 'n:', Head, [], none, Clauses).
define_native(Style, Group, Module, Head, Clauses) :-
    mangled('n:', Head, [], Entry),
    mangled('t:', Head, [], Tabled),
    add_version(Module, 't:', Head, [], tabled(Group), Clauses),
    (   Style = declared(Modes)
    ->  functor(Tabled, Name, _),
        (   Modes == [] -> Declaration = Tabled ; Declaration =.. [Name|Modes] ),
        assertz(Module:(Entry :- pyreason_recursion:tabled(Module:Tabled)))
    ;   Declaration = Tabled,
        (   Style == generating -> Recursion = counted(Group, Left, Watch) ; Recursion = watched(Group, Left, Watch) ),
        add_version(Module, 'p:', Head, [Left, Watch], Recursion, Clauses),
        mangled('p:', Head, [Left, Watch], Plain),
        assertz(Module:(Entry :- pyreason_recursion:enter(Style, Head, Left, Watch, Module:Plain, Module:Tabled)))
    ),
    functor(Declaration, TabledName, Arity),
    (   Declaration =.. [_|Arguments], '$member'(Mode, Arguments), nonvar(Mode) -> table(Module:Declaration)
    ;   table(Module:TabledName/Arity)
    ).

add_version(Module, Prefix, General, Extra, Recursion, Clauses) :-
    declare(Module, Prefix, General, Extra),
    forall('$member'(clause(Origin, Head, Body, Typed, _), Clauses),
           (   mangled(Prefix, Head, Extra, Compiled),
               native(Body, context(Module, static, Recursion, _), Code),
               store(z, Module, (Compiled :- Code), Origin, Head, Typed, 1.0)
           )),
    (   Clauses \== [], functor(General, Name, Arity), \+ Module:'$dynamic'(Name, Arity)
    ->  mangled(Prefix, General, Extra, Any),
        functor(Any, Static, Count),
        compile_predicates([Module:Static/Count])
    ;   true
    ).

declare(Module, Prefix, Head, Extra) :-
    mangled(Prefix, Head, Extra, Compiled),
    functor(Compiled, Name, Arity),
    dynamic(Module:Name/Arity).

declare_dynamic(Module, Name, Arity, Kind) :-
    functor(Head, Name, Arity),
    declare(Module, 'n:', Head, []),
    assertz(Module:'$defined'(Name, Arity)),
    assertz(Module:'$dynamic'(Name, Arity)),
    assertz(Module:'$kind'(Name, Arity, Kind)).

add_native(End, Module, Head, Body) :-
    mangled('n:', Head, [], Compiled),
    (   Body == true -> Code = true ; native(Body, context(Module, static, none, _), Code) ),
    store(End, Module, (Compiled :- Code), none, Head, Body, 1.0).

add_recorded(End, Module, Recursion, clause(Origin, Head, Body, Typed, Chance)) :-
    mangled('r:', Head, [Derivation], Compiled),
    recorded_body(Body, context(Module, static, Recursion, _), Items, Solve),
    (   Chance = fact(Item, Label) -> Code = (Label > 0, Derivation = d(same, 1.0, [], [Item]))
    ;   Chance = chance(Label, Others, Needed, Values)
    ->  Code = ( Solve,
                 pyreason_derivations:weighed(Head, Needed, Label, Others, Weight),
                 Derivation = d(Origin, Weight, Values, Items)
               )
    ;   Label = 1.0, Code = (Solve, Derivation = d(Origin, 1.0, [], Items))
    ),
    store(End, Module, (Compiled :- Code), Origin, Head, Typed, Label).

store(End, Module, Clause, Origin, Head, Typed, Label) :-
    (   Clause = (_ :- true) -> added(End, Module:Clause, Reference)
    ;   catch(optimised(added(End, Module:Clause, Reference)), error(_, _), added(End, Module:Clause, Reference))
    ),
    (   Typed == true, Label == 1.0 -> true
    ;   assertz(Module:'$origin'(Reference, Origin)),
        functor(Head, Name, Arity),
        (   Module:'$dynamic'(Name, Arity) -> assertz(Module:'$source'(Reference, Head, Typed, Label)) ; true )
    ).

added(a, Clause, Reference) :- asserta(Clause, Reference).
added(z, Clause, Reference) :- assertz(Clause, Reference).

% Compiles arithmetic. That raises an error for a faulty expression, which must wait until the clause is run.
optimised(Goal) :-
    current_prolog_flag(optimise, Before),
    setup_call_cleanup(set_prolog_flag(optimise, true), Goal, set_prolog_flag(optimise, Before)).

%!  modes(+Libraries, +Indicator, -Modes)
%   Which arguments of a built-in are goals.
modes(LibrariesText, Text, Data) :-
    atom_string(Libraries, LibrariesText),
    own_term(Text, Name/Arity),
    functor(Goal, Name, Arity),
    (   ( own_modes(Goal, Modes) ; builtin(Libraries, Goal, _, Modes) ) -> true ; Modes = [] ),
    encoded(Modes, Data).

%!  is_own(+Indicator, -Reply)
%   Reply is 1 for a built-in that these modules supply.
is_own(Text, Reply) :-
    own_term(Text, Name/Arity),
    functor(Goal, Name, Arity),
    (   ( own_modes(Goal, _) ; replaces(Goal, _) ; from_problog(Goal, _) ; in_problog(Goal, _) ) -> Reply = 1
    ;   Reply = 0
    ).

%!  check(+Libraries, +Goal, -Reply)
%   Refuses a built-in that a directive calls with these arguments, unless the translators take it apart.
check(LibrariesText, Text, []) :-
    atom_string(Libraries, LibrariesText),
    own_term(Text, Goal),
    (   ( Goal == halt ; Goal = halt(_) ), replaces(Goal, Refusal) -> call(Refusal)
    ;   ground(Goal), \+ replaces(Goal, _), builtin(Libraries, Goal, Home, Modes), \+ '$member'(0, Modes),
        \+ own_modes(Goal, _), Goal \== !
    ->  checked(Home, Goal, Modes)
    ;   true
    ).
