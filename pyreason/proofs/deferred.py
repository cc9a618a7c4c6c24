"""An answer's proofs, built when they are first read."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from pyreason.proofs.proof import Proof


class DeferredProofs(Sequence[Proof]):
    """Compares, prints and pickles as the tuple that it stands for."""

    __slots__ = ("_build", "_node", "_proofs")

    def __init__(self, build: Callable[[int], tuple[Proof, ...]], node: int) -> None:
        self._build, self._node = build, node
        self._proofs: tuple[Proof, ...] | None = None

    def _built(self) -> tuple[Proof, ...]:
        if self._proofs is None:
            self._proofs = self._build(self._node)
        return self._proofs

    def __getitem__(self, index: Any) -> Any:
        return self._built()[index]

    def __len__(self) -> int:
        return len(self._built())

    def __iter__(self) -> Iterator[Proof]:
        return iter(self._built())

    def __eq__(self, other: object) -> bool:
        return self._built() == other

    def __repr__(self) -> str:
        return repr(self._built())

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._built(),)
