:- module(pyreason_wire, [encoded/2, encoded/3, abridged/2, error_text/2, refuse/2, hides_goal/1]).

/** <module> What crosses from Prolog to Python

A reply is a nest of lists, strings and numbers, which Prolog writes as JSON. A term is encoded as:

    atom "a"    number 1    compound ["f", Arg...]    list [0, Item...]    variable [1, "X"]    string [2, "text"]
    infinite float [3, "inf"]    huge integer [4, "hexadecimal"]

This file and the reader load on every start, so they use no library.
*/

:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- set_prolog_gc_thread(false).

load(File) :-
    use_module(File, []).

serve(Module, Name, A, Json) :- reply(Module, Name, [A], Json).
serve(Module, Name, A, B, Json) :- reply(Module, Name, [A, B], Json).
serve(Module, Name, A, B, C, Json) :- reply(Module, Name, [A, B, C], Json).

reply(ModuleText, NameText, Arguments, Json) :-
    atom_string(Module, ModuleText),
    atom_string(Name, NameText),
    Goal =.. [Name|Arguments],
    catch(( call(Module:Goal, Value), Reply = ["ok", Value] ),
          Error,
          ( error_text(Error, Text), Reply = ["error", Text] )),
    !,
    format(string(Json), '~W', [Reply, [quoted(true), character_escapes(true), spacing(standard)]]).

%!  refuse(+Format, +Arguments)
%   Stop with a message for the user. A rule file cannot catch it. An argument term(T) is for `~s`, and shows T.
refuse(Format, Arguments) :-
    findall(Shown, ( '$member'(Argument, Arguments), shown(Argument, Shown) ), AllShown),
    format(string(Text), Format, AllShown),
    throw('$pyreason'(refused(Text))).

shown(term(Term), Text) :- !,
    copy_term_nat(Term, Copy),
    term_variables(Copy, Variables),
    blank(Variables),
    format(string(Text), '~W', [Copy, [quoted(true), numbervars(true), spacing(next_argument), max_depth(12)]]).
shown(Argument, Argument).

blank([]).
blank(['$VAR'('_')|Variables]) :- blank(Variables).

%!  error_text(+Error, -Text:string) is det.
error_text('$pyreason'(refused(Text)), Text) :- !.
error_text(error(Formal, Context), Text) :- !,
    (   nonvar(Context), Context = context(system:Culprit, _)
    ->  Shown = context(Culprit, _)
    ;   true
    ),
    '$messages':translate_message(error(Formal, Shown), Lines, []),
    with_output_to(string(Printed), print_message_lines(current_output, '', Lines)),
    normalize_space(string(Text), Printed).
error_text(Ball, Text) :-
    format(string(Text), 'nothing catches the exception ~W', [Ball, [quoted(true), max_depth(10)]]).

%!  hides_goal(+Term) is semidet.
%   Term may make format/2 or write_term/2 call a goal, through `~@` or the option portray_goal.
hides_goal(Term) :-
    (   cyclic_term(Term) -> true ; holds_caller(Term) -> true ).

holds_caller(Term) :-
    (   Term == portray_goal -> true
    ;   ( atom(Term) ; string(Term) ) -> atom_codes(Term, Codes), has_call_directive(Codes)
    ;   is_list(Term)
    ->  (   catch(text_to_string(Term, Text), error(_, _), fail) -> holds_caller(Text)
        ;   '$member'(Item, Term), holds_caller(Item)
        )
    ;   compound(Term),
        ( compound_name_arity(Term, portray_goal, _) ; arg(_, Term, Argument), holds_caller(Argument) )
    ).

has_call_directive([Code|Codes]) :-
    (   Code == 0'~ -> directive(Codes, Letter, Rest), ( Letter == 0'@ -> true ; has_call_directive(Rest) )
    ;   has_call_directive(Codes)
    ).

directive([Code|Codes], Letter, Rest) :-
    (   Code == 0'`, Codes = [_|Later] -> directive(Later, Letter, Rest)
    ;   memberchk(Code, `0123456789*:`) -> directive(Codes, Letter, Rest)
    ;   Letter = Code, Rest = Codes
    ).

% The sandbox allows any message and any exception, although showing one runs format/2 on what it holds.
:- multifile prolog:message//1.
prolog:message(Term, ['~W'-[Term, [quoted(true), max_depth(10), cycles(true)]]|Rest], Rest) :-
    hides_goal(Term).

%!  encoded(+Term, -Data) is det.
%!  encoded(+Term, +Names:list(Name=Var), -Data) is det.
%   Without Names, a variable that stands twice is called _A, _B and so on.
encoded(Term, Data) :-
    (   cyclic_term(Term) -> refuse('a cyclic term cannot be shown', [])
    ;   ground(Term) -> Names = []
    ;   term_variables(Term, Variables),
        term_singletons(Term, Singletons),
        shared_names(Variables, Singletons, 0, Names)
    ),
    encoded(Term, Names, Data).

encoded(Term, _, Data) :-
    ground(Term), !,
    encode(Term, 400, Data).
encoded(Term, Names, Data) :-
    copy_term_nat(Term-Names, Copy-CopiedNames),
    name_variables(CopiedNames),
    term_variables(Copy, Anonymous),
    number_variables(Anonymous, 0),
    encode(Copy, 400, Data).

%!  abridged(+Term, -Data) is det.
%   As encoded/2, but an argument that is too deep becomes an atom that only its variants share.
abridged(Term, Data) :-
    (   atom(Term) -> atom_string(Term, Data)
    ;   catch(encoded(Term, Data), '$pyreason'(refused(_)), abridge(Term, Data))
    ).

abridge(Term, [Text|Items]) :-
    compound_name_arguments(Term, Name, Arguments),
    format(string(Text), '~w', [Name]),
    findall(Data,
            ( '$member'(Argument, Arguments), catch(encoded([Argument], [0, Data]), _, stand_in(Argument, Data)) ),
            Items).

stand_in(Term, Text) :-
    copy_term_nat(Term, Copy),
    variant_sha1(Copy, Hash),
    sub_atom(Hash, 0, 16, _, Start),
    string_concat("...", Start, Text).

shared_names([], _, _, []).
shared_names([Variable|Variables], Singletons, Number, Names) :-
    (   Singletons = [Single|Others], Single == Variable -> shared_names(Variables, Others, Number, Names)
    ;   format(atom(Name), '_~W', ['$VAR'(Number), [numbervars(true)]]),
        Names = [Name=Variable|Rest],
        Next is Number + 1,
        shared_names(Variables, Singletons, Next, Rest)
    ).

name_variables([]).
name_variables([Name=Variable|Names]) :-
    (   var(Variable) -> atom_string(Name, Text), Variable = '$pyreason_variable'(Text) ; true ),
    name_variables(Names).

number_variables([], _).
number_variables(['$pyreason_variable'(Text)|Variables], Number) :-
    string_concat("_#", Number, Text),
    Next is Number + 1,
    number_variables(Variables, Next).

% Room is what Python's stack can take: 200 levels, or twice as many along a conjunction or an open list.
encode(Term, Room, Data) :-
    (   atom(Term) -> atom_string(Term, Data)
    ;   compound(Term)
    ->  (   Room > 0 -> true ; refuse('a term is nested more than 200 deep, which is the limit', []) ),
        encode_compound(Term, Room, Data)
    ;   integer(Term)
    ->  (   abs(Term) < 1.0e300 -> Data = Term ; format(string(Digits), '~16r', [Term]), Data = [4, Digits] )
    ;   float(Term) -> float_class(Term, Class), encode_float(Class, Term, Data)
    ;   Term == [] -> Data = [0]
    ;   string(Term) -> Data = [2, Term]
    ;   rational(Term, Numerator, Denominator) -> encode(rdiv(Numerator, Denominator), Room, Data)
    ;   format(string(Data), '~w', [Term])
    ).

encode_float(nan, _, [3, "nan"]) :- !.
encode_float(infinite, Float, [3, Text]) :- !, ( Float > 0 -> Text = "inf" ; Text = "-inf" ).
encode_float(_, Float, Float).

encode_compound('$pyreason_variable'(Name), _, [1, Name]) :- !.
encode_compound([Head|Tail], Room, Data) :- !,
    (   is_list(Tail)
    ->  Inner is Room - 2, Data = [0|Items], encode_all([Head|Tail], Inner, Items)
    ;   encode_pair("[|]", Head, Tail, Room, Data)
    ).
encode_compound((First, Rest), Room, Data) :- !,
    encode_pair(",", First, Rest, Room, Data).
encode_compound(Term, Room, [Text|Items]) :-
    compound_name_arguments(Term, Name, Arguments),
    (   atom(Name), Arguments \== [] -> true
    ;   Arguments == [] -> refuse('~q has empty brackets: write ~q', [Term, Name])
    ;   refuse('dicts are not supported', [])
    ),
    atom_string(Name, Text),
    Inner is Room - 2,
    encode_all(Arguments, Inner, Items).

encode_pair(Name, First, Rest, Room, [Name, FirstData, RestData]) :-
    Inner is Room - 2,
    Along is Room - 1,
    encode(First, Inner, FirstData),
    encode(Rest, Along, RestData).

encode_all([], _, []).
encode_all([Term|Terms], Room, [Data|Items]) :-
    (   atom(Term) -> atom_string(Term, Data) ; encode(Term, Room, Data) ),
    encode_all(Terms, Room, Items).
