"""Seeded tables whose truth is known, for the study of the default call and its slice in the tests."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd


@dataclass
class Case:
    frame: pd.DataFrame
    target: np.ndarray
    expected: np.ndarray  # Each row's true mean.
    groups: list[np.ndarray] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    options: dict = field(default_factory=dict)


def predictors(random: np.random.Generator, rows: int, columns: int = 30) -> pd.DataFrame:
    """Two thirds numbers, in pairs correlated at 0.7, and the rest categories. Half lack 4% of cells."""
    table, normal = {}, np.zeros(rows)
    for i in range(2 * columns // 3):
        normal = 0.7 * normal + 0.71 * random.normal(size=rows) if i % 2 else random.normal(size=rows)
        table[f"x{i}"] = [normal, np.exp(normal), np.rint(45 + 12 * normal)][i % 3]
    for i in range(columns - len(table)):
        shares = random.dirichlet(np.full(2 + i % 6, 4.0))
        table[f"c{i}"] = pd.Categorical.from_codes(
            random.choice(len(shares), rows, p=shares), list("abcdefg")[: len(shares)]
        )
    return pd.DataFrame(
        {
            name: pd.Series(cells).mask(random.random(rows) < 0.04 * (i % 4 < 2))
            for i, (name, cells) in enumerate(table.items())
        }
    )


def plant(
    random: np.random.Generator, frame: pd.DataFrame, length: int, shares: tuple[float, float]
) -> np.ndarray:
    """The rows that meet `length` random thresholds, ranges or levels, of a size within `shares`."""
    while True:
        rows, each = np.ones(len(frame), bool), random.uniform(*shares) ** (1 / length)
        for name in random.choice(frame.columns, length, replace=False):
            cells = frame[name]
            if cells.dtype.kind in "if":
                start = random.choice(
                    [0, 1 - each, random.uniform(0.2, 0.8) * (1 - each)], p=[0.35, 0.35, 0.3]
                )
                own = cells.between(*cells.quantile([start, min(start + each, 1)]))
            else:
                own = cells == (cells.value_counts() / len(cells) - each).abs().idxmin()
            # A condition that nearly every row meets would not be part of the truth in any useful sense.
            rows &= own.to_numpy() & (own.mean() < max(0.6, 1.1 * each))
        if shares[0] <= rows.mean() <= shares[1]:
            return rows


def planted(seed: int, rows: int = 3000, shift: float = 1.0) -> Case:
    """Three to five overlapping groups of one to three conditions, each 5 to 10% of the rows."""
    random = np.random.default_rng([seed, 1])
    frame = predictors(random, rows)
    lengths = random.integers(1, 4, random.integers(3, 6)).tolist()
    groups = [plant(random, frame, length, (0.05, 0.1)) for length in lengths]
    expected = shift * random.uniform(0.9, 1.1, len(groups)) @ np.array(groups)
    return Case(frame, expected + random.normal(size=rows), expected, groups, lengths)


def _lognormal(random, rows, sigma=1.0):
    return random.lognormal(-np.square(sigma) / 2, sigma, rows)


def _mostly_zero(random, rows, share=0.1):
    return (random.random(rows) < share) * _lognormal(random, rows) / share


# For a strength s, zero outside the group: a target, and its true mean.
EFFECTS = {
    "binary 30%": lambda random, s: (random.random(len(s)) < 0.3 + 0.42 * s, 0.3 + 0.42 * s),
    "binary 5%": lambda random, s: (random.random(len(s)) < 0.05 + 0.28 * s, 0.05 + 0.28 * s),
    "normal": lambda random, s: (random.normal(0.9 * s), 0.9 * s),
    "log-normal": lambda random, s: (_lognormal(random, len(s)) * np.exp(s), np.exp(s)),
    "heavy tails": lambda random, s: (random.standard_t(3, len(s)) + 1.3 * s, 1.3 * s),
    "mostly zero": lambda random, s: (
        (random.random(len(s)) < 0.1 + 0.42 * s) * _lognormal(random, len(s)),
        0.1 + 0.42 * s,
    ),
}


def one_group(
    seed: int, kind: str, rows: int = 500, strength: float = 1.0, shares=(0.1, 0.15), length=None
) -> Case:
    """One modest group of one or two conditions among twelve columns."""
    random = np.random.default_rng([seed, 2])
    frame, length = predictors(random, rows, 12), length or 1 + seed % 2
    group = plant(random, frame, length, shares)
    target, expected = EFFECTS[kind](random, strength * group)
    return Case(frame, target * 1.0, expected, [group], [length])


# Targets with one mean everywhere. `odd` marks a describable part of the rows that differs in another way.
NOISES = {
    "binary 40%": lambda random, odd: random.random(len(odd)) < 0.4,
    "binary 1%": lambda random, odd: random.permutation(len(odd)) < 0.01 * len(odd),
    "normal": lambda random, odd: random.normal(size=len(odd)),
    "log-normal": lambda random, odd: _lognormal(random, len(odd), 1.5),
    "mostly zero": lambda random, odd: _mostly_zero(random, len(odd)),
    "unequal spread": lambda random, odd: random.normal(0, 1 + 2 * odd),
    "unequal shape": lambda random, odd: np.where(
        odd, random.normal(1, 1, len(odd)), random.exponential(1, len(odd))
    ),
    "opposite skews": lambda random, odd: np.where(odd, -1, 1) * (_lognormal(random, len(odd)) - 1),
    "unequal tails": lambda random, odd: _lognormal(random, len(odd), np.where(odd, 0.4, 1.2)),
    "unequal zeros": lambda random, odd: _mostly_zero(random, len(odd), np.where(odd, 0.5, 0.1)),
}
NULLS = [*NOISES, "repeated units", "repeated units, binary", "one true", "one true, binary"]


def null(seed: int, kind: str, frame: pd.DataFrame) -> Case:
    """Nothing to find among these predictors, or one strong group and nothing more."""
    random, rows = np.random.default_rng([seed, 3]), len(frame)
    if kind in NOISES:
        return Case(frame, NOISES[kind](random, plant(random, frame, 1, (0.15, 0.55))) * 1.0, np.zeros(rows))
    if kind.startswith("one true"):
        group = plant(random, frame, 1 + seed % 2, (0.15, 0.35))
        binary = random.random(rows) < np.where(group, 0.55, 0.04)
        return Case(
            frame,
            binary * 1.0 if "binary" in kind else random.normal(3 * group, 1 + group),
            group * 1.0,
            [group],
        )
    # About eight rows a unit. Every other column belongs to the unit, as a patient's age does.
    unit = random.integers(0, rows // 8, rows)
    frame = frame.assign(**{name: frame[name].array[unit] for name in frame.columns[::2]}, unit=unit)
    target = random.normal(size=rows // 8)[unit] + random.normal(size=rows)
    return Case(
        frame, (target > 1) * 1.0 if "binary" in kind else target, np.zeros(rows), options={"groups": "unit"}
    )


UNEVEN = ["three steps", "three steps, binary", "smooth", "smooth, binary", "hot core", "hot core, binary"]


def uneven(seed: int, kind: str, rows: int) -> Case:
    """Steps: a hot part, a cold part, and the rest exactly at the mean. Smooth: trends in all numbers.

    Hot core: a warm third of the rows, of which a quarter is hotter still.
    """
    random = np.random.default_rng([seed, 8])
    frame = predictors(random, rows, 12)
    if kind.startswith("smooth"):
        ranks = frame.select_dtypes("number").rank(pct=True).fillna(0.5).to_numpy() - 0.5
        expected = ranks @ random.normal(0, 0.5, ranks.shape[1])
    elif kind.startswith("hot core"):
        warm = plant(random, frame, 1, (0.25, 0.4))
        expected = warm * (0.5 + 0.7 * plant(random, frame, 1, (0.2, 0.3)))
    else:
        hot, cold = plant(random, frame, 1, (0.05, 0.15)), plant(random, frame, 1, (0.2, 0.5))
        expected = hot - (cold & ~hot) * hot.sum() / (cold & ~hot).sum()
    if "binary" not in kind:
        return Case(frame, random.normal(expected), expected)
    expected = np.clip(0.35 + 0.25 * expected, 0.02, 0.98)
    return Case(frame, (random.random(rows) < expected) * 1.0, expected)


def xor(seed: int, columns: int) -> Case:
    """80% where just one of two numbers is positive, and 20% elsewhere, in 2,000 rows."""
    random = np.random.default_rng([seed, 9])
    frame = pd.DataFrame(random.normal(size=(2000, columns))).add_prefix("x")
    one, other = (frame[name].to_numpy() > 0 for name in random.choice(frame.columns, 2, replace=False))
    expected = np.where(one ^ other, 0.8, 0.2)
    return Case(frame, (random.random(2000) < expected) * 1.0, expected, [one & ~other, other & ~one])


def jaccard(one: np.ndarray, other: np.ndarray) -> float:
    return (one & other).sum() / (one | other).sum()


def false_findings(case: Case, found, masks: list[np.ndarray]) -> int:
    """How many lines add rows whose true mean is not beyond the overall one."""
    covered, count = np.zeros(len(case.expected), bool), 0
    for line, mask in zip(found, masks, strict=True):
        excess = case.expected[mask & ~covered].mean() - case.expected.mean()
        count += excess * (1 if line.direction == "high" else -1) < 0.01 * case.expected.std() + 1e-12
        covered |= mask
    return count
