"""Facts in memory, on their way into a knowledge base, and how they merge."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pyreason.kb.arrow import as_arrow, as_numpy


@dataclass(frozen=True)
class Facts:
    """One row a fact. The texts in `symbols` may repeat, or go unused."""

    symbols: pa.LargeStringArray
    relation_names: Sequence[str]
    file_names: Sequence[str]
    relations: NDArray[np.int32]
    heads: NDArray[np.int32]
    tails: NDArray[np.int32]
    probabilities: NDArray[np.float64]
    weights: NDArray[np.float64]
    assumed: NDArray[np.bool_]  # whether the weight is ConceptNet's default, which yields to any stated one
    files: NDArray[np.int32]
    lines: NDArray[np.uint32]

    def __len__(self) -> int:
        return len(self.heads)


def merged(parts: Sequence[Facts]) -> Facts:
    """One fact an edge, sorted by relation, head and tail. The first part's symbols keep their order.

    Of a repeated edge, a stated strength wins over an assumed one, then the strongest, then the earliest.
    """
    encoded = pa.concat_arrays([part.symbols for part in parts]).dictionary_encode()
    symbol_ids = np.split(as_numpy(encoded.indices), np.cumsum([len(part.symbols) for part in parts]))
    heads = np.concatenate([ids[part.heads] for ids, part in zip(symbol_ids, parts, strict=False)])
    tails = np.concatenate([ids[part.tails] for ids, part in zip(symbol_ids, parts, strict=False)])
    relation_names, relations = _renumbered([(part.relation_names, part.relations) for part in parts])
    probabilities = np.concatenate([part.probabilities for part in parts])
    weights = np.concatenate([part.weights for part in parts])
    assumed = np.concatenate([part.assumed for part in parts])

    rows = sort_order(relations, heads, tails)
    is_new = np.logical_or.reduce([np.diff(key[rows], prepend=np.int32(-1)) != 0 for key in (relations, heads, tails)])
    contested = np.flatnonzero(~is_new | np.append(~is_new[1:], False))
    rivals = rows[contested]
    preference = -np.nan_to_num(weights[rivals], nan=np.inf), -probabilities[rivals], assumed[rivals]
    rows[contested] = rivals[np.lexsort((*preference, np.cumsum(is_new[contested])))]
    rows = rows[is_new]

    file_names, files = _renumbered([(part.file_names, part.files) for part in parts])
    file_names, files = _renumbered([(file_names, files[rows])])
    used = np.zeros(len(encoded.dictionary), bool)
    used[heads] = used[tails] = True
    final_ids = np.cumsum(used, dtype=np.int32) - 1
    return Facts(
        symbols=encoded.dictionary.filter(as_arrow(used)),
        relation_names=relation_names,
        file_names=file_names,
        relations=relations[rows],
        heads=final_ids[heads[rows]],
        tails=final_ids[tails[rows]],
        probabilities=probabilities[rows],
        weights=weights[rows],
        assumed=assumed[rows],
        files=files,
        lines=np.concatenate([part.lines for part in parts])[rows],
    )


def sort_order(*keys: NDArray[np.int32]) -> NDArray[np.int32]:
    """The stable order of rows by the first key, then the next.

    Each pass sorts keys with their places packed in, as NumPy's plain sort is many times faster than its stable one.
    """
    order = places = np.arange(len(keys[0]), dtype=np.int32)
    packed = np.empty(len(order), np.int64)
    for key in reversed(keys):
        np.left_shift(key[order], 32, out=packed, dtype=np.int64)
        packed |= places
        packed.sort()
        order = order[packed.astype(np.int32)]
    return order


def _renumbered(columns: list[tuple[Sequence[str], NDArray[np.int32]]]) -> tuple[list[str], NDArray[np.int32]]:
    """Columns of ids, each into its own list of names, as one column into the sorted names in use."""
    used = sorted({names[number] for names, ids in columns for number in np.flatnonzero(np.bincount(ids)).tolist()})
    numbers = {name: number for number, name in enumerate(used)}
    return used, np.concatenate(
        [np.array([numbers.get(name, -1) for name in names], np.int32)[ids] for names, ids in columns]
    )
