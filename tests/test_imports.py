"""What a short run must not import, since imports are most of its time."""

import subprocess
import sys

import standout

TABLE = {"kind": ["a", "b"] * 50, "y": [1, 0] * 50}


def loaded_by(script, *arguments):
    code = f"import sys, standout\n{script}\nprint(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True
    )
    return set(done.stdout.split())


def test_a_saved_result_is_opened_and_applied_without_numba(tmp_path):
    standout.find_subgroups(TABLE, "y").save(tmp_path / "found.json")
    (tmp_path / "new.csv").write_text("kind,n\na,1\nb,2\n")
    script = "from standout.cli import main; main(['apply', *sys.argv[1:]])"
    loaded = loaded_by(script, tmp_path / "found.json", tmp_path / "new.csv")
    assert "a,1,true" in loaded
    assert not loaded & {"numba", "scipy"}


def test_a_search_loads_no_other_miner_and_no_heavy_library():
    loaded = loaded_by(f"repr(standout.find_subgroups({TABLE}, 'y'))")
    others = {
        f"standout.{name}" for name in ("baskets", "change", "hotspots", "targets.effect", "rows.large")
    }
    assert not loaded & {"scipy.special", "sklearn", "altair", "pandas", *others}


def test_no_miner_needs_scipy_or_scikit_learn():
    script = f"""
sys.modules["scipy"] = sys.modules["sklearn"] = None
from standout import *
find_subgroups({TABLE}, "y").evaluate({TABLE})
find_hotspots({TABLE}, "y", clusters="auto")
print(SubgroupFeatures(k=1).fit_transform([[0], [1]] * 50, [0, 1] * 50).sum())
"""
    assert "50.0" in loaded_by(script)
