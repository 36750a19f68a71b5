"""Run every speed benchmark in turn, or those named, and print the tables of docs/benchmarks.md."""

import subprocess
import sys
from pathlib import Path

SCRIPTS = [
    "exact",
    "qualities",
    "growth",
    "tall",
    "default",
    "startup",
    "models",
    "change",
    "hotspots",
    "baskets",
    "explorer",
    "features",
    "words",
    "large",
    "reading",
]

if __name__ == "__main__":
    for name in sys.argv[1:] or SCRIPTS:
        print(f"\n## {name}\n", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
