"""Whatever happens to the cache of compiled kernels, the answer is that of the source."""

import importlib.util
import pickle
import subprocess
import sys

import numba
import pytest
from numba.core import caching

from standout.execution.kernel import on_first_compile

CALLEE = """
from standout.execution.kernel import step
OFFSET = {offset}
@step
def answer():
    return {answer}
"""
CALLER = """
from callee import answer
from standout.execution.kernel import kernel
@kernel
def ask():
    return answer()
"""
CONSTANT_USER = """
from callee import OFFSET
from standout.execution.kernel import kernel
@kernel
def ask():
    return OFFSET
"""


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Imports a kernel afresh, as a new process would. It gives the answer, and whether it was compiled."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(answer=1, offset=0, caller=CALLER):
        # A file is read once in a process, so each version of the callee has its own.
        for name, path, text in [
            ("callee", tmp_path / f"callee{answer}{offset}.py", CALLEE.format(answer=answer, offset=offset)),
            ("caller", tmp_path / "caller.py", caller),
        ]:
            path.write_text(text)
            spec = importlib.util.spec_from_file_location(name, path)
            module = importlib.util.module_from_spec(spec)
            monkeypatch.setitem(sys.modules, name, module)
            spec.loader.exec_module(module)
        compiles = []
        with on_first_compile(lambda: compiles.append(1)):
            return module.ask(), bool(compiles)

    assert run() == (1, True)
    assert run() == (1, False)
    return run


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda whole: whole[: len(whole) // 2], flipped, lambda _: pickle.dumps(7)]
)
def test_a_damaged_file_costs_one_compile(ask, tmp_path, suffix, damage):
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    assert ask() == (1, True)
    assert ask() == (1, False)


def test_a_write_that_fails_halfway_leaves_no_stale_kernel(ask, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    # The index is written first, and then points to the old code.
    monkeypatch.setattr(caching.IndexDataCacheFile, "_save_data", full_disk)
    assert ask(2) == ask(2) == (2, True)


def test_no_stale_kernel_is_served_if_numba_ignores_the_stamp(ask, monkeypatch):
    files = caching.IndexDataCacheFile
    monkeypatch.setattr(caching, "IndexDataCacheFile", lambda folder, name, _: files(folder, name, 0))
    assert [ask(2), ask(2), ask(3)] == [(2, True), (2, False), (3, True)]


@pytest.mark.parametrize("name", ["IndexDataCacheFile", "CompileResultCacheImpl"])
def test_a_name_that_numba_drops_costs_a_compile(ask, monkeypatch, name):
    monkeypatch.delattr(caching, name)
    assert ask() == (1, True)


def test_a_constant_from_another_file_is_watched(ask):
    assert [ask(offset=each, caller=CONSTANT_USER) for each in (5, 5, 6)] == [
        (5, True),
        (5, False),
        (6, True),
    ]


def test_a_kernel_from_the_cache_can_be_compiled_into_another(tmp_path):
    (tmp_path / "two.py").write_text(
        "import numpy as np\nfrom standout.execution.kernel import kernel, lean_kernel\n"
        "@lean_kernel\ndef inner(n): return 3 * n\n@kernel\ndef outer(n): return np.full(2, inner(n))[1]\n"
    )
    # Each process finds what the one before it compiled.
    for call, answer in [("inner(2)", "6"), ("inner(1), outer(2)", "3 6"), ("outer(3)", "9")]:
        command = [sys.executable, "-c", f"from two import *; print({call})"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        assert done.stdout.strip() == answer
