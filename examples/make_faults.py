"""Make faults.csv, a synthetic table of 2,000 pumps and whether each failed under warranty.

About 4% fail for no reason. Three causes are planted:

1. the seal is from Borealis and was cured at 185 degrees or more;
2. the pump was built in Leeds on the night shift;
3. it is model P300, built from March to May 2024.

`repair_cost` is a second, unrelated target: what the factory spent on repairs before shipping.
It doubles for model P200 built by operators with under 3 years in the job.

Run `python examples/make_faults.py` to write the file again.
"""

import csv
import io
import math
import random
from datetime import date, timedelta
from pathlib import Path

ROWS = 2000
SEED = 7


class Dice:
    """Draws built on `random()` alone, the one method whose sequence Python promises to keep."""

    def __init__(self, seed):
        self.uniform = random.Random(seed).random

    def pick(self, **shares):
        left = self.uniform() * sum(shares.values())
        return next(name for name, share in shares.items() if (left := left - share) < 0)

    def normal(self, mean, spread):
        return mean + spread * (sum(self.uniform() for _ in range(12)) - 6)


def fault_chance(pump):
    causes = [
        (0.50, pump["seal_supplier"] == "Borealis" and pump["cure_temperature"] >= 185),
        (0.35, pump["plant"] == "Leeds" and pump["shift"] == "night"),
        (0.40, pump["model"] == "P300" and date(2024, 3, 1) <= pump["built"] < date(2024, 6, 1)),
    ]
    return 1 - 0.96 * math.prod(1 - chance for chance, present in causes if present)


def make_pump(number, dice):
    pump = {
        "serial": f"SN-{40001 + number}",
        "built": date(2024, 1, 1) + timedelta(days=number * 366 // ROWS),
        "model": dice.pick(P100=40, P200=30, P300=30),
        "plant": dice.pick(Brno=40, Leeds=30, Porto=30),
        "shift": dice.pick(day=45, evening=30, night=25),
        "seal_supplier": dice.pick(Altair=35, Borealis=30, Corvus=20, Draco=15),
        "cure_temperature": round(dice.normal(180, 8), 1),
        "humidity": round(dice.normal(50, 11)),
        "torque": round(dice.normal(24, 1.5), 1),
        "operator_years": int(20 * dice.uniform() ** 2),
        "exported": dice.pick(no=7, yes=3),
    }
    novice = pump["model"] == "P200" and pump["operator_years"] < 3
    pump["repair_cost"] = round(math.exp(dice.normal(3.5, 0.5)) * (2 if novice else 1))
    pump["fault"] = "yes" if dice.uniform() < fault_chance(pump) else "no"
    for column, share in (("humidity", 0.06), ("torque", 0.02), ("seal_supplier", 0.01)):
        if dice.uniform() < share:
            pump[column] = None
    return pump


def make_csv():
    dice = Dice(SEED)
    pumps = [make_pump(number, dice) for number in range(ROWS)]
    text = io.StringIO()
    writer = csv.DictWriter(text, pumps[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(pumps)
    return text.getvalue()


if __name__ == "__main__":
    Path(__file__).with_name("faults.csv").write_bytes(make_csv().encode())
