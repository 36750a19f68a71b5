"""Rules for the cores of a cluster: the rows in which its most marked traits are strongest."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from standout.patterns.conditions import Condition, Equals, Missing, Range
from standout.patterns.values import roundest, to_value
from standout.rows.partitions import Partition
from standout.search.axis import Axis, FlagAxis
from standout.search.counting import Codes

# Hot clusters often adjoin, and the hottest rows may lie where two or three of them meet.
LEAST_PRECISION = 1 / 3
_TRAITS = 6
_LONGEST = 3
# A trait's cuts leave out these shares of the cluster, give or take the leeway for a round number.
_LEFT_OUT = (0.1, 0.4, 0.7)
_LEEWAY = 0.07
# A condition must keep out this share of the rows that the others let in.
_USEFUL = 0.05
# Of many words, some are always a little commoner in a cluster by chance.
_MARKED_TERM = 0.15


class Cores:
    def __init__(self, sample: Partition, codes: Codes, axes: Sequence[Axis], min_size: int) -> None:
        self.sample, self.codes, self.axes, self.min_size = sample, codes, axes, min_size
        self.overall = [self._shares(place, slice(None)) for place in range(len(axes))]

    def of(self, is_member: NDArray[np.bool_], depth: int) -> Iterator[tuple[Condition, ...]]:
        """Every combination of traits whose rows are members often enough."""
        members = is_member.nonzero()[0]
        marks = [self._mark(place, members) for place in range(len(self.axes))]
        marked = [place for place, (excess, _) in enumerate(marks) if excess > 0]
        places = sorted(marked, key=lambda place: -marks[place][0])[:_TRAITS]
        traits = [self._conditions(place, marks[place][1], members) for place in sorted(places)]
        conditions = [condition for trait in traits for condition in trait]
        numbered = [[conditions.index(condition) for condition in trait] for trait in traits]
        # Python's integers are the quickest bitsets for so many small steps.
        bits = [int.from_bytes(self.sample.bits(each).tobytes(), "little") for each in conditions]
        wanted = int.from_bytes(np.packbits(is_member, bitorder="little").tobytes(), "little")
        covers: dict[tuple[int, ...], tuple[int, int]] = {(): (-1, len(is_member))}
        for length in range(1, min(depth, _LONGEST) + 1):
            for rule in (each for some in combinations(numbered, length) for each in product(*some)):
                shorter = [covers.get(part, (0, 0))[1] for part in combinations(rule, length - 1)]
                if not all(shorter):
                    continue
                cover = covers[rule[:-1]][0] & bits[rule[-1]]
                size = cover.bit_count()
                if self.min_size <= size <= (1 - _USEFUL) * min(shorter):
                    covers[rule] = cover, size
                    if (cover & wanted).bit_count() >= LEAST_PRECISION * size:
                        yield tuple(conditions[at] for at in rule)

    def _shares(self, place: int, rows: NDArray[np.intp] | slice) -> NDArray[np.float64]:
        codes = self.codes[rows, place]
        return np.bincount(codes, minlength=self.axes[place].present + 1) / len(codes)

    def _mark(self, place: int, members: NDArray[np.intp]) -> tuple[float, int | str]:
        """The most by which one condition is commoner in the cluster than overall, and its code or side."""
        axis, excess = self.axes[place], self._shares(place, members) - self.overall[place]
        marks: list[tuple[float, int | str]] = [(excess[-1], axis.present)]
        if isinstance(axis, FlagAxis):
            return excess[1] * (excess[1] > _MARKED_TERM), 1
        if axis.is_derived:
            return marks[0]  # One hour or one day would be too small a core.
        if axis.column.kind in ("category", "boolean") or axis.present <= 2:
            code = int(excess[: len(axis.starts)].argmax()) if len(axis.starts) else axis.present
            marks.append((excess[code], code))
        else:
            marks += [(excess[:-2].cumsum().max(), "low"), (excess[-2:0:-1].cumsum().max(), "high")]
        return max(marks, key=lambda mark: mark[0])

    def _conditions(self, place: int, mark: int | str, members: NDArray[np.intp]) -> list[Condition]:
        axis = self.axes[place]
        if isinstance(axis, FlagAxis):
            return [axis.flag]
        if mark == axis.present:
            return [Missing(axis.name)]
        if isinstance(mark, int):
            return [Equals(axis.name, to_value(axis.column, axis.starts[mark]))]
        column = self.sample.columns[axis.name]
        cells = column.values[~column.missing()]
        own = np.sort(column.values[members][~column.take(members).missing()])
        conditions: list[Condition] = []
        for share in _LEFT_OUT if len(own) else ():
            middle = share if mark == "high" else 1 - share
            below, above = (own[int((middle + side * _LEEWAY) * len(own))] for side in (-1, 1))
            if below == above or column.coded:
                # The cut goes beside this value, on the side that keeps it in unless that keeps everything.
                lower, higher = cells[cells < below], cells[cells > below]
                if len(lower) and (mark == "high" or not len(higher)):
                    below, above = lower.max(), below
                elif len(higher):
                    above = higher.min()
            cut = to_value(column, roundest(column, below, above))
            span: Range = axis.between(cut, None) if mark == "high" else axis.between(None, cut)
            conditions.append(span)
        return list(dict.fromkeys(conditions))
