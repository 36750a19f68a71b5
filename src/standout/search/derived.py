"""What a column offers beside its own values: calendar parts, tags, words and "is not missing".

`derived_axes` is the one place that offers a new kind of condition. A `FlagAxis` will hold any kind.
"""

from dataclasses import replace

import numpy as np

from standout.execution.arrays import Ints
from standout.patterns.terms import Contents
from standout.search.axis import Axis, bare
from standout.search.calendar_axes import calendar_axes
from standout.search.choices import EQUAL, THRESHOLD, pack
from standout.search.encoding import AxisOptions
from standout.search.vocabulary import vocabulary_of
from standout.table.column import Column

# Of a column's share of the error rate, this much stays with its own values, or with "is missing" alone.
_OWN_SHARE, _MISSING_SHARE = 0.5, 0.1


def derived_axes(
    column: Column, contents: Contents | None, weights: Ints | None, own: Axis | None, options: AxisOptions
) -> list[Axis]:
    """All the axes of a column whose ordinary one is `own`, and whose terms `contents` describes.

    They divide the column's share of the error rate, so that no other column pays for them.
    """
    own_share = _OWN_SHARE
    if contents and not own:
        own, own_share = _missing_axis(column), _MISSING_SHARE
    elif own and own.has_missing and own.present > 1 and options.nominal != "values":
        own = replace(own, listed=np.sort(np.append(own.listed, pack(0, THRESHOLD, 0, own.present))))
    kept, rest = ([replace(own, share=own_share)], 1 - own_share) if own else ([], 1.0)

    if contents and (vocabulary := vocabulary_of(column, contents, weights, options, rest)):
        return [*kept, *vocabulary.first_axes()]
    derived: list[Axis] = [*calendar_axes(column, weights, options)]
    if derived:
        return [*kept, *(replace(axis, share=rest / len(derived)) for axis in derived)]
    return [own] if own else []


def _missing_axis(column: Column) -> Axis | None:
    """The axis of a column of text that offers only "is missing" and "is not missing"."""
    missing = column.missing()
    if missing.all() or not missing.any():
        return None
    lookup = np.append(np.zeros(len(column.levels), np.int32), np.int32(1))
    return Axis(
        bare(column), 1, True, np.array([pack(0, EQUAL, 1, 2), pack(0, THRESHOLD, 0, 1)]), lookup=lookup
    )
