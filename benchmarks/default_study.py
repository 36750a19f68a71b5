"""How far the default call can be trusted. Name sections to run only those, and a number to set the runs.

python benchmarks/default_study.py [false planted sharp power real beam peers] [RUNS]
"""

import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

import numpy as np
import pandas as pd
import scenarios
import tables
from scenarios import Case, jaccard

import standout


def search(case: Case, **options: object) -> tuple[standout.Findings, list[np.ndarray]]:
    found = standout.find_subgroups(case.frame, case.target, threads=1, **case.options, **options)
    return found, [each.mask(case.frame) for each in found]


def over_seeds(function: Callable[[int], object], runs: int) -> np.ndarray:
    with ProcessPoolExecutor() as pool:
        return np.array(list(pool.map(function, range(runs), chunksize=5)), float)


def print_table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    header = list(header)
    print(f"\n| {' | '.join(map(str, header))} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


@cache
def real_predictors(name: str) -> pd.DataFrame:
    frame = tables.load(name).drop(columns=tables.target(name, "binary")[0])
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))


def any_false(kind: str, rows: int, seed: int) -> bool:
    """The predictors are rows of Adult or of the lending table. The direction takes turns."""
    name = "lending" if seed % 2 and rows < 9000 else "adult"
    frame = real_predictors(name)
    case = scenarios.null(seed, kind, frame.sample(rows, random_state=seed).reset_index(drop=True))
    direction = "high" if kind.startswith("one true") else ["high", "low", "both"][seed % 3]
    return scenarios.false_findings(case, *search(case, direction=direction)) > 0


def false(runs: int) -> None:
    sizes = (200, 2000, 20_000)
    rates = (
        [kind, *(f"{over_seeds(partial(any_false, kind, rows), runs).mean():.1%}" for rows in sizes)]
        for kind in scenarios.NULLS
    )
    print_table(["target", *(f"{rows:,} rows" for rows in sizes)], rates)


def recovery(case: Case, masks: list[np.ndarray], lengths: list[int]) -> list[int]:
    """The groups planted, recovered, and recovered with nothing needless; and the other results."""
    overlaps = np.array([[jaccard(group, mask) for mask in masks] + [0] for group in case.groups])
    best = [
        (row.argmax(), length) for row, length in zip(overlaps, case.lengths, strict=True) if row.max() >= 0.8
    ]
    return [
        len(case.groups),
        len(best),
        sum(lengths[i] <= length for i, length in best),
        len(masks) - len(best),
    ]


def planted_run(seed: int) -> list[int]:
    case = scenarios.planted(seed)
    found, masks = search(case)
    covered = sum(
        each.interval[0] <= case.expected[mask].mean() <= each.interval[1]
        for each, mask in zip(found, masks, strict=True)
    )
    return [*recovery(case, masks, [len(each.conditions) for each in found]), covered, len(found)]


def small_group_run(seed: int) -> bool:
    case = scenarios.one_group(seed, "normal", 20_000, 3.0, (0.0018, 0.0022), 1 + seed % 3)
    return any(jaccard(case.groups[0], mask) >= 0.5 for mask in search(case)[1])


def planted(runs: int) -> None:
    groups, recovered, clean, others, covered, listed = over_seeds(planted_run, runs).sum(axis=0)
    small = over_seeds(small_group_run, runs // 2).mean()
    rows = {
        "groups recovered at Jaccard 0.8": f"{recovered / groups:.1%}",
        "of those, with no needless condition": f"{clean / recovered:.1%}",
        "other results per run": f"{others / runs:.2f}",
        "95% intervals that cover the true mean": f"{covered / listed:.1%}",
        "40 rows among 20,000, shifted by 2.7 σ, found": f"{small:.0%}",
    }
    print_table(["planted truth", "measured"], rows.items())


def flat_run(kind: str, seed: int) -> bool:
    case = scenarios.one_group(seed, kind, 5000, 0.7, (0.3, 0.36))
    return [jaccard(case.groups[0], mask) >= 0.9 for mask in search(case)[1]] == [True]


def uneven_run(kind: str, seed: int) -> tuple[bool, int, int]:
    case = scenarios.uneven(seed, kind, 5000)
    found, masks = search(case)
    covered = sum(
        each.interval[0] <= case.expected[mask].mean() <= each.interval[1]
        for each, mask in zip(found, masks, strict=True)
    )
    return scenarios.false_findings(case, found, masks) > 0, covered, len(found)


def xor_run(seed: int) -> bool:
    case = scenarios.xor(seed, 300)
    masks = search(case)[1]
    return all(any(jaccard(group, mask) >= 0.8 for mask in masks) for group in case.groups)


def sharp(runs: int) -> None:
    rows = {}
    for kind in ("binary 30%", "normal", "log-normal"):
        rows[f"a flat third comes whole and alone: {kind}"] = over_seeds(partial(flat_run, kind), runs).mean()
    for kind in scenarios.UNEVEN:
        any_false, covered, listed = over_seeds(partial(uneven_run, kind), runs).sum(axis=0)
        rows[f"runs with a line that adds nothing: {kind}"] = any_false / runs
        rows[f"intervals that cover the true mean: {kind}"] = covered / listed
    rows["an XOR of two columns among 300, both halves found"] = over_seeds(xor_run, runs // 10).mean()
    print_table(["sharp lines", "measured"], ([name, f"{share:.1%}"] for name, share in rows.items()))


def power_run(kind: str, strength: float, seed: int) -> tuple[bool, bool, bool]:
    case = scenarios.one_group(seed, kind, strength=strength)
    found, masks = search(case, k=1)
    return (
        any(jaccard(case.groups[0], mask) >= 0.5 for mask in masks),
        bool(found),
        bool(found) and found[0].interval[0] <= case.expected[masks[0]].mean() <= found[0].interval[1],
    )


def power(runs: int) -> None:
    strengths = (0.6, 0.8, 1.0, 1.2, 1.4)

    def row(kind: str) -> list[str]:
        results = np.array(
            [over_seeds(partial(power_run, kind, strength), runs).sum(axis=0) for strength in strengths]
        )
        shares = [f"{first / runs:.0%}" for first, _, _ in results]
        return [kind, *shares, f"{results[:, 2].sum() / results[:, 1].sum():.0%}"]

    print_table(
        ["target", *(f"effect × {strength}" for strength in strengths), "intervals cover"],
        map(row, scenarios.EFFECTS),
    )


def real_run(name: str, kind: str, seed: int) -> tuple[int, int]:
    frame = tables.load(name).sample(frac=1, random_state=seed)
    found = standout.find_subgroups(frame[len(frame) // 3 :], *tables.target(name, kind), threads=1)
    return len(found), int((found.evaluate(frame[: len(frame) // 3])["p_value"] < 0.05).sum())


def real(_: int) -> None:
    counts = {
        name: [over_seeds(partial(real_run, name, kind), 3).sum(axis=0) for kind in ("binary", "numeric")]
        for name in tables.TABLES
    }
    counts["all"] = np.sum(list(counts.values()), axis=0)
    rows = ([name, *(f"{held:.0f} of {found:.0f}" for found, held in own)] for name, own in counts.items())
    print_table(["findings that hold on unseen rows, 3 splits", "binary", "numeric"], rows)


def beam_run(name: str, kind: str, seed: int) -> bool:
    frame = tables.load(name)
    frame = frame.sample(min(int(0.8 * len(frame)), 10_000), random_state=seed)
    by_beam, exact = (
        standout.find_subgroups(frame, *tables.target(name, kind), k=1, method=method, threads=1)
        for method in ("beam", "sdmap")
    )
    return [each.description for each in by_beam] == [each.description for each in exact]


def beam(_: int) -> None:
    rows = (
        [
            name,
            *(
                f"{over_seeds(partial(beam_run, name, kind), 4).sum():.0f} of 4"
                for kind in ("binary", "numeric")
            ),
        ]
        for name in tables.TABLES
    )
    print_table(["the beam's first finding is the exact one", "binary", "numeric"], rows)


def peers(runs: int) -> None:
    from subgroup_peers import Peer

    def row(name: str, settings: dict) -> list[str]:
        peer, counts, alarms = Peer(name), np.zeros(4), 0
        for seed in range(runs // 10):
            case = scenarios.planted(seed)
            # Neither handles missing cells, so those get values of their own.
            frame = case.frame.apply(
                lambda cells: (
                    cells.fillna(-99) if cells.dtype.kind == "f" else cells.astype(object).fillna("?")
                )
            )
            task = {"target": "y", "value": None, "quality": "bin", "depth": 3, "k": 10} | settings
            covers = (peer.run(frame.assign(y=case.target), 60, **task) or {"covers": []})["covers"]
            counts += recovery(
                case, [np.isin(np.arange(len(frame)), cover) for cover in covers], [0] * len(covers)
            )
            shuffled = np.random.default_rng(seed).permutation(case.target)
            alarms += bool((peer.run(frame.assign(y=shuffled), 60, **task) or {}).get("covers"))
        return [
            name,
            f"{counts[1] / counts[0]:.0%}",
            f"{counts[3] / (runs // 10):.1f}",
            f"{alarms / (runs // 10):.0%}",
        ]

    cortana = {"settings": {"minimumCoverage": 10, "nrBins": 12}}
    header = ["top 10 of", "groups recovered", "other results per run", "shuffled runs with results"]
    print_table(header, [row("pysubgroup", {"beam": True, "bins": 12}), row("cortana", cortana)])


if __name__ == "__main__":
    sections = {section.__name__: section for section in (false, planted, sharp, power, real, beam, peers)}
    search(scenarios.planted(0))  # Loaded once here, the kernels are there in every forked worker.
    count = next((int(word) for word in sys.argv[1:] if word.isdigit()), 200)
    for word in [word for word in sys.argv[1:] if not word.isdigit()] or sections:
        sections[word](count)
