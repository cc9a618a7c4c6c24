import numpy as np
import pytest

from pyreason import Reasoner


@pytest.mark.parametrize("weights", [[1], [0.2, 0.5, 0.9], np.linspace(0.01, 1, 97).tolist()])
def test_the_first_answers_are_the_same_however_far_the_ranking_is_read(weights):
    chances = np.random.default_rng(0).choice(weights, 90).tolist()
    source = "".join(f"{chance}::n({number}). " for number, chance in enumerate(chances))
    answers = Reasoner(source=source).ask("n(X), n(Y)", score="product", proofs=0)
    whole = answers[:]
    assert len(whole) == 8100
    assert [answer.score for answer in whole] == sorted((a * b for a in chances for b in chances), reverse=True)
    for ranks in (slice(10), slice(4090, 4096), slice(4096, 4090, -1), slice(4090, 4100), slice(3, None, -1)):
        assert answers[ranks] == whole[ranks]
