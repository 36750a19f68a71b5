"""Each driver's shape in words, and the table of them that stands under the subgroups."""

from collections.abc import Callable, Sequence
from statistics import fmean
from string import ascii_lowercase
from typing import NamedTuple

from standout import figures
from standout.patterns.driver import Band, Driver
from standout.patterns.text import listed, printable, value_text
from standout.present.listing import Listing
from standout.present.result import Result

_NAMES = 3
# A level is named if it has this share of the rows, or does this much of what the weightiest does.
_LEAST_SIZE, _LEAST_PART = 0.02, 0.3
_LEAST_TURN = 0.2  # A move against the trend is told if it is this share of the whole range.


class _Point(NamedTuple):
    figure: float
    text: str


def driver_listing(result: Result, notes: Sequence[str] = ()) -> Listing:
    drivers = result.drivers
    return Listing(
        [driver_heading(result) + "."],
        list(ascii_lowercase[: len(drivers)]),
        [driver_line(result, driver).split(" ") for driver in drivers],
        {
            "explains": [strength_text(driver) for driver in drivers],
            "p": [figures.p_value(driver.p_value) for driver in drivers],
        },
        list(notes),
        "driver",
    )


def driver_heading(result: Result) -> str:
    against = ", against what the known ones predict" if result.options.get("adjust_for") else ""
    return f"Drivers, strongest first{against}"


def strength_text(driver: Driver) -> str:
    return (
        "<0.1%" if driver.strength < 0.0005 else f"{driver.strength:.{0 if driver.strength >= 0.095 else 1}%}"
    )


def driver_line(result: Result, driver: Driver) -> str:
    """Such as: tenure: falls from 53% (under 6) to 7% (60 or more); total_charges says much the same."""
    write = band_writer(result, driver)
    parts = [_shape(driver, lambda band: band.excess, write)]
    if all(band.net is not None for band in driver.bands):
        net = _shape(driver, lambda band: band.net or 0.0, write)
        parts.append(f"but with the stronger drivers held equal, {net}")
    if names := list(driver.same_as):
        if len(names) > _NAMES + 1:
            names[_NAMES:] = [f"{len(names) - _NAMES} more"]
        parts.append(f"{listed(names, 'and')} say{'s' * (len(names) == 1)} much the same")
    return printable(f"{driver_title(result, driver)}: {'; '.join(parts)}")


def driver_title(result: Result, driver: Driver) -> str:
    if result.target.kind == "classes" and driver.value is not None:
        return f"{driver.subject}, for {value_text(driver.value)}"
    return driver.subject


def band_writer(result: Result, driver: Driver) -> Callable[[float], str]:
    """One way to write the bands' figures. Against known drivers they are differences, and have a sign."""
    shown, is_adjusted = [band.excess for band in driver.bands], driver.bands[0].expected is not None
    ends = [min(shown), max(shown)]
    if result.wording.is_share:
        decimals = 0 if ends[1] - ends[0] >= 0.06 else 1
        if is_adjusted:
            return lambda share: f"{100 * share:+z.{decimals}f} points"
        return lambda share: figures.percent(min(max(share, 0.0), 1.0), decimals)
    if is_adjusted:
        write = figures.amounts(0.0, ends)
        return lambda amount: "+" * (amount > 0) + write(amount)
    # A mean that is next to 0 overall is no reason for more digits.
    is_centred = ends[0] < 0 < ends[1]
    return result.wording.amounts(result.target, max(ends, key=abs) if is_centred else driver.baseline, ends)


def _shape(driver: Driver, figure: Callable[[Band], float], write: Callable[[float], str]) -> str:
    points = [_Point(figure(band), f"{write(figure(band))} ({band.label})") for band in driver.bands]
    # A small band's figure may be extreme by chance, and would then say nothing of the driver.
    sizes, shown = [band.size for band in driver.bands], [point.figure for point in points]
    centre, whole = fmean(shown, sizes), max(shown) - min(shown) or 1.0
    parts = [size * ((each - centre) / whole) ** 2 for size, each in zip(sizes, shown, strict=True)]
    weighty = [
        point
        for point, size, part in zip(points, sizes, parts, strict=True)
        if part >= _LEAST_PART * max(parts) or size >= _LEAST_SIZE * sum(sizes)
    ]
    scale = points[: driver.ordered]
    others = [point for point in points[driver.ordered :] if point in weighty]
    if len(scale) < 2:
        high, *_, low = sorted(weighty if len(weighty) > 1 else points, key=lambda point: -point.figure)
        return (
            f"{high.text} against {low.text}" if len(points) == 2 else f"from {high.text} down to {low.text}"
        )
    first, *turns = _turning_points(scale)
    verbs = ("rises", "falls") if turns[0].figure > first.figure else ("falls", "rises")
    if len(turns) > 2:
        shape = f"goes up and down, between {min(scale).text} and {max(scale).text}"
    else:
        shape = f"{verbs[0]} from {first.text} to {turns[0].text}"
        shape += "".join(f", then {verbs[1]} to {turn.text}" for turn in turns[1:])
    return shape + "".join(f", and is {each.text}" for each in others if not min(scale) <= each <= max(scale))


def _turning_points(points: Sequence[_Point]) -> list[_Point]:
    """The peaks and troughs in turn, without the small wiggles between them."""
    turns = [
        point
        for before, point, after in zip([None, *points], points, [*points[1:], None], strict=False)
        if not (before and after) or (before.figure < point.figure) != (point.figure < after.figure)
    ]
    least = _LEAST_TURN * (max(points).figure - min(points).figure)
    while len(turns) > 2:
        move, at = min((abs(turns[at + 1].figure - turns[at].figure), at) for at in range(len(turns) - 1))
        if move >= least:
            break
        # A wiggle at either end loses its outer point, and one in the middle both.
        del turns[at + (at == len(turns) - 2) : at + 1 + (at > 0)]
    return turns
