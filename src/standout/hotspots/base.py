"""What a result with clusters can do, whether or not it has a target."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.execution.run import Run
from standout.hotspots.model import ClusterModel
from standout.hotspots.naming import names
from standout.hotspots.options import HotspotOptions
from standout.hotspots.profile import Trait
from standout.option_table import OptionTable
from standout.patterns.text import value_text
from standout.results.base import MinerResult
from standout.table.column import Column, Kind
from standout.table.frames.export import polars_series
from standout.table.names import distinct_names
from standout.table.read import as_table
from standout.table.reading import Reading

if TYPE_CHECKING:
    import polars as pl


class ClusterResult(MinerResult):
    """Each of the `traits` lists the clusters in the order of `_order`."""

    option_table: ClassVar[type[OptionTable]] = HotspotOptions

    if TYPE_CHECKING:
        traits: tuple[Trait, ...]
        model: ClusterModel
        kinds: dict[str, Kind]
        reading: Reading

    @property
    @abstractmethod
    def _order(self) -> list[int | str]:
        """The clusters' labels."""

    def _check(self) -> None:
        if any(len(trait.inside) != len(self._order) for trait in self.traits):
            raise InputError("The traits do not match the clusters.")
        if {*self.model.columns, *(trait.column for trait in self.traits)} - set(self.kinds):
            raise InputError("A column of the clusters has no kind.")

    @cached_property
    def names(self) -> dict[int | str, str]:
        """A short name for each cluster, by its label."""
        return dict(zip(self._order, names(self.traits, self.kinds, self._order), strict=True))

    def assign(self, new_data: object) -> NDArray[Any]:
        """The cluster of each row of a file or table, which needs the columns that were clustered."""
        table = as_table(new_data, {name: self.kinds[name] for name in self.model.columns}, self.reading)
        with Run() as run:
            return self.model.named(self.model.codes(table.load(self.model.columns, run), run))

    def _arguments(self) -> list[str]:
        # A result does not hold the user's own labels or clusterer, so the code names them.
        is_own = self.options.get("clusters", 0) is None
        return [*super()._arguments(), *["clusters=clusters"] * is_own]

    def _keywords(self) -> dict[str, Any]:
        return {name: value for name, value in super()._keywords().items() if value is not None}

    @property
    def profile(self) -> "pl.DataFrame":
        """A row for each cluster and trait, the most marked first, with the population's figure beside it."""
        import polars as pl

        rows = [
            (
                label,
                trait.column,
                trait.measure,
                None if trait.level is None else value_text(trait.level),
                trait.inside[place],
                trait.overall,
                trait.difference(place),
            )
            for place, label in enumerate(self._order)
            for trait in sorted(self.traits, key=lambda trait: -abs(trait.difference(place)))
        ]
        schema: dict[str, type] = {"cluster": type(self.model.labels[0])}
        schema |= dict.fromkeys(("column", "measure", "level"), str)
        schema |= dict.fromkeys(("inside", "overall", "difference"), float)
        return pl.DataFrame(rows, schema, orient="row")

    @cached_property
    def _by_column(self) -> dict[str, list[Trait]]:
        """The means and the shares of levels."""
        found: dict[str, list[Trait]] = {}
        for trait in self.traits:
            if trait.measure != "missing":
                found.setdefault(trait.column, []).append(trait)
        return found

    def _centres(self, name: str) -> "pl.Series":
        import polars as pl

        traits = self._by_column.get(name, [])
        if traits and traits[0].measure == "mean":
            means = np.array(traits[0].inside, np.float64)
            return polars_series(Column(name, self.kinds[name], means, zone=traits[0].zone))
        levels = []
        for place in range(len(self._order)):
            common = max(traits, key=lambda trait: trait.inside[place] or 0, default=None)
            levels.append(common.level if common and common.inside[place] else None)
        return pl.Series(name, levels)

    def _with_centres(self, columns: Sequence["pl.Series"]) -> "pl.DataFrame":
        """These columns, and then each clustered column's mean or commonest level."""
        import polars as pl

        every = [*columns, *map(self._centres, self.model.columns)]
        return pl.DataFrame(dict(zip(distinct_names([each.name for each in every])[0], every, strict=True)))
