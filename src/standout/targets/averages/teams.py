"""The pattern team: the few of a long list that tell the rows apart best."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats
from standout.execution.kernel import lean_kernel
from standout.execution.machine import lowest_bit
from standout.patterns.conditions import Condition
from standout.rows.partitions import Partition, Rows
from standout.targets.goals import Pick


def pattern_team(picks: list[Pick], rows: Rows, k: int) -> list[Pick]:
    """Up to k that together split the rows most evenly: each in turn adds the most joint entropy."""
    team: list[int] = []
    entropy, descriptions = 0.0, [pick.conditions for pick in picks]
    while len(team) < k:
        cells: dict[bytes, Floats] = {}
        for part in rows.each(_cell_counts, [descriptions[i] for i in team], descriptions):
            for cell, counts in part.items():
                cells[cell] = cells.get(cell, 0) + counts
        counts = np.array(list(cells.values())) / rows.size
        shares = np.concatenate([counts[:, 1:], counts[:, :1] - counts[:, 1:]])
        entropies = -(shares * np.log2(np.maximum(shares, 1e-300))).sum(axis=0).round(10)
        if entropies.max() <= entropy:
            break
        team.append(int(entropies.argmax()))
        entropy = entropies.max()
    return [picks[i] for i in sorted(team)]


def _cell_counts(
    partition: Partition, team: Sequence[Sequence[Condition]], descriptions: Sequence[Sequence[Condition]]
) -> dict[bytes, Floats]:
    """For each pattern of membership in the team: its rows, and those of them in each description."""
    keys, cell = [b""], np.zeros(len(partition), np.intp)
    for each in team:
        cell = 2 * cell + partition.inside(each)
        occurs = np.bincount(cell) > 0
        keys = [keys[half // 2] + bytes([half % 2]) for half in occurs.nonzero()[0].tolist()]
        cell = (occurs.cumsum() - 1)[cell]
    weights = partition.weighted(np.ones(len(partition)))
    counts = np.zeros((1 + len(descriptions), len(keys)))
    counts[0] = np.bincount(cell, weights)
    for own, each in zip(counts[1:], descriptions, strict=True):
        _add_members(partition.cover(each), cell, weights, own)
    return dict(zip(keys, counts.T, strict=True))


@lean_kernel
def _add_members(cover: NDArray[np.uint64], cell: NDArray[np.intp], weights: Floats, counts: Floats) -> None:
    for word in range(len(cover)):
        rows = cover[word]
        while rows:
            row = np.uint64(64 * word + lowest_bit(rows))
            counts[cell[row]] += weights[row]
            rows &= rows - np.uint64(1)
