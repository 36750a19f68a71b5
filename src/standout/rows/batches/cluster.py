"""Batches on Dask workers, and small jobs spread over them.

Each worker thread has one shard of the batches, so a call costs a task for each thread however many files
there are. A call that changes a shard is a task whose result is the shard. Its history is therefore a
chain of tasks from the files onward, which Dask runs again by itself if a worker dies.
"""

import time
import uuid
import warnings
import weakref
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain, islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

import numpy as np

from standout.errors import InputError
from standout.execution.run import Run
from standout.rows.batches.batch import Batch
from standout.rows.batches.store import Read, Store
from standout.table.from_frames import lazy_errors

Result = TypeVar("Result")
Shared = TypeVar("Shared")
Item = TypeVar("Item")

_PATIENCE_SECONDS = 15
_TICK_SECONDS = 0.1
_SCHEDULER_LOST = "The Dask scheduler was lost, or it cancelled the work. There is no result."


class Cluster:
    """The threads of a client's workers, and the futures that one call keeps on them."""

    def __init__(self, client: Any, run: Run) -> None:
        if not all(hasattr(client, name) for name in ("submit", "nthreads", "wait_for_workers")):
            raise InputError(f"client must be a dask.distributed.Client, not {type(client).__name__}.")
        if client.status != "running" or client.asynchronous:
            raise InputError("client must be open, and not asynchronous.")
        self.client, self._run = client, weakref.proxy(run)
        self.slots = len(self.homes())

    def homes(self) -> list[str]:
        """The worker of each thread that there is now. Workers may come and go."""
        threads = self.client.nthreads() or self._first_workers()
        return [worker for worker, count in threads.items() for _ in range(count)]

    def _first_workers(self) -> dict[str, int]:
        """An adaptive cluster starts workers only for a task. Those that it has asked for are waited for."""
        task, deadline = self.submit(_opened, _Sealed(None)), time.monotonic() + _PATIENCE_SECONDS
        try:
            while not (threads := self.client.nthreads()):
                is_hopeless = time.monotonic() > deadline and not getattr(self.client.cluster, "plan", None)
                if is_hopeless or self._run.out_of_time():
                    raise InputError("The Dask cluster has no workers.")
                self._run.report("Waiting for workers")
                time.sleep(_TICK_SECONDS)
            return dict(threads)
        finally:
            task.cancel()

    def map(self, stage: str, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Each item's result, in order. Any worker may take any item, and another does if that one dies."""
        held = self.submit(_opened, _Sealed(function))
        futures = [self.submit(_apply, held, _Sealed(item), priority=-at) for at, item in enumerate(items)]
        futures.reverse()
        try:
            while futures:
                self._run.report(stage, 1 - len(futures) / len(items))
                # A time limit on `result` could fire while the result is on its way.
                if not futures[-1].done():
                    time.sleep(_TICK_SECONDS / 5)
                    continue
                with _lost_work():
                    result = futures.pop().result()
                yield result
        finally:
            _cancel(self.client, [held, *futures])

    def submit(
        self, function: Callable[..., Any], *arguments: Any, home: str | None = None, priority: int = 0
    ) -> Any:
        """Arguments travel in the task. Dask could not restore scattered data that a dead worker held."""
        if self.client.status != "running":
            raise InputError(_SCHEDULER_LOST)
        key = f"standout-{function.__name__.strip('_')}-{uuid.uuid4().hex}"
        wish = {"workers": [home], "allow_other_workers": True} if home else {}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(function, *arguments, key=key, priority=priority, **wish)

    def spread(
        self,
        function: Callable[[Shared, Item, Run], Result],
        shared: Shared,
        items: Iterable[Item],
        tick: Callable[[], None],
    ) -> Generator[tuple[int, Result], None, None]:
        held, numbered = self.submit(_opened, _Sealed(shared)), enumerate(items)
        idle = self.homes()
        running: dict[Any, tuple[int, str]] = {}
        finished: SimpleQueue[Any] = SimpleQueue()
        try:
            while True:
                # Left to itself, Dask would run them all where the shared data is.
                for number, item in islice(numbered, len(idle)):
                    call, home = _Sealed((function, item, self._run.seconds_left)), idle.pop()
                    future = self.submit(_spread, call, held, home=home)
                    running[future] = number, home
                    future.add_done_callback(finished.put)
                if not running:
                    return
                tick()
                try:
                    future = finished.get(timeout=_TICK_SECONDS)
                except Empty:
                    continue
                number, home = running.pop(future)
                idle.append(home)
                with _lost_work():
                    result = future.result()
                yield number, result
        finally:
            _cancel(self.client, [held, *running])


@contextmanager
def _lost_work() -> Iterator[None]:
    """Dask repeats the work of a worker that dies. This is for when it gives up."""
    from distributed import KilledWorker

    try:
        yield
    except KilledWorker:
        raise InputError(
            "Dask's workers died several times on the same rows. They may have too little memory."
        ) from None
    except CancelledError:
        raise InputError(_SCHEDULER_LOST) from None


def _cancel(client: Any, futures: list[Any]) -> None:
    if client.status == "running":
        client.cancel(futures)


@dataclass
class _Sealed:
    """Dask would look through lists and tuples for tasks."""

    content: Any


@dataclass
class _Shard:
    items: list[Any]
    answer: list[Any] = field(default_factory=list)

    def __sizeof__(self) -> int:
        """What Dask weighs before it moves a task, or spills."""
        fields = [field for item in self.items for field in vars(item).values()]
        held = chain.from_iterable(each.values() if isinstance(each, dict) else [each] for each in fields)
        return sum({id(each): each.nbytes for each in held if isinstance(each, np.ndarray)}.values())


class ClusterStore(Store):
    def __init__(self, run: Run, cluster: Cluster) -> None:
        self.run, self.slots, self._cluster = run, cluster.slots, cluster
        self.call = uuid.uuid4().hex
        self._shards: list[Any] = []
        self._homes: list[str] = []

    def fill(self, pieces: Sequence[Any], read: Read, delayed: bool) -> None:
        from distributed import as_completed

        cluster, client, homes = self._cluster, self._cluster.client, self._cluster.homes()
        if delayed:
            import dask

            lists = client.compute([dask.delayed(read)(*numbered) for numbered in enumerate(pieces)])
        else:
            lists = [
                cluster.submit(
                    _read, _Sealed((read, number, piece)), home=homes[number * len(homes) // len(pieces)]
                )
                for number, piece in enumerate(pieces)
            ]
        heights = [cluster.submit(_heights, each, priority=1) for each in lists]
        self._shards = [*lists, *heights]
        for done, future in enumerate(as_completed(heights, loop=client.loop)):
            self.run.report("Reading", done / len(lists))
            with lazy_errors("Dask table") if delayed else nullcontext(), _lost_work():
                future.result()

        # Each thread gets a run of batches with an equal share of the rows. Most are on its worker already.
        own, homes = client.gather(heights), cluster.homes()
        rows = np.concatenate(own)
        slots = iter(((rows.cumsum() - rows / 2) * len(homes) // (rows.sum() + 1)).astype(int).tolist())
        parts: dict[int, list[Any]] = {}
        for batches, its_heights in zip(lists, own, strict=True):
            wanted = np.array(list(islice(slots, len(its_heights))))
            for slot in dict.fromkeys(wanted.tolist()):
                part = batches if (wanted == slot).all() else cluster.submit(_pick, batches, wanted == slot)
                parts.setdefault(slot, []).append(part)
        # A worker with two tasks at once could lose one to an idle worker, and with it the whole shard.
        list(as_completed(chain.from_iterable(parts.values()), loop=client.loop))
        self._homes = [homes[slot] for slot in parts]
        self._shards = [cluster.submit(_shard, *own, home=homes[slot]) for slot, own in parts.items()]

    def fold(
        self,
        function: Callable[[Any], Result],
        merge: Callable[[Result, Result], Result],
        changes: bool = True,
    ) -> Result:
        call = _Sealed((function, merge))
        if changes:
            self._shards = self._on_shards(_change, call)
            answers = self._on_shards(_answer)
        else:
            answers = self._on_shards(_ask, call)
        try:
            with _lost_work():
                return reduce(merge, chain.from_iterable(self._cluster.client.gather(answers)))  # type: ignore[no-any-return]
        except BaseException:
            self._shards += answers
            raise

    def become(self, function: Callable[[Any], Any]) -> None:
        self._shards = self._on_shards(_become, _Sealed(function))

    def close(self) -> None:
        # A traceback may keep the futures alive for long, so they are not left to be collected.
        shards, self._shards = self._shards, []
        _cancel(self._cluster.client, shards)

    def _on_shards(self, task: Callable[..., Any], *arguments: _Sealed) -> list[Any]:
        placed = zip(self._shards, self._homes, strict=True)
        return [self._cluster.submit(task, shard, *arguments, home=home) for shard, home in placed]


def _opened(sealed: _Sealed) -> Any:
    return sealed.content


def _apply(function: Callable[[Any], Any], item: _Sealed) -> Any:
    return function(item.content)


def _spread(call: _Sealed, shared: Any) -> Any:
    from distributed import get_worker

    function, item, seconds = call.content
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def watch(*_: object) -> None:
        # Dask cannot interrupt a task. It only drops the result.
        if task.state == "cancelled":
            raise CancelledError

    with Run(1, max(seconds, 1e-9), watch) as run:
        return function(shared, item, run)


def _read(call: _Sealed) -> Any:
    read, number, piece = call.content
    return read(number, piece)


def _heights(batches: list[Batch]) -> list[int]:
    return [batch.outline.height for batch in batches]


def _pick(batches: list[Batch], wanted: Sequence[bool]) -> list[Batch]:
    return [batch for batch, own in zip(batches, wanted, strict=True) if own]


def _shard(*lists: list[Batch]) -> _Shard:
    return _Shard(list(chain.from_iterable(lists)))


def _ask(shard: _Shard, call: _Sealed) -> list[Any]:
    function, merge = call.content
    return [reduce(merge, map(function, shard.items))] if shard.items else []


def _change(shard: _Shard, call: _Sealed) -> _Shard:
    return _Shard(shard.items, _ask(shard, call))


def _answer(shard: _Shard) -> list[Any]:
    return shard.answer


def _become(shard: _Shard, function: _Sealed) -> _Shard:
    return _Shard([item for item in map(function.content, shard.items) if item is not None])
