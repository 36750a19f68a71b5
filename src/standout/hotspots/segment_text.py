"""A segment, and segments in words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from standout import figures
from standout.hotspots.text import Profiled
from standout.patterns.conditions import Condition
from standout.patterns.described_rows import DescribedRows
from standout.patterns.text import printable
from standout.present.listing import NOTHING, Listing
from standout.table.column import Kind
from standout.table.names import counted
from standout.table.reading import Reading

CHARTS = ("overview", "profiles")


@dataclass(frozen=True)
class ClusterSegment(DescribedRows):
    """A cluster of `size` rows, with a short name and the rule that matches it best.

    The rule holds `rule_size` rows, and `mask` and `to_sql` select those. `precision` is the share of them
    that are in the segment, and `recall` the share of the segment that is among them.
    """

    cluster: int | str
    name: str
    size: int
    conditions: tuple[Condition, ...]
    rule_size: int
    precision: float
    recall: float
    kinds: dict[str, Kind] = field(default_factory=dict, compare=False, metadata={"saved": False})
    reading: Reading = field(default_factory=Reading, compare=False, metadata={"saved": False})

    def __repr__(self) -> str:
        return f"ClusterSegment({self.name!r}, {self.description!r}, size={self.size})"


class Segmented(Profiled, Protocol):
    @property
    def segments(self) -> Sequence[ClusterSegment]: ...
    @property
    def size(self) -> int: ...
    @property
    def stands_out(self) -> bool: ...
    @property
    def notes(self) -> Sequence[str]: ...


def headline(result: Segmented) -> str:
    segments, rows = counted(len(result.segments), "segment"), figures.rows(result.size)
    if result.stands_out:
        return f"{segments} in {rows}, largest first."
    return f"{NOTHING} The {rows} form no natural groups, so any segment is an arbitrary slice of them."


def listing(result: Segmented) -> Listing:
    segments = result.segments
    heading = [
        headline(result),
        '"in segment" is the share of a rule\'s rows that lie in its segment, '
        'and "of segment" the share of the segment that it covers.',
    ]
    columns = {
        "rows": [f"{each.size:,}" for each in segments],
        "of all": [figures.percent(each.size / result.size) for each in segments],
        "in segment": [figures.percent(each.precision) for each in segments],
        "of segment": [figures.percent(each.recall) for each in segments],
    }
    labels = [
        str(each.cluster if isinstance(each.cluster, int) else at) for at, each in enumerate(segments, 1)
    ]
    descriptions = [[f"{each.name}:", *_rule_parts(each)] for each in segments]
    return Listing(
        heading, labels, descriptions, columns, list(map(printable, result.notes)), "segment: rule"
    )


def _rule_parts(segment: ClusterSegment) -> list[str]:
    first, *others = [each.text for each in segment.conditions] if segment.conditions else ["no rule"]
    return [first, *(f"and {text}" for text in others)]


def sentence(segment: ClusterSegment, result: Segmented) -> str:
    share, verdict = figures.percent(segment.size / result.size), "" if result.stands_out else f"{NOTHING} "
    size = f'{verdict}"{segment.name}" has {figures.rows(segment.size)} ({share}).'
    if not segment.conditions:
        return f"{size} No rule tells them from the others."
    covered, inside = figures.percent(segment.recall), figures.percent(segment.precision)
    rule = printable(segment.description)
    return f"{size} The rule {rule} covers {covered} of them, and {inside} of its rows are theirs."
