"""Every public call has an example in its docstring, and every such example gives what it says."""

import doctest
import inspect
from importlib import import_module
from pathlib import Path

import pytest

import standout

SOURCE = Path(standout.__file__).parent
MODULES = [
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts)
    for path in sorted(SOURCE.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


def is_called_by_users(public):
    """The other public names are results, which the calls return."""
    home = public.__module__
    return (
        inspect.isfunction(public) or home.startswith("standout.targets.") or hasattr(public, "fit_transform")
    )


def test_every_public_call_has_an_example():
    calls = [name for name in standout.__all__ if is_called_by_users(getattr(standout, name))]
    assert {"find_subgroups", "Effect", "SubgroupFeatures"} <= set(calls)
    assert [name for name in calls if ">>> " not in getattr(standout, name).__doc__] == []


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_give_what_they_say(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(import_module(name), verbose=False)
    assert attempted and not failed
