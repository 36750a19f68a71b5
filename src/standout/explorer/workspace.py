"""All that the server remembers: the open file, the searches and the pins."""

import contextlib
import itertools
import threading
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from standout.errors import InputError
from standout.explorer.dataset import Dataset
from standout.explorer.miners import Miner
from standout.explorer.search import Search
from standout.explorer.targets import ChosenTarget
from standout.explorer.zoom import Lens

_LENSES_KEPT = 3


class Pin(NamedTuple):
    run: int
    where: str
    value: str | None


class Workspace:
    def __init__(self, dataset: Dataset | None = None) -> None:
        self.dataset = dataset
        self.searches: dict[int, Search] = {}
        self.pins: list[Pin] = []
        self._numbers = itertools.count(1)
        self._lenses = lru_cache(_LENSES_KEPT)(Lens)
        self._building = threading.Lock()

    @property
    def open_dataset(self) -> Dataset:
        if self.dataset is None:
            raise InputError("Open a file first.")
        return self.dataset

    def start(
        self, dataset: Dataset, miner: Miner, target: ChosenTarget | None, options: dict[str, Any]
    ) -> Search:
        search = Search(next(self._numbers), dataset, miner, target, miner.changed(options))
        self.searches[search.number] = search
        search.start(self._ready)
        return search

    def search(self, number: int) -> Search:
        if number not in self.searches:
            raise InputError(f"There is no run {number!r} any more.")
        return self.searches[number]

    def discard(self, number: int) -> None:
        self.search(number).cancel()
        del self.searches[number]
        self.pins = [pin for pin in self.pins if pin.run != number]

    def lens(self, search: Search) -> Lens:
        """Searches of the same rows and target share one."""
        options = search.options
        ignored = tuple(options.get("ignore", ()))
        with self._building:
            return self._lenses(
                search.dataset.table, search.target, options.get("within"), options.get("weights"), ignored
            )

    def _ready(self, search: Search) -> None:
        """Do now what would slow the first zoom, which will explain any refusal."""
        with contextlib.suppress(InputError):
            self.lens(search)

    def files(self) -> set[str | Path]:
        """The files that may still be read."""
        running = [search.dataset for search in self.searches.values() if search.state == "running"]
        return {dataset.path for dataset in [self.open_dataset, *running]}

    def close(self) -> None:
        for search in self.searches.values():
            search.cancel()
