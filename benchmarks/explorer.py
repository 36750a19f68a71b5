"""How fast the explorer answers on a million rows, over HTTP, from a server in a process of its own.

Run `python benchmarks/explorer.py`. An edit or a zoom should take under 200 ms.
"""

import http.client
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import polars as pl

ROWS, NUMBERS, CATEGORIES = 1_000_000, 20, 10
TARGETS = {"share": "failed", "mean": "cost"}


def write_table(path: Path) -> None:
    random = np.random.default_rng(0)
    cells = {f"x{at}": random.normal(size=ROWS).round(3) for at in range(NUMBERS)}
    cells |= {f"c{at}": random.integers(3 + 2 * at, size=ROWS) for at in range(CATEGORIES)}
    planted = (cells["x0"] > 1) & (cells["c0"] == 0)
    cells["failed"] = random.random(ROWS) < 0.05 + 0.1 * planted
    cells["cost"] = random.lognormal(size=ROWS) + planted
    levels = ("v" + pl.col("^c[0-9]+$").cast(pl.String)).name.keep()
    pl.DataFrame(cells).with_columns(levels).write_parquet(path)


def descriptions() -> list[str]:
    """From half of the rows to a few thousand. The first use of each column is among them."""
    return [
        *(f"x{at} >= 0" for at in range(4)),
        *(f"c{at} != v1 and x{at + 4} < 1.5" for at in range(4)),
        *(f"c{at + 4} = v2 and -1 <= x{at + 8} < 1 and x{at + 12} >= 0.5" for at in range(4)),
    ]


class Page:
    def __init__(self, link: str) -> None:
        parts = urlsplit(link)
        self._connection = http.client.HTTPConnection(parts.netloc)
        self._headers = {"authorization": "Bearer " + parts.fragment.removeprefix("token=")}
        self._known = ""

    def ask(self, action: str, **arguments: object) -> dict:
        self._connection.request(
            "POST", f"/api/{action}{self._known}", json.dumps(arguments).encode(), self._headers
        )
        answer = json.load(self._connection.getresponse())
        if "error" in answer:
            raise RuntimeError(answer["error"])
        # Like the page, it is sent the description of the data only once.
        if dataset := (answer.get("state") or {}).get("dataset"):
            self._known = f"?workspace={answer['workspace']}&revision={dataset['revision']}"
        return answer

    def milliseconds(self, action: str, **arguments: object) -> float:
        start = time.perf_counter()
        self.ask(action, **arguments)
        return 1000 * (time.perf_counter() - start)

    def start(self, target: str, **options: object) -> int:
        return self.ask("start", miner="subgroups", values={"target.0": target, **options})["run"]

    def state(self) -> dict:
        return self.ask("sync")["state"]["runs"][-1]

    def edit(self, run: int, where: str) -> float:
        """The page sends the edit, and then asks for its figures."""
        return sum(self.milliseconds(action, run=run, where=where) for action in ("edit", "subgroup"))


def line(label: str, times: list[float]) -> None:
    print(f"| {label} | {statistics.median(times):.0f} | {max(times):.0f} |", flush=True)


def measure(page: Page) -> None:
    print(f"{ROWS:,} rows, {NUMBERS} columns of numbers and {CATEGORIES} of categories.\n")
    print("| request | median ms | slowest ms |\n|---|---:|---:|")
    for kind, target in TARGETS.items():
        run = page.start(target, ignore=[each for each in TARGETS.values() if each != target], depth=2)
        while page.state()["state"] == "running":
            time.sleep(0.1)
        times = {
            action: [page.milliseconds(action, run=run, where=each) for each in descriptions()]
            for action in ("zoom", "rows")
        }
        times["subgroup"] = [page.edit(run, each) for each in descriptions()]
        line(f"edit, {kind}", times["subgroup"])
        line(f"zoom, {kind}", times["zoom"])
        line(
            f"both, as a click asks, {kind}",
            list(map(sum, zip(times["subgroup"], times["zoom"], strict=True))),
        )
        line(f"page of rows, {kind}", times["rows"])

    long = page.start("cost", ignore=["failed"], depth=5, method="bsd")
    while page.state()["stage"] != "Searching" and page.state()["state"] == "running":
        time.sleep(0.1)
    line("progress, during a search", [page.milliseconds("sync") for _ in range(50)])
    for label, action in (("edit", "subgroup"), ("zoom", "zoom")):
        during = [page.milliseconds(action, run=run, where=each) for each in descriptions()]
        line(f"{label}, mean, during a search", during)
    if page.state()["state"] != "running":
        raise RuntimeError("The long search ended before it could be cancelled.")
    page.ask("cancel", run=long)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_table(path := Path(folder, "million.parquet"))
        command = [sys.executable, "-m", "standout", "explore", str(path), "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                measure(Page(server.stdout.readline().strip() or sys.exit("The explorer did not start.")))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
