:- module(pyreason_builtins, [builtin/4, is_always_safe/3, checked/3, writes_to_standard_error/2,
                              stand_in/0, stand_in/1, stand_in/2, stand_in/3, stand_in/4,
                              stand_in/5, stand_in/6, stand_in/7]).

/** <module> SWI-Prolog's own predicates, and the sandbox around them

A rule file's goals are translated one by one, so the sandbox sees one built-in at a time. Its goal arguments are
replaced by a stand-in, because they are translated and checked in their turn.
*/

:- set_module(base(system)).
:- use_module(wire).
:- use_module(forms).
:- autoload(library(sandbox), [safe_goal/1]).

:- dynamic verdict/4.

%!  builtin(+Context, +Goal, -Home, -Modes:list) is semidet.
%   Modes are those of its meta-predicate declaration, or `?` for each argument.
builtin(Context, Goal, Home, Modes) :-
    functor(Goal, Name, Arity),
    Name/Arity \== (:)/2,
    functor(General, Name, Arity),
    predicate_property(Context:General, defined),
    predicate_property(Context:General, implementation_module(Home)),
    (   predicate_property(Home:General, meta_predicate(Declaration))
    ->  Declaration =.. [_|Modes]
    ;   findall(?, between(1, Arity, _), Modes)
    ).

%!  is_always_safe(+Home, +Goal, +Modes) is semidet.
%   Whatever its arguments are.
is_always_safe(Home, Goal, Modes) :-
    functor(Goal, Name, Arity),
    (   verdict(Name, Arity, Home, Verdict) -> true
    ;   functor(General, Name, Arity),
        (   is_safe(Home, General, Modes) -> Verdict = safe ; Verdict = depends ),
        assertz(verdict(Name, Arity, Home, Verdict))
    ),
    Verdict == safe.

is_safe(Home, Goal, Modes) :-
    functor(Goal, Name, Arity),
    \+ memberchk(Name, [abort, use_module, load_files, set_prolog_flag, set_prolog_stack, abolish_all_tables]),
    \+ sub_atom(Name, 0, _, _, $),
    (   is_plain(Home, Name, Arity) -> true
    ;   formats(Goal, Control) -> ground(Control), \+ hides_goal(Control)
    ;   Goal =.. [Name|Arguments],
        with_stand_ins(Modes, Arguments, Replaced),
        Checked =.. [Name|Replaced],
        \+ subsumes_term(put_attr(_, freeze, _), Checked),
        \+ ( memberchk(//, Modes), hides_goal(Checked) ),
        \+ \+ catch(safe_goal(Home:Checked), error(_, _), fail)
    ).

%!  formats(+Goal, -Control) is semidet.
%   Goal writes to standard error or to a text, in a way that Control decides. The sandbox does not look into the
%   options of `~W` and term_string/3, and before version 9.2 refuses a lone argument that is not in a list.
formats(format(Format), Format).
formats(format(Format, Arguments), Control) :-
    (   catch(text_to_string(Format, Text), error(_, _), fail), \+ sub_string(Text, _, _, _, "W") -> Control = Text
    ;   copy_term_nat(Arguments, Copy), numbervars(Copy, 0, _), Control = Format-Copy
    ).
formats(format(Sink, Format, Arguments), Control) :-
    nonvar(Sink),
    \+ \+ memberchk(Sink, [atom(_), string(_), codes(_), codes(_, _), chars(_), chars(_, _), current_output]),
    formats(format(Format, Arguments), Control).
formats(write_term(_, Options), Control) :-
    option_names(Options, Control).
formats(term_string(_, _, Options), Control) :-
    option_names(Options, Control).

% Unbound if an option is, since the goal is then safe for some arguments only.
option_names(Options, Names) :-
    (   is_list(Options), findall(Name, ( '$member'(Option, Options), option_name(Option, Name) ), Names) -> true
    ;   true
    ).

option_name(Option, Name) :-
    (   var(Option) -> true ; Option = (Name = _) -> true ; functor(Option, Name, _) ).

% Loading the sandbox takes longer than most questions do, and it refuses output, which here goes to standard error.
is_plain(lists, _, _).
is_plain(pairs, _, _).
is_plain(apply, _, _).
is_plain(system, Name, Arity) :-
    memberchk(Name/Arity,
              [ (=)/2, (\=)/2, (==)/2, (\==)/2, (is)/2, (<)/2, (>)/2, (=<)/2, (>=)/2, (=:=)/2, (=\=)/2, (@<)/2, (@>)/2,
                (@=<)/2, (@>=)/2, (=..)/2, fail/0, false/0, true/0, var/1, nonvar/1, atom/1, number/1, integer/1,
                float/1, atomic/1, compound/1, is_list/1, ground/1, functor/3, arg/3, copy_term/2, compare/3, length/2,
                between/3, succ/2, plus/3, sort/2, sort/4, msort/2, keysort/2, memberchk/2, atom_length/2,
                atom_concat/3, atom_chars/2, atom_codes/2, atom_number/2, atom_string/2, sub_atom/5, throw/1,
                atomic_list_concat/2, atomic_list_concat/3, text_to_string/2, term_singletons/2, findall/3, findall/4,
                write/1, writeln/1, writeq/1, write_canonical/1, print/1, nl/0, tab/1, put_char/1, flush_output/0
              ]).
is_plain(prolog_listing, portray_clause, 1).

with_stand_ins([], [], []).
with_stand_ins([Mode|Modes], [Argument|Arguments], [Replaced|Rest]) :-
    (   ( integer(Mode) ; Mode == (^) ) -> Replaced = pyreason_builtins:stand_in ; Replaced = Argument ),
    with_stand_ins(Modes, Arguments, Rest).

stand_in.
stand_in(_).
stand_in(_, _).
stand_in(_, _, _).
stand_in(_, _, _, _).
stand_in(_, _, _, _, _).
stand_in(_, _, _, _, _, _).
stand_in(_, _, _, _, _, _, _).

%!  checked(+Home, +Goal, +Modes) is det.
%   Refuses a goal that is not safe with the arguments that it has now.
checked(Home, Goal, Modes) :-
    (   is_safe(Home, Goal, Modes) -> true
    ;   writes_to_standard_error(Goal, Plain), builtin(system, Plain, PlainHome, PlainModes),
        is_safe(PlainHome, Plain, PlainModes)
    ->  true
    ;   functor(Goal, Name, Arity),
        refuse('the sandbox does not allow ~q; give --unsafe to run rule files that you trust', [Name/Arity])
    ).

% What a replay does, it does for the second time.
checked_in_replay(Home, Goal, Modes) :-
    (   nb_getval(pyreason_purpose, replay) -> checked(Home, Goal, Modes) ; true ).

writes_to_standard_error(Goal, Plain) :-
    Goal =.. [Name, Stream|Arguments],
    Stream == user_error,
    writes(Name, Arguments),
    Plain =.. [Name|Arguments].
