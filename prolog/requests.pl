:- module(pyreason_requests, [tell_python/1, ask_python/2, code_module/1]).

/** <module> How a job reaches Python

Python waits for the job's messages, so asking it something nests no query.
*/

:- set_module(base(system)).

tell_python(Message) :-
    nb_getval(pyreason_outbox, Outbox),
    thread_send_message(Outbox, Message).

%!  ask_python(+Request:list, -Reply) is det.
ask_python(Request, Reply) :-
    tell_python(Request),
    thread_get_message(reply(Received)),
    (   Received == '$stop' -> throw('$pyreason'(stopped)) ; Reply = Received ).

%!  code_module(-Module) is det.
%   Where this job's program is compiled.
code_module(Module) :-
    nb_getval(pyreason_code, Module).
