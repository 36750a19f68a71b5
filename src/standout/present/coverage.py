"""How much of the table, and of the target's total, the default list has covered by each line."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from standout import figures
from standout.patterns.subgroup import Subgroup
from standout.present.result import Result

_NO_LIFT = 0.05


class Covered(NamedTuple):
    """Shares of all the rows and, if the target has one, of its total."""

    rows: float
    part: float | None

    @property
    def text(self) -> str:
        rows = figures.percent(self.rows)
        return f"{rows} of rows" if self.part is None else f"{figures.percent(self.part)} in {rows}"


def coverage(result: Result, shown: Sequence[Subgroup]) -> list[Covered]:
    """One for each line. There are none for another kind of list, or if the first lines are left out."""
    if not shown or shown[0].added_size != shown[0].size:
        return []
    mean, size = result.population.mean, result.population.size
    has_total = mean is not None and tells_of_total(shown) and len({each.direction for each in shown}) == 1
    has_total &= result.design.weights_are != "sampling"  # Sizes do not say what the added rows weigh.
    rows = accumulate(each.added_size or 0 for each in shown)
    totals = accumulate((each.added_size or 0) * (each.added_mean or 0) for each in shown)
    return [
        Covered(own / size, round(total / size / (mean or 1), 9) if has_total else None)
        for own, total in zip(rows, totals, strict=True)
    ]


def tells_of_total(shown: Sequence[Subgroup]) -> bool:
    """Where every lift is about 1, as for years, a part of the total only repeats the part of the rows."""
    if any(each.part_of_total is None or each.added_size is None for each in shown):
        return False
    return any(abs(each.mean / each.baseline - 1) > _NO_LIFT for each in shown)
