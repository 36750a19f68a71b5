"""ROC space: a subgroup as its share of the negatives and its share of the positives."""

from collections.abc import Sequence

Point = tuple[float, float]


def hull(points: Sequence[Point]) -> list[Point]:
    """The upper convex hull from (0, 0) to (1, 1)."""
    corners: list[Point] = []
    for x, y in sorted({(0.0, 0.0), *points, (1.0, 1.0)}):
        while len(corners) > 1:
            (x0, y0), (x1, y1) = corners[-2:]
            if (x1 - x0) * (y - y0) < (y1 - y0) * (x - x0):
                break
            corners.pop()
        corners.append((x, y))
    return corners
