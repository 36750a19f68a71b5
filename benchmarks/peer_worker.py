"""Runs inside a peer's own environment: reads one task a line as JSON, and answers with one line."""

import json
import os
import sys
import time
import warnings

import pandas as pd


def vikamine(frame, task):
    import sd4py

    found = sd4py.discover_subgroups(
        frame,
        task["target"],
        task["value"],
        method="bsd",
        qf=task["quality"],
        k=task["k"],
        max_selectors=task["depth"],
    )
    return lambda: [each.get_indices(frame).tolist() for each in found.subgroups[:1]]


def pysubgroup(frame, task):
    import pysubgroup as ps

    exponent = {"ps": 1.0, "bin": 0.5}[task["quality"]]
    if task.get("model") == "AUC":
        label, score = task["columns"]
        target, quality = (
            ps.SoftClassifierTarget(label, score),
            ps.ROCAUCQF(label, subgroup_size_weight=exponent),
        )
    elif task["value"] is None:
        target, quality = ps.NumericTarget(task["target"]), ps.StandardQFNumeric(exponent)
    else:
        target, quality = ps.BinaryTarget(task["target"], task["value"]), ps.StandardQF(exponent)
    ignore = task.get("columns") or [task["target"]]
    space = ps.create_selectors(
        frame, nbins=task.get("bins", 5), ignore=ignore, intervals_only=not task.get("beam")
    )
    limits = [ps.MinSupportConstraint(task["min_size"])] if "min_size" in task else None
    search = ps.SubgroupDiscoveryTask(
        frame, target, space, quality, result_set_size=task["k"], depth=task["depth"], constraints=limits
    )
    method = ps.BeamSearch() if task.get("beam") else ps.Apriori()
    method.use_vectorization = "model" not in task  # Its AUC fails with that.
    found = method.execute(search)
    return lambda: [each[1].covers(frame).nonzero()[0].tolist() for each in found.results]


def cortana(frame, task):
    import pysubdisc

    if "model" in task:
        columns = task["columns"]
        if task["model"] == "doubleBinaryTarget":
            frame = frame.astype(dict.fromkeys(columns, bool))
        search = getattr(pysubdisc, task["model"])(
            frame, *([columns] if "multi" in task["model"] else columns)
        )
    elif task["value"] is None:
        search = pysubdisc.singleNumericTarget(frame, task["target"])
    else:
        search = pysubdisc.singleNominalTarget(frame, task["target"], task["value"])
    search.searchDepth = task["depth"]
    for name, setting in task.get("settings", {}).items():
        setattr(search, name, setting)
    search.run(verbose=False)
    count = min(task["k"], len(search.asDataFrame()))
    return lambda: [search.getSubgroupMembers(i).to_numpy().nonzero()[0].tolist() for i in range(count)]


def main():
    warnings.simplefilter("ignore")
    # The peers print, from Java too, so the answers get a descriptor of their own.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    search = {"vikamine": vikamine, "pysubgroup": pysubgroup, "cortana": cortana}[sys.argv[1]]
    for line in sys.stdin:
        task = json.loads(line)
        frame = pd.read_parquet(task["file"])
        frame = frame.astype({name: object for name in frame if frame[name].dtype.kind not in "if"})
        start = time.perf_counter()
        covers = search(frame, task)
        seconds = time.perf_counter() - start
        print(json.dumps({"seconds": seconds, "covers": covers()}), file=answers, flush=True)


if __name__ == "__main__":
    main()
