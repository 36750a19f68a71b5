"""Time and memory of the default search on large data: Parquet files, a local Dask cluster and PostgreSQL.

    python benchmarks/large.py [--rows 5 20 200] [--cluster-rows 20] [--postgres-rows 10] [--folder DIR]

Rows are in millions. The first 20 million are all different, and take 1.3 GB of disk. A larger table links
those files several times, so each row is read and counted anew, though from the system's cache. Each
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

FILE_ROWS, DIFFERENT_FILES = 500_000, 40
WORKERS_PROJECTED, ROWS_PROJECTED = 32, 1e9


def table(seed: int, rows: int = FILE_ROWS) -> pl.DataFrame:
    """19 columns and a target, with five planted subgroups. The last has 1 row in 4,000."""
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
        + 0.25 * ((c("agent") == "agent 7") & (c("sensor_5") >= 66.5))
    )
    return frame.with_columns(failed=pl.Series(random.random(rows)) < chance)


def files(folder: Path, millions: float) -> Path:
    """A folder of so many rows, which links to files that all such folders share."""
    own = folder / f"{millions:g}"
    own.mkdir(exist_ok=True)
    for number in range(round(millions * 1e6 / FILE_ROWS)):
        file, link = folder / f"part-{number % DIFFERENT_FILES}.parquet", own / f"part-{number}.parquet"
        if not file.exists():
            table(number).write_parquet(file, compression="snappy")
        if not link.exists():
            os.link(file, link)
    return own


def timed(call) -> tuple[object, dict[str, float]]:
    start, cpu = time.perf_counter(), time.process_time()
    result = call()
    return result, {"seconds": time.perf_counter() - start, "cpu": time.process_time() - cpu}


def searched(source: object, **options: object) -> dict[str, float]:
    import standout

    standout.find_subgroups(table(0, 20_000), "failed", method="beam")  # Kernels load once a process.
    found, times = timed(lambda: standout.find_subgroups(source, "failed", **options))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return times | {"peak": peak, "found": len(found), "small": "agent 7" in found.to_polars().write_csv()}


def scanned(folder: str) -> dict[str, float]:
    import duckdb

    query = f"SELECT max(COLUMNS(*)) FROM read_parquet('{folder}/*.parquet')"
    return timed(lambda: duckdb.sql(query).fetchall())[1]


def on_workers(folder: str, workers: str) -> dict[str, float]:
    from distributed import Client, LocalCluster, get_task_stream

    import standout

    os.environ["POLARS_MAX_THREADS"] = "1"
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    settings |= {"silence_logs": logging.CRITICAL, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=int(workers), **settings) as cluster, Client(cluster) as client:
        standout.find_subgroups(table(0, 20_000).lazy(), "failed", method="beam", k=1, client=client)
        with get_task_stream(client) as stream:
            figures = searched(folder, client=client)
    work = [step for task in stream.data for step in task["startstops"] if step["action"] == "compute"]
    return figures | {"work": sum(step["stop"] - step["start"] for step in work), "tasks": len(stream.data)}


def in_postgres(url: str) -> dict[str, float]:
    import standout

    return searched(standout.scan_table(url, table="orders"))


def fetched(url: str) -> dict[str, float]:
    """By the fastest driver, in batches that are thrown away."""
    from adbc_driver_postgresql import dbapi

    with dbapi.connect(url) as connection, connection.cursor() as cursor:
        return timed(lambda: sum(map(len, cursor.execute("SELECT * FROM orders").fetch_record_batch())))[1]


def apart(function, *arguments: object) -> dict[str, float]:
    command = [sys.executable, __file__, "--measure", function.__name__, *map(str, arguments)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def show(millions: float, where: str, own: dict[str, float], beside: str = "") -> None:
    cells = [f"{millions:g}M", where, f"{own['seconds']:.1f}", f"{own['seconds'] / millions:.2f}", beside]
    cells += [f"{own['peak'] / 1e9:.2f} GB", f"{own['found']}{'' if own['small'] else ', not the smallest'}"]
    print(f"| {' | '.join(cells)} |", flush=True)


def postgres(folder: Path, millions: float) -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from adbc_driver_postgresql import dbapi
    from servers import postgres_server

    with postgres_server() as server:
        with dbapi.connect(server.url, autocommit=True) as connection, connection.cursor() as cursor:
            for file in sorted(files(folder, millions).iterdir()):
                cursor.adbc_ingest("orders", pl.read_parquet(file).to_arrow(), "create_append")
        server.run("VACUUM ANALYZE orders")
        own, fetch = apart(in_postgres, server.url), apart(fetched, server.url)
    show(millions, "PostgreSQL", own, f"{own['seconds'] / fetch['seconds']:.2f}× fetching the rows")


def projection(one: dict[str, float], two: dict[str, float], rows: float) -> str:
    """The workers' time grows with their rows. The rest is the caller's search of the sample."""
    work, rest = two["work"] / rows, one["seconds"] - one["work"]
    scanning = work * ROWS_PROJECTED / WORKERS_PROJECTED
    return f"""
Two workers are {one["seconds"] / two["seconds"]:.2f}× faster than one.
They took {work * 1e6:.2f} µs a row, in {two["tasks"]} tasks.
Projection, not a measurement: {ROWS_PROJECTED:,.0f} rows on {WORKERS_PROJECTED} workers take {scanning:.0f} s
of scanning, and {rest:.0f} s in the caller."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=float, nargs="*", default=[5, 20], help="millions, on this machine")
    parser.add_argument("--cluster-rows", type=float, default=0, help="millions, on one and two workers")
    parser.add_argument("--postgres-rows", type=float, default=0, help="millions, in a server of its own")
    parser.add_argument("--folder", type=Path, help="keeps the files for the next run")
    parser.add_argument("--measure", nargs="+", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.measure:
        print(json.dumps(globals()[given.measure[0]](*given.measure[1:])))
        return

    with tempfile.TemporaryDirectory() as scratch:
        folder = given.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        print(
            "| rows × 20 | where | seconds | µs a row | beside | peak memory | subgroups |\n"
            + "|---" * 7
            + "|"
        )
        for millions in given.rows:
            own, scan = apart(searched, files(folder, millions)), apart(scanned, files(folder, millions))
            ratios = [own[name] / scan[name] for name in ("seconds", "cpu")]
            show(millions, "Parquet", own, "{:.1f}× a DuckDB scan ({:.1f}× its CPU time)".format(*ratios))
        if given.postgres_rows:
            postgres(folder, given.postgres_rows)
        if millions := given.cluster_rows:
            results = [apart(on_workers, files(folder, millions), workers) for workers in (1, 2)]
            for own, where in zip(results, ("1 worker", "2 workers"), strict=True):
                show(millions, where, own)
            print(projection(*results, millions * 1e6))


if __name__ == "__main__":
    main()
