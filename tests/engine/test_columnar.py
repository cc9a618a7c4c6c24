import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyreason.components import strong_components
from pyreason.engine.columnar.numbering import RowNumbers
from pyreason.engine.columnar.rows import Rows


def random_columns(rng, width, count, values):
    return [rng.integers(0, values, count).astype(np.int32) for _ in range(width)]


def as_rows(columns, count):
    return list(zip(*(column.tolist() for column in columns), strict=True)) if columns else [()] * count


@pytest.mark.parametrize("width", [0, 1, 2, 3, 5])
@pytest.mark.parametrize("values", [3, 200, 2**31 - 1])
def test_equal_rows_and_only_they_share_a_number(width, values):
    rng, numbering, known = np.random.default_rng(width), RowNumbers(width), {}
    for count in (1, 50, 40_000, 7, 3000):
        columns = random_columns(rng, width, count, values)
        rows = as_rows(columns, count)
        numbers, firsts = numbering.add(columns, count)
        assert numbers[firsts].tolist() == list(range(len(known), len(known) + len(set(rows) - set(known))))
        assert [known.setdefault(row, number) for row, number in zip(rows, numbers.tolist(), strict=True)] == list(
            numbers
        )
    assert len(set(known.values())) == len(known)


def test_rows_keep_their_numbers_as_they_turn_dense_and_sparse_again():
    rng, numbering, known, forms = np.random.default_rng(0), RowNumbers(2), {}, []
    for count, values in [(20_000, 300)] * 5 + [(9000, 400), (9000, 100_000), (20_000, 500)]:
        columns = random_columns(rng, 2, count, values)
        rows = as_rows(columns, count)
        numbers, firsts = numbering.add(columns, count)
        known.update({rows[first]: len(known) + place for place, first in enumerate(firsts.tolist())})
        assert numbers.tolist() == [known[row] for row in rows]
        forms.append(type(numbering._stages[0]._table).__name__)
    assert (forms[0], forms[5], forms[7]) == ("KeyNumbers", "_Grid", "KeyNumbers")


@pytest.mark.parametrize("positions", [(), (1,), (0, 2), (0, 1, 3)])
@pytest.mark.parametrize("key_count", [1, 30, 2000])
def test_a_growing_table_joins_as_nested_loops_do(positions, key_count):
    rng, table, held = np.random.default_rng(key_count), Rows(4), []
    for count in (100, 1, 20, 150, 3):
        added = random_columns(rng, 4, count, 9)
        table.append(added, count)
        held += [tuple(row[position] for position in positions) for row in as_rows(added, count)]
        keys = random_columns(rng, len(positions), key_count, 12)
        pairs = [pair for part in table.matching(positions, keys, key_count, table.count) for pair in as_rows(part, 0)]
        asked = as_rows(keys, key_count)
        assert sorted(pairs) == [(i, j) for i, key in enumerate(asked) for j, row in enumerate(held) if key == row]


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=25))
def test_components_are_those_of_networkx_with_callees_first(edges):
    graph = networkx.DiGraph(edges)
    found = list(strong_components(graph, graph.successors))
    assert sorted(map(sorted, found)) == sorted(map(sorted, networkx.strongly_connected_components(graph)))
    place = {node: number for number, component in enumerate(found) for node in component}
    assert all(place[caller] >= place[callee] for caller, callee in edges)
