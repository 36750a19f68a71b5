"""Choose a target's drivers, and measure their bands on all the rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from standout.execution.arrays import Floats, dot
from standout.patterns.aggregates import FEWEST_ROWS
from standout.patterns.conditions import Conditions
from standout.patterns.driver import Band, Driver
from standout.rows.partitions import Partition, ones, only_reads
from standout.subgroups.drivers.banding import Banding, banding
from standout.subgroups.drivers.drawing import DriverRows
from standout.subgroups.drivers.screening import sums_by_code
from standout.subgroups.drivers.stepwise import Chosen, Stepwise
from standout.subgroups.prepare import Prepared
from standout.targets.base import Response

_MOST_CLASSES = 12
_UNTESTED_ALPHA = 0.05
# Stronger drivers mask one whose bands, taken alone, show less than this share of its own effect.
_MASKED = 0.4


def with_response(responses: Sequence[Response], new: Response | None) -> list[Response]:
    """The responses of the classes so far, as far as they are worth keeping: the commonest."""
    return sorted(filter(None, [*responses, new]), key=lambda each: -each.level)[:_MOST_CLASSES]


def find_drivers(prepared: Prepared, responses: Sequence[Response]) -> tuple[Driver, ...]:
    """The drivers of one response, or of several classes together."""
    encoded = prepared.searcher.encoded
    if not responses or encoded.rows.size < 2 * FEWEST_ROWS or encoded.rows.run.out_of_time():
        return ()
    if len(responses) == 2:
        responses = responses[1:]  # Of two classes, the rarer tells the story.
    drawn, axes = DriverRows(prepared, responses), encoded.space.axes
    stepwise = Stepwise(encoded.space, drawn, prepared.options.alpha or _UNTESTED_ALPHA)
    if not stepwise.total:  # There is no variation to explain.
        return ()
    drivers = []
    for chosen in stepwise.choose():
        axis, response = axes[chosen.axis], responses[chosen.response]
        bands, nets = _divide(chosen, stepwise)
        sums = encoded.rows.total(_band_sums, bands, response)
        by_band = np.column_stack([np.bincount(bands.lookup, each, len(bands.bands)) for each in sums])
        measured = [
            _band(label, conditions, own, response, None if nets is None else nets[place])
            for place, ((label, conditions), own) in enumerate(zip(bands.bands, by_band, strict=True))
        ]
        if len(kept := tuple(filter(None, measured))) < 2:
            continue
        same_as = (axes[other].name for other in chosen.same_as if axes[other].name != axis.name)
        drivers.append(
            Driver(
                column=axis.name,
                subject=axis.subject,
                strength=float(f"{chosen.strength:.6g}"),
                p_value=float(f"{chosen.p_value:.6g}"),
                bands=kept,
                baseline=response.in_units(response.level),
                ordered=sum(map(bool, measured[: bands.ordered])),
                same_as=tuple(dict.fromkeys(same_as)),
                value=response.value,
            )
        )
    listed = {driver.column for driver in drivers}
    return tuple(
        replace(driver, same_as=tuple(name for name in driver.same_as if name not in listed))
        for driver in drivers
    )


def _divide(chosen: Chosen, stepwise: Stepwise) -> tuple[Banding, Floats | None]:
    """The bands; and if the stronger drivers mask this one, its own effect in each."""
    drawn, axis = stepwise.drawn, stepwise.space.axes[chosen.axis]
    values, weights, cells = drawn.values[chosen.response], drawn.weights, drawn.cells(axis.name)
    codes = drawn.codes[:, chosen.axis].astype(np.int64)
    net = chosen.net - np.average(chosen.net, weights=weights)
    is_masked = dot(weights * net, values) < _MASKED * dot(weights * net, net)
    bands = banding(axis, cells, codes, net + stepwise.left[chosen.response] if is_masked else values, drawn)
    if not is_masked:
        return bands, None
    band, count = bands.lookup[bands.codes(cells)], len(bands.bands)
    return bands, np.bincount(band, weights * net, count) / np.maximum(
        np.bincount(band, weights, count), 1e-300
    )


def _band(
    label: str, conditions: Conditions, sums: Floats, response: Response, net: float | None
) -> Band | None:
    """None for so few rows that their mean would give their values away."""
    size, exposure, total, unexplained = sums.tolist()
    if size < FEWEST_ROWS or exposure <= 0:
        return None
    in_units = response.in_units
    expected = in_units((total - unexplained) / exposure) if response.unexplained else None
    if net is not None:
        net = in_units(response.level + float(f"{net:.6g}")) - (
            in_units(response.level) if response.unexplained else 0
        )
    return Band(label, conditions, round(size), in_units(total / exposure), expected, net)


@only_reads
def _band_sums(partition: Partition, bands: Banding, response: Response) -> Floats:
    """By code: the rows, the exposure, the values, and what known drivers leave of those."""
    codes, starts = (
        bands.codes(partition.columns[bands.axis.name].values)[:, None],
        np.array([0, len(bands.lookup)]),
    )
    counts = partition.weighted(ones(partition))
    sizes, totals = sums_by_code(codes, starts, counts, partition.for_figures(response.values(partition))).T
    if not (response.exposure or response.unexplained) and partition.sampling is None:
        return np.array([sizes, sizes, totals, 0 * totals])
    others = (
        partition.for_figures((each or ones)(partition)) for each in (response.exposure, response.unexplained)
    )
    exposure, left = sums_by_code(codes, starts, *others).T
    return np.array([sizes, exposure, totals, left])
