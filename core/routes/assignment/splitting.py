"""The recursive split of Algorithm 2, behind both the pivot table and k from capacity."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import TypeVar

from ...arrays import Array

Centre = TypeVar("Centre")


def split_until(
    members: Array, split: Callable[[Array], Iterable[tuple[Centre, Array]]], most: int
) -> list[tuple[Centre, Array]]:
    """Cluster `members` with `split`, and again each cluster of more than `most`.

    A cluster that `split` leaves whole, as identical trips are, stays at whatever size it has.
    """
    leaves = []
    queue = deque([members])
    while queue:
        parent = queue.popleft()
        for centre, rows in split(parent):
            if most < len(rows) < len(parent):
                queue.append(rows)
            elif len(rows):
                leaves.append((centre, rows))
    return leaves
