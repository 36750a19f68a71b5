"""A real cluster: two worker processes on the loopback address."""

import gc
import logging
import os
import signal
import socket
import time

import dask
import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest
from distributed import Client, LocalCluster, get_task_stream
from split_tables import assert_same, assert_true_of, visits, write

import standout
from standout import InputError, find_subgroups
from standout.cli import main, scheduler
from standout.rows.batches import sampling, spill
from standout.search import sdmap

TEXTBOOK = {"diverse": False, "alpha": None, "min_size": 1}
SETTINGS = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
# Without a dashboard the scheduler still serves HTTP, by default on a fixed port.
SETTINGS["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def cluster():
    with (
        # On a busy machine, a killed worker takes longer to come back than Dask would wait.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "10 minutes"}),
        LocalCluster(n_workers=2, threads_per_worker=1, **SETTINGS) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def client(cluster):
    cluster.wait_for_workers(2, 60)
    return cluster


def on_both(client, step, call):
    """The call's result, after a check that both workers ran tasks of this step."""
    with get_task_stream(client) as stream:
        result = call()
    assert len({task["worker"] for task in stream.data if f"standout-{step}" in str(task["key"])}) == 2
    return result


def held(client):
    """For each worker, its results, its running tasks and its files of columns."""

    def count(dask_worker):
        from standout.rows.batches import spill

        gc.collect()
        return len(dask_worker.data) + dask_worker.state.executing_count + len(spill._FILES)

    return list(client.run(count).values())


def assert_freed(client):
    deadline = time.monotonic() + 30
    while any(held(client)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert held(client) == [0, 0]


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("ill", {}),
        ("cost", {"k": 1, "weights": "count", "groups": "ward", "within": "age >= 40"}),
        ("ill", {**TEXTBOOK, "method": "sdmap", "bins": 4}),
        ("cost", {**TEXTBOOK, "method": "beam", "bins": 4}),
        (standout.Effect("ill", "treated"), {"k": 1}),
        (standout.Labels("ill", "treated", "dose > 15"), {**TEXTBOOK, "bins": 4, "depth": 1}),
        (standout.Preferences("age", "ward"), {"k": 1}),
    ],
)
def test_workers_give_the_answer_of_the_one_table(client, frame, folder, target, options):
    gc.collect()
    step = "apply" if options.get("diverse", True) else "ask"
    found = on_both(client, step, lambda: find_subgroups(folder, target, client=client, **options))
    assert_same(found, find_subgroups(frame, target, **options))
    assert not spill._FILES  # The caller read nothing.


@pytest.mark.parametrize("kind", ["lazy", "dask", "persisted dask", "csv"])
def test_every_kind_of_source(client, frame, folder, tmp_path, kind):
    source = {
        "lazy": lambda: pl.scan_parquet(folder),
        "dask": lambda: dd.read_parquet(folder),
        "persisted dask": lambda: client.persist(dd.read_parquet(folder)),
        "csv": lambda: write(frame, tmp_path, suffix="csv"),
    }[kind]()
    options = {**TEXTBOOK, "bins": 3, "depth": 2}
    given = None if kind == "persisted dask" else client  # It is searched where it lies.
    found = on_both(client, "change", lambda: find_subgroups(source, "ill", client=given, **options))
    assert_same(found, find_subgroups(frame, "ill", **options))


def test_a_table_larger_than_the_sample(client, tmp_path):
    frame = visits(sampling.MOST_ROWS + 20_000)
    options = {**TEXTBOOK, "k": 2, "depth": 1}
    found = on_both(client, "ask", lambda: find_subgroups(frame, "cost", client=client, **options))
    assert_true_of(found, frame, "cost")
    assert found[0].description == "town = west"


@pytest.mark.parametrize(
    ("suffix", "when", "options"),
    [
        ("parquet", "Counting all rows", {"k": 2}),
        ("csv", "Drawing a sample", {"k": 2}),
        # By now the partitions have a history to lose.
        ("parquet", "Searching", {**TEXTBOOK, "method": "beam"}),
    ],
)
def test_a_killed_worker_changes_nothing(client, frame, tmp_path, sampled, suffix, when, options):
    folder, victims = write(frame, tmp_path, suffix=suffix), list(client.run(os.getpid).values())[:1]

    def progress(stage, _):
        if stage == when and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    found = find_subgroups(folder, "ill", client=client, progress=progress, **options)
    assert not victims
    assert_same(found, find_subgroups(folder, "ill", **options))


def test_an_adaptive_cluster_starts_workers_and_a_lost_one_is_an_error(frame, folder):
    with (
        LocalCluster(
            n_workers=0, threads_per_worker=1, processes=False, protocol="tcp://", **SETTINGS
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        cluster.adapt(minimum=0, maximum=1, interval="50ms", wait_count=1000)
        assert_same(find_subgroups(folder, "ill", client=client), find_subgroups(frame, "ill"))

        def progress(stage, _):
            if stage == "Counting all rows" and client.status == "running":
                client.close()

        with pytest.raises(InputError, match="scheduler was lost"):
            find_subgroups(folder, "ill", client=client, progress=progress)


@pytest.mark.parametrize("when", ["Counting all rows", "Typing columns", "Searching"])
def test_cancelling_frees_the_workers(client, folder, when):
    def progress(stage, _):
        if stage == when:
            assert options == {} or all(held(client))
            raise KeyboardInterrupt

    options = {} if when == "Counting all rows" else TEXTBOOK
    # The traceback stays, as it does in a notebook.
    with pytest.raises(KeyboardInterrupt) as _caught:
        find_subgroups(folder, "ill", client=client, progress=progress, **options)
    assert_freed(client)


def test_a_bad_file_is_named(client, frame, tmp_path):
    file = write(frame, tmp_path) / "part-4.parquet"
    content = file.read_bytes()
    # With its footer whole, only the worker that reads the rows can tell.
    file.write_bytes(content[:4] + bytes(2000) + content[2004:])
    with pytest.raises(InputError, match=r"part-4\.parquet is cut short"):
        find_subgroups(tmp_path, "ill", client=client)
    with pytest.raises(InputError, match="The Dask table cannot be read"):
        find_subgroups(dd.read_parquet(tmp_path), "ill", client=client)
    frame.cast({"age": str}).write_parquet(file)
    with pytest.raises(InputError, match=r"'age' is String in .*part-4\.parquet"):
        find_subgroups(tmp_path, "ill", client=client)
    assert_freed(client)


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("cost", {"method": "bsd", "direction": "both", "bins": 4}),
        ("ill", {"method": "bsd", "weights": "count", "bins": 4}),
        ("cost", {"method": "sdmap", "bins": 5}),
        ("ill", {"method": "sdmap", "depth": 4, "bins": 3, "direction": "both"}),
    ],
)
def test_a_small_tables_branches_are_spread(client, frame, monkeypatch, target, options):
    monkeypatch.setattr(sdmap, "_WORK_FOR_WORKERS", 0)
    monkeypatch.setattr("standout.search.bsd.WORK_ALONE", 0)
    options = {**TEXTBOOK, "k": 60, **options}
    found = on_both(client, "spread", lambda: find_subgroups(frame, target, client=client, **options))
    assert_same(found, find_subgroups(frame, target, **options))
    assert found.exact


def test_a_spread_search_stops_at_its_time_limit_or_when_cancelled(client):
    noise = pl.DataFrame(np.random.default_rng(0).normal(size=(2000, 30)))
    options = {**TEXTBOOK, "method": "bsd", "depth": 8, "bins": 6, "client": client}
    found = find_subgroups(noise, "column_0", time_limit=1, **options)
    assert len(found) == 10
    assert not found.exact

    def progress(*_):
        if all(client.processing().values()):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        find_subgroups(noise, "column_0", progress=progress, **options)
    assert_freed(client)


def test_permutations_are_spread(client, frame):
    def shuffle(**more):
        return standout.swap_randomise(frame, "ill", runs=21, depth=2, bins=3, seed=5, **more)

    assert list(on_both(client, "spread", lambda: shuffle(client=client))) == pytest.approx(list(shuffle()))


@pytest.mark.parametrize(
    ("find", "options"), [(standout.find_itemsets, {}), (standout.find_rules, {"min_support": 40})]
)
def test_baskets_are_spread(client, find, options):
    random = np.random.default_rng(0)
    baskets = [
        [*random.zipf(1.3, 8) % 200, *([201, 202, 203] if random.random() < 0.02 else [])]
        for _ in range(8000)
    ]
    found = on_both(client, "spread", lambda: find(baskets, client=client, **options))
    assert len(found) > 0
    assert found.to_polars().equals(find(baskets, **options).to_polars())


def test_hot_spots_are_scored_on_workers(client, frame, folder):
    options = {"clusters": 3, "parts": 2}
    found = on_both(client, "change", lambda: standout.find_hotspots(folder, "ill", client=client, **options))
    assert_same(found, standout.find_hotspots(frame, "ill", **options))


def test_the_command_takes_a_scheduler(client, folder, capsys):
    arguments = ["subgroups", str(folder), "--target", "ill", "-k", "1", "--missing", "Moon"]
    on_both(client, "apply", lambda: main([*arguments, "--scheduler", client.scheduler.address]))
    shown = capsys.readouterr().out
    main(arguments)
    assert shown == capsys.readouterr().out


def test_a_missing_scheduler_or_a_wrong_client_is_refused(folder, capsys, monkeypatch):
    monkeypatch.setattr(scheduler, "_PATIENCE_SECONDS", 0.3)
    with socket.socket() as silent, pytest.raises(SystemExit, match="2"):
        silent.bind(("127.0.0.1", 0))
        main(
            [
                "subgroups",
                str(folder),
                "--target",
                "ill",
                "--scheduler",
                f"127.0.0.1:{silent.getsockname()[1]}",
            ]
        )
    assert "Cannot reach a Dask scheduler" in capsys.readouterr().err
    with pytest.raises(InputError, match="client must be"):
        find_subgroups(folder, "ill", client="local")


def test_workers_explain_a_change(client, frame, folder):
    call = {"by": "treated", "columns": ["town", "smoker"]}
    found = on_both(client, "apply", lambda: standout.explain_change(folder, "ill", client=client, **call))
    expected = standout.explain_change(frame, "ill", **call)
    assert [each.description for each in found] == ["town = east"]
    assert found.to_polars().rows() == [pytest.approx(row) for row in expected.to_polars().rows()]
