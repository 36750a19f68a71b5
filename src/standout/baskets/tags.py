"""Find the tags among a basket's cells: an id, date, customer or count, which stands there but is no item."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import pairwise, takewhile

from standout.baskets.sample import FEWEST_ROWS, LAST, MANY, NEARLY_ALL, ROWS, UNLIKELY, Row, Sample, numbered
from standout.table.formats.fit import shape


def tag_places(sample: Sample, has_header: bool, known: Collection[int] = ()) -> dict[int, bool]:
    """The places that hold tags, besides the `known` ones, and whether each can be dropped unasked.

    Where a tag recurs, its rows may belong together. Where it is also an item, it may be just that.
    """

    def have_more(n_tags: int) -> bool:
        return sum(len(row) > n_tags for row in sample.lists) > len(sample.rows) / 2

    def is_tag(place: int) -> bool:
        is_apart = have_more(place + 1) and are_tags(sample.column(place), sample)
        return is_apart or _rise(sample, place) or _count_items(sample, place)

    if run := numbered(sample.names):
        places = [place for place, name in enumerate(sample.names) if name not in run and place not in known]
    else:
        places = list(takewhile(is_tag, (place for place in range(sample.width - 1) if place not in known)))
    tags = {place: _are_ids(sample, place, has_header) or _count_items(sample, place) for place in places}
    if not run and have_more(len(tags) + len(known) + 1) and _ends_in_tag(sample):
        tags[LAST] = True
    return tags


def are_tags(cells: Row, sample: Sample) -> bool:
    """Tags keep to their column. So do rare items, so there must be far too many of them for chance."""
    own = Counter(cells)
    others = sample.counts - own
    apart = [label for label in own if label not in others]
    if sum(own[label] for label in apart) < NEARLY_ALL * len(sample.rows):
        return False
    rare_share = (sum(count == 1 for count in others.values()) + 1) / (
        others.total() - others[sample.blank] + 1
    )
    are_many = len(apart) >= max(min(MANY, len(cells)), FEWEST_ROWS)
    return (are_many and rare_share ** len(apart) < UNLIKELY**2) or _have_own_pattern(cells, sample)


def have_digits(labels: Collection[str]) -> bool:
    return sum(bool(re.search(r"\d", label)) for label in labels) >= NEARLY_ALL * len(labels)


def have_one_pattern(labels: Row) -> bool:
    """Whether labels differ only in their digits, as R7 and R12 do."""
    return have_digits(labels[:1]) and all(shape(label) == shape(labels[0]) for label in labels)


def _have_own_pattern(cells: Row, sample: Sample) -> bool:
    """Whether labels have digits, in a way that no other has. One such as age=30 is an item."""
    own = Counter(cells)
    if len(own) < 3 or "=" in cells[0] or not have_digits(own):
        return False
    others = {pattern for pattern in map(shape, sample.counts - own) if "0" in pattern}
    is_one = len(cells) >= FEWEST_ROWS and have_one_pattern(cells)
    return shape(cells[0]) not in others if is_one else not others


def _are_ids(sample: Sample, place: int, has_header: bool = False) -> bool:
    """Whether each row has a label of its own. Below a header, a row number may equal an item."""
    ids = set(cells := sample.column(place))
    n_cells = len(cells) if has_header and len(ids) == len(cells) else sum(sample.times[each] for each in ids)
    return len(ids) >= NEARLY_ALL * n_cells


def _ends_in_tag(sample: Sample) -> bool:
    """Sorted baskets end in their rarest items, so a last cell must plainly be an id, an amount or a date."""
    cells = sample.column(LAST)
    if _have_own_pattern(cells, sample):
        return _are_ids(sample, LAST) or not any(map(str.isalpha, cells[0]))
    are_ids = len(cells) >= ROWS and _are_ids(sample, LAST) and are_tags(cells, sample)
    return are_ids or (len(cells) >= MANY and _rise(sample, LAST))


def _count_items(sample: Sample, place: int) -> bool:
    counts = [str(len(row) - place - 1) for row in sample.lists]
    return len(set(counts)) > 1 and len(counts) >= FEWEST_ROWS and counts == sample.column(place)


def _rise(sample: Sample, place: int) -> bool:
    """Whether whole numbers rise from row to row in this place, and not in the one after it."""

    def rise(cells: Row) -> bool:
        numbers = (int(cell) if re.fullmatch("[0-9]{1,18}", cell) else float("nan") for cell in cells)
        return len(cells) >= FEWEST_ROWS and all(a < b for a, b in pairwise(numbers))

    return rise(sample.column(place)) and not rise(sample.column(place + 1))
