"""The default call, tests included, against one untested beam search of Cortana at the same depth."""

import pandas as pd
import tables
from subgroup_peers import Peer, best_time

import standout

LIMIT = 20.0


def complete(name: str) -> pd.DataFrame:
    """Cortana cannot take missing cells, so missing text becomes a level and other such rows go."""
    frame = tables.load(name)
    frame = frame.fillna(dict.fromkeys(frame.select_dtypes(exclude=["number", "bool"]), "none"))
    return frame.dropna().reset_index(drop=True)


def compare(cortana: Peer, name: str, kind: str) -> str:
    target, value = tables.target(name, kind)
    # Cortana wants a share's target as text.
    frame = complete(name)
    frame, value = (frame, None) if value is None else (frame.astype({target: str}), str(value))
    found = standout.find_subgroups(frame, target, value)
    ours = best_time(lambda: standout.find_subgroups(frame, target, value), 3)
    answer = cortana.best_of(frame, LIMIT, target=target, value=value, depth=3, k=0)
    over, theirs = ("", answer["seconds"]) if answer else (">", LIMIT)
    times = f"{over}{theirs * 1000:,.0f} / {ours * 1000:,.0f}"
    return f"{times} | {over}{theirs / ours:.1f}× | {len(found)}{'' if found.exact else ', beam'}"


def main() -> None:
    cortana = Peer("cortana")
    print("| table | rows × columns | binary, ms | ratio | findings | numeric, ms | ratio | findings |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name in [name for name in tables.TABLES if name != "fertility"]:
        rows, columns = complete(name).shape
        results = " | ".join(compare(cortana, name, kind) for kind in ("binary", "numeric"))
        print(f"| {name} | {rows:,} × {columns - 1} | {results} |", flush=True)


if __name__ == "__main__":
    main()
