"""Findings built by hand, so that these tests do not depend on what a search returns."""

import math
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from standout import Findings, Subgroup
from standout.patterns.conditions import Differs, Equals, Missing, OneOf, Range
from standout.patterns.subgroup import Alternative, Population, TargetInfo

SHARE = TargetInfo("disease", "share", "yes")
MEAN = TargetInfo("cost", "mean")
SMOKERS = Subgroup(
    (Equals("smoker", True), Range("age", 50, 70)),
    size=312,
    mean=0.31,
    baseline=0.1,
    quality=12.75,
    direction="high",
    value="yes",
    p_value=2e-8,
    interval=(0.25, 0.36),
    contributions=(0.15, 0.06),
    alternatives=(Alternative((Range("packs", 2.5),), 300, 0.9),),
)


def findings(*subgroups, target=SHARE, **fields):
    population = Population(5200, subgroups[0].baseline if subgroups else 0.1)
    return Findings(**{"population": population, "exact": True} | fields, subgroups=subgroups, target=target)


def of_every_type():
    """What format-1.json holds."""
    conditions = (
        Differs("town", "Zürich\n"),
        OneOf("code", ("1", "2020-01-01", "inf")),
        Missing("x"),
        Range("grade", "mid", order=("low", "mid", "high")),
        Range("ratio", -math.inf, 0.1 + 0.2, includes_low=False, includes_high=True),
        Range("day", high=date(2020, 3, 1)),
        Range("at", datetime(2020, 3, 1, 12)),
        Range("zoned", datetime(2020, 10, 25, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Paris"))),
        Range("clock", time(9, 30)),
        Range("took", timedelta(days=-1, microseconds=1)),
    )
    odd = Subgroup(conditions, size=3, mean=0.0, baseline=0.0, quality=math.inf, direction="low")
    return findings(
        SMOKERS,
        odd,
        closest_miss=replace(SMOKERS, p_value=0.4),
        notes=("Skipped id.",),
        options={"quality": 0.5, "alpha": None, "bins": {"day": (date(2020, 3, 1),)}},
        kinds={"age": "number", "x": "number", "disease": "category"},
    )
