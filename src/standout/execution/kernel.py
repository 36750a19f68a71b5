"""The one way this package compiles a function: cached, free of the GIL, and on first use."""

import contextlib
import hashlib
import inspect
import os
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.dispatcher import Dispatcher

from standout.execution.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Threads come from `Run.map`, never from `prange`."""
    return cast(Function, _cached(function))


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates no array. It counts no references, so it compiles and runs faster."""
    return cast(Function, _cached(function, _nrt=False))


def step(function: Function) -> Function:
    """Compile a function that only kernels call. It is cached as part of them."""
    return cast(Function, _compile(function, no_cpython_wrapper=True, forceinline=True, _nrt=False))


def inner_step(function: Function) -> Function:
    """A step that is pasted into its caller: a long one with one caller, or one that is passed a step.

    The first kind compiles sooner so, and the second could not be cached otherwise.
    """
    return cast(Function, _compile(function, inline="always", _nrt=False))


def _cached(function: Callable[..., Any], **options: bool) -> Any:
    compiled = _compile(function, **options)
    # If numba renames this attribute, its own empty cache stays, and every process compiles.
    compiled._cache = KernelCache(function, compiled.stamp)
    return compiled


def _compile(function: Callable[..., Any], **options: bool | str) -> Any:
    compiled = numba.njit(**_OPTIONS, **options)(function)
    compiled.stamp = _stamp(function)
    return compiled


def _stamp(function: Callable[..., Any]) -> bytes:
    """A digest of all that is compiled into a function. numba itself watches only the function's file."""
    digest = hashlib.sha256(_file_digest(__file__) + _file_digest(inspect.getfile(function)))
    for name, value in function.__globals__.items():
        if isinstance(value, FunctionType | ModuleType | str):  # Most are, and the next test is slow.
            continue
        if isinstance(value, Dispatcher):
            digest.update(getattr(value, "stamp", b""))
        elif isinstance(value, type) and issubclass(value, tuple):
            digest.update(repr(getattr(value, "_fields", ())).encode())
        elif isinstance(value, int | float) and name.isupper():
            digest.update(repr(value).encode())
        elif isinstance(value, np.ndarray):
            digest.update(value.tobytes())
        elif type(value).__module__.startswith("numba") and hasattr(value, "__wrapped__"):
            digest.update(_file_digest(inspect.getfile(value.__wrapped__)))  # An intrinsic.
    return digest.digest()


@cache
def _file_digest(path: str) -> bytes:
    try:
        return hashlib.sha256(Path(path).read_bytes()).digest()
    except OSError:
        return os.urandom(32)  # Without its source, nothing cached can be trusted.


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
