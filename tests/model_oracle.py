"""Each model's figures from SciPy, statsmodels and scikit-learn. It imports nothing of ours."""

import itertools
import math

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from scipy.spatial.distance import euclidean, mahalanobis
from sklearn.metrics import roc_auc_score

COLUMNS = {
    "Correlation": ("x", "y"),
    "Regression": ("x", "y"),
    "Effect": ("y", "arm"),
    "Rate": ("events", "exposure"),
    "AUC": ("label", "grade"),
    "Distribution": ("kind",),
    "Means": ("x", "y", "events"),
    "Labels": ("war", "love", "label"),
    "Preferences": ("tea", "cola", "milk"),
}
DISTANCES = ("Distribution", "Means", "Labels", "Preferences")
SEARCHED = ["a", "b", "c"]


def table(seed, rows=240):
    """Every model differs where a = p."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({name: random.choice(list("pqr"), rows) for name in SEARCHED})
    odd, x, exposure = frame.a == "p", random.normal(5, 2, rows), random.uniform(0.5, 2, rows)
    arm, label = random.choice(["A", "B"], rows), random.random(rows) < 0.4
    score = label * (0.3 + 2 * odd) + random.normal(size=rows)
    frame = frame.assign(
        x=x,
        y=(0.3 + odd) * x + 6 * odd * (arm == "B") + random.normal(0, 1.5, rows),
        arm=arm,
        events=random.poisson(exposure * (1 + 2 * odd)),
        exposure=exposure,
        label=label,
        score=score,
        grade=np.rint(2 * score),
        kind=np.where(odd, random.choice(list("uvww"), rows), random.choice(list("uuuvvw"), rows)),
    )
    war, (tea, cola, milk) = random.random(rows) < 0.5, random.integers(1, 6, (3, rows))
    love = war ^ (random.random(rows) < np.where(odd, 0.05, 0.6))
    return frame.assign(war=war, love=love, tea=tea + 3 * odd, cola=cola, milk=milk)


def _fourfold(rows):
    """Each pair's table, with half a row more in every cell."""
    pairs = itertools.combinations(COLUMNS["Labels"], 2)
    counts = (np.bincount(2 * rows[one] + rows[other], minlength=4) for one, other in pairs)
    return [sm.stats.Table2x2(each.reshape(2, 2) + 0.5) for each in counts]


def _numbers(kind, rows):
    numbers = rows[list(COLUMNS[kind])]
    return numbers.rank(axis=1) if kind == "Preferences" else numbers


def statistic(kind, part, whole, scaled_by=None):
    if kind == "Correlation":
        return stats.pearsonr(part.x, part.y).statistic
    if kind == "Regression":
        return stats.linregress(part.x, part.y).slope
    if kind == "Effect":
        return part.y[part.arm == "B"].mean() - part.y[part.arm == "A"].mean()
    if kind == "Rate":
        return part.events.sum() / part.exposure.sum()
    if kind == "AUC":
        return roc_auc_score(part.label, part.grade)
    if kind == "Distribution":
        roots = (np.sqrt([(rows.kind == level).mean() for level in "uvw"]) for rows in (part, whole))
        return euclidean(*roots) / math.sqrt(2)
    if kind == "Labels":
        odds = np.array([[each.oddsratio for each in _fourfold(rows)] for rows in (part, whole)])
        return np.abs(np.subtract(*((odds - 1) / (odds + 1)))).mean()
    if kind == "Preferences":
        return np.sqrt(np.mean((_numbers(kind, part).mean() - _numbers(kind, whole).mean()) ** 2))
    inside, overall = part[list(COLUMNS[kind])], whole[list(COLUMNS[kind])]
    scale = overall if scaled_by is None else scaled_by[list(COLUMNS[kind])]
    return mahalanobis(inside.mean(), overall.mean(), np.linalg.inv(scale.cov(ddof=0)))


def z(kind, frame, mask):
    sides = frame[mask], frame[~mask]
    own, rest = (statistic(kind, side, frame) for side in sides)
    if kind == "Correlation":
        return (math.atanh(own) - math.atanh(rest)) / math.sqrt(sum(1 / (len(side) - 3) for side in sides))
    if kind == "Regression":
        return (own - rest) / math.hypot(*(stats.linregress(side.x, side.y).stderr for side in sides))
    if kind == "Effect":
        noise = sm.OLS(frame.y, sm.add_constant(1.0 * (frame.arm == "B"))).fit().scale
        return (own - rest) / math.sqrt(noise * (1 / pd.crosstab(mask, frame.arm)).sum().sum())
    if kind == "Rate":
        fit = sm.GLM(frame.events, np.ones(len(frame)), sm.families.Poisson(), exposure=frame.exposure)
        error = fit.fit(cov_type="HC0", tol=1e-12).bse.iloc[0] * statistic(kind, frame, frame)
        return (own - rest) / error / math.sqrt(sum(frame.exposure.sum() / s.exposure.sum() for s in sides))
    if kind == "AUC":
        area, size = statistic(kind, frame, frame), len(frame)
        spread = area * (1 - area) * (1 + (size / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area)))
        return (own - rest) / math.sqrt(spread / size * (1 / pd.crosstab(mask, frame.label)).sum().sum())
    if kind == "Distribution":
        return math.sqrt(stats.chi2_contingency(pd.crosstab(mask, frame.kind), lambda_=0).statistic)
    if kind == "Labels":
        return math.hypot(
            *(
                (one.log_oddsratio - other.log_oddsratio)
                / math.hypot(one.log_oddsratio_se, other.log_oddsratio_se)
                for one, other in zip(*map(_fourfold, sides), strict=True)
            )
        )
    free = _numbers(kind, frame).iloc[:, int(kind == "Preferences") :]  # Places have a fixed sum.
    explained = sm.OLS(1.0 * mask, sm.add_constant(free)).fit().rsquared
    return math.sqrt(len(frame) * explained)


def quality(kind, name, frame, mask):
    if name == "z":
        return z(kind, frame, mask)
    own = statistic(kind, frame[mask], frame)
    difference = own if kind in DISTANCES else own - statistic(kind, frame[~mask], frame)
    return own if name == "statistic" else difference * mask.mean() ** (0 if name == "difference" else name)


def masks(frame, depth, least):
    """Every conjunction of equalities."""
    for length in range(1, depth + 1):
        for names in itertools.combinations(SEARCHED, length):
            for values in itertools.product("pqr", repeat=length):
                mask = (frame[list(names)] == list(values)).all(axis=1).to_numpy()
                if mask.sum() >= least:
                    yield mask
