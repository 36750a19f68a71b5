"""Numbers written for people: as short as they can be without misleading."""

import math
from collections.abc import Callable, Iterable

from standout.table.names import counted


def percent(share: float, decimals: int = 0) -> str:
    """A share, with more decimals where rounding would make it look like none or all."""
    gap = 100 * min(abs(share), abs(1 - share))
    if 0 < gap < 1:
        decimals = max(decimals, min(1 - math.floor(math.log10(gap)), 12))
    return f"{share:.{decimals}%}"


def amounts(baseline: float, means: Iterable[float]) -> Callable[[float], str]:
    """One way to write these means: three digits at least, and two of their distance from the baseline."""
    finite = [mean for mean in (baseline, *means) if math.isfinite(mean)]
    top = max((_magnitude(mean) for mean in finite if mean), default=0)
    gaps = [_magnitude(mean - baseline) for mean in finite if 0 < abs(mean - baseline) < math.inf]
    # A baseline far smaller than the means is as good as zero, and gets no digits of its own.
    sizes = (
        [_magnitude(baseline)] if baseline in finite and baseline and _magnitude(baseline) > top - 5 else []
    )
    last = max(min(min([top, *sizes]) - 2, max(gaps, default=top) - 1), top - 14)
    if not -7 < top < 15:
        return lambda mean: f"{mean:z.{top - last}e}"
    commas = "" if may_be_years(finite) else ","
    return lambda mean: f"{mean:z{commas}.{max(-last, 0)}f}"


def may_be_years(numbers: Iterable[float]) -> bool:
    """Years take no comma, and other numbers of that size do well without."""
    return all(1400 <= number <= 2100 for number in numbers)


def rates(baseline: float, others: Iterable[float]) -> Callable[[float], str]:
    """As `amounts`, but small rates are per 1,000, 100,000 or 1,000,000."""
    if not 1e-7 <= baseline < 0.01:
        return amounts(baseline, others)
    base = 1000 if baseline >= 0.001 else 100_000 if baseline >= 1e-5 else 1_000_000
    write = amounts(baseline * base, [each * base for each in others])
    return lambda rate: f"{write(rate * base)} per {base:,}"


def has_lift(mean: float, baseline: float) -> bool:
    """A ratio means nothing to a reader unless both numbers are on the positive side of zero."""
    return baseline > 0 and mean >= 0


def short(number: float) -> str:
    """About three significant digits."""
    if 100 <= abs(number) < 1e9:
        return f"{number:,.0f}"
    return f"{number:z#.3g}" if number else "0"


def p_value(p: float) -> str:
    return "<1e-99" if p < 1e-99 else f"{p:.0e}" if p < 0.00095 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def p_equals(p: float) -> str:
    return f"p = {p_value(p)}".replace("= <", "< ")


def rows(count: int) -> str:
    return counted(count, "row")


def _magnitude(number: float) -> int:
    return math.floor(math.log10(abs(number)))
