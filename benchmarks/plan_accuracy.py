"""How often simulated tests on tracks pass that were planned for an 80% chance.

    python benchmarks/plan_accuracy.py [--pilots 40] [--tests 25] [--kitti pedestrians.csv]

`--kitti` adds a row for the lengths of the tracks in a table with a column `track`.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "helpers"))
from plan_simulations import LENGTHS, TRACKS, sizes_of, stated_and_simulated, tracks

PILOTS = (40, 200, 2000)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pilots", type=int, default=40)
    parser.add_argument("--tests", type=int, default=25)
    parser.add_argument("--kitti")
    args = parser.parse_args()

    def passed(lengths, pilot):
        draw = tracks(lengths, "correlated" if pilot else "whole")
        settings = {"pilot": pilot, "slices": 1, "runs": args.tests} | sizes_of(lengths)
        return np.mean(
            [stated_and_simulated(TRACKS, draw, seed=n, **settings)[1] for n in range(args.pilots)]
        )

    rows = {name: name for name in LENGTHS}
    if args.kitti:
        rows["KITTI's pedestrians"] = pd.read_csv(args.kitti).groupby("track").size().to_numpy()
    print("| track lengths | stated sizes |", " | ".join(f"pilot of {n:,} tracks" for n in PILOTS), "|")
    print("|---" * (len(PILOTS) + 2) + "|")
    for name, lengths in rows.items():
        print(f"| {name} |", " | ".join(f"{passed(lengths, n):.0%}" for n in (None, *PILOTS)), "|")


if __name__ == "__main__":
    main()
