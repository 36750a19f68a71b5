"""How often the drivers are false, and how often true ones are found. docs/drivers.md has the figures.

Give the number of runs as an argument. `--time` times the drivers alone instead.
"""

import sys
import time
from functools import partial

import numpy as np
import pandas as pd
import real_rows
import scenarios

from standout.execution.run import Run
from standout.subgroups.drivers.find import find_drivers
from standout.subgroups.options import Options
from standout.subgroups.prepare import prepare
from standout.subgroups.question import Question, open_for
from standout.targets.catalogue import as_target

SHAPES = {
    "line": lambda x: x,
    "step": lambda x: x > 0.5,
    "U": lambda x: x**2,
    "exponential": lambda x: np.exp(x),
    "wave": lambda x: np.sin(3 * x),
}
DEPENDENT = [kind for kind in real_rows.KINDS if not kind.startswith(("Effect", "Correlation", "Regression"))]


def drivers(frame, target, **given):
    """The drivers of the default call, without its search, and the CPU seconds that they took."""
    options, target = Options(**given), as_target(target)
    with Run(1) as run, open_for(frame, target, options, run, None) as source:
        prepared = prepare(Question.of(source, target, None, options), options, run)
        responses = [bound.response() for bound in prepared.bound(prepared.question.measures)]
        start = time.process_time()
        return find_drivers(prepared, responses), time.process_time() - start


def has_false_driver(seed: int, kind: str, frame: pd.DataFrame) -> bool:
    """With one true group, a driver is false if the group's own columns are not behind it."""
    case = scenarios.null(seed, kind, frame)
    found = drivers(case.frame, case.target, **case.options)[0]
    return any(not _defines(case, driver.column) for driver in found)


def has_driver_by_luck(kind: str, seed: int) -> bool:
    case = real_rows.make(kind, 1000 + seed, is_planted=False)
    return bool(drivers(case.frame, case.target, **case.options)[0])


def _defines(case: scenarios.Case, name: str) -> bool:
    """Whether the group has a condition on this column: many rows then lie outside its values."""
    if not case.groups:
        return False
    cells, inside = case.frame[name], case.frame[name][case.groups[0]]
    held = cells.between(inside.min(), inside.max()) if cells.dtype.kind in "if" else cells.isin(inside)
    return held.mean() < 0.7


def proxy_case(seed: int, shape: str, rows: int, correlation: float, explained: float = 0.5):
    """The target depends on x alone. The proxy goes with x, and `other` with nothing."""
    random = np.random.default_rng([seed, 4])
    x, noise, other, error = random.normal(size=(4, rows))
    effect = SHAPES[shape](x) * 1.0
    proxy = correlation * x + np.sqrt(1 - correlation**2) * noise
    target = effect / effect.std() * np.sqrt(explained / (1 - explained)) + error
    return pd.DataFrame({"proxy": proxy, "x": x, "other": other}), target


def finds(seed: int, shape: str, frame: pd.DataFrame, explained: float, binary: bool) -> bool:
    random = np.random.default_rng([seed, 5])
    x = random.normal(size=len(frame))
    effect = SHAPES[shape](x) * 1.0
    target = effect / effect.std() * np.sqrt(explained / (1 - explained)) + random.normal(size=len(frame))
    target = target > np.quantile(target, 0.8) if binary else target
    return "x" in [each.column for each in drivers(frame.assign(x=x), target)[0]]


def table(head: list[str], lines: dict[str, list[float]]) -> None:
    print("", f"| {' | '.join(head)} |", "|---" + "|--:" * (len(head) - 1) + "|", sep="\n")
    for name, shares in lines.items():
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)


def study(runs: int) -> None:
    frames = {
        rows: [scenarios.predictors(np.random.default_rng([rows, each]), rows, 15) for each in range(10)]
        for rows in (300, 3000)
    }

    def share(trial, count=runs) -> float:
        return float(np.mean([trial(seed) for seed in range(count)]))

    def false(kind, rows):
        return share(lambda seed: has_false_driver(seed, kind, frames[rows][seed % 10]))

    def listed(shape, rows, correlation):
        cases = (proxy_case(seed, shape, rows, correlation) for seed in range(runs // 10))
        return np.mean([[each.column for each in drivers(*case)[0]] != ["x"] for case in cases])

    def found(shape, binary):
        return share(lambda seed: finds(seed, shape, frames[3000][seed % 10], 0.025, binary), runs // 4)

    table(
        ["a false driver", "300 rows", "3,000 rows"],
        {kind: [false(kind, rows) for rows in frames] for kind in scenarios.NULLS},
    )
    table(
        ["a false driver", "no options"],
        {kind: [share(partial(has_driver_by_luck, kind), runs // 2)] for kind in DEPENDENT},
    )
    settings = [(rows, correlation) for rows in (3000, 100_000) for correlation in (0.8, 0.98)]
    table(
        ["anything but x listed", *(f"{rows:,} rows, r = {r}" for rows, r in settings)],
        {shape: [listed(shape, *setting) for setting in settings] for shape in SHAPES},
    )
    table(
        ["found", "number", "yes/no"], {shape: [found(shape, False), found(shape, True)] for shape in SHAPES}
    )


def timing() -> None:
    print("| rows × columns | drivers | CPU ms |", "|---|--:|--:|", sep="\n")
    for rows in (3000, 100_000, 1_000_000):
        case = scenarios.planted(0, rows)
        found, seconds = min((drivers(case.frame, case.target) for _ in range(3)), key=lambda each: each[1])
        print(f"| {rows:,} × 30 | {len(found)} | {1000 * seconds:.0f} |", flush=True)


if __name__ == "__main__":
    timing() if "--time" in sys.argv else study(int(sys.argv[1]) if sys.argv[1:] else 200)
