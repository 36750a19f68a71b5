"""Where the batches of a call live. This store is for one machine, and `cluster` has the other."""

import operator
import uuid
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import chain
from typing import Any, TypeVar

from standout.execution.run import Run
from standout.rows.batches.batch import Batch
from standout.rows.batches.pieces import Piece
from standout.rows.batches.spill import Spill
from standout.table.from_frames import lazy_errors

Result = TypeVar("Result")
Read = Callable[[int, Piece], list[Batch]]

_ITEMS_A_THREAD = 8


class Store:
    """Items in the order of their rows: first batches, and later the partitions made from them."""

    def __init__(self, run: Run) -> None:
        self.run, self.slots = run, run.threads
        self.call = uuid.uuid4().hex
        self._items: list[Any] = []
        self._spill = Spill(self.call)

    def fill(self, pieces: Sequence[Any], read: Read, delayed: bool) -> None:
        done: list[int] = []

        def one(number: int) -> list[Batch]:
            batches = read(number, pieces[number])
            done.append(number)
            return batches

        def tick() -> None:
            self.run.report("Reading", len(done) / len(pieces))

        tick()
        if delayed:
            import dask

            tasks = [dask.delayed(read)(number, piece) for number, piece in enumerate(pieces)]
            with lazy_errors("Dask table"):
                lists = dask.compute(*tasks, scheduler="threads", num_workers=self.slots)
        else:
            # A database's one piece stays on this thread, as its connection may serve no other.
            lists = self.run.map(one, range(len(pieces)), small=len(pieces) == 1, tick=tick)
        self._items = list(chain.from_iterable(lists))

    def fold(
        self,
        function: Callable[[Any], Result],
        merge: Callable[[Result, Result], Result],
        changes: bool = True,
    ) -> Result:
        """Merge a function's results in order. Say so if it `changes` no item: a cluster is then faster."""
        # A few at a time, as the results of all the items might not fit in memory.
        step = self.slots * _ITEMS_A_THREAD
        waves = (self._items[start : start + step] for start in range(0, len(self._items), step))
        return reduce(merge, chain.from_iterable(self.run.map(function, wave) for wave in waves))

    def each(self, function: Callable[[Any], Result], changes: bool = True) -> list[Result]:
        return self.fold(partial(_listed, function), operator.iadd, changes)

    def become(self, function: Callable[[Any], Any]) -> None:
        """Put the function's result in place of each item, and drop those for which it is None."""
        self._items = [item for item in self.run.map(function, self._items) if item is not None]

    def close(self) -> None:
        # A traceback may keep batches alive for long, and a thread may still be reading a file.
        self._items = []
        self._spill.close()


def _listed(function: Callable[[Any], Result], item: Any) -> list[Result]:
    return [function(item)]
