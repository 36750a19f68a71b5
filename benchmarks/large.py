"""Time and memory of the default search on Parquet files, streamed and on a local Dask cluster.

    python benchmarks/large.py [--rows 5 50] [--cluster-rows 50] [--folder DIR]

Rows are in millions, and 50 million take 6 GB of disk and as much again while they are searched. Each
measurement has a process of its own. A worker is one core: one thread, and one for polars.
"""

import argparse
import json
import logging
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

FILE_ROWS = 500_000
WORKERS_PROJECTED, ROWS_PROJECTED = 32, 1e9


def table(seed: int, rows: int = FILE_ROWS) -> pl.DataFrame:
    """19 columns and a target, with four planted subgroups."""
    random = np.random.default_rng(seed)
    columns = {f"sensor_{place}": random.normal(50, 10, rows) for place in range(6)}
    columns |= {f"amount_{place}": random.lognormal(4, 1, rows).round(2) for place in range(3)}
    columns |= {f"count_{place}": random.poisson(3 + 20 * place, rows) for place in range(3)}
    columns |= {"age": random.integers(18, 90, rows), "member": random.random(rows) < 0.3}
    frame = pl.DataFrame(columns).with_columns(
        pl.Series(name, [f"{name} {level}" for level in range(count)]).gather(
            random.integers(count, size=rows)
        )
        for name, count in {"region": 12, "channel": 4, "product": 40, "plan": 3, "agent": 200}.items()
    )
    c = pl.col
    chance = (
        0.05
        + 0.10 * ((c("sensor_0") >= 62) & (c("channel") == "channel 1"))
        + 0.06 * ((c("age") < 30) & (c("amount_0") >= 120) & c("member"))
        + 0.05 * (c("sensor_3").is_between(40, 45) & (c("region") == "region 7"))
        + 0.04 * ((c("product") == "product 3") & (c("count_0") >= 5))
    )
    return frame.with_columns(failed=pl.Series(random.random(rows)) < chance)


def files(folder: Path, millions: float) -> Path:
    """A folder of so many rows. Smaller ones link to the same files."""
    own = folder / f"{millions:g}"
    own.mkdir(exist_ok=True)
    for number in range(round(millions * 1e6 / FILE_ROWS)):
        file = folder / f"part-{number}.parquet"
        if not file.exists():
            table(number).write_parquet(file, compression="snappy")
        if not (own / file.name).exists():
            os.link(file, own / file.name)
    return own


def measure(folder: str, workers: int) -> dict[str, float]:
    import standout

    warm = table(0, 20_000)
    standout.find_subgroups(warm, "failed", method="beam")
    if not workers:
        start = time.perf_counter()
        found = standout.find_subgroups(folder, "failed")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return {"seconds": time.perf_counter() - start, "peak": peak, "found": len(found)}

    from distributed import Client, LocalCluster, get_task_stream

    os.environ["POLARS_MAX_THREADS"] = "1"
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    settings |= {"silence_logs": logging.CRITICAL, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=workers, **settings) as cluster, Client(cluster) as client:
        standout.find_subgroups(warm.lazy(), "failed", method="beam", k=1, client=client)
        stages: dict[str, float] = {}
        with get_task_stream(client) as stream:
            start = time.perf_counter()
            found = standout.find_subgroups(
                folder,
                "failed",
                client=client,
                progress=lambda stage, _: stages.setdefault(stage, time.time()),
            )
            seconds = time.perf_counter() - start
    work = [step for task in stream.data for step in task["startstops"] if step["action"] == "compute"]
    answers = [task for task in stream.data if task["key"].split("-")[1] in ("ask", "answer")]
    late = [task for task in answers if task["startstops"][0]["start"] >= stages["Searching"]]
    return {
        "seconds": seconds,
        "found": len(found),
        "busy": sum(step["stop"] - step["start"] for step in work) / workers,
        "calls": len(answers) / workers,
        "round_calls": len(late) / workers / (len(found) + 1),
        "round_bytes": sum(task["nbytes"] for task in late) / workers / (len(found) + 1),
        "other_bytes": sum(task["nbytes"] for task in answers) - sum(task["nbytes"] for task in late),
    }


def apart(folder: Path, workers: int) -> dict[str, float]:
    command = [sys.executable, __file__, "--measure", str(folder), str(workers)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=float, nargs="*", default=[5, 50], help="millions, streamed")
    parser.add_argument("--cluster-rows", type=float, default=50, help="millions, on workers; 0 for none")
    parser.add_argument("--folder", type=Path, help="keeps the files for the next run")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.measure:
        print(json.dumps(measure(given.measure[0], int(given.measure[1]))))
        return

    with tempfile.TemporaryDirectory() as scratch:
        folder = given.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        print(
            "| rows × 20 | where | seconds | µs a row | peak memory | subgroups |\n|---|---|---|---|---|---|"
        )
        cases = [(rows, 0) for rows in given.rows] + [(given.cluster_rows, n) for n in (1, 2)]
        results = {}
        for millions, workers in (case for case in cases if case[0]):
            own = results[workers] = apart(files(folder, millions), workers)
            where = f"{workers} worker{'s' * (workers > 1)}" if workers else "streamed"
            peak = f"{own['peak'] / 1e9:.2f} GB" if "peak" in own else ""
            times = f"{own['seconds']:.1f} | {own['seconds'] / millions:.2f}"
            print(f"| {millions:g}M | {where} | {times} | {peak} | {own['found']} |", flush=True)
    if given.cluster_rows:
        print(projection(results[1], results[2], given.cluster_rows * 1e6))


def projection(one: dict[str, float], two: dict[str, float], rows: float) -> str:
    """The workers' time grows with their rows. The rest is taken to grow with their number."""
    work = two["busy"] * 2 / rows * ROWS_PROJECTED / WORKERS_PROJECTED
    rest = (two["seconds"] - two["busy"]) * WORKERS_PROJECTED / 2
    return f"""
Two workers are {one["seconds"] / two["seconds"]:.2f}× faster than one.
Each was busy for {two["busy"]:.1f} s, in {two["calls"]:.0f} calls.
In a round a worker answers {two["round_calls"]:.0f} calls with {two["round_bytes"] / 1e6:.1f} MB.
Before the first round, they send {two["other_bytes"] / 1e6:.0f} MB together.
Projection, not a measurement: {ROWS_PROJECTED:,.0f} rows on {WORKERS_PROJECTED} workers take {work:.0f} s
of counting and {rest:.0f} s of waiting."""


if __name__ == "__main__":
    main()
