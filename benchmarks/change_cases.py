"""Cases with a known answer for `explain_change`: generated here, or read from the public benchmarks."""

import json
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

import standout

PUBLIC = Path(__file__).parents[2] / "shared" / "data" / "changes"
LEVELS = {"channel": 3, "device": 4, "region": 6, "product": 10}


class Case(NamedTuple):
    """`causes` has each true segment's values by column, and `kind` is "mix" or "rate" where known."""

    frame: pl.DataFrame
    call: dict
    causes: list[dict]
    kind: str | None = None

    def explain(self, **options: object) -> standout.Change:
        return standout.explain_change(self.frame, **self.call | options)


def values(segment: standout.Segment) -> dict:
    return {each.column: str(getattr(each, "value", each.text)) for each in segment.conditions}


def public(name: str) -> Iterator[Case]:
    """The cases of S, L, B0 or RS. The depth is each set's deepest cause, and RS asks for one answer."""
    causes = json.loads((PUBLIC / "truth.json").read_text())[name]["causes"]
    for (number,), frame in pl.read_parquet(PUBLIC / f"{name}.parquet").group_by("case", maintain_order=True):
        if name == "RS":
            call = {"target": standout.Rate("stalling", "viewers"), "by": "period"}
        else:
            depth = {"S": 5, "L": 4, "B0": 3}[name]
            call = {"target": "real", "baseline": "predict", "measure": "total", "depth": depth, "k": 10}
        yield Case(frame.drop("case"), call, causes[number])


def _labelled(codes: dict[str, np.ndarray], **others: np.ndarray) -> pl.DataFrame:
    labels = {
        name: pl.Series([f"{name[0]}{code}" for code in range(own.max() + 1)])[own]
        for name, own in codes.items()
    }
    return pl.DataFrame(labels | others)


def _cube(levels: dict[str, int]) -> dict[str, np.ndarray]:
    return dict(zip(levels, np.array(list(product(*map(range, levels.values())))).T, strict=True))


def _cause(random: np.random.Generator, codes: dict, length: int) -> tuple[dict, np.ndarray]:
    """The values of a random row in some columns, and the rows that share them."""
    names, row = (
        random.choice(list(codes), length, replace=False),
        random.integers(len(next(iter(codes.values())))),
    )
    inside = np.all([codes[name] == codes[name][row] for name in names], axis=0)
    return {str(name): f"{name[0]}{codes[name][row]}" for name in names}, inside


def _shares(random: np.random.Generator, codes: dict) -> np.ndarray:
    """Uneven shares for a cube's cells, with columns that go together."""
    first, second, *_ = codes.values()
    logs = random.normal(0, 0.3, (first.max() + 1, second.max() + 1))[first, second] + _effects(
        random, codes, 0.4
    )
    return np.exp(logs) / np.exp(logs).sum()


def _effects(random: np.random.Generator, codes: dict, spread: float) -> np.ndarray:
    return sum(random.normal(0, spread, own.max() + 1)[own] for own in codes.values())


def events(
    seed: int,
    measure: str = "mean",
    *,
    rows: tuple[int, int] = (8000, 8000),
    value: str = "normal",
    shift: float = 0.0,
    ratio: float = 1.0,
    bursts: float = 0.0,
    customers: int = 0,
    daily: float | None = None,
    plant: str | None = None,
    levels: dict[str, int] = LEVELS,
) -> Case:
    """Orders on two sides. `bursts` is the noise of a cell's volume, and `daily` of a region's day."""
    random, cube = np.random.default_rng(seed), _cube(levels)
    shares, means = _shares(random, cube), 50 * np.exp(_effects(random, cube, 0.2))
    cause, inside = (
        _cause(random, cube, int(random.integers(1, 3))) if plant else ({}, np.zeros(len(shares), bool))
    )
    while plant and not 0.03 < shares[inside].sum() < 0.35:
        cause, inside = _cause(random, cube, int(random.integers(1, 3)))
    if plant == "mix":
        means[inside] *= 2
    factor = random.choice([0.5, 1.8]) if plant != "rate" else random.choice([0.75, 1.3])
    homes = random.choice(len(shares), customers, p=shares)
    habits, tastes = random.gamma(1, size=customers), np.exp(random.normal(-0.125, 0.5, customers))
    parts = []
    for side, size in enumerate(rows):
        wanted = shares * np.where(inside & (side == 1) & (plant != "rate"), factor, 1)
        wanted = wanted * random.gamma(bursts**-2, bursts**2, len(shares)) if bursts else wanted
        cell, extra = np.arange(len(shares)).repeat(random.poisson(size * wanted)), {}
        level = np.ones(len(cell))
        if customers:
            # Some customers are there on both sides, and each has its own habit in each.
            eager = habits * random.gamma(2, 0.5, customers) * (wanted / shares)[homes]
            who = np.arange(customers).repeat(random.poisson(size * eager / habits.sum()))
            cell, level, extra = (
                homes[who],
                tastes[who],
                {"customer": pl.Series(who).cast(str).str.pad_start(7, "c")},
            )
        if daily is not None:
            day = random.integers(28 + 3 * side, size=len(cell))
            level = level * np.exp(random.normal(0, daily, (31, levels["region"])))[day, cube["region"][cell]]
            extra["side"] = np.datetime64(f"2023-0{2 + side}-01") + day
        level = level * means[cell] * np.where(inside[cell] & (side == 1) & (plant == "rate"), factor, 1)
        level = level * ratio + shift if side else level
        drawn = {
            "normal": lambda level=level: level + random.normal(0, 15, len(level)),
            "skewed": lambda level=level: level * random.lognormal(-0.125, 0.5, len(level)),
            "heavy": lambda level=level: level * random.lognormal(-2, 2, len(level)),
            "pareto": lambda level=level: level * random.pareto(1.5, len(level)),
            "share": lambda level=level: random.random(len(level)) < level / 1000,
        }[value]()
        codes = {name: own[cell] for name, own in cube.items()}
        extra = {"side": np.full(len(cell), side), "age": random.integers(18, 80, len(cell))} | extra
        parts.append(_labelled(codes, y=drawn, **extra))
    call = {"target": None if measure == "count" else "y", "by": "side", "measure": measure, "ignore": ["y"]}
    call |= {"groups": "customer"} if customers else {}
    return Case(
        pl.concat(parts), call, [cause] * bool(plant), plant and ("rate" if plant == "rate" else "mix")
    )


def cells(
    seed: int,
    form: str = "by",
    *,
    size: float = 50,
    growth: float = 1.0,
    bursts: float = 0.0,
    tail: float = 0.0,
    plant: bool = False,
    levels: dict[str, int] = LEVELS,
) -> Case:
    """Added-up cells of `size` events on average, or of their revenue with a log-normal `tail`.

    `form` is "by", "plan" for two draws side by side, "exact plan", or "rate" for events over visits.
    """
    random, cube = np.random.default_rng(seed), _cube(levels)
    shares = _shares(random, cube)
    means = np.outer([1, growth], size * len(shares) * shares)
    cause, inside = (
        _cause(random, cube, int(random.integers(1, min(len(levels), 3)))) if plant else ({}, None)
    )
    if plant:
        means[1, inside] *= random.choice([0.5, 1.8])
    visits = random.poisson(means[0] * 20 * np.exp(_effects(random, cube, 0.3)), means.shape)
    drawn = random.poisson(means * random.gamma(bursts**-2, bursts**2, means.shape) if bursts else means)
    if tail:
        owners = np.arange(drawn.size).repeat(drawn.ravel())
        drawn = np.bincount(owners, random.lognormal(3, tail, len(owners)), drawn.size).reshape(drawn.shape)
    if form.endswith("plan"):
        frame = _labelled(cube, plan=means[0] if form == "exact plan" else drawn[0], y=drawn[1])
        return Case(frame, {"target": "y", "baseline": "plan", "measure": "total"}, [cause] * plant)
    frame = pl.concat(
        _labelled(cube, y=drawn[side], visits=visits[side], side=np.full(len(shares), side))
        for side in (0, 1)
    )
    if form == "rate":
        return Case(frame, {"target": standout.Rate("y", "visits"), "by": "side"}, [cause] * plant, "rate")
    return Case(
        frame.filter(pl.col("y") > 0), {"target": "y", "by": "side", "measure": "total"}, [cause] * plant
    )


def wild_plan(seed: int) -> Case:
    """Cells that miss their plan by Student's t with three degrees of freedom, so a few miss it by far."""
    random, cube = np.random.default_rng(seed), _cube(LEVELS)
    plan = random.lognormal(3, 1.2, len(cube["region"]))
    frame = _labelled(cube, plan=plan, y=plan * (1 + 0.05 * random.standard_t(3, len(plan))))
    return Case(frame, {"target": "y", "baseline": "plan", "measure": "total", "depth": 4}, [])


def forecasts(
    seed: int, levels: dict[str, int], most_noise: float, lengths: tuple[int, ...], least_drop: float
) -> Case:
    """Cells of very unequal size, some empty, beside a noisy forecast. Up to nine causes each lose a share.

    They come in families that name the same columns, and no two families have a value in common.
    """
    random, cube = np.random.default_rng(seed), _cube(levels)
    count, noise = len(next(iter(cube.values()))), random.uniform(0, most_noise)
    plan = 100 * random.weibull(random.uniform(0.5, 1), count) * (random.random(count) > random.random() / 4)
    pair = random.permuted([plan, plan * np.maximum(random.normal(1, noise, count), 0)], axis=0)
    causes, side = [], random.integers(2)
    is_free = {name: np.ones(count, bool) for name, count in levels.items()}
    for _ in range(random.integers(1, 4)):
        names = random.choice(list(cube), random.choice(lengths), replace=False).tolist()
        rows = np.flatnonzero((plan > 0) & np.all([is_free[name][cube[name]] for name in names], axis=0))
        drop, spread = random.uniform(least_drop, 1) + noise, random.uniform(0, 0.4 * most_noise)
        for row in random.choice(rows, min(random.integers(1, 4), len(rows))):
            inside = np.all([cube[name] == cube[name][row] for name in names], axis=0)
            kept = np.maximum(1 - random.normal(drop, spread, inside.sum()), 0)
            pair[side, inside] = pair[1 - side, inside] * kept
            cause = {name: f"{name[0]}{cube[name][row]}" for name in names}
            causes += [cause] * (cause not in causes)
            for name in names:
                is_free[name][cube[name][row]] = False
    frame = _labelled(cube, plan=pair[0].round(2), y=pair[1].round(2)).filter(
        pl.col("plan") + pl.col("y") > 0
    )
    return Case(
        frame, {"target": "y", "baseline": "plan", "measure": "total", "depth": max(lengths), "k": 10}, causes
    )


Maker = Callable[[int], Case]
