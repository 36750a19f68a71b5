"""Every feature on a small and a large table of mixed types. Of a row's cases, the slowest shows.

    python benchmarks/features.py [--cpu] [WORD ...]

Words choose the rows whose names hold them. Only the commands' figures include start-up.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl

import standout

SIZES = 2_000, 200_000
# Writing a larger workbook would take longer than all the rest.
WORKBOOK_ROWS = 20_000
TIME_LIMIT = 20
LINEAR = "z", "wracc", "lift", "chi2"
OF_A_SHARE = "information-gain", "f1"
Cases = dict[str, Callable[[], object]]


def mixed_table(rows: int) -> pl.DataFrame:
    """Twelve columns to search, and outcomes of each kind that depend on a few of them."""
    random = np.random.default_rng(0)
    age, income, load = random.integers(18, 90, rows), random.lognormal(10, 1, rows), random.normal(size=rows)
    region, member = random.choice(list("NESW"), rows), random.random(rows) < 0.3
    lift = 1.0 * ((age > 60) & (region == "N")) + 0.7 * (member & (load > 0.5))
    dose, treated = random.normal(size=rows), random.random(rows) < 0.5
    amount = random.normal(lift * (1 + dose + treated) + dose / 2)
    exposure = random.uniform(0.5, 2, rows)
    columns = {
        "age": age,
        "income": income.round(2),
        "load": load.round(4),
        "gappy": np.where(random.random(rows) < 0.2, np.nan, random.gamma(2, size=rows).round(3)),
        "visits": random.poisson(2, rows),
        "day": np.datetime64("2022-01-01") + random.integers(0, 900, rows),
        "region": region,
        "plan": random.choice(["basic", "plus", "pro"], rows, p=[0.6, 0.3, 0.1]),
        "product": np.char.add("p", random.integers(0, 12, rows).astype(str)),
        "city": np.char.add("c", (random.zipf(1.5, rows) % 60).astype(str)),
        "member": member,
        "online": random.random(rows) < 0.6,
        "churn": random.random(rows) < 0.1 + 0.3 * lift,
        "amount": amount.round(3),
        "grade": np.array(list("abc"))[np.digitize(amount, [-0.5, 1])],
        "dose": dose.round(3),
        "treated": treated,
        "events": random.poisson(exposure * (1 + lift)),
        "exposure": exposure.round(2),
        "unit": random.integers(0, rows // 5, rows),
        "copies": random.integers(1, 4, rows),
    }
    return pl.DataFrame(columns, nan_to_null=True)


def basket_lines(rows: int) -> list[str]:
    """About eight of 1,000 items each, and in every other basket one of 100 bundles."""
    random = np.random.default_rng(0)
    popularity, bundles = random.gamma(1, size=1000), random.integers(0, 1000, (100, 3)).tolist()
    drawn = random.choice(1000, (rows, 16), p=popularity / popularity.sum()).tolist()
    counts, chosen = random.integers(1, 16, rows), random.integers(0, 200, rows)
    return [
        " ".join(f"i{item}" for item in items[:count] + (bundles[bundle] if bundle < 100 else []))
        for items, count, bundle in zip(drawn, counts, chosen, strict=True)
    ]


class Inputs:
    """Files and results are made when a row first asks for them, before its clock starts."""

    def __init__(self, rows: int, folder: Path) -> None:
        self.frame, self.folder = mixed_table(rows), folder
        self.columns = self.frame.columns[:12]
        self.file, self.found, self.hotspots = map(cache, (self._file, self.search, self.find_hotspots))

    def search(self, target: object = "churn", **options: object) -> standout.Findings:
        return standout.find_subgroups(
            self.frame, target, columns=self.columns, time_limit=TIME_LIMIT, progress=False, **options
        )

    def textbook(self, target: str = "churn", **options: object) -> standout.Findings:
        return self.search(target, diverse=False, alpha=None, **options)

    def find_hotspots(self, **options: object) -> standout.Hotspots:
        return standout.find_hotspots(self.frame, "churn", columns=self.columns, progress=False, **options)

    def _file(self, name: str) -> str:
        path, frame = self.folder / name, self.frame
        match name:
            case "plain.csv":
                frame.write_csv(path)
            case "german.csv":
                text = frame.write_csv(separator=";", decimal_comma=True, date_format="%d.%m.%Y")
                path.write_text("Kunden\n\n" + text, encoding="utf-16")
            case "table.parquet":
                frame.write_parquet(path)
            case "table.xlsx":
                frame.head(WORKBOOK_ROWS).write_excel(path)
            case "table.arff":
                kinds = {c.name: "numeric" if c.dtype.is_numeric() else "string" for c in frame}
                header = "".join(f"@attribute {column} {kind}\n" for column, kind in kinds.items())
                rows = frame.write_csv(include_header=False, null_value="?")
                path.write_text(f"@relation r\n{header}@data\n{rows}")
            case "baskets.txt":
                path.write_text("\n".join(basket_lines(frame.height)))
            case "long.csv":
                lists = pl.DataFrame({"item": basket_lines(frame.height)}).with_row_index("order")
                lists.with_columns(pl.col("item").str.split(" ")).explode("item").write_csv(path)
            case "saved.json":
                self.found().save(path)
        return str(path)


def each(call: Callable[..., object], option: str, *values: object, **fixed: object) -> Cases:
    return {str(value): partial(call, **{option: value}, **fixed) for value in values}


def one(call: Callable[..., object], *arguments: object, **options: object) -> Cases:
    return {"": partial(call, *arguments, **options)}


def features(data: Inputs) -> Iterator[tuple[str, Callable[[], Cases]]]:
    frame, file, search, textbook, found = data.frame, data.file, data.search, data.textbook, data.found
    read, out = standout.read_table, data.folder / "out"
    yield "read CSV", lambda: one(read, file("plain.csv"))
    yield "read CSV: UTF-16, title, decimal commas", lambda: one(read, file("german.csv"))
    yield "read Parquet", lambda: one(read, file("table.parquet"))
    yield f"read xlsx (at most {WORKBOOK_ROWS:,} rows)", lambda: one(read, file("table.xlsx"))
    yield "read ARFF", lambda: one(read, file("table.arff"))

    models = [
        standout.Correlation("dose", "amount"),
        standout.Regression("dose", "amount"),
        standout.Effect("amount", "treated"),
        standout.Rate("events", "exposure"),
        standout.AUC("churn", "amount"),
        standout.Distribution("amount"),
        standout.Means("amount", "dose"),
    ]
    targets = {"share": "churn", "mean": "amount", "classes": "grade"}
    for name, target in (targets | {type(model).__name__: model for model in models}).items():
        yield f"target: {name}", partial(one, search, target)

    for name, call in (("default", search), ("top k", textbook)):
        qualities = partial(each, call, "quality")
        yield f"{name}: z, wracc, lift, chi2", partial(qualities, *LINEAR)
        yield f"{name}: qualities of a share", partial(qualities, *OF_A_SHARE)
        yield (
            f"{name}: t, mann-whitney",
            partial(qualities, "t", "mann-whitney", target="amount"),
        )
        yield f"{name}: median, ga-z", partial(qualities, "median", "ga-z", target="amount")
        yield f"{name}: own function", partial(one, call, quality=lambda n, tp, rows, all_tp: 4 * tp - n)
    yield "top k, 8 bins: bsd, sdmap, beam", lambda: each(textbook, "method", "bsd", "sdmap", "beam", bins=8)
    filters = partial(each, textbook, "filters", bins=8)
    yield "filters that compare", partial(filters, "relevancy", "sig-improve-set", "min-improve-global")
    yield (
        "filters that choose",
        partial(filters, "relfilter", "weighted-covering", "pattern-team", "roc-hull"),
    )
    yield "sets of values", lambda: one(search, nominal="sets")
    yield "cuts: width, entropy", lambda: each(search, "cuts", "width", "entropy", bins=8)
    yield "both directions, depth 5", lambda: one(search, direction="both", depth=5)
    yield "weights", lambda: one(search, weights="copies")
    yield "groups", lambda: one(search, groups="unit")
    yield "adjust_for", lambda: one(search, adjust_for=["dose", "treated"])
    yield (
        "swap_randomise, 20 runs",
        lambda: one(standout.swap_randomise, frame, "churn", columns=data.columns, runs=20, progress=False),
    )

    yield "hot spots: tree, search", lambda: each(data.find_hotspots, "describe", "tree", "search")
    yield "hot spots: clusters='auto'", lambda: one(data.find_hotspots, clusters="auto")
    yield "hot spots: assign", lambda: one(data.hotspots().assign, frame)
    baskets = cache(lambda: standout.read_baskets(file("baskets.txt")))
    yield "baskets: read a file", lambda: one(standout.read_baskets, file("baskets.txt"))
    yield "baskets: read a long table", lambda: one(standout.read_baskets, file("long.csv"), "order", "item")
    yield "baskets: fit, trim='auto'", lambda: one(standout.fit_nb, baskets(), trim="auto")
    yield "baskets: itemsets", lambda: one(standout.find_itemsets, baskets(), progress=False)
    yield "baskets: rules", lambda: one(standout.find_rules, baskets(), progress=False)
    yield (
        "baskets: min_support",
        lambda: one(standout.find_rules, baskets(), min_support=0.002, progress=False),
    )

    yield "mask", lambda: one(found()[0].mask, frame)
    yield (
        "score_subgroup",
        lambda: one(standout.score_subgroup, frame, "churn", where="age > 60 and plan = pro"),
    )
    yield "evaluate by month", lambda: one(found().evaluate, frame, by="day")
    yield "save and load", lambda: one(lambda result: (result.save(out), standout.load(out)), found())
    yield "charts", lambda: each(lambda kind: found().plot(kind).to_dict(), "kind", *found().plot_kinds())
    yield "report", lambda: one(found().report, out)

    def command(*arguments: str) -> Cases:
        return one(
            subprocess.run, [sys.executable, "-m", "standout", *arguments], check=True, capture_output=True
        )

    table = "--target", "churn", "--columns", ",".join(data.columns)
    for name in ("subgroups", "hotspots"):
        yield f"command: {name}", lambda name=name: command(name, file("plain.csv"), *table)
    for name in ("nb-fit", "itemsets", "rules"):
        yield f"command: {name}", lambda name=name: command(name, file("baskets.txt"))
    yield "command: apply", lambda: command("apply", file("saved.json"), file("plain.csv"), "-o", str(out))


def cpu_time() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def slowest(cases: Cases, clock: Callable[[], float]) -> str:
    seconds = {}
    for name, call in cases.items():
        start = clock()
        call()
        seconds[name] = clock() - start
    name = max(seconds, key=seconds.__getitem__)
    return f"{seconds[name]:.3f} s" + (f" ({name})" if name else "")


def main(arguments: list[str]) -> None:
    clock = cpu_time if "--cpu" in arguments else time.perf_counter
    words = [word for word in arguments if word != "--cpu"]
    print(f"| feature | {SIZES[0]:,} rows | {SIZES[1]:,} rows |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        inputs = Inputs(SIZES[0], Path(first)), Inputs(SIZES[1], Path(second))
        for (name, small), (_, large) in zip(*map(features, inputs), strict=True):
            if not words or any(word in name for word in words):
                if not name.startswith("top k:"):  # The default's rows have done it for these.
                    next(iter(small().values()))()  # Loads libraries and kernels.
                print(f"| {name} | {slowest(small(), clock)} | {slowest(large(), clock)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
