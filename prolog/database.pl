:- module(pyreason_database, [replaces/2, directly/3, save_globals/1, restore_globals/1]).

/** <module> The built-ins that read or change the program, on its compiled form
*/

:- set_module(base(system)).
:- use_module(wire).
:- use_module(requests).
:- use_module(forms).
:- use_module(builtins).
:- use_module(native).
:- use_module(tables).

:- thread_local fetched/1, source_clause/3.

%!  replaces(+Builtin, -Own) is semidet.
replaces(assert(Clause), add(z, Clause)).
replaces(assertz(Clause), add(z, Clause)).
replaces(asserta(Clause), add(a, Clause)).
replaces(retract(Clause), remove(Clause)).
replaces(retractall(Head), remove_all(Head)).
replaces(dynamic(Name/Arity), declare(Name, Arity)).
replaces(clause(Head, Body), program_clause(Head, Body, _)).
replaces(clause(Head, Body, Probability), program_clause(Head, Body, Probability)).
replaces(current_predicate(Indicator), is_current(Indicator)).
replaces(predicate_property(Head, Property), has_property(Head, Property)).
replaces(nb_setval(Key, Value), global(nb_setval, Key, Value)).
replaces(nb_getval(Key, Value), global(nb_getval, Key, Value)).
replaces(nb_current(Key, Value), global(nb_current, Key, Value)).
replaces(nb_linkval(Key, Value), global(nb_linkval, Key, Value)).
replaces(b_setval(Key, Value), global(b_setval, Key, Value)).
replaces(b_getval(Key, Value), global(b_getval, Key, Value)).
replaces(flag(Key, Old, New), change_flag(Key, Old, New)).
replaces(recorda(Key, Term), add_record(a, Key, Term, _)).
replaces(recorda(Key, Term, Number), add_record(a, Key, Term, Number)).
replaces(recordz(Key, Term), add_record(z, Key, Term, _)).
replaces(recordz(Key, Term, Number), add_record(z, Key, Term, Number)).
replaces(recorded(Key, Term), program_clause('$recorded'(Key, Term, _), true, _)).
replaces(recorded(Key, Term, Number), program_clause('$recorded'(Key, Term, Number), true, _)).
replaces(instance(Number, Term), program_clause('$recorded'(_, Term, Number), true, _)).
replaces(erase(Number), remove_all('$recorded'(_, _, Number))).
replaces(abolish_all_tables, true).
replaces(sleep(Seconds), nap(Seconds)).
replaces([_|_], refuse('a list is not a goal: name rule files with -r, or in a directive', [])).
replaces(undefined, refuse('undefined/0 is not supported: an answer is true or false here', [])).
replaces(halt, Refusal) :- replaces(halt(0), Refusal).
replaces(halt(_), refuse('halt would end pyreason itself, so it is not allowed: take it out', [])).

%!  directly(+Builtin, +Module, -Code) is semidet.
%   As replaces/2, where enough is known beforehand for SWI-Prolog's own built-in to do the work.
directly(Goal, Module, Code) :-
    Goal =.. [Operation, Fact],
    memberchk(Operation, [assert, asserta, assertz, retract]),
    callable(Fact),
    functor(Fact, Name, Arity),
    Module:'$dynamic'(Name, Arity),
    Module:'$kind'(Name, Arity, certain(_, _, _)),
    mangled('n:', Fact, [], Compiled),
    Change =.. [Operation, Module:Compiled],
    Code = (nb_getval(pyreason_has_tables, Has), (Has == true -> pyreason_database:changing ; true), Change).
directly(Goal, _, Code) :-
    replaces(Goal, global(Operation, Key, Value)),
    atom(Key),
    global_name(Key, Own),
    Code =.. [Operation, Own, Value].

% Global variables are a thread's, and a program's must outlast the question.
save_globals(Module) :-
    retractall(Module:'$global'(_, _)),
    forall(( nb_current(Own, Value), global_name(_, Own), acyclic_term(Value) ), assertz(Module:'$global'(Own, Value))).

restore_globals(Module) :-
    forall(Module:'$global'(Own, Value), nb_setval(Own, Value)).

% The prefix keeps a rule file away from the job's own variables.
global_name(Key, Own) :-
    atom_concat('user ', Key, Own).

global(Operation, Key, Value) :-
    global_name(Key, Own),
    call(Operation, Own, Value).

change_flag(Key, Old, New) :-
    format(atom(Name), 'flag ~q', [Key]),
    (   global(nb_current, Name, Value) -> Old = Value ; Old = 0 ),
    (   atom(New) -> Next = New ; Next is New ),
    global(nb_setval, Name, Next).

% Unlike sleep/1, a wait for a message can be interrupted.
nap(Seconds) :-
    thread_self(Job),
    \+ thread_get_message(Job, never, [timeout(Seconds)]).

changing :-
    (   nb_getval(pyreason_purpose, replay) -> refuse('a replay must not change the program', []) ; forget_tables ).

add_record(End, Key, Term, Number) :-
    change_flag('$record', Number, Number + 1),
    add(End, '$recorded'(Key, Term, Number)).

add(End, Clause) :-
    code_module(Module),
    parts(Clause, Head, Body),
    changing,
    (   ( Head = ::(_, _) ; Head = (_ ; _) ) -> add_uncertain(End, Clause, Module)
    ;   changeable(Head, Module, Kind),
        (   Kind = uncertain(_) -> add_uncertain(End, Clause, Module)
        ;   pyreason_compiling:add_native(End, Module, Head, Body)
        )
    ).

% Python numbers the clause, so that proofs and random choices can name it.
add_uncertain(End, Clause, Module) :-
    encoded(Clause, Data),
    ask_python(["adopt", Data], Clauses),
    forall('$member'(Adopted, Clauses),
           (   arg(2, Adopted, Head),
               changeable(Head, Module, Kind),
               (   Kind = uncertain(_) -> pyreason_compiling:add_recorded(End, Module, none, Adopted)
               ;   refuse('cannot assert the probabilistic ~s: its head must be written out in the assert',
                          [term(Head)])
               )
           )).

remove(Clause) :-
    code_module(Module),
    parts(Clause, Head, Body),
    functor(Head, Name, Arity),
    Module:'$kind'(Name, Arity, _),
    changeable(Head, Module, _),
    dynamic_clause(Module, Head, Body, _, Reference),
    changing,
    erase(Reference),
    retractall(Module:'$source'(Reference, _, _, _)).

remove_all(Head) :-
    code_module(Module),
    parts(Head, _, _),
    changeable(Head, Module, _),
    forall(remove((Head :- _)), true).

declare(Name, Arity) :-
    code_module(Module),
    functor(Head, Name, Arity),
    changeable(Head, Module, _).

parts(Clause, Head, Body) :-
    (   nonvar(Clause), Clause = (Head :- Body) -> true ; Head = Clause, Body = true ),
    '$must_be'(callable, Head).

changeable(Head, Module, Kind) :-
    functor(Head, Name, Arity),
    (   kind(Head, context(Module, running, none, _), Kind)
    ->  (   Module:'$dynamic'(Name, Arity) -> true
        ;   refuse('cannot change ~q: only a predicate that an assert or retract in the rule files names can be \c
                    changed', [Name/Arity])
        )
    ;   predicate_property(system:Head, iso) -> throw(error(permission_error(modify, static_procedure, Name/Arity), _))
    ;   Kind = certain(plain, -1, opaque),
        pyreason_compiling:declare_dynamic(Module, Name, Arity, Kind)
    ).

dynamic_clause(Module, Head, Body, Probability, Reference) :-
    kind(Head, context(Module, running, none, _), Kind),
    (   Kind = uncertain(_) -> mangled('r:', Head, [_], Compiled) ; mangled('n:', Head, [], Compiled) ),
    clause(Module:Compiled, _, Reference),
    (   Module:'$source'(Reference, Head, Source, Label) -> Body = Source, Probability = Label
    ;   Body = true, Probability = 1.0
    ).

program_clause(Head, Body, Probability) :-
    code_module(Module),
    (   var(Head) -> Module:'$kind'(Name, Arity, _), functor(Head, Name, Arity) ; functor(Head, Name, Arity) ),
    (   Module:'$dynamic'(Name, Arity) -> dynamic_clause(Module, Head, Body, Probability, _)
    ;   Module:'$kind'(Name, Arity, _),
        fetch(Name, Arity),
        source_clause(Head, Body, Probability)
    ).

fetch(Name, Arity) :-
    (   fetched(Name/Arity) -> true
    ;   atom_string(Name, Text),
        ask_python(["clauses", Text, Arity], Clauses),
        forall('$member'([Head, Body, Probability], Clauses), assertz(source_clause(Head, Body, Probability))),
        assertz(fetched(Name/Arity))
    ).

is_current(Name/Arity) :-
    code_module(Module),
    Module:'$kind'(Name, Arity, _),
    \+ sub_atom(Name, 0, _, _, $).

has_property(Head, Property) :-
    code_module(Module),
    '$must_be'(callable, Head),
    functor(Head, Name, Arity),
    (   Module:'$kind'(Name, Arity, _)
    ->  (   '$member'(Property, [defined, visible, interpreted])
        ;   ( Module:'$dynamic'(Name, Arity) -> Property = (dynamic) ; Property = static )
        ;   Property = number_of_clauses(Count),
            functor(General, Name, Arity),
            findall(x, program_clause(General, _, _), All),
            length(All, Count)
        )
    ;   Module:'$libraries'(Libraries),
        builtin(Libraries, Head, Home, _),
        '$member'(Property, [defined, visible, built_in, system, static, foreign, iso, imported_from(Home)]),
        ( Property = imported_from(_) -> true ; predicate_property(Home:Head, Property) )
    ).
