"""The other subgroup tools, each kept warm in a process of its own, and the one way that calls are timed."""

import json
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from peers import python_for

REQUIREMENTS = {
    "vikamine": ["sd4py==0.1.7", "pandas<3", "setuptools<80", "pyarrow"],
    "pysubgroup": ["pysubgroup==0.9.0", "setuptools<80", "pyarrow==17"],
    "cortana": ["pysubdisc==0.2.1161", "pandas<3", "pyarrow"],
}


class Peer:
    def __init__(self, name: str) -> None:
        self.name, self.python, self.process = name, python_for(name, REQUIREMENTS[name]), None

    def run(self, frame: pd.DataFrame, limit: float, **task: object) -> dict | None:
        """One search's `seconds` and the `covers` that it found, or None if it took over `limit` seconds."""
        if self.process is None:
            command = [self.python, Path(__file__).with_name("peer_worker.py"), self.name]
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            self.run(frame.head(300), 120, **task | {"depth": 2})
        with tempfile.NamedTemporaryFile(suffix=".parquet") as file:
            frame.to_parquet(file.name)
            print(json.dumps(task | {"file": file.name}), file=self.process.stdin, flush=True)
            # Reading the file and listing the rows found are not timed, but they are waited for.
            if select.select([self.process.stdout], [], [], limit + 1)[0]:
                return json.loads(self.process.stdout.readline() or sys.exit(f"{self.name} failed."))
        self.process.kill()
        self.process = None
        return None

    def best_of(self, frame: pd.DataFrame, limit: float, **task: object) -> dict | None:
        """The fastest of up to five runs, or of as many as fit in three seconds."""
        answers = []
        while len(answers) < 5 and sum(answer["seconds"] for answer in answers) < 3:
            answer = self.run(frame, limit, **task)
            if answer is None:
                break
            answers.append(answer)
        return min(answers, key=lambda answer: answer["seconds"], default=None)


def best_time(call: Callable[[], object], runs: int = 5) -> float:
    """The seconds of the fastest of some runs."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)
