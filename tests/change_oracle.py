"""The division of a change, straight from its definition. It imports nothing from the package."""


def divide(rows, count, measure):
    """`rows` are (side, segment, amount, exposure), and segment `count` is the rest.

    Returns before, after, everywhere, and each segment's (mix, rate).
    """

    def sums(side, segment=None):
        own = [row for row in rows if row[0] == side and segment in (None, row[1])]
        return sum(row[2] for row in own), sum(row[3] for row in own)

    (before, size), (after, later_size) = sums(0), sums(1)
    (rest, rest_size), (later_rest, later_rest_size) = sums(0, count), sums(1, count)
    r, later_r = rest / rest_size, later_rest / later_rest_size
    both_signs = min(row[2] for row in rows) < 0 < max(row[2] for row in rows)
    parts = []
    for segment in range(count):
        (old, n), (new, later_n) = sums(0, segment), sums(1, segment)
        if measure == "mean":
            gap = old / n - r if n else new / later_n - later_r
            later_gap = new / later_n - later_r if later_n else gap
            w, later_w = n / size, later_n / later_size
            parts.append(((later_w - w) * gap, later_w * (later_gap - gap)))
            continue
        growth = later_rest_size / rest_size
        expected = growth * (old + n * (later_r - r)) if both_signs else later_rest / rest * old
        rate = new - later_n * expected / (growth * n) if n else 0
        parts.append((new - expected - rate, rate))
    if measure == "mean":
        return before / size, after / later_size, later_r - r, parts
    if both_signs:
        everywhere = later_rest_size / rest_size * (before + size * (later_r - r)) - before
    else:
        everywhere = (later_rest / rest - 1) * before
    return before, after, everywhere, parts
