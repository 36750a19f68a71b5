"""Compiled kernels on disk. Whatever goes wrong here costs a compile, and nothing else.

numba has no public way to cache a function together with what it calls, so this leans on its insides.
Two things make that safe. Any error counts as a miss. And each entry is sealed with a digest of its code
and of the source that it came from, so a damaged or stale one is never run, whatever numba makes of it.
"""

import contextlib
import hashlib
import pickle
import sys
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numba
from llvmlite import binding
from numba.core import caching, runtime, serialize


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """It builds on the cache that holds nothing, so a method that numba renames only misses."""

    def __init__(self, function: Callable[..., Any], stamp: bytes) -> None:
        self._function, self._stamp = function, stamp

    def load_overload(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(Exception):
            key = _key(signature, context.codegen())
            seal, code = self._files.load(key)
            if seal == self._seal(key, code):
                # numba's own version first imports all that compiling needs, which takes half a second.
                if b"NRT_" in code:  # It calls numba's runtime, which is compiled anew in each process.
                    runtime.rtsys.initialize(context)
                return self._rebuilt(context, *pickle.loads(code))
        return None

    def _rebuilt(self, context: Any, library: Any, function: Any, *others: Any) -> Any:
        """Running needs only the machine code. The bitcode is read if another kernel is to link this one."""
        name, kind, (machine_code, bitcode) = library
        names = binding.parse_assembly(f'define void @"{function.llvm_cpython_wrapper_name}"() {{ret void}}')
        library = name, kind, (machine_code, names.as_bitcode())
        compiled = self._format.rebuild(context, (library, function, *others))
        if not hasattr(compiled.library, "_get_module_for_linking"):
            return None
        compiled.library._get_module_for_linking = partial(binding.parse_bitcode, bitcode)
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            if self._format.check_cachable(compiled):
                key, code = _key(signature, compiled.codegen), serialize.dumps(self._format.reduce(compiled))
                self._format.locator.ensure_cache_path()
                try:
                    self._files.load(key)
                except Exception:
                    self._files.flush()  # Saving reads the index first, so a damaged one must go.
                self._files.save(key, (self._seal(key, code), code))

    def _seal(self, key: str, code: bytes) -> bytes:
        return hashlib.sha256(self._stamp + key.encode() + code).digest()

    @cached_property
    def _format(self) -> Any:
        return caching.CompileResultCacheImpl(self._function)

    @cached_property
    def _files(self) -> Any:
        folder = self._format.locator.get_cache_path()
        return caching.IndexDataCacheFile(folder, self._format.filename_base, self._stamp)


def _key(signature: Any, codegen: Any) -> str:
    return repr((str(signature), codegen.magic_tuple(), numba.__version__, sys.implementation.cache_tag))
