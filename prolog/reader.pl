:- module(pyreason_reader, [own_term/2]).

/** <module> Reads rule files and goals

Each rule base has a module that holds its operators, its syntax flags and the libraries that it imports.
Python calls these predicates: all arguments are strings, and the last is the reply.
*/

:- set_module(base(system)).
:- use_module(wire).

:- op(950, xfx, ::).
:- op(200, fy, ~).

new_module(Prefix, Text) :-
    flag(pyreason_modules, Number, Number + 1),
    atom_concat(Prefix, Number, Module),
    set_module(Module:class(temporary)),
    set_module(Module:base(system)),
    op(950, xfx, Module:(::)),
    op(1200, xfx, Module:(<-)),
    op(900, fy, Module:not),
    op(200, fy, Module:(~)),
    op(500, yfx, Module:[#, ><]),
    atom_string(Module, Text).

free_module(Text, []) :-
    atom_string(Module, Text),
    retractall(system:'$load_context_module'(_, Module, _)),
    '$destroy_module'(Module).

open_text(Text, Handle) :-
    flag(pyreason_streams, Number, Number + 1),
    atom_concat(pyreason_text_, Number, Alias),
    open_string(Text, Stream),
    set_stream(Stream, alias(Alias)),
    atom_string(Alias, Handle).

close_text(Handle, []) :-
    atom_string(Alias, Handle),
    close(Alias).

%!  read_some(+Module, +Handle, -Items)
%   The next terms, each as [Start, End, Line, Term], or as [Start, End, Line, Cause, FaultLine] if it cannot be read.
%   A directive is the last of its batch, because it may change how the rest is read.
read_some(ModuleText, Handle, Items) :-
    atom_string(Module, ModuleText),
    atom_string(Stream, Handle),
    findall(Item, batch_item(Module, Stream, Item), Items).

batch_item(Module, Stream, Item) :-
    between(1, 5000, _),
    character_count(Stream, Start),
    line_count(Stream, Line),
    catch(next_item(Module, Stream, Term, Item), Error, failed_item(Error, Stream, Start, Line, Item)),
    (   Term == end_of_file -> !, fail
    ;   nonvar(Term), ( Term = (:- _) ; Term = (?- _) ) -> !
    ;   true
    ).

next_item(Module, Stream, Term, [Start, End, Line, Data]) :-
    read_term(Stream, Term, [module(Module), variable_names(Names), term_position(Position), quasi_quotations(_)]),
    stream_position_data(char_count, Position, Start),
    stream_position_data(line_count, Position, Line),
    character_count(Stream, End),
    (   nonvar(Term), Term = (Head --> Body) -> grammar_clause(Head, Body, Clause) ; Clause = Term ),
    encoded(Clause, Names, Data).

grammar_clause(Head, Body, Clause) :-
    (   nonvar(Head), Head = (Probability::Symbol)
    ->  dcg_translate_rule((Symbol --> Body), (Plain :- Goal)),
        Clause = (Probability::Plain :- Goal)
    ;   dcg_translate_rule((Head --> Body), Clause)
    ).

failed_item(error(syntax_error(What), stream(_, At, _, _)), Stream, Start, Line, [Start, End, Line, Cause, At]) :- !,
    character_count(Stream, End),
    error_text(error(syntax_error(What), _), Cause).
failed_item(Error, Stream, Start, Line, [Start, End, Line, Cause, 0]) :-
    character_count(Stream, End),
    error_text(Error, Cause).

%!  read_each(+Module, +Texts, -Items)
%   Texts is a list of strings. For each, [Term] if it is one term with or without a full stop, or else a cause.
read_each(ModuleText, TextsText, Items) :-
    atom_string(Module, ModuleText),
    own_term(TextsText, Texts),
    findall(Item,
            ( '$member'(Text, Texts), catch(only_term(Module, Text, Item), Error, error_text(Error, Item)) ),
            Items).

only_term(Module, Text, [Data]) :-
    (   catch(terms_of(Module, Text, Term, Names, Next), error(syntax_error(end_of_file), _), fail)
    ->  true
    ;   string_concat(Text, "\n.", Ended),
        terms_of(Module, Ended, Term, Names, Next)
    ),
    (   Term == end_of_file -> refuse('it is empty', [])
    ;   Next \== end_of_file -> refuse('it holds more than one term; join goals with a comma', [])
    ;   encoded(Term, Names, Data)
    ).

terms_of(Module, Text, Term, Names, Next) :-
    setup_call_cleanup(
        open_string(Text, Stream),
        (   read_term(Stream, Term, [module(Module), variable_names(Names), quasi_quotations(_)]),
            read_term(Stream, Next, [module(Module), quasi_quotations(_)])
        ),
        close(Stream)).

% A term that Python wrote, which no rule file's operators or flags may affect.
own_term(Text, Term) :-
    term_string(Term, Text, [module(pyreason_reader)]).

%!  declare(+Module, +Declaration, -Reply)
declare(ModuleText, Text, []) :-
    atom_string(Module, ModuleText),
    own_term(Text, Declaration),
    declared(Declaration, Module).

declared(op(Priority, Type, Names), Module) :-
    (   is_list(Names) -> List = Names ; List = [Names] ),
    forall('$member'(Name, List), ( '$must_be'(atom, Name), op(Priority, Type, Module:Name) )).
declared(set_prolog_flag(Flag, Value), Module) :-
    set_prolog_flag(Module:Flag, Value).
declared(use_module(Library), Module) :-
    use_module(Module:Library).

value_of(Text, Data) :-
    own_term(Text, Expression),
    Value is float(Expression),
    encoded(Value, Data).

is_builtin(ModuleText, Text, Answer) :-
    atom_string(Module, ModuleText),
    own_term(Text, Name/Arity),
    (   ( current_predicate(Module:Name/Arity) ; current_predicate(system:Name/Arity)
        ; '$find_library'(Module, Name, Arity, _, _)
        )
    ->  Answer = 1
    ;   Answer = 0
    ).
