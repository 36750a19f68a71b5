"""Small seeded tables full of ties and missing cells, and their best subgroups by brute force."""

import math

import numpy as np
import oracle

TEXTBOOK = {"diverse": False, "alpha": None, "min_size": 1}


def random_case(seed, height=None):
    random = np.random.default_rng(seed)
    height = height or int(random.choice([9, 25, 70, 150]))
    table = {}
    for position in range(random.integers(2, 5)):
        draws = random.choice(random.integers(2, 7), height).tolist()
        if table and random.random() < 0.2:
            draws = [len(str(cell)) % 2 for cell in table["c0"]]
        draws[:2] = 0, 1
        cells = (
            [f"v{draw}" for draw in draws] if random.random() < 0.5 else [draw * 1.5 - 2 for draw in draws]
        )
        gaps = random.choice([0, 0.2])
        table[f"c{position}"] = cells[:2] + [None if random.random() < gaps else cell for cell in cells[2:]]
    pull = np.array([cell == table["c0"][0] for cell in table["c0"]])
    values = [
        lambda: (random.random(height) < 0.15 + 0.5 * pull) * 1.0,
        lambda: (random.random(height) < 0.9) * 1.0,
        lambda: random.integers(-5, 2, height) + 2.0 * pull,
        lambda: random.normal(3, 1, height) + pull,
        lambda: -random.lognormal(0, 2, height),
    ][seed % 5]()
    values[:2] = (0, 1) if seed % 5 < 2 else values[:2] + np.array([0.5, 0])
    options = {
        "numeric": str(random.choice(["ranges", "thresholds", "bins"])),
        "nominal": str(random.choice(["negations", "values"])),
        "bins": [2, 3, 4, "all"][random.integers(4)],
        "depth": int(random.integers(1, 5 if height < 100 else 4)),
        "k": int(random.choice([1, 3, 10, 40])),
    }
    limits = {"min_size": int(random.choice([1, 1, 2, 6]))}
    if random.random() < 0.2:
        limits["max_size"] = max(height // 3, 6)
    if random.random() < 0.3 and seed % 5 < 2:
        limits["min_positives"] = 3
    return table, values, options, limits


def brute_force(table, values, options, quality, direction, limits):
    by_column = []
    for cells in table.values():
        bins = math.inf if options["bins"] == "all" else options["bins"]
        cuts = None if isinstance(cells[0], str) else oracle.equal_frequency_cuts(cells, bins)
        by_column.append(oracle.conditions(cells, options["numeric"], options["nominal"], cuts))
    best = oracle.top(values, by_column, quality, direction, options["depth"], options["k"], **limits)
    return best, oracle.descriptions(by_column, options["depth"], len(values))
