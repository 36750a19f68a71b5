"""Smoothing, against boosting written out on masks."""

import math

import numpy as np
import pandas as pd
import pytest

import standout
from standout.search import smoothing
from standout.search.choices import RANGE, unpack
from standout.stats.calibration import SMOOTHING
from standout.subgroups import rounds


def boosted(masks, values, weights, columns):
    """What 20 steps of 0.7 leave of the values."""
    left, least = values.copy(), (1 + math.log(columns)) * np.average(values**2, weights=weights)
    for _ in range(20):
        means = [[np.average(left[side], weights=weights[side]) for side in (~mask, mask)] for mask in masks]
        gains = [weights @ np.where(mask, on, off) ** 2 for mask, (off, on) in zip(masks, means, strict=True)]
        if gains[best := int(np.argmax(gains))] <= least:
            break
        left -= 0.7 * np.where(masks[best], means[best][1], means[best][0])
    return left


@pytest.mark.parametrize("has_counts", [False, True])
def test_smoothed_values_are_those_of_plain_boosting(monkeypatch, has_counts):
    random, calls = np.random.default_rng(0), []
    frame = pd.DataFrame({"x": random.normal(size=900), "kind": random.choice(list("abcd"), 900)})
    weights = random.integers(1, 4, 900) if has_counts else np.ones(900, int)

    def recorded(encoded, statistics):
        result, (partition,) = smoothing.smoothed(encoded, statistics), encoded.rows.partitions
        simple = [each for each in encoded.space.families[0].tolist() if unpack(each)[1] < RANGE]
        masks = [partition.inside([encoded.space.condition(each)]) for each in simple]
        calls.append((masks, *(each.array(partition)[:, 1] / weights for each in (statistics, result))))
        return result

    monkeypatch.setattr(rounds, "smoothed", recorded)
    target = random.normal(frame.x + (frame.kind == "a"))
    standout.find_subgroups(frame.assign(n=weights), target, weights="n", weights_are="counts", groups=False)
    ((masks, values, result),) = calls
    expected = values - SMOOTHING * boosted(masks, values, weights, 2)
    assert result == pytest.approx(expected, abs=1e-6 * values.std())
    assert result.std() < 0.95 * values.std()
