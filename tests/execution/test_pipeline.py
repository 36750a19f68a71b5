"""The shortened compile gives numba's own answers, and steps aside where numba has changed."""

import gc

import numba
import numpy as np
import pytest

from standout.execution import pipeline
from standout.execution.kernel import step


def clipped(value, limit):
    return min(max(value, -limit), limit)


@pytest.mark.parametrize("is_known", [True, False])
@pytest.mark.parametrize("allocates", [True, False])
def test_a_kernel_with_a_step_gives_what_python_gives(monkeypatch, is_known, allocates):
    if not is_known:
        monkeypatch.setattr(pipeline, "_is_as_expected", lambda _: False)
    clip = step(clipped)

    @numba.njit(pipeline_class=pipeline.Pipeline, _nrt=allocates)
    def total(values):
        found = 0
        for value in values[1:]:
            found += clip(value, 3)
        return found

    values = np.arange(-9, 20)
    assert total(values) == values[1:].clip(-3, 3).sum()
    (compiled,) = clip.overloads.values()
    has_machine_code = any("clipped" in each.name for each in compiled.library.get_defined_functions())
    assert has_machine_code != is_known
    assert gc.isenabled()


def extremes(one, other):
    return min(one, other), max(one, other), max(one, 1), int(other), min(one, other, 2)


@pytest.mark.parametrize(
    "pairs",
    [
        [(-3, 2), (2**62, -1)],
        [(np.nan, 1.5), (0.0, -0.0), (2.5, -7.9)],
        [(np.uint64(2**63), np.uint64(1))],
        [(np.int32(-1), np.uint32(2**31))],
        [(3, 0.5)],
    ],
)
def test_the_instructions_equal_numbas_own_builtins(pairs):
    ours, theirs = numba.njit(pipeline_class=pipeline.Pipeline)(extremes), numba.njit(extremes)
    assert [repr(ours(*pair)) for pair in pairs] == [repr(theirs(*pair)) for pair in pairs]
    assert ours.nopython_signatures == theirs.nopython_signatures
