:- module(pyreason_tables,
          [ start_tables/0, forget_tables/0, tabled/4, untabled/4, negated/4, isolated/2, answer_so_far/2,
            completed_by/2
          ]).

/** <module> Tabling that records derivations

A call is evaluated once for each variant. A call to a table that is still being filled suspends, and is resumed with
each answer, so every derivation is found once. Tables complete a strongly connected component at a time; `low` is the
oldest incomplete table that the current evaluation has touched.

SWI-Prolog's own tabling keeps no derivations, drops its answers when it is stopped, and cannot defer a negation.
*/

:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(wire).
:- use_module(requests).
:- use_module(derivations).

:- thread_local
    complete/2,     % Table, how many derivations had been logged by then
    below/2,        % Table, the next older incomplete table
    answer/3,       % Table, Goal, Atom
    consumer/2,     % Table, Consumer
    suspended/3,    % Consumer, its own table, resume(Goal, Atom, Continuation, Target)
    pending/4,      % Position, Consumer, Goal, Atom
    proved/1.       % Table of a negation

start_tables :-
    trie_new(Trie),
    nb_setval(pyreason_trie, Trie),
    nb_setval(pyreason_top, -1),
    nb_setval(pyreason_low, 0),
    nb_setval(pyreason_pending, 0),
    nb_setval(pyreason_has_tables, false),
    nb_setval(pyreason_unfolds, false),
    nb_setval(pyreason_bag, off).

%!  forget_tables is det.
%   The program has changed, so later calls are evaluated afresh. Those under way keep what they have seen.
forget_tables :-
    (   nb_getval(pyreason_has_tables, true), nb_getval(pyreason_top, -1)
    ->  trie_new(Trie),
        nb_setval(pyreason_trie, Trie),
        nb_setval(pyreason_has_tables, false),
        abolish_private_tables
    ;   true
    ).

%!  tabled(?Goal, +Clauses, -Derivation, -Item) is nondet.
%   Clauses is a goal that gives a Derivation each time it solves Goal. Under findall/3 each proof is a solution, as
%   in ProbLog, so there Goal is unfolded until that would loop.
tabled(Goal, Clauses, Derivation, Item) :-
    b_getval(pyreason_bag, Bag),
    (   Bag = bag(Ancestors)
    ->  (   '$member'(Ancestor, Ancestors), Ancestor =@= Goal -> throw('$pyreason'(unfolding_loops)) ; true ),
        copy_term(Goal, Copy),
        b_setval(pyreason_bag, bag([Copy|Ancestors])),
        untabled(Goal, Clauses, Derivation, Item),
        b_setval(pyreason_bag, Bag)
    ;   nb_getval(pyreason_unfolds, true) -> untabled(Goal, Clauses, Derivation, Item)
    ;   copy_term_nat(Goal-Clauses-Derivation, Call-Worker-Found),
        table_for(Call, Worker, answers(Call, Found), Table),
        (   complete(Table, _) -> answer(Table, Goal, Item)
        ;   shift(waits(Table, Goal, Atom)),
            Item = late(Atom)
        )
    ).

untabled(Goal, Clauses, Derivation, Item) :-
    code_module(Module),
    call(Module:Clauses),
    derived(Goal, Derivation, Item).

%!  negated(+Goal, +Code, -Items, -Item) is semidet.
%   Fails only if Goal is sure to hold. Where Goal depends on its own caller, the proof graph decides later.
negated(Goal, Code, Items, Item) :-
    copy_term_nat(Goal-Code-Items, Call-Worker-Found),
    table_for('$any'(Call), Worker, any(d(body, 1.0, [], Found)), Table),
    \+ is_sure(Table),
    (   complete(Table, _), \+ proved(Table) -> Item = absent(Goal) ; Item = not(Table, Goal) ).

%!  isolated(+Code, +Culprit) is nondet.
%   Run code that needs all the answers of each call that it makes.
isolated(Code, Culprit) :-
    code_module(Module),
    reset(Module:Code, waits(_, Goal, _), Continuation),
    (   Continuation == 0 -> true
    ;   refuse('~w needs every answer of ~s, which depends on that ~w itself', [Culprit, term(Goal), Culprit])
    ).

answer_so_far(Goal, Atom) :-
    nb_getval(pyreason_trie, Trie),
    trie_lookup(Trie, call(Goal), Table),
    answer(Table, Goal, Atom).

completed_by(Count, Table) :-
    complete(Table, Logged),
    Logged =< Count.

table_for(Call, Worker, Target, Table) :-
    nb_getval(pyreason_trie, Trie),
    (   trie_lookup(Trie, call(Call), Known), ( complete(Known, _) ; below(Known, _) )
    ->  Table = Known,
        (   complete(Table, _) -> true ; lower_to(Table) )
    ;   next_id(Table),
        nb_setval(pyreason_has_tables, true),
        trie_update(Trie, call(Call), Table),
        (   Target = any(_) -> name_atom(Table, Call) ; true ),
        \+ \+ evaluate(Table, Worker, Target)
    ).

evaluate(Table, Worker, Target) :-
    b_setval(pyreason_bag, off),
    nb_getval(pyreason_low, Outer),
    nb_getval(pyreason_top, Top),
    nb_getval(pyreason_pending, Start),
    assertz(below(Table, Top)),
    nb_setval(pyreason_top, Table),
    nb_setval(pyreason_low, Table),
    code_module(Module),
    catch(( run(Module:Worker, Table, Target), resume_from(Start, Table) ), Ball, abandon(Ball, Table, Outer)),
    nb_getval(pyreason_low, Low),
    (   Low >= Table
    ->  logged_count(Logged),
        close_down_to(Table, complete(Logged)),
        nb_setval(pyreason_pending, Start),
        nb_setval(pyreason_low, Outer)
    ;   lower_to(Outer)
    ).

lower_to(Table) :-
    nb_getval(pyreason_low, Low),
    (   Table < Low -> nb_setval(pyreason_low, Table) ; true ).

% A rule file may catch the exception and call again. After a stop, the answers so far are still wanted.
abandon(Ball, Table, Outer) :-
    (   ( Ball = '$pyreason'(_) ; Ball = error(resource_error(_), _) ) -> true
    ;   close_down_to(Table, abandoned),
        nb_setval(pyreason_low, Outer)
    ),
    throw(Ball).

close_down_to(Leader, State) :-
    nb_getval(pyreason_top, Top),
    (   Top >= Leader
    ->  once(retract(below(Top, Next))),
        nb_setval(pyreason_top, Next),
        forall(retract(consumer(Top, Consumer)), retractall(suspended(Consumer, _, _))),
        (   State = complete(Logged) -> assertz(complete(Top, Logged)) ; true ),
        close_down_to(Leader, State)
    ;   true
    ).

% Finds every derivation, except that a negation is settled by one that is sure.
run(Goal, Table, Target) :-
    (   reset(Goal, waits(Awaited, Call, Atom), Continuation),
        (   Continuation == 0 -> found(Target, Table)
        ;   suspend(Awaited, Table, resume(Call, Atom, Continuation, Target))
        ),
        Target = any(_),
        is_sure(Table)
    ->  true
    ;   true
    ).

found(any(Derivation), Table) :-
    derive(Table, Derivation),
    (   proved(Table) -> true ; assertz(proved(Table)) ).
found(answers(Goal, Derivation), Table) :-
    nb_getval(pyreason_trie, Trie),
    (   term_attvars(Goal, []) -> true
    ;   refuse('~s is uncertain and still has a constraint, such as dif/2: bind its variables first', [term(Goal)])
    ),
    (   trie_lookup(Trie, Table-Goal, Atom) -> true
    ;   next_id(Atom),
        trie_insert(Trie, Table-Goal, Atom),
        name_atom(Atom, Goal),
        assertz(answer(Table, Goal, Atom)),
        forall(consumer(Table, Consumer), schedule(Consumer, Goal, Atom))
    ),
    derive(Atom, Derivation).

suspend(Awaited, Table, Resumption) :-
    (   term_attvars(Resumption, []) -> true
    ;   refuse('a constraint, such as dif/2, cannot wait across uncertain recursion: bind its variables first', [])
    ),
    next_id(Consumer),
    assertz(suspended(Consumer, Table, Resumption)),
    assertz(consumer(Awaited, Consumer)),
    forall(answer(Awaited, Goal, Atom), schedule(Consumer, Goal, Atom)).

schedule(Consumer, Goal, Atom) :-
    nb_getval(pyreason_pending, Position),
    Next is Position + 1,
    nb_setval(pyreason_pending, Next),
    assertz(pending(Position, Consumer, Goal, Atom)).

% Only a table that may yet lead its component resumes calls. The others leave that to their leader.
resume_from(Position, Leader) :-
    nb_getval(pyreason_pending, End),
    nb_getval(pyreason_low, Low),
    (   Position < End, Low >= Leader
    ->  \+ \+ resume(Position),
        Next is Position + 1,
        resume_from(Next, Leader)
    ;   true
    ).

resume(Position) :-
    (   retract(pending(Position, Consumer, Goal, Atom)),
        suspended(Consumer, Table, resume(Goal, Atom, Continuation, Target)),
        below(Table, _)
    ->  run(Continuation, Table, Target)
    ;   true
    ).
