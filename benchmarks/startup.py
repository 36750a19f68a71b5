"""Whole commands on small files: the very first run, which compiles, and the later ones."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from subgroup_peers import best_time
from tables import SHARED

import standout

CREDIT, GROCERIES = SHARED / "credit-g.csv", SHARED / "baskets" / "Groceries.tsv.gz"
FAULTS = Path(__file__).resolve().parents[1] / "examples" / "faults.csv"
COMMANDS = {
    "subgroups, default": ["subgroups", CREDIT, "--target", "class=bad"],
    "subgroups, textbook": ["subgroups", CREDIT, "--target", "class=bad", "--no-diverse", "--alpha", "none"],
    "subgroups, with a report": ["subgroups", CREDIT, "--target", "class=bad", "--report", "report.html"],
    "hotspots": ["hotspots", CREDIT, "--target", "class=bad"],
    "change": ["change", FAULTS, "--target", "repair_cost", "--by", "built"],
    "rules": ["rules", GROCERIES],
    "apply": ["apply", "saved.json", CREDIT, "-o", "marked.csv"],
}


def main() -> None:
    saved = standout.find_subgroups(CREDIT, "class", "bad")
    print("| command | first run | later runs |\n|---|--:|--:|")
    for name, arguments in COMMANDS.items():
        with tempfile.TemporaryDirectory() as folder:
            saved.save(Path(folder) / "saved.json")
            # An installed package has its bytecode cached.
            environment = os.environ | {"NUMBA_CACHE_DIR": folder, "PYTHONDONTWRITEBYTECODE": ""}
            command = [sys.executable, "-m", "standout", *arguments]
            run = partial(
                subprocess.run, command, cwd=folder, env=environment, capture_output=True, check=True
            )
            print(f"| {name} | {best_time(run, 1):.1f} s | {best_time(run, 3):.2f} s |", flush=True)


if __name__ == "__main__":
    main()
