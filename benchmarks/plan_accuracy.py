"""How often simulated tests on tracks pass, when a pilot planned them for an 80% chance.

python benchmarks/plan_accuracy.py [--pilots 40] [--tests 100]
"""

import argparse
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "helpers"))
from plan_simulations import LENGTHS, TRACKS, stated_and_simulated, tracks

PILOTS = (40, 200, 2000)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pilots", type=int, default=40)
    parser.add_argument("--tests", type=int, default=100)
    args = parser.parse_args()

    def passed(lengths, pilot):
        settings = {"pilot": pilot, "slices": 1, "runs": args.tests, "correlated_by": "id"}
        draw = tracks(lengths, "correlated")
        return np.mean(
            [stated_and_simulated(TRACKS, draw, seed=n, **settings)[1] for n in range(args.pilots)]
        )

    print("| track lengths |", " | ".join(f"pilot of {n:,} tracks" for n in PILOTS), "|")
    print("|---" * (len(PILOTS) + 1) + "|")
    for lengths in LENGTHS:
        print(f"| {lengths} |", " | ".join(f"{passed(lengths, n):.0%}" for n in PILOTS), "|")


if __name__ == "__main__":
    main()
