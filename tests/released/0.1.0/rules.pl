0.9::kind(X, Z) :- is_a(X, Y), is_a(Y, Z).
may_fly(X, N) :- kind(~X, animal), \+ not_capable_of(dog, fly), atom_length(X, N).
