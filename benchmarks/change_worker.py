"""Time wise-pizza on a Parquet file of cells, in its own environment. It prints the best CPU seconds."""

import contextlib
import io
import sys
import time

import pandas as pd
import wise_pizza

cells, function = pd.read_parquet(sys.argv[1]), getattr(wise_pizza, sys.argv[2])
dimensions = [name for name in cells if name not in ("side", "total", "size")]
sides = [own.drop(columns="side") for _, own in cells.groupby("side")]
times = []
for _ in range(3):
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        function(*sides, dimensions, "total", "size", max_segments=5, min_segments=5, max_depth=2)
    times.append(time.process_time() - start)
print(min(times))
