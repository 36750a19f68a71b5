"""Cortana's two ways to pick from a long list."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from standout.patterns.conditions import Condition
from standout.search.rows import Partition, Rows
from standout.selection.goals import Pick

Floats = NDArray[np.float64]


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
    patterns = np.packbits(np.column_stack([partition.inside(each) for each in [(), *team]]), axis=1)
    keys, cell = np.unique(patterns.view(f"V{patterns.shape[1]}").ravel(), return_inverse=True)
    counts = [
        np.bincount(cell, partition.weighted(partition.inside(each)), len(keys))
        for each in [(), *descriptions]
    ]
    return dict(zip(map(bytes, keys), np.array(counts).T, strict=True))
