"""Where people put the same options in another order."""

from collections.abc import Sequence

import numpy as np

from standout.errors import InputError
from standout.execution.arrays import Floats
from standout.patterns.subgroup import Sides, TargetInfo
from standout.patterns.text import listed
from standout.patterns.values import HOLDS
from standout.table.column import Column
from standout.targets.base import Weights
from standout.targets.means import Whitened
from standout.targets.models.base import Model
from standout.targets.models.target import ManyColumns
from standout.targets.wording import DistanceWording, Dots, Writer, written

_RANKED_SHARE = 0.9  # Numbers are ranks if this share of the rows has a single first, second and so on.


def _largest_move(target: TargetInfo, fit: Sides) -> str:
    at = int(np.abs(np.subtract(fit.inside, fit.outside)).round(9).argmax())
    return f"the average place of {target.labels[at]} is {fit.inside[at]:.1f}, against {fit.outside[at]:.1f}"


def _places(target: TargetInfo, fit: Sides, write: Writer) -> Dots:
    title, axis = "Each option's place, inside and outside", "Average place (1 is the first choice)"
    return Dots(title, axis, target.labels, fit, written(fit, "{:.1f}".format), from_zero=False)


class Preferences(ManyColumns):
    """How far the order of some options is from that in all rows. Each column ranks or rates one option.

    Only the order within a row counts, so a group that rates everything higher does not stand out.

    >>> import standout
    >>> tastes = {"age": [20] * 30 + [60] * 70, "tea": [2] * 30 + [1] * 70, "cola": [1] * 30 + [2] * 70}
    >>> standout.find_subgroups(tastes, standout.Preferences("tea", "cola"))[0].description
    'age = 20'
    """

    wording = DistanceWording(
        "places",
        "How many places the options lie from their average places in all rows (root mean square).",
        "An order of preference",
        ("Option",),
        decimals=2,
        draw=_places,
        largest=_largest_move,
    )

    def model(self, columns: Sequence[Column], weights: Weights, value: object) -> Model:
        for column in columns:
            if column.kind not in ("number", "ordered", "boolean"):
                raise InputError(
                    f"The option {column.name!r} must hold ranks or ratings, but holds {HOLDS[column.kind]}."
                )
            if column.levels != columns[0].levels:
                raise InputError(f"The options {columns[0].name!r} and {column.name!r} are not on one scale.")
        model = Places(columns, weights)
        if not model.freedom:
            raise InputError("Every row puts the options in the same order, so no group can stand out.")
        return model


class Places(Whitened):
    """Each option's place in its row's order. Options that tie share their places."""

    def __init__(self, columns: Sequence[Column], weights: Weights) -> None:
        self.labels = tuple(column.name for column in columns)
        self.title = f"order of {listed(self.labels, 'and')}"
        ordered = np.sort([column.values for column in columns], axis=0)
        is_ranking = (ordered - ordered.min() == np.arange(len(columns))[:, None]).all(axis=0)
        self.are_ranks = columns[0].kind == "number" and is_ranking.mean() >= _RANKED_SHARE
        read_as = "ranks, so the lowest" if self.are_ranks else "ratings, so the highest"
        self.notes = (f"The options' values are read as {read_as} is the first choice.",)
        super().__init__(columns, weights)

    def numbers(self, columns: Sequence[Column]) -> Floats:
        cells = np.array([column.values for column in columns], np.float64) * (1 if self.are_ranks else -1)
        return np.array([((cells < own).sum(axis=0) + (cells <= own).sum(axis=0) + 1) / 2 for own in cells])

    def statistic(self, sums: Floats, whole: Floats) -> Floats:
        moves = self.restore @ (sums[1:-1] / sums[0] - whole[1:-1] / whole[0])
        return np.asarray(np.sqrt(np.square(moves).mean(axis=0)))

    def figures(self, sums: Floats) -> Sequence[float]:
        return list(self.centre + self.restore @ (sums[1:-1] / sums[0]))
