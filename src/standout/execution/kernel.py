"""The one way this package compiles a function: cached, free of the GIL, and on first use."""

import contextlib
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Threads come from `Run.map`, never from `prange`."""
    return cast(Function, _cached(_compile(function)))


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates no array. It counts no references, so it compiles and runs faster."""
    return cast(Function, _cached(_compile(function, _nrt=False)))


def step(function: Function) -> Function:
    """Compile a function that only kernels call. It is cached as part of them."""
    return cast(Function, _compile(function, no_cpython_wrapper=True, forceinline=True, _nrt=False))


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], sources: set[Path]) -> None:
        super().__init__(function)
        # numba watches only the function's own file, and would keep old copies of what it calls.
        stamp = sorted((path.name, path.stat().st_mtime, path.stat().st_size) for path in sources)
        self._cache_file._source_stamp = stamp

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own version first imports all that compiling needs, which takes half a second.
        rtsys.initialize(context)
        try:
            with self._guard_against_spurious_io_errors():
                return self._load_overload(signature, context)
        except AttributeError:
            # The cache was written by an earlier release, and names a class that is gone.
            self.flush()
            return None


def _cached(compiled: Any) -> Any:
    # With no writable cache folder, compiling in every process beats failing at import.
    with contextlib.suppress(RuntimeError, AttributeError):
        compiled._cache = _Cache(compiled.py_func, compiled.sources)
    return compiled


def _compile(function: Callable[..., Any], **options: bool) -> Any:
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    compiled.sources = {Path(inspect.getfile(function))}
    for name in function.__globals__.values():
        if isinstance(name, numba.core.dispatcher.Dispatcher):
            compiled.sources |= getattr(name, "sources", set())
    return compiled


@contextlib.contextmanager
def on_first_compile(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once if a kernel has to be compiled rather than loaded from the cache."""
    pending = [announce]

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            if pending:
                pending.pop()()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
