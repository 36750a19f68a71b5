import csv
import random
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

import standout
from explorer.pages import BEST, PATIENCE_MS, search
from explorer.serving import FAULTS, Served
from standout.explorer import dataset


@pytest.fixture
def serve(request):
    """Start explorers, which stop when the test ends."""
    started = []
    tab = request.getfixturevalue("page") if "page" in request.fixturenames else None

    def start(path=None, **options):
        started.append(Served(path, **options))
        return started[-1]

    yield start
    if tab:
        tab.close()  # It may still be asking, and would report a refused connection.
    for each in started:
        each.stop()


@pytest.fixture
def endless(monkeypatch):
    """Make a search of seed 99 report progress until that raises. The event is set when it has stopped."""
    stopped, search = threading.Event(), standout.find_subgroups

    def slow(*arguments, progress, **options):
        try:
            while options.get("seed") == 99 and not stopped.wait(0.01):
                progress("Searching", 0.4)
        except Exception:
            stopped.set()
            raise
        return search(*arguments, progress=progress, **options)

    slow.__wrapped__ = search
    monkeypatch.setattr(standout, "find_subgroups", slow)
    yield stopped
    stopped.set()


@pytest.fixture
def hostile(tmp_path):
    """A table whose names and cells would break a page, a chart, a query or a spreadsheet."""
    chance, path = random.Random(1), tmp_path / "hostile.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["a.b[0]", "</script><img src=x onerror=alert(1)>", 'it\'s "so"', "=y"])
        for _ in range(600):
            cell = chance.choice(["=cmd|' /C calc'!A0", "</script><script>alert(2)</script>", "plain"])
            other, number = chance.choice(["'; DROP TABLE data; --", "<b>x</b>"]), chance.randrange(100)
            hit = chance.random() < (0.9 if cell[0] == "=" and other[0] == "'" else 0.1)
            writer.writerow([cell, other, number, "<i>bad</i>" if hit else "fine"])
    return path


@pytest.fixture
def groceries(tmp_path):
    """A basket on each line, in which bread and jam go together."""
    chance, path = random.Random(2), tmp_path / "groceries.txt"
    items = [f"item{at}" for at in range(60)]
    baskets = [
        {*chance.choices(items, range(1, 61), k=chance.randint(1, 6)), *["bread", "jam"] * (at % 8 == 0)}
        for at in range(800)
    ]
    path.write_text("".join(",".join(sorted(basket)) + "\n" for basket in baskets))
    return path


class HeldReads:
    """Reading a file of the name given to `hold` lasts until `release`."""

    def __init__(self):
        self.name, self.begun, self._free = None, threading.Event(), threading.Event()
        self.release = self._free.set

    def hold(self, name):
        self.name = name

    def wait(self, path):
        if Path(path).name == self.name:
            self.begun.set()
            self._free.wait()


@pytest.fixture
def held_reads(monkeypatch):
    held = HeldReads()

    def read(path, **options):
        held.wait(path)
        return standout.read_table(path, **options)

    monkeypatch.setattr(dataset, "read_table", read)
    yield held
    held.release()


@pytest.fixture
def page(page):
    page.set_default_timeout(PATIENCE_MS)
    return page


@pytest.fixture
def found(page, serve):
    """The page, showing the best subgroup of faults."""
    served = serve(FAULTS)
    page.goto(served.link)
    search(page, "fault")
    expect(page.get_by_label("As text")).to_have_value(BEST)
    return page
