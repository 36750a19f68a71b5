"""One call's threads, time limit, stop flag and progress."""

import math
import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import cached_property
from numbers import Real
from typing import Protocol, Self, TypeVar

import numpy as np

from standout.errors import InputError, Setting, whole_number
from standout.execution.progress import Progress, ProgressBar, wants_bar

Item = TypeVar("Item")
Shared = TypeVar("Shared")
Result = TypeVar("Result")

MAX_THREADS = 1024
_TICK_SECONDS = 0.05

# glibc gives freed memory back to the system once it is twice the largest block freed so far. Fetching those
# pages again takes longer than searching 50,000 rows, so one large block, never touched, raises that limit.
np.empty(16 << 20, np.uint8)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers(Protocol):
    """Threads on other machines."""

    slots: int

    def spread(
        self,
        function: Callable[[Shared, Item, "Run"], Result],
        shared: Shared,
        items: Iterable[Item],
        tick: Callable[[], None],
    ) -> Generator[tuple[int, Result], None, None]:
        """Each item's position and result, as they finish. An item is drawn only when a thread needs one.

        The function's run has one thread, and ends when the caller's does.
        """


class Run:
    """A context manager that lasts as long as one public call.

    Long kernels run in its pool while the calling thread waits, because Python handles Ctrl-C only
    between bytecodes. They watch `stop[0]` with `peek`, and return early once it is set.
    A `progress` function that raises cancels the call in the same way.
    """

    def __init__(
        self,
        threads: int | None = None,
        time_limit: float | None = None,
        progress: bool | Progress | None = False,
    ) -> None:
        if time_limit is not None and not (isinstance(time_limit, Real) and time_limit > 0):
            raise InputError(
                Setting("time_limit"), f" must be a number of seconds above 0, not {time_limit!r}."
            )
        self.threads = _cores() if threads is None else whole_number("threads", threads, 1, MAX_THREADS)
        self.stop = np.zeros(1, np.int64)
        self.workers: Workers | None = None
        self._deadline = math.inf if time_limit is None else time.monotonic() + time_limit
        self._bar = ProgressBar() if not callable(progress) and wants_bar(progress) else None
        self._progress = progress if callable(progress) else self._bar
        self._latest: tuple[str, float | None] | None = None

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.threads, thread_name_prefix="standout")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop[0] = 1
        if "_pool" in vars(self):
            self._pool.shutdown(wait=False, cancel_futures=True)
        if self._bar:
            self._bar.close()

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def out_of_time(self) -> bool:
        """Whether the time limit has passed. If so, running kernels are told to stop."""
        if time.monotonic() > self._deadline:
            self.stop[0] = 1
        return bool(self.stop[0])

    def report(self, stage: str, done: float | None = None) -> None:
        """Say what is going on and, if it is known, the share of it that is done."""
        self._latest = stage, done
        if self._progress:
            self._progress(stage, done)

    def map(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        *,
        small: bool = False,
        brief: bool = False,
        tick: Callable[[], None] | None = None,
    ) -> list[Result]:
        """Apply a function to each item on the pool, calling `tick` now and then while waiting.

        Work marked `small` would take less time than waking a thread, so it runs on this one.
        Of `brief` work, which is over before anyone would press Ctrl-C, this thread does its part.
        The function must not call `map` itself: it could wait for its own thread.
        """
        if small:
            return [function(item) for item in items]
        if brief:
            return self._joining_in(function, items)
        futures = [self._pool.submit(function, item) for item in items]
        while True:
            done, running = wait(futures, _TICK_SECONDS, FIRST_EXCEPTION)
            results = [future.result() for future in futures if future in done]
            if not running:
                return results
            self.out_of_time()
            if tick:
                tick()
            elif self._latest:
                # Said again, since only a `progress` function that is called can cancel.
                self.report(*self._latest)

    def _joining_in(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        waiting = deque(enumerate(items))
        results: dict[int, Result] = {}

        def work() -> None:
            while True:
                try:
                    place, item = waiting.popleft()
                except IndexError:
                    return
                results[place] = function(item)

        others = [self._pool.submit(work) for _ in range(min(self.threads, len(waiting)) - 1)]
        work()
        for other in others:
            if not other.cancel():
                other.result()
        return [results[place] for place in range(len(results))]
