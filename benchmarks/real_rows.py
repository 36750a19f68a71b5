"""Seeded tables whose rows are not one independent case each, for real_rows_study.py and the tests.

Each maker takes a generator and an `effect`, in standard deviations of the target, that it plants in one
group. With an effect of 0 there is nothing to find.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

import standout

ROWS = 2000


@dataclass
class Case:
    """`group` has the planted rows. `by_hand` is the table and options of a user who knows the design."""

    frame: pd.DataFrame
    group: np.ndarray
    target: object = "y"
    options: dict = field(default_factory=dict)
    by_hand: tuple[pd.DataFrame, dict] | None = None


def columns(random, rows, prefix=""):
    return pd.DataFrame(
        {
            f"{prefix}size": random.lognormal(3, 0.6, rows).round(2),
            f"{prefix}score": random.normal(size=rows),
            f"{prefix}age": random.integers(18, 80, rows),
            f"{prefix}kind": random.choice(list("abcde"), rows),
            f"{prefix}plan": random.choice(["basic", "plus", "pro"], rows, p=[0.5, 0.3, 0.2]),
        }
    )


def outcome(random, latent):
    """A share, a mean or a skewed amount, by turns."""
    return [latent > 0.8, 50 + 10 * latent, np.exp(0.8 * latent)][random.integers(3)]


def series(random, rows, persistence):
    """An AR(1) of variance 1, or with a persistence of 1 a random walk of about that."""
    values = lfilter([1], [1, -persistence], random.normal(size=rows + 200))[200:]
    return (values - values.mean()) / values.std()


def _with_units(frame, group, units):
    return Case(frame, np.asarray(group), by_hand=(frame.assign(by_hand=units), {"groups": "by_hand"}))


def independent(random, effect, order=None):
    frame = columns(random, ROWS)
    group = frame["kind"] == "a"
    frame["y"] = outcome(random, random.normal(size=ROWS) + effect * group)
    frame = frame if order is None else frame.sort_values(order, ignore_index=True)
    return Case(frame, (frame["kind"] == "a").to_numpy(), by_hand=(frame, {"groups": False}))


def sorted_rows(random, effect):
    return independent(random, effect, [["y"], ["score"], ["kind", "plan", "age"]][random.integers(3)])


def few_different_rows(random, effect):
    frame = independent(random, effect).frame
    frame = frame[["kind", "plan"]].assign(
        old=frame["age"] > 50, y=frame["y"] > frame["y"].astype(float).median()
    )
    return Case(frame, (frame["kind"] == "a").to_numpy(), by_hand=(frame, {"groups": False}))


def copies(random, effect, times=None):
    rows = ROWS // 2
    frame = columns(random, rows)
    frame["y"] = outcome(random, random.normal(size=rows) + effect * (frame["kind"] == "a"))
    source = random.permutation(np.arange(rows).repeat(2 if times is None else times(rows)))
    frame = frame.iloc[source].reset_index(drop=True)
    return _with_units(frame, frame["kind"] == "a", source)


def some_copies(random, effect):
    return copies(random, effect, lambda rows: 1 + (random.random(rows) < 0.3) * random.integers(1, 6, rows))


def customers(random, effect, count=400, name="customer_id", is_own=False):
    """Orders joined to customers. The effect is in a column of the order or, if `is_own`, of the customer."""
    unit = random.choice(count, ROWS, p=random.dirichlet(np.full(count, 4.0)))
    frame = columns(random, count, "their_").iloc[unit].reset_index(drop=True).join(columns(random, ROWS))
    group, share = frame["their_kind" if is_own else "kind"] == "a", random.uniform(0.2, 0.8)
    latent = np.sqrt(share) * random.normal(size=count)[unit] + np.sqrt(1 - share) * random.normal(size=ROWS)
    frame["y"] = outcome(random, latent + effect * group)
    return _with_units(frame.assign(**{name: 1000 + unit}) if name else frame, group, unit)


def rare_events(random, effect):
    """Three orders in a hundred are fraud, and customers differ widely in how often."""
    case = customers(random, 0)
    risk = -4.3 + 1.3 * random.normal(size=400)[case.frame["customer_id"] - 1000] + effect * case.group
    frame = case.frame.assign(y=random.random(ROWS) < expit(risk))
    return _with_units(frame, case.group, frame["customer_id"])


def stores(random, effect):
    """Eighty stores, each with its luck. The effect is that of one store, in deviations between stores."""
    unit = random.integers(0, 80, ROWS)
    frame = columns(random, 80, "their_").iloc[unit].reset_index(drop=True).join(columns(random, ROWS))
    luck = np.append(effect or random.normal(), random.normal(size=79))
    frame["store"] = [f"S{each:02}" for each in unit]
    frame["y"] = outcome(random, 0.4 * luck[unit] + 0.9 * random.normal(size=ROWS))
    return Case(frame, unit == 0)


def time_series(random, effect, persistence=0.9, has_dates=False):
    frame = pd.DataFrame({name: series(random, ROWS, persistence) for name in "abcde"})
    frame["kind"] = random.choice(list("abcde"), ROWS)
    frame["y"] = outcome(random, series(random, ROWS, persistence) + effect * (frame["kind"] == "a"))
    if has_dates:
        frame["date"] = pd.date_range("2019-01-01", periods=ROWS)
        frame = frame.sample(frac=1, random_state=random)
    return _with_units(frame.reset_index(drop=True), frame["kind"] == "a", frame.index // 50)


def days(random, effect):
    """Twenty rows a day. Days have luck and weather. The effect is that of three days, as for `stores`."""
    day, first = random.integers(0, 100, ROWS), random.integers(10, 90)
    is_bad, luck = np.isin(np.arange(100), first + np.arange(3)), series(random, 100, random.choice([0, 0.5]))
    frame = columns(random, ROWS).assign(heat=series(random, 100, 0.7)[day])
    frame["date"] = pd.Timestamp("2024-03-01") + pd.to_timedelta(day, "D")
    luck = np.where(is_bad & (effect > 0), effect, luck)
    frame["y"] = outcome(random, 0.4 * luck[day] + 0.9 * random.normal(size=ROWS))
    return Case(frame, is_bad[day])


def panel(random, effect):
    """Ten plants over 200 days, each with series of its own."""
    frame = pd.concat(
        pd.DataFrame({name: series(random, 200, 0.8) for name in "abcy"}).assign(
            plant=f"P{plant}", date=pd.date_range("2024-01-01", periods=200)
        )
        for plant in range(10)
    ).reset_index(drop=True)
    frame["kind"] = random.choice(list("abcde"), ROWS)
    frame["y"] = outcome(random, frame["y"] + effect * (frame["kind"] == "a"))
    return _with_units(frame, frame["kind"] == "a", frame.index // 40)


def survey(random, effect, are_whole=True):
    """Some plans were sampled more than others."""
    case = independent(random, effect)
    weights = random.lognormal(7, 0.6, ROWS) * case.frame["plan"].map({"basic": 3, "plus": 1, "pro": 0.3})
    frame = case.frame.assign(w=weights.round() if are_whole else weights / weights.mean())
    by_hand = frame.assign(w=weights.round(), by_hand=np.arange(ROWS))
    options = {"weights": "w", "weights_are": "counts", "groups": "by_hand"}
    return Case(frame, case.group, options={"weights": "w"}, by_hand=(by_hand, options))


def clustered_survey(random, effect):
    case = customers(random, effect, name="household_id")
    weights = random.lognormal(0, 0.6, ROWS) * case.frame["their_plan"].map(
        {"basic": 3, "plus": 1, "pro": 0.3}
    )
    options = {"weights": "w", "groups": "household_id"}
    frame = case.frame.assign(w=weights)
    return Case(frame, case.group, options={"weights": "w"}, by_hand=(frame, options))


def case_control(random, effect):
    """Every case and one control in twenty, weighted back."""
    frame = columns(random, 14 * ROWS)
    frame["y"] = random.random(len(frame)) < expit(-3.8 + 1.8 * effect * (frame["kind"] == "a"))
    frame = frame[frame["y"] | (random.random(len(frame)) < 0.05)].reset_index(drop=True)
    frame["w"] = np.where(frame["y"], 0.05, 1.0)
    return Case(frame, (frame["kind"] == "a").to_numpy(), options={"weights": "w"})


def cells(random, effect, luck=0.0, clump=1):
    """A rating table of 120 cells. By hand, each policy has a row."""
    grid = pd.MultiIndex.from_product(
        [list("abcde"), range(1, 7), list("NESW")], names=["kind", "band", "area"]
    )
    frame = grid.to_frame(index=False)
    frame["policies"] = np.ceil(random.lognormal(4.5, 0.9, len(frame))).astype(int)
    rates = 0.08 * np.exp(effect * (frame["kind"] == "a") + luck * random.normal(size=len(frame)))
    frame["claims"] = clump * random.binomial(frame["policies"], np.minimum(rates, 0.9))
    case = Case(frame, (frame["kind"] == "a").to_numpy(), standout.Rate("claims", "policies"))
    if effect and not luck and clump == 1:
        rows = frame.loc[frame.index.repeat(frame["policies"])]
        case.by_hand = rows.assign(claims=rows.groupby(level=0).cumcount() < rows["claims"], policies=1), {}
    return case


def _spoilt(random, effect, count, values):
    """A normal target, some of whose cells are overwritten. By hand, those rows are left out."""
    frame = columns(random, ROWS)
    frame["y"] = 50 + 10 * (random.normal(size=ROWS) + effect * (frame["kind"] == "a"))
    places = random.choice(ROWS, count, replace=False)
    frame.loc[places, "y"] = values
    return Case(frame, (frame["kind"] == "a").to_numpy(), by_hand=(frame.drop(index=places), {}))


def markers(random, effect):
    return _spoilt(random, effect, 60, random.choice([-999, 9999]))


def wild_values(random, effect):
    count = random.integers(1, 6)
    return _spoilt(
        random, effect, count, random.choice([-1, 1, 1], count) * 10 ** random.uniform(3.5, 6, count)
    )


def heavy_tail(random, effect):
    """A large extra amount in one row in twenty of one group; with no effect, in as many anywhere."""
    frame = columns(random, ROWS)
    group = (frame["kind"] == "a").to_numpy()
    is_hit = random.random(ROWS) < (0.05 * group if effect else 0.01)
    frame["y"] = random.normal(100, 10, ROWS) + is_hit * random.lognormal(7, random.choice([0, 1.5]), ROWS)
    return Case(frame, group)


def zip_codes(random, effect):
    """One of 100 whole-number codes is hot. By hand, they are text."""
    frame = columns(random, ROWS)
    codes = random.choice(np.arange(10_000, 99_999), 100, replace=False)
    frame[name := random.choice(["zip", "area"])] = random.choice(codes, ROWS)
    group = (frame[name] == codes[0]).to_numpy()
    frame["y"] = outcome(random, random.normal(size=ROWS) + effect * group)
    return Case(frame, group, by_hand=(frame.assign(**{name: "Z" + frame[name].astype(str)}), {}))


def classes_of_customers(random, effect):
    case = customers(random, effect)
    values = case.frame["y"]
    is_high = values if values.dtype == bool else values > values.quantile(0.7)
    is_odd = (random.random(400) < 0.5)[case.frame["customer_id"] - 1000]
    frame = case.frame.assign(y=np.where(is_high, "left", np.where(is_odd, "stayed", "moved")))
    return _with_units(frame, case.group, frame["customer_id"])


def _as_model(case, target, **more):
    by_hand = case.by_hand and (case.by_hand[0].assign(**more), case.by_hand[1])
    return Case(case.frame.assign(**more), case.group, target, case.options, by_hand)


def effect_among_customers(random, effect):
    """Whole customers are treated."""
    case = customers(random, 0)
    unit, treated = case.frame["customer_id"].to_numpy() - 1000, random.random(400) < 0.5
    y = 0.7 * (random.normal(size=400)[unit] + random.normal(size=ROWS)) + effect * treated[unit] * case.group
    return _as_model(case, standout.Effect("y", "treated"), y=y, treated=treated[unit])


def correlation_in_time(random, effect):
    case, x = time_series(random, 0), series(random, ROWS, 0.9)
    y = series(random, ROWS, 0.9) + effect * x * case.group
    return _as_model(case, standout.Correlation("x", "y"), x=x, y=y)


def slope_in_survey(random, effect):
    case, x = survey(random, 0), random.normal(size=ROWS)
    y = x * (1 + effect * case.group) + random.normal(size=ROWS)
    return _as_model(case, standout.Regression("x", "y"), x=x, y=y)


def rate_among_copies(random, effect):
    case = copies(random, 0)
    source = case.by_hand[0]["by_hand"].to_numpy()
    years, is_in = random.uniform(0.2, 2, ROWS // 2), np.bincount(source, case.group) > 0
    events = random.poisson(0.5 * years * np.exp(effect * is_in))
    return _as_model(case, standout.Rate("y", "years"), y=events[source], years=years[source])


# Each kind's maker, its further arguments, and an effect that is found about half the time or more.
KINDS = {
    "independent rows": (independent, {}, 0.3),
    "sorted by the target or by columns": (sorted_rows, {}, 0.3),
    "few different rows": (few_different_rows, {}, 0.3),
    "every row twice": (copies, {}, 0.45),
    "some rows up to six times": (some_copies, {}, 0.6),
    "customers, effect of the order": (customers, {}, 0.3),
    "customers, effect of the customer": (customers, {"is_own": True}, 0.65),
    "customers, with no id": (customers, {"name": None}, 0.3),
    "customers, three classes": (classes_of_customers, {}, 0.4),
    "one store among 80": (stores, {}, 8),
    "three days among 100": (days, {}, 6),
    "AR(0.9) in row order": (time_series, {}, 0.3),
    "AR(0.5) by date, shuffled": (time_series, {"persistence": 0.5, "has_dates": True}, 0.35),
    "random walks": (time_series, {"persistence": 1}, 0.3),
    "ten series that share their dates": (panel, {}, 0.35),
    "whole sampling weights": (survey, {}, 0.45),
    "fractional sampling weights": (survey, {"are_whole": False}, 0.45),
    "case-control weights": (case_control, {}, 0.35),
    "rate on cells": (cells, {}, 0.33),
    "rate on cells with luck of their own": (cells, {"luck": 0.4}, 0.7),
    "rate on cells, events in fours": (cells, {"clump": 4}, 0.35),
    "markers": (markers, {}, 0.3),
    "wild values": (wild_values, {}, 0.3),
    "heavy tail": (heavy_tail, {}, 1),
    "zip codes": (zip_codes, {}, 1.4),
    "Effect among customers": (effect_among_customers, {}, 0.85),
    "Correlation in time": (correlation_in_time, {}, 0.45),
    "Regression in a survey": (slope_in_survey, {}, 0.5),
    "Rate among copies": (rate_among_copies, {}, 0.6),
    "a survey of households": (clustered_survey, {}, 0.5),
    "customers, rare events": (rare_events, {}, 1.3),
}


def make(kind: str, seed: int, is_planted: bool) -> Case:
    maker, arguments, effect = KINDS[kind]
    return maker(np.random.default_rng([seed, list(KINDS).index(kind)]), effect * is_planted, **arguments)


def finds_group(case: Case, found: standout.Findings, frame: pd.DataFrame | None = None) -> bool:
    """Whether a line has a Jaccard index of 0.5 or more with the planted group, in the `frame` searched."""
    frame = frame if frame is not None and len(frame) == len(case.frame) else case.frame
    masks = (each.mask(frame) for each in found)
    return any((mask & case.group).sum() >= 0.5 * (mask | case.group).sum() for mask in masks)
