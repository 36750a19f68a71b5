"""The one owner of all that the user has done. The page keeps only a copy, and knows its version.

A `State` never changes. Each change makes the next under a lock, so no answer mixes two of them. Reading
and searching happen outside the lock, and their outcome is dropped if the user has since moved on.
"""

import contextlib
import itertools
import secrets
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from standout.errors import InputError
from standout.explorer.dataset import DataFile, OpenData
from standout.explorer.form import Form, FormQuestion
from standout.explorer.history import EditHistory
from standout.explorer.miners import page_text
from standout.explorer.saved import SavedWorkspace
from standout.explorer.search import Search, failure_text
from standout.explorer.zoom import Lens

MOST_PINS = 12
_UNDO_STEPS = 20
_LENSES_KEPT = 3


class Pin(NamedTuple):
    run: int
    where: str
    value: str | None


class Removal(NamedTuple):
    """Something that took work away. `what` follows "Undo", and `file` is needed to bring it back."""

    what: str
    undo: Callable[[], object]
    file: DataFile | None = None


class Unread(NamedTuple):
    """A file that could not be read, and may yet be with other options."""

    file: DataFile
    problem: str


class Opening(NamedTuple):
    ticket: int
    name: str


@dataclass(frozen=True)
class State:
    version: int = 1
    dataset: OpenData | None = None
    form: Form = field(default_factory=Form)
    searches: Mapping[int, Search] = field(default_factory=dict)
    histories: Mapping[int, EditHistory] = field(default_factory=dict)
    pins: tuple[Pin, ...] = ()
    dialect: str | None = None
    removals: tuple[Removal, ...] = ()
    # Work in hand: another file that is being opened, and how many readings of this one are waiting.
    opening: Opening | None = None
    readings: int = 0
    unread: Unread | None = None
    # Why the last change of reading was refused, and the column that it was about.
    refusal: tuple[str, str | None] | None = None
    # The part of a saved workspace whose files have not been opened yet.
    awaited: SavedWorkspace | None = None

    @property
    def open_dataset(self) -> OpenData:
        if self.dataset is None:
            raise InputError("Open a file first.")
        return self.dataset

    @property
    def sql_dialect(self) -> str:
        """Until the user chooses one: that of the open database, or standard SQL."""
        return self.dialect or (self.dataset and self.dataset.file.dialect) or "standard"

    def search(self, number: int) -> Search:
        if number not in self.searches:
            raise InputError(f"There is no run {number!r} any more.")
        return self.searches[number]


class Workspace:
    def __init__(self) -> None:
        self.identity = secrets.token_hex(8)
        self.state = State()
        # Hold it to make a change that depends on the state.
        self.lock = threading.RLock()
        self._numbers, self._tickets = itertools.count(1), itertools.count(1)
        self._reader = ThreadPoolExecutor(1, "standout-reader")
        self._lenses = lru_cache(_LENSES_KEPT)(Lens)
        self._building = threading.Lock()

    def change(self, removal: Removal | None = None, **parts: Any) -> None:
        with self.lock:
            if removal:
                parts["removals"] = (*self.state.removals, removal)[-_UNDO_STEPS:]
            self.state = replace(self.state, version=self.state.version + 1, **parts)

    def undo(self) -> None:
        with self.lock:
            if removals := self.state.removals:
                removals[-1].undo()
                self.change(removals=removals[:-1])

    def open_first(self, file: DataFile) -> None:
        """The command's own file. A problem is raised, unless the page can ask which table is meant."""
        try:
            self.change(dataset=OpenData.read(file))
        except InputError as error:
            if file.reading or not any(each.name == "table" for each in file.fields):
                raise
            self.change(unread=Unread(file, file.named(page_text(error))))

    @contextlib.contextmanager
    def opening(self, name: str) -> Iterator[Callable[[DataFile], bool]]:
        """Gives a function that opens a file, unless the user has chosen another since this began."""
        own = Opening(next(self._tickets), name)
        self.change(opening=own)
        try:
            yield lambda file: self._open(file, own)
        finally:
            with self.lock:
                if self.state.opening == own:
                    self.change(opening=None)

    def _open(self, file: DataFile, own: Opening) -> bool:
        dataset, problem = _attempt(lambda: OpenData.read(file), file)
        with self.lock:
            if self.state.opening != own:
                return False
            if dataset is None:
                self.change(unread=Unread(file, problem))
                return False
            removal = self._way_back(f"opening {file.name}", self.state.form)
            self.change(removal, dataset=dataset, form=Form(), unread=None, refusal=None)
            return True

    def read_again(self, what: str, how: Callable[[DataFile], DataFile], column: str | None = None) -> None:
        """Change how the open file is read, after any earlier such change. A mistake costs nothing."""
        path = self.state.open_dataset.file.path

        def read() -> None:
            old = self.state.open_dataset
            if old.file.path != path:
                return
            dataset, problem = _attempt(lambda: old.read_again(how(old.file)), old.file)
            with self.lock:
                if self.state.dataset is old and dataset:
                    self.change(self._way_back(what, None), dataset=dataset)
                elif self.state.dataset is old:
                    self.change(refusal=(problem, column))

        self._queue(read)

    def _way_back(self, what: str, form: Form | None) -> Removal | None:
        """It reads the file again, since a table for each step would take too much memory."""
        if self.state.dataset is None:
            return None
        file = self.state.dataset.file

        def read() -> None:
            dataset, problem = _attempt(lambda: OpenData.read(file), file)
            with self.lock:
                if dataset:
                    self.change(dataset=dataset, form=form or self.state.form)
                else:
                    self.change(unread=Unread(file, problem))

        return Removal(what, lambda: self._queue(read), file)

    def _queue(self, read: Callable[[], None]) -> None:
        def counted() -> None:
            try:
                read()
            finally:
                with self.lock:
                    self.change(readings=self.state.readings - 1)

        with self.lock:
            self.change(readings=self.state.readings + 1, refusal=None)
            self._reader.submit(counted)

    def settled(self) -> State:
        """The state once every change of reading that was asked for so far has been made."""
        return self._reader.submit(lambda: self.state).result()

    def adopt(self, dataset: OpenData, form: Form, what: str) -> None:
        with self.lock:
            self.change(self._way_back(what, self.state.form), dataset=dataset, form=form, refusal=None)

    def add_search(self, dataset: OpenData, question: FormQuestion) -> Search:
        """A run that is listed, and waits for `work`."""
        with self.lock:
            search = Search(next(self._numbers), dataset, question, self.change)
            self.change(searches={**self.state.searches, search.number: search})
            return search

    def work(self, searches: Sequence[Search]) -> None:
        """Run them one after another, on a thread of their own."""

        def in_turn() -> None:
            for search in searches:
                search.work(self._ready)

        threading.Thread(target=in_turn, daemon=True).start()

    def start(self, dataset: OpenData, form: Form) -> Search:
        """Asking again what is still being answered, as a double click does, starts nothing."""
        question = FormQuestion.of(form, dataset)
        with self.lock:
            for search in self.state.searches.values():
                if search.state == "running" and (search.dataset, search.question) == (dataset, question):
                    return search
            search = self.add_search(dataset, question)
        self.work([search])
        return search

    def discard(self, number: int) -> None:
        with self.lock:
            state = self.state
            search = state.search(number)
            search.cancel()
            pins = [pin for pin in state.pins if pin.run == number]

            def undo() -> None:
                searches = dict(sorted({**self.state.searches, number: search}.items()))
                self.change(searches=searches, pins=(*self.state.pins, *pins))

            self.change(
                Removal(f"closing run {number}", undo, search.dataset.file),
                searches={own: each for own, each in state.searches.items() if own != number},
                pins=tuple(pin for pin in state.pins if pin.run != number),
            )

    def pin(self, pin: Pin) -> None:
        with self.lock:
            if pin in self.state.pins:
                return
            self.state.search(pin.run)
            if len(self.state.pins) >= MOST_PINS:
                raise InputError(f"Up to {MOST_PINS} subgroups can be pinned. Unpin one first.")
            self.change(pins=(*self.state.pins, pin))

    def unpin(self, pin: Pin) -> None:
        with self.lock:
            if pin not in self.state.pins:
                return
            at = self.state.pins.index(pin)

            def undo() -> None:
                others = [each for each in self.state.pins if each != pin]
                self.change(pins=(*others[:at], pin, *others[at:]))

            kept = tuple(each for each in self.state.pins if each != pin)
            self.change(Removal(f"unpinning {pin.where or 'all rows'}", undo), pins=kept)

    def remember(self, run: int, history: EditHistory) -> None:
        with self.lock:
            self.change(histories={**self.state.histories, run: history})

    def lens(self, search: Search) -> Lens:
        """Searches of the same rows and target share one."""
        given = search.among("ignore").items()
        options = tuple((name, tuple(value) if isinstance(value, list) else value) for name, value in given)
        with self._building:
            return self._lenses(search.dataset.table, search.target, options)

    def _ready(self, search: Search) -> None:
        """Do now what would slow the first zoom, which will explain any refusal."""
        with contextlib.suppress(InputError):
            self.lens(search)

    def paths(self) -> set[str | Path]:
        """The files that may be read again."""
        state = self.state
        holders = [state.dataset, state.unread, *state.removals]
        holders += [search.dataset for search in state.searches.values()]
        return {each.file.path for each in holders if each and each.file}

    def close(self) -> None:
        self._reader.shutdown(wait=False, cancel_futures=True)
        for search in self.state.searches.values():
            search.cancel()


def _attempt(read: Callable[[], OpenData], file: DataFile) -> tuple[OpenData | None, str]:
    """A dataset, or why there is none. No request may be waiting, so the state has to carry the reason."""
    try:
        return read(), ""
    except InputError as error:
        return None, file.named(page_text(error))
    except Exception as error:
        traceback.print_exc()
        return None, failure_text(error)
