"""Long lists go to the page a part at a time."""

from collections.abc import Sequence


def page_of(total: int, start: int, size: int) -> tuple[slice, dict[str, int]]:
    """The page that starts at `start`, or the last if that is too far, and what its pager shows."""
    start = max(min(start, (total - 1) // size * size), 0)
    stop = min(start + size, total)
    return slice(start, stop), {"start": start, "stop": stop, "size": size, "total": total}


def matching(names: Sequence[str], text: str) -> list[str]:
    return [name for name in names if text.strip().casefold() in name.casefold()]
