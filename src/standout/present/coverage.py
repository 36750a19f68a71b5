"""How much of the table, and of the target's total, the default list has covered by each line."""

from collections.abc import Sequence
from typing import NamedTuple

from standout import figures
from standout.patterns.subgroup import Subgroup
from standout.present.result import Result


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
    has_total = result.population.mean is not None and all(each.part_of_total is not None for each in shown)
    has_total &= len({each.direction for each in shown}) == 1
    rows, part, covered = 0.0, 0.0, []
    for each in shown:
        added = (each.added_size or 0) / result.population.size
        rows += added
        part += added * (each.added_mean or 0) / (result.population.mean or 1)
        covered.append(Covered(rows, part if has_total else None))
    return covered
