"""Seeded model targets whose truth is known, for their study and its slice in the tests."""

import numpy as np
from scenarios import plant, predictors

import standout


def _student(random, rows):
    return random.standard_t(3, rows)


def _line(random, odd, *, slope=1.0, x=None, noise=None, base=0.0):
    x = random.normal(size=len(odd)) if x is None else x
    return standout.Regression(
        x, base + slope * x + (random.normal(size=len(odd)) if noise is None else noise)
    )


def _pair(random, odd, *, r=0.5, scales=(1, 1), shifts=(0, 0), after=lambda each: each):
    x, noise = random.normal(size=(2, len(odd)))
    pair = (after(each) for each in (x, r * x + np.sqrt(1 - np.square(r)) * noise))
    return standout.Correlation(*(a * b + c for a, b, c in zip(pair, scales, shifts, strict=True)))


def _trial(random, odd, *, effect=0.3, base=0.0, noise=None, share=0.5, binary=False):
    arm = random.random(len(odd)) < share
    mean, noise = base + effect * arm, random.normal(size=len(odd)) if noise is None else noise
    return standout.Effect(random.random(len(odd)) < mean if binary else mean + noise, arm)


def _counts(random, odd, *, rate=0.5, dispersion=1e-6, span=1.0):
    exposure = span * random.uniform(0.1, 2, len(odd))
    frailty = random.gamma(1 / dispersion, dispersion, len(odd))
    return standout.Rate(random.poisson(rate * exposure * frailty), exposure)


def _survival(random, odd, *, rate=0.5, follow_up=2.0):
    time, end = random.exponential(1 / rate, len(odd)), follow_up * random.random(len(odd))
    return standout.Rate(time < end, np.minimum(time, end))


def _followed(random, odd, *, ratio=0.7, base=1.0, shape=2.0, follow_up=2.0):
    """Weibull times, so the risk is not constant."""
    arm = random.random(len(odd)) < 0.5
    time = (random.exponential(1, len(odd)) / (base * np.where(arm, ratio, 1))) ** (1 / shape)
    end = follow_up * random.random(len(odd))
    return standout.Effect(time < end, arm, time=np.minimum(time, end))


def _scores(random, odd, *, gap=1.5, share=0.3, scale=1.0, base=0.0):
    label = random.random(len(odd)) < share
    return standout.AUC(label, base + scale * (gap * label + random.normal(size=len(odd))))


def _classes(random, odd, usual, other=None):
    draws = [random.choice(list("abcdefgh")[: len(p)], len(odd), p=p) for p in (other or usual, usual)]
    return standout.Distribution(np.where(odd, *draws))


def _means(random, odd, *, noise=None, shift=0.0):
    a, b, c = random.normal(size=(3, len(odd))) if noise is None else noise
    return standout.Means(a + shift, 0.7 * a + 0.7 * b, c - shift / 2)


def _labels(random, odd, *, count=4, logits=0.0, log_odds=0.0):
    """Each label follows the one before it with this log odds ratio, whatever their own logits."""
    logits, log_odds = (
        np.broadcast_to(logits, (count, len(odd))),
        np.broadcast_to(log_odds, (count, len(odd))),
    )
    labels = [random.random(len(odd)) < 1 / (1 + np.exp(-logits[0]))]
    for logit, own in zip(logits[1:], log_odds[1:], strict=True):
        labels.append(random.random(len(odd)) < 1 / (1 + np.exp(-logit - own * (labels[-1] - 0.5))))
    return standout.Labels(*labels)


def _preferences(random, odd, *, count=5, liking=0.0, level=0.0, noise=1.0, stars=False):
    tastes = np.linspace(1, -1, count)[:, None] + liking + noise * random.normal(size=(count, len(odd)))
    ratings = np.clip(np.rint(3 + tastes), 1, 5) + level if stars else (-tastes).argsort(0).argsort(0) + 1
    return standout.Preferences(*ratings)


def _growing(random, odd):
    x = random.lognormal(0, 0.7, len(odd))
    return _line(random, odd, x=x, noise=x * random.normal(size=len(odd)))


# One statistic everywhere. `odd` marks a describable part of the rows that differs in another way.
NULLS = {
    "Regression: plain": _line,
    "Regression: noise": lambda r, odd: _line(r, odd, noise=r.normal(0, 1 + 3 * odd)),
    "Regression: baseline": lambda r, odd: _line(r, odd, base=4 * odd),
    "Regression: spread of x": lambda r, odd: _line(r, odd, x=r.normal(0, 1 + 3 * odd)),
    "Regression: baseline and mean of x": lambda r, odd: _line(r, odd, x=r.normal(1.5 * odd), base=3 * odd),
    "Regression: heavy tails": lambda r, odd: _line(r, odd, noise=_student(r, len(odd)) * (1 + odd)),
    "Regression: noise grows with x": _growing,
    "Correlation: plain": _pair,
    "Correlation: scales": lambda r, odd: _pair(r, odd, r=0.7, scales=(1, 1 + 3 * odd)),
    "Correlation: baseline": lambda r, odd: _pair(r, odd, r=0.7, shifts=(0, 3 * odd)),
    "Correlation: skewed": lambda r, odd: _pair(r, odd, after=lambda each: np.exp(0.8 * each)),
    "Correlation: tails": lambda r, odd: _pair(
        r, odd, scales=[np.where(odd, np.sqrt(3 / r.chisquare(5, len(odd))), 1)] * 2
    ),
    "Effect: baseline": lambda r, odd: _trial(r, odd, base=3 * odd),
    "Effect: noise": lambda r, odd: _trial(r, odd, noise=r.normal(0, 1 + 3 * odd)),
    "Effect: binary, baseline": lambda r, odd: _trial(
        r, odd, effect=0.03, base=0.03 + 0.4 * odd, binary=True
    ),
    "Effect: skewed, few treated": lambda r, odd: _trial(
        r, odd, share=0.15, noise=r.lognormal(0, 1, len(odd)) * (1 + 2 * odd)
    ),
    "Effect: hazard": _followed,
    "Effect: hazard, baseline": lambda r, odd: _followed(r, odd, ratio=0.4, base=0.5 + 2.5 * odd),
    "Effect: hazard, shape of the risk": lambda r, odd: _followed(r, odd, ratio=0.4, shape=0.7 + 2.3 * odd),
    "Effect: hazard, follow-up": lambda r, odd: _followed(r, odd, ratio=0.4, follow_up=0.8 + 4 * odd),
    "Rate: plain": _counts,
    "Rate: rare": lambda r, odd: _counts(r, odd, rate=0.04),
    "Rate: overdispersed": lambda r, odd: _counts(r, odd, rate=3, dispersion=1.5),
    "Rate: overdispersion": lambda r, odd: _counts(r, odd, rate=3, dispersion=0.05 + 3 * odd),
    "Rate: exposure": lambda r, odd: _counts(r, odd, dispersion=0.5, span=1 + 9 * odd),
    "Rate: censoring": lambda r, odd: _survival(r, odd, follow_up=1 + 6 * odd),
    "AUC: plain": _scores,
    "AUC: prevalence": lambda r, odd: _scores(r, odd, share=0.05 + 0.4 * odd),
    "AUC: baseline and scale": lambda r, odd: _scores(r, odd, base=2 * odd, scale=1 + odd),
    "AUC: near 1": lambda r, odd: _scores(r, odd, gap=2.8),
    "Distribution: classes": lambda r, odd: _classes(r, odd, [0.5, 0.3, 0.15, 0.04, 0.01]),
    "Distribution: number": lambda r, odd: standout.Distribution(r.lognormal(size=len(odd))),
    "Means: plain": _means,
    "Means: noise": lambda r, odd: _means(r, odd, noise=r.normal(0, 1 + 2 * odd, (3, len(odd)))),
    "Means: skewed": lambda r, odd: _means(
        r, odd, noise=(r.exponential(1, (3, len(odd))) - 1) * (1 + 2 * odd)
    ),
    "Labels: plain": lambda r, odd: _labels(r, odd, logits=-0.5, log_odds=1.5),
    "Labels: eight, rare": lambda r, odd: _labels(r, odd, count=8, logits=-3),
    "Labels: frequencies": lambda r, odd: _labels(r, odd, logits=-1.8 + 2.5 * odd),
    "Labels: frequencies, a little": lambda r, odd: _labels(r, odd, logits=-1 + 0.6 * odd),
    "Labels: frequencies of a linked pair": lambda r, odd: _labels(
        r, odd, count=2, logits=-1.8 + 2 * odd, log_odds=1.5
    ),
    "Preferences: ranks": _preferences,
    "Preferences: generous raters": lambda r, odd: _preferences(r, odd, stars=True, level=2 * odd),
    "Preferences: near agreement": lambda r, odd: _preferences(r, odd, noise=0.2),
}

# The statistic differs in `group` alone. The direction to search, and the target.
PLANTED = {
    "Regression": ("high", lambda r, group: _line(r, group, slope=1 + 0.7 * group)),
    "Correlation": ("low", lambda r, group: _pair(r, group, r=0.6 - 0.6 * group)),
    "Effect": ("high", lambda r, group: _trial(r, group, effect=0.2 + 1.3 * group)),
    "Effect, binary": ("high", lambda r, group: _trial(r, group, effect=0.5 * group, base=0.15, binary=True)),
    "Effect, hazard": ("low", lambda r, group: _followed(r, group, ratio=1 - 0.82 * group, follow_up=5.0)),
    "Rate": ("high", lambda r, group: _counts(r, group, rate=0.1 + 0.3 * group, dispersion=0.3)),
    "Rate, low": ("low", lambda r, group: _survival(r, group, rate=1 - 0.7 * group)),
    "AUC": ("low", lambda r, group: _scores(r, group, gap=1.8 - 1.6 * group, share=0.4)),
    "Distribution, classes": (
        "high",
        lambda r, group: _classes(r, group, [0.5, 0.3, 0.2], [0.25, 0.25, 0.5]),
    ),
    "Distribution, spread": ("high", lambda r, group: standout.Distribution(r.normal(0, 1 + 1.2 * group))),
    "Means": ("high", lambda r, group: _means(r, group, shift=0.45 * group)),
    "Labels": ("high", lambda r, group: _labels(r, group, log_odds=np.outer([0, 3, 0, 0], group))),
    "Labels, unlinked and frequent": (
        "high",
        lambda r, group: _labels(r, group, logits=group - 1.0, log_odds=2.0 * ~group),
    ),
    "Preferences": (
        "high",
        lambda r, group: _preferences(r, group, liking=np.outer([-1, 0, 0, 1, 0], group)),
    ),
}


def null(seed: int, kind: str, rows: int):
    """A table of twelve columns, and a target in which nothing stands out."""
    random = np.random.default_rng([seed, 4])
    frame = predictors(random, rows, 12)
    return frame, NULLS[kind](random, plant(random, frame, 1, (0.15, 0.55)))


def planted(seed: int, kind: str, rows: int):
    """The table, the target, the direction, and the rows of one group of one or two conditions."""
    random = np.random.default_rng([seed, 5])
    frame, (direction, make) = predictors(random, rows, 12), PLANTED[kind]
    group = plant(random, frame, 1 + seed % 2, (0.1, 0.15))
    return frame, make(random, group), direction, group


def by_town(seed: int, kind: str, rows: int):
    """Each of 25 towns has a baseline of its own, and that of x goes with it."""
    random = np.random.default_rng([seed, 7])
    town = random.integers(0, 25, rows)
    frame, base = (
        predictors(random, rows, 12).assign(town=[f"t{at}" for at in town]),
        random.normal(0, 2, 25)[town],
    )
    if kind == "Regression":
        return frame, _line(random, town, x=random.normal(base / 2), base=base)
    if kind == "Labels":
        return frame, _labels(random, town, logits=base / 2)
    return frame, _scores(random, town, base=base) if kind == "AUC" else _pair(
        random, town, r=0.7, shifts=(0, base)
    )


def repeated(seed: int, rows: int):
    """Units of about eight rows, each with a slope of its own. Every other column belongs to the unit."""
    random = np.random.default_rng([seed, 6])
    frame, unit = predictors(random, rows, 12), random.integers(0, rows // 8, rows)
    frame = frame.assign(**{name: frame[name].array[unit] for name in frame.columns[::2]}, unit=unit)
    return frame, _line(random, unit, slope=random.normal(1, 1, rows // 8)[unit])
