:- module(pyreason_problog, [from_problog/2, in_problog/2]).

/** <module> ProbLog's own built-ins, and the arithmetic in which it differs from SWI-Prolog
*/

:- set_module(base(system)).
:- use_module(wire).
:- use_module(requests).

:- thread_local subquery_result/2.

%!  from_problog(+Goal, -Code) is semidet.
%   Goal is a built-in that ProbLog has and SWI-Prolog lacks.
from_problog(Goal, (pyreason_problog:Own, true)) :-
    Goal =.. [Name|Arguments],
    supplied(Name, Arguments, Own),
    !.

supplied(subquery, [Goal, P], subquery(Goal, P, [])).
supplied(subquery, [Goal, P, Evidence], subquery(Goal, P, Evidence)).
supplied(subquery, [Goal, P, Evidence, Semiring, _], subquery(Goal, P, Evidence, Semiring)).
supplied(enum_groups, [Pairs, Group, Values], enum_groups(Pairs, Group, Values)).
supplied(enum_groups, [Groups, All, Group, Values], enum_groups(Groups, All, Group, Values)).
supplied(concat, [Parts, Atom], join('', Parts, Atom)).
supplied(lst2str, [Parts, Atom], join('', Parts, Atom)).
supplied(join, [Separator, Parts, Atom], join(Separator, Parts, Atom)).
supplied(str2lst, [Text, Characters], atom_chars(Text, Characters)).
supplied(str2int, [Text, Integer], atom_number(Text, Integer)).
supplied(simple, [Term], \+ compound(Term)).
supplied(primitive, [Term], atomic(Term)).
supplied(dbreference, [_], fail).
supplied(nocache, [_, _], true).
supplied(writenl, [First|Rest], write_line([First|Rest])).
supplied(debugprint, [First|Rest], write_line([First|Rest])).
supplied(error, [First|Rest], raise([First|Rest])).
supplied(Name, [_|_], refuse('the ProbLog built-in ~w is not supported', [Name])) :-
    memberchk(Name, [ cmd_args, create_scope, find_scope, call_in_scope, subquery_in_scope, call_external,
                      load_external, csv_load, sqlite_load
                    ]).

%!  in_problog(+Goal, -Code) is semidet.
%   Goal is a built-in that means something else in a ProbLog program.
in_problog(Result is Expression,
           (Code, (integer(Value) -> Result = Value ; pyreason_problog:rounded(Value, Result)))) :-
    evaluation([Expression], [Python], Value is Python, Code).
in_problog(Comparison, Code) :-
    Comparison =.. [Name, Left, Right],
    memberchk(Name, [<, >, =<, >=, =:=, =\=]),
    Compared =.. [Name, PythonLeft, PythonRight],
    evaluation([Left, Right], [PythonLeft, PythonRight], Compared, Code).
in_problog(is_list(Term), pyreason_problog:is_list_so_far(Term)).
in_problog(atom(Term), (atom(Term) -> true ; Term == [])).
in_problog(callable(Term), (callable(Term) -> true ; Term == [])).
in_problog(numbervars(Term, Numbered), (copy_term(Term, Numbered), numbervars(Numbered, 0, _))).
in_problog(Goal, pyreason_problog:Own) :-
    Goal =.. [Name, First, Second|Rest],
    (   Name == write -> Own = write_all([First, Second|Rest])
    ;   Name == writeln, Own = write_line([First, Second|Rest])
    ).

is_list_so_far(Term) :-
    nonvar(Term),
    '$skip_list'(_, Term, Tail),
    (   var(Tail) -> true ; Tail == [] ).

% A variable may turn out to hold an expression, which is then rewritten as the goal runs.
evaluation(Expressions, Rewritten, Goal, Code) :-
    as_in_python(Expressions, Rewritten),
    term_variables(Expressions, Variables),
    (   Variables == [] -> Code = Goal
    ;   all_numbers(Variables, Test),
        Code = (Test -> Goal ; pyreason_problog:evaluate_late(Goal))
    ).

all_numbers([Variable], number(Variable)) :- !.
all_numbers([Variable|Variables], (number(Variable), Rest)) :-
    all_numbers(Variables, Rest).

evaluate_late(Goal) :-
    as_in_python(Goal, Rewritten),
    call(Rewritten).

as_in_python(Term, Rewritten) :-
    (   compound(Term)
    ->  Term =.. [Name|Arguments],
        all_as_in_python(Arguments, Inner),
        Same =.. [Name|Inner],
        (   python_function(Same, Other) -> Rewritten = Other ; Rewritten = Same )
    ;   Rewritten = Term
    ).

all_as_in_python([], []).
all_as_in_python([Term|Terms], [Rewritten|Rest]) :-
    as_in_python(Term, Rewritten),
    all_as_in_python(Terms, Rest).

python_function(A / B, float(A) / B).
python_function(A // B, A div B).
python_function(A rem B, A mod B).
python_function(A ^ B, A ** B).
python_function(#(A, B), A xor B).
python_function(><(A, B), A xor B).
python_function(sign(A), truncate(sign(A))).
python_function(float_integer_part(A), truncate(A)).
python_function(exp(A, B), float(A) ** B).
python_function(integer(A), truncate(A)).
python_function(round(A), round(A) - truncate(2 * (round(A) - A)) * (round(A) mod 2)).

% ProbLog keeps 15 decimals, so that 0.1 + 0.2 is 0.3. Tiny values are spared, which it would round away.
rounded(Value, Result) :-
    (   float(Value), abs(Value) < 8, abs(Value) > 1.0e-7 -> Result is round(Value * 1.0e15) / 1.0e15
    ;   Result = Value
    ).

into_list(List, Findall) :-
    (   List \= [], List \= [_|_] -> throw(error(type_error(list, List), _)) ; call(Findall) ).

distinct_answers(Goal, Skeleton) :-
    Skeleton =.. [Name, Template, Code, List],
    trie_new(Seen),
    findall(Template, ( call(Code), trie_insert(Seen, Template-Goal) ), Found),
    (   Name == all -> Found \== [] ; true ),
    List = Found.

subquery(Goal, Probability, Evidence, Semiring) :-
    (   memberchk(Semiring, ["prob", "logprob"]) -> subquery(Goal, Probability, Evidence)
    ;   refuse('subquery/5 with the semiring ~q is not supported', [Semiring])
    ).

subquery(Goal, Probability, Evidence) :-
    '$must_be'(callable, Goal),
    '$must_be'(list, Evidence),
    variant_sha1(Goal-Evidence, Key),
    (   subquery_result(Key, Answers) -> true
    ;   encoded([Goal|Evidence], Data),
        ask_python(["subquery", Data], Answers),
        assertz(subquery_result(Key, Answers))
    ),
    '$member'(Goal-Value, Answers),
    rounded(Value, Probability).

enum_groups(Pairs, Group, Values) :-
    findall(Key, ( '$member'(Pair, Pairs), arg(1, Pair, Key) ), Keys),
    findall(Value, ( '$member'(Pair, Pairs), arg(2, Pair, Value) ), All),
    enum_groups(Keys, All, Group, Values).

% Groups come in the order of their first members.
enum_groups(Keys, All, Group, Values) :-
    numbered(Keys, All, 0, Numbered),
    keysort(Numbered, Sorted),
    group_pairs_by_key(Sorted, Groups),
    findall(First-(Key-Members), ( '$member'(Key-Items, Groups), Items = [First-_|_], pairs_values(Items, Members) ),
            Unordered),
    keysort(Unordered, Ordered),
    '$member'(_-(Group-Values), Ordered).

numbered([], [], _, []).
numbered([Key|Keys], [Value|Values], Number, [Key-(Number-Value)|Rest]) :-
    Next is Number + 1,
    numbered(Keys, Values, Next, Rest).

join(Separator, Parts, Atom) :-
    findall(Text, ( '$member'(Part, Parts), format(atom(Text), '~w', [Part]) ), Texts),
    atomic_list_concat(Texts, Separator, Atom).

write_all(Terms) :-
    join(' ', Terms, Text),
    write(Text).

write_line(Terms) :-
    write_all(Terms),
    nl.

raise(Terms) :-
    join('', Terms, Text),
    refuse('~w', [Text]).
