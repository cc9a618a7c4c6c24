:- module(pyreason_jobs, []).

/** <module> Runs questions in a thread of their own

Python sends a command and waits for messages a moment at a time, so it stays free to see Ctrl-C and budgets. Tables
and the log are the thread's, and go with it. A command's last message is one of:

    ["done", Value]    ["stopped", Value]    ["error", Text, Origin]    ["unknown", Name, Arity, Origin]
    ["uncertain", Goal, Origin]
*/

:- set_module(base(system)).
:- use_module(wire).
:- use_module(reader).
:- use_module(requests).
:- use_module(derivations).
:- use_module(tables).
:- use_module(native).
:- use_module(recording).
:- use_module(database).
:- use_module(compiling, []).

:- thread_local answer_atom/1.

:- open_null_stream(Stream), set_stream(Stream, alias(pyreason_nowhere)).

kept_when_stopped(50_000).

start(SettingsText, Text) :-
    own_term(SettingsText, [Module, Purpose, Bytes]),
    flag(pyreason_jobs, Number, Number + 1),
    atom_concat(pyreason_job_, Number, Job),
    outbox(Job, Outbox),
    message_queue_create(_, [alias(Outbox)]),
    thread_create(work(Outbox, Module, Purpose, Bytes), _,
                  [alias(Job), stack_limit(Bytes), c_stack(268_435_456), debug(false),
                   at_exit(thread_send_message(Outbox, ["error", "the program ended Prolog's thread", "none"]))]),
    atom_string(Job, Text).

outbox(Job, Outbox) :-
    atom_concat(Job, '_outbox', Outbox).

%!  exchange(+Job, +Message, -Reply)
%   Send Message unless it is empty, and give the job's next message, or [] if none comes soon.
exchange(JobText, Text, Reply) :-
    atom_string(Job, JobText),
    (   Text == "" -> true ; own_term(Text, Message), thread_send_message(Job, Message) ),
    outbox(Job, Outbox),
    (   thread_get_message(Outbox, Reply, [timeout(0.05)]) -> true ; Reply = [] ).

interrupt(JobText, []) :-
    atom_string(Job, JobText),
    catch(thread_signal(Job, stop_if_running), error(existence_error(_, _), _), true).

stop_if_running :-
    (   nb_current(pyreason_running, true) -> throw('$pyreason'(stopped)) ; true ).

%!  finish(+Job, -Reply)
%   Reply is 1 once the thread has gone. One that is deep in a built-in is left to end by itself.
finish(JobText, Ended) :-
    atom_string(Job, JobText),
    outbox(Job, Outbox),
    catch(( thread_send_message(Job, do(quit)), thread_send_message(Job, reply('$stop')) ), error(_, _), true),
    get_time(Start),
    repeat,
    (   \+ thread_property(Job, status(running)) -> thread_join(Job, _), message_queue_destroy(Outbox), Ended = 1
    ;   get_time(Now), Now > Start + 0.4 -> thread_detach(Job), Ended = 0
    ;   interrupt(JobText, _), sleep(0.0005), fail
    ),
    !.

work(Outbox, Module, Purpose, Bytes) :-
    nb_setval(pyreason_outbox, Outbox),
    nb_setval(pyreason_code, Module),
    nb_setval(pyreason_purpose, Purpose),
    nb_setval(pyreason_ordered, true),
    set_prolog_flag(table_space, Bytes),
    % In SWI-Prolog 9.2, a new thread starts with a small limit on integers.
    set_prolog_flag(max_integer_size, infinite),
    (   Purpose == replay -> set_output(pyreason_nowhere) ; set_output(user_error) ),
    (   Purpose == answers -> start_log(false) ; start_log(true) ),
    start_tables,
    (   Purpose == replay -> nb_setval(pyreason_has_tables, true) ; true ),
    restore_globals(Module),
    repeat,
    thread_get_message(do(Command)),
    (   Command == quit -> !
    ;   catch(outcome(Command, Bytes, Outcome), Ball, failure(Ball, Outcome)),
        flush_output,
        (   Purpose == replay -> true ; save_globals(Module) ),
        tell_python(Outcome),
        fail
    ).

outcome(Command, Bytes, Outcome) :-
    set_prolog_flag(stack_limit, Bytes),
    nb_setval(pyreason_origin, none),
    catch(setup_call_cleanup(nb_setval(pyreason_running, true),
                             once(obey(Command, Value)),
                             nb_setval(pyreason_running, false)),
          Ball, true),
    RoomToExport is Bytes + 268_435_456,
    set_prolog_flag(stack_limit, RoomToExport),
    (   var(Ball) -> export(Command, Value), Outcome = ["done", Value]
    ;   budget_spent(Ball)
    ->  salvage(Command),
        kept_when_stopped(Count),
        export_log(first(Count, pyreason_tables:completed_by(Count))),
        once(findnsols(Count, Atom, answer_atom(Atom), Atoms)),
        Outcome = ["stopped", Atoms]
    ;   throw(Ball)
    ).

budget_spent('$pyreason'(stopped)).
budget_spent(error(resource_error(_), _)).

export(solve(_, _, _), Atoms) :-
    export_log(all),
    findall(Atom, retract(answer_atom(Atom)), Atoms).
export(run(_), _).
export(replay(_, _), [Root, _]) :-
    unseen_proof(Root, Atoms),
    export_log(proof(Atoms)).

% The question's own table holds answers that it has not yet handed on.
salvage(Command) :-
    (   Command = solve(Goal, _, _), \+ answer_atom(_), kept_when_stopped(Count)
    ->  once(findnsols(Count, Atom, answer_so_far(Goal, Atom), Atoms)),
        forall('$member'(Atom, Atoms), assertz(answer_atom(Atom)))
    ;   true
    ).

failure(Ball, Outcome) :-
    nb_getval(pyreason_origin, From),
    encoded(From, Origin),
    (   Ball = error(existence_error(procedure, Indicator), _), strip_module(Indicator, _, Name/Arity), atom(Name)
    ->  atom_string(Name, Text), Outcome = ["unknown", Text, Arity, Origin]
    ;   Ball = '$pyreason'(uncertain(Goal)) -> abridged(Goal, Data), Outcome = ["uncertain", Data, Origin]
    ;   catch(error_text(Ball, Text), _, Text = "an exception that cannot be shown"), Outcome = ["error", Text, Origin]
    ).

obey(solve(Goal, Body, IsOrdered), _) :-
    nb_setval(pyreason_ordered, IsOrdered),
    code_module(Module),
    Context = context(Module, running, none, _),
    recorded_body(Body, Context, Items, Code),
    (   callable(Goal), kind(Goal, Context, _) -> IsAtom = true ; IsAtom = false ),
    trie_new(Seen),
    forall(Module:Code, answered(Goal, Items, IsAtom, Seen)).
obey(run(Goal), Succeeded) :-
    (   pyreason_calling:solved(Goal, _) -> Succeeded = 1 ; Succeeded = 0 ).
obey(replay(Goal, Limit), [Atom, Used]) :-
    code_module(Module),
    kind(Goal, context(Module, running, none, _), Kind),
    recorded_call(Kind, Goal, Item, Code),
    statistics(inferences, Before),
    (   between(1, 2, _), replayed(Goal, Module:Code, Limit) -> Atom = Item ; Atom = -1 ),
    statistics(inferences, After),
    Used is After - Before.

% Tabling never ends on a goal with endless answers, nor unfolding on one that loops. So each failure changes the way.
replayed(Goal, Code, Limit) :-
    copy_term(Goal, Asked),
    (   catch(call_with_inference_limit(( Code, Goal =@= Asked ), Limit, Result), error(_, _), fail),
        Result \== inference_limit_exceeded
    ->  true
    ;   nb_getval(pyreason_unfolds, Unfolded),
        (   Unfolded == true -> nb_setval(pyreason_unfolds, false) ; nb_setval(pyreason_unfolds, true) ),
        fail
    ).

answered(Goal, Items, IsAtom, Seen) :-
    copy_term_nat(Goal, Answer),
    (   term_attvars(Goal, [_|_])
    ->  refuse('the answer ~s still has a constraint, such as dif/2, on a variable: bind it first', [term(Answer)])
    ;   cyclic_term(Answer) -> refuse('an answer is a cyclic term, which cannot be shown', [])
    ;   trie_lookup(Seen, Answer, Atom) -> true
    ;   (   ground(Answer) -> true
        ;   IsAtom == true, '$member'(Item, Items), \+ is_sure(Item)
        ->  refuse('the answer ~s is uncertain and still has a variable, so it has no one probability: ask with \c
                    that argument bound', [term(Answer)])
        ;   true
        ),
        next_id(Atom),
        trie_insert(Seen, Answer, Atom),
        name_atom(Atom, '$answer'(Answer)),
        assertz(answer_atom(Atom))
    ),
    (   is_sure(Atom) -> true
    ;   Items = [certain(Solved)], Solved == Goal -> derive(Atom, d(certain, 1.0, [], []))
    ;   derive(Atom, d(body, 1.0, [], Items))
    ).

% An error is blamed on the innermost clause of the program that is still on the stack. The hook moved in version 9.1.
:- if((current_prolog_flag(version, Version), Version >= 90109)).
:- multifile prolog:prolog_exception_hook/5.
:- dynamic prolog:prolog_exception_hook/5.
prolog:prolog_exception_hook(Ball, _, Frame, _, _) :- blame(Ball, Frame), fail.
:- else.
:- multifile user:prolog_exception_hook/4.
:- dynamic user:prolog_exception_hook/4.
user:prolog_exception_hook(Ball, _, Frame, _) :- blame(Ball, Frame), fail.
:- endif.

blame(Ball, Frame) :-
    nb_current(pyreason_running, true),
    \+ ( Ball = '$pyreason'(Signal), atom(Signal) ),
    Ball \= error(resource_error(_), _),
    \+ ( nb_current(pyreason_blamed, Earlier), Earlier =@= Ball, \+ nb_getval(pyreason_origin, none) ),
    code_module(Module),
    nb_setval(pyreason_blamed, Ball),
    (   origin_above(Frame, 60, Module, Origin) -> true ; Origin = none ),
    nb_setval(pyreason_origin, Origin).

origin_above(Frame, Left, Module, Origin) :-
    (   prolog_frame_attribute(Frame, clause, Reference), Module:'$origin'(Reference, Origin), integer(Origin) -> true
    ;   Left > 0,
        prolog_frame_attribute(Frame, parent, Parent),
        Fewer is Left - 1,
        origin_above(Parent, Fewer, Module, Origin)
    ).
