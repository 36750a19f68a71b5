"""What one chart is to show of a result, and the words and numbers to show it in."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from standout import figures
from standout.patterns.aggregates import Spread
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import value_text
from standout.present.charts import style
from standout.present.listing import description_parts, writer
from standout.present.result import Result
from standout.present.sentences import sentence
from standout.targets.averages.wording import outcome_text


class Entry(NamedTuple):
    label: str  # The rank, or nothing for a subgroup that is not in the list.
    subgroup: Subgroup


@dataclass(frozen=True)
class Scene:
    """`left_out` counts the subgroups that follow the entries, and have no room.

    `is_framed` says that a page around the chart tells what was searched, and which subgroup this is.
    """

    result: Result
    entries: list[Entry]
    left_out: int
    width: int
    is_framed: bool = False

    @property
    def subgroups(self) -> list[Subgroup]:
        return [entry.subgroup for entry in self.entries]

    @property
    def is_share(self) -> bool:
        return self.result.wording.is_share

    @cached_property
    def write(self) -> Callable[[float], str]:
        return writer(self.result, self.subgroups)

    @property
    def number_format(self) -> str:
        largest = max(abs(number) for each in self.subgroups for number in (each.mean, each.baseline))
        if figures.may_be_years(number for each in self.subgroups for number in (each.mean, each.baseline)):
            return "~f"
        return "~%" if self.is_share else ",~f" if 1e-5 < largest < 1e12 else "~e"

    @property
    def everyone(self) -> str:
        return "all searched rows" if self.result.options.get("within") else "all rows"

    @property
    def outcome(self) -> str:
        """What a share counts, such as `fault = yes`."""
        return outcome_text(self.result.target, self.subgroups)

    @property
    def measure(self) -> str:
        return self.result.wording.axis(self.result.target, self.subgroups)

    def parts(self, subgroup: Subgroup) -> list[str]:
        """The description, and the class that it is about."""
        parts = description_parts(subgroup, self.result)
        if self.result.target.kind == "classes" and subgroup.value is not None:
            parts.append(f"→ {value_text(subgroup.value)}")
        return parts

    @property
    def subject(self) -> str:
        """Names the one subgroup of a chart, unless the page around it does."""
        return "" if self.is_framed else " ".join(self.parts(self.subgroups[0])) + "."

    def spread(self, subgroup: Subgroup) -> Spread | None:
        return self.result.aggregates.spread(subgroup.conditions)

    def colour(self, subgroup: Subgroup) -> str:
        if subgroup == self.result.closest_miss or self._is_unsure(subgroup):
            return style.MUTED
        return style.HIGH if subgroup.direction == "high" else style.LOW

    def _is_unsure(self, subgroup: Subgroup) -> bool:
        return (subgroup.p_value or 0) > float(self.result.options.get("alpha") or 0.05)

    def hint(self, subgroup: Subgroup) -> str:
        return sentence(subgroup, self.result)

    def finish(self, chart: style.Chart, title: str, *remarks: str) -> style.Chart:
        """Add the heading, with what a reader must know of the entries."""
        lines = [" ".join(remark for remark in remarks if remark)] if any(remarks) else []
        if self.result.closest_miss in self.subgroups and not self.is_framed:
            lines.insert(0, "Nothing stands out. This is the closest miss, and may well be chance.")
        elif any(map(self._is_unsure, self.subgroups)) and len(self.entries) > 1:
            lines.append("Subgroups in dark grey may well be chance.")
        if (within := self.result.options.get("within")) and not self.is_framed:
            lines.append(f"Searched: the {figures.rows(self.result.population.size)} with {within}.")
        if self.left_out:
            lines.append(
                f"The first {len(self.entries):,} of {len(self.entries) + self.left_out:,} subgroups."
            )
        return style.finish(chart, title, lines, self.width)
