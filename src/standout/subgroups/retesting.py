"""The intervals and tests of `evaluate`, where the searched rows were not independent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.execution.run import Run
from standout.patterns.design import Dependence
from standout.patterns.subgroup import Subgroup
from standout.rows.dependence.find import Related, find_dependence, label_codes
from standout.rows.partitions import Rows
from standout.rows.units import Units
from standout.table.column import Column
from standout.targets.base import Figures, Measure
from standout.targets.goals import Goals

_FEWEST_STEPS = 15  # Fewer steps of time are taken as plain units.


@dataclass(frozen=True)
class DependentRows:
    """Other data's rows. `columns` has all of their columns by name, and `parts` each one's part."""

    columns: dict[str, Column]
    outcomes: Sequence[Column]
    weights: Floats
    are_sampling: bool
    parts: Ints

    def related(self, measure: Measure, groups: str | None) -> list[Related]:
        """The units that the user named, or else whatever dependence these rows show."""
        if groups in self.columns:
            codes = label_codes(self.columns[groups])
            return [Related(Dependence("units", groups, int(codes.max()) + 1), codes)]
        own = {each.name for each in self.outcomes}
        columns = [each for name, each in self.columns.items() if name not in own]
        counts = None if self.are_sampling or (self.weights == 1).all() else self.weights.astype(np.int64)
        return find_dependence(columns, self.outcomes, measure.scores(self.outcomes)[:4], counts).related

    def retested(
        self, figures: Figures, subgroup: Subgroup, measure: Measure, related: Sequence[Related]
    ) -> Figures:
        """A part that lies within one unit keeps its ordinary figures."""
        names = ("interval_low", "interval_high", "p_value")
        tests = np.array([figures[name] for name in names])
        with Run(threads=1) as run:
            for part in np.flatnonzero(np.isfinite(figures["p_value"])):
                (members,) = (self.parts == part).nonzero()
                rows = self._rows(subgroup, members, run)
                own = [each for each in (_among(each, members) for each in related) if each.about.count > 1]
                if units := Units.of(rows, own):
                    bound = measure.bind(rows, Goals(max_size=rows.size, direction=subgroup.direction), units)
                    tests[:, part] = bound.ordinary_test(subgroup.conditions, subgroup.direction)
        return figures | dict(zip(names, tests, strict=True))

    def _rows(self, subgroup: Subgroup, members: Ints, run: Run) -> Rows:
        columns = [self.columns[each.column].take(members) for each in subgroup.conditions]
        outcomes, weights = [each.take(members) for each in self.outcomes], self.weights[members]
        if self.are_sampling:
            return Rows.of(columns, outcomes, None, run).with_sampling(weights)
        return Rows.of(columns, outcomes, weights.astype(np.int64), run)


def _among(related: Related, members: Ints) -> Related:
    used, codes = np.unique(related.codes[members], return_inverse=True)
    patterns = None if related.patterns is None or len(used) < _FEWEST_STEPS else related.patterns[:1, used]
    span = min(related.span, max(len(used) // _FEWEST_STEPS, 1))
    return Related(replace(related.about, count=len(used)), codes, span, patterns)
