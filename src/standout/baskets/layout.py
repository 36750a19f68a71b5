"""The layouts that baskets come in, each with one test. Data is read only if it passes exactly one."""

import re
from enum import Enum, auto
from itertools import groupby
from statistics import median

from standout.baskets.item_lists import are_lists, moving_share
from standout.baskets.sample import (
    ANSWERS,
    FEWEST_ROWS,
    MANY,
    NEARLY_ALL,
    NO,
    ROWS,
    YES,
    Row,
    Sample,
    numbered,
)
from standout.baskets.tags import are_tags, have_digits

_ANSWERS = {*ANSWERS, *ANSWERS.values()}
_ANSWERS_A_CATEGORY = 5
_LONGEST_RUN = 100


class Layout(Enum):
    ITEMS = auto()  # tea,jam,rye
    LISTS = auto()  # R1,"tea, jam"
    ONE_HOT = auto()  # 1,0,1
    CATEGORIES = auto()  # red,small,round
    LOG = auto()  # R1,tea and then R1,jam


def fitting(sample: Sample) -> list[Layout]:
    """Cells that are flags or lists are no labels, and labels that need their column are no items."""
    is_one_hot, lists = fits_one_hot(sample), list_places(sample)
    has_labels = not (is_one_hot or lists)
    keys = [
        at for at in key_places(sample) if at not in lists and (not is_one_hot or sample.held[at] is None)
    ]
    is_categories = has_labels and _fits_categories(sample)
    fits = {
        Layout.ITEMS: has_labels and not is_categories and _fits_items(sample),
        Layout.LISTS: bool(lists),
        Layout.ONE_HOT: is_one_hot,
        Layout.CATEGORIES: is_categories,
        Layout.LOG: bool(keys),
    }
    return [layout for layout in Layout if fits[layout]]


def _fits_items(sample: Sample) -> bool:
    """Each cell is an item. Below names that say something, the rows must end anywhere, as lists do."""
    if sample.is_sure or not sample.names or numbered(sample.names):
        return True
    return not sample.is_even and moving_share(sample.rows) > 2 / 3


def list_places(sample: Sample) -> list[int]:
    """The columns whose cells are lists of items."""
    places = range(sample.width) if sample.is_even or sample.whole_columns else ()
    alone = sample.width - 1 if sample.names and sample.width == 1 + sample.has_ids else None
    return [place for place in places if are_lists(sample.column(place), place == alone)]


def fits_one_hot(sample: Sample) -> bool:
    """Most columns say yes or no, or how many."""
    if not sample.names and has_own_marks(sample):
        return False
    words = {cell.lower() for row in sample.rows for cell in row[sample.width > 1 :] if cell}
    are_flags = bool(words) and words <= YES | NO
    # Lists of numbers have empty cells too, but only at their end, and they may have the item 0.
    is_scattered = sample.is_grid and sample.has_gaps and (are_flags or not sample.blank)
    if not (is_scattered or ((sample.names or sample.repeats) and (are_flags or sample.has_gaps))):
        return False
    flags = [place for place, held in enumerate(sample.held) if held is not None]
    # Numbers in nearly every cell are ratings with a few left out, and not quantities.
    is_full = sample.counts.total() > 3 / 4 * sample.width * len(sample.rows)
    if is_full and not (are_flags or words & NO) and len(sample.rows) >= ROWS:
        return False
    least = sample.width - len(flags)
    # A few answers beside categories are categories too: "insured=no" says as much as "insured=yes".
    if all(cell.lower() in _ANSWERS for place in flags for cell in sample.column(place)):
        least = _ANSWERS_A_CATEGORY * (least - sample.has_ids) + 1
    return len(flags) >= max(least, min(2, sample.width))


def has_own_marks(sample: Sample) -> bool:
    """Whether each column is marked with a label that no other has, which must be its item's name."""
    marks = [set(sample.column(place)) for place in range(sample.has_ids, sample.width)]
    labels = [label for own in marks for label in own]
    return sample.has_gaps and all(len(own) <= 1 for own in marks) and len(set(labels)) == len(labels)


def _fits_categories(sample: Sample) -> bool:
    """A value means something only with its column: rows repeat values, or named columns have their own."""
    run = numbered(sample.names)
    if run and re.match("(?i)item|product", run[0]):
        return False
    if (run or not sample.names) and not (sample.is_even and len(sample.rows) >= FEWEST_ROWS):
        return False
    if not sample.names or sample.repeats:
        return sample.repeats
    # Below names that a person gave, one repeat in rows of one length is enough.
    rows = (list(filter(None, row)) for row in sample.lists)
    is_twice = sample.is_even and not "".join(run).isdigit() and any(len(set(row)) < len(row) for row in rows)
    return is_twice or moving_share(sample.rows) < 1 / 3


def key_places(sample: Sample) -> list[int]:
    """The columns that could name the transactions of a log: ids that recur, in a run or a few rows each."""
    places = range(sample.width) if sample.is_grid and not sample.is_sure else ()
    return [place for place in places if _is_key(sample.column(place), sample)]


def _is_key(cells: Row, sample: Sample) -> bool:
    ids = set(cells)
    if len(ids) < 3 or len(cells) < NEARLY_ALL * len(sample.rows) or not have_digits(cells[:FEWEST_ROWS]):
        return False
    in_runs = sample.is_even and len(list(groupby(cells))) == len(ids) < len(cells)
    if in_runs and FEWEST_ROWS < len(cells) <= _LONGEST_RUN * len(ids):
        return True
    return 1 < median(sample.times[label] for label in cells) <= MANY and are_tags(cells, sample)
