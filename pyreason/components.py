"""Strongly connected components. Importing networkx would take as long as a whole cold question."""

from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def strong_components(
    roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]], skipped: Container[Node] = ()
) -> Iterator[list[Node]]:
    """The components that `roots` reach, each after all those that it reaches, by Gabow's path-based method.

    >>> list(strong_components("a", {"a": "b", "b": "ac", "c": ""}.get))
    [['c'], ['a', 'b']]
    """
    place: dict[Node, int] = {}
    unfinished: list[Node] = []
    boundaries: list[int] = []
    path: list[tuple[int, Iterator[Node]]] = [(-1, iter(roots))]
    while path:
        own_place, remaining = path[-1]
        for node in remaining:
            if node in place:
                while 0 <= place[node] < boundaries[-1]:
                    boundaries.pop()
            elif node not in skipped:
                place[node] = len(unfinished)
                boundaries.append(len(unfinished))
                unfinished.append(node)
                path.append((place[node], iter(successors(node))))
                break
        else:
            path.pop()
            if path and boundaries[-1] == own_place:
                component = unfinished[boundaries.pop() :]
                del unfinished[own_place:]
                place.update(dict.fromkeys(component, -1))
                yield component
