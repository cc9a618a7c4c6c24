"""Probabilistic programs of any size, as text that both pyreason and ProbLog read."""

import random


def smokers(people, seed=0):
    """Friends and smokers (Fierens et al., 2015) on a network grown by preferential attachment."""
    rng, ends, friends = random.Random(seed), [0], set()
    for person in range(1, people):
        for other in set(rng.choices(ends, k=2)):
            friends |= {(person, other), (other, person)}
            ends += [person, other]
    observed = rng.sample(range(people), people // 3)
    return _text(
        "0.3::stress(X) :- person(X).",
        "0.2::influences(X, Y) :- person(X), person(Y).",
        "smokes(X) :- stress(X).",
        "smokes(X) :- friend(X, Y), influences(Y, X), smokes(Y).",
        "0.4::asthma(X) :- smokes(X).",
        *(f"person({person})." for person in range(people)),
        *(f"friend({one}, {other})." for one, other in sorted(friends)),
        *(f"evidence(smokes({person}), {rng.choice(['true', 'false'])})." for person in observed),
        "query(asthma(X)).",
    )


def grid(side, seed=0):
    """Whether one corner reaches the other, by uncertain steps to the right and down."""
    rng = random.Random(seed)
    steps = [(x, y, x + dx, y + 1 - dx) for x in range(side) for y in range(side) for dx in (0, 1)]
    return _text(
        *(f"{rng.randint(4, 9) / 10}::edge(n{x}_{y}, n{u}_{v})." for x, y, u, v in steps if max(u, v) < side),
        "path(X, Y) :- edge(X, Y).",
        "path(X, Y) :- edge(X, Z), path(Z, Y).",
        f"query(path(n0_0, n{side - 1}_{side - 1})).",
    )


def hidden_markov_model(steps, seed=0):
    """Three hidden states, an observation at each step, and a query for the state in the middle and at the end."""
    rng, states, signs = random.Random(seed), ("sun", "cloud", "rain"), ("dry", "damp", "wet")

    def drawn(name, values, favourite):
        return "; ".join(f"{0.6 if i == favourite else 0.2}::{name}(T, {value})" for i, value in enumerate(values))

    return _text(
        "0.5::state(0, sun); 0.3::state(0, cloud); 0.2::state(0, rain).",
        *(f"{drawn('state', states, i)} :- T > 0, S is T - 1, state(S, {each})." for i, each in enumerate(states)),
        *(f"{drawn('seen', signs, i)} :- state(T, {each})." for i, each in enumerate(states)),
        *(f"evidence(seen({step}, {rng.choice(signs)}))." for step in range(steps)),
        f"query(state({steps // 2}, X)).",
        f"query(state({steps}, X)).",
    )


def _text(*lines):
    return "\n".join(lines) + "\n"
