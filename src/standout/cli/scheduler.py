"""`--scheduler`, for every command that can run on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from standout.errors import InputError

_PATIENCE_SECONDS = 10


@contextmanager
def connected(address: str | None) -> Iterator[object]:
    """A client of the scheduler at an address, or None without one."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install it with: pip install 'standout[dask]'") from None
    try:
        client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address!r}: {error}") from None
    with client:
        yield client
