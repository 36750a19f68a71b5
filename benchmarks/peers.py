"""Give each peer a virtual environment of its own, since their requirements clash with ours."""

import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path

HOME = Path(__file__).parent / ".peers"


def python_for(name: str, requirements: Sequence[str]) -> Path:
    """The interpreter of an environment with these requirements from PyPI. It is made on first use."""
    folder = HOME / name
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    # Written last, so that an install that was cut short is done again.
    installed, wanted = folder / "installed.txt", "\n".join(requirements)
    if not installed.exists() or installed.read_text() != wanted:
        print(f"Installing {name} in {folder}", file=sys.stderr)
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
        installed.write_text(wanted)
    return python
