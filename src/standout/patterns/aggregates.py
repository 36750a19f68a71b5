"""What charts need to know of the rows, beyond each subgroup's own figures."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from standout.errors import InputError
from standout.patterns.conditions import Condition

Description = tuple[Condition, ...]
MOST_SUBGROUPS = 20
FEWEST_ROWS = 10
PERCENTILES = (10, 25, 50, 75, 90)


@dataclass(frozen=True)
class Spread:
    """A numeric target in some rows: their counts in the shared bins, and its `PERCENTILES`.

    `outside` has the percentiles in all the other rows, unless those are too few.
    """

    counts: tuple[int, ...]
    box: tuple[float, ...]
    outside: tuple[float, ...] = ()


@dataclass(frozen=True)
class Aggregates:
    """Figures are found by description, so they stay right when a result is cut short or reordered.

    `shared[i][j]` rows meet both description i and description j. `edges` are those of equal bins, closed
    below, of which the first and last also count whatever lies beyond them. A description of very few
    rows has no spread, since it would give their values away.
    """

    descriptions: tuple[Description, ...] = ()
    shared: tuple[tuple[int, ...], ...] = ()
    edges: tuple[float, ...] = ()
    population: Spread | None = None
    spreads: tuple[Spread | None, ...] = ()

    def __post_init__(self) -> None:
        count = len(self.descriptions)
        bins, box = len(self.edges) - 1, len(PERCENTILES)
        shapes = {(len(s.counts), len(s.box), len(s.outside)) for s in (self.population, *self.spreads) if s}
        if (
            list(map(len, self.shared)) != [count] * count
            or len(self.spreads) != (count if self.population else 0)
            or not shapes <= {(bins, box, box), (bins, box, 0)}
        ):
            raise InputError("The figures for the charts do not fit together.")

    def place(self, description: Description) -> int | None:
        return self.descriptions.index(description) if description in self.descriptions else None

    def spread(self, description: Description) -> Spread | None:
        place = self.place(description)
        return self.spreads[place] if self.spreads and place is not None else None

    def only(self, descriptions: Iterable[Description]) -> Self:
        wanted = set(descriptions)
        kept = [place for place, each in enumerate(self.descriptions) if each in wanted]
        return replace(
            self,
            descriptions=tuple(self.descriptions[place] for place in kept),
            shared=tuple(tuple(self.shared[one][other] for other in kept) for one in kept),
            spreads=tuple(self.spreads[place] for place in kept if self.spreads),
        )
