"""How often `explore` reports something on simulated data without a weak spot, and finds a planted one.

python benchmarks/false_findings.py [RUNS]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "helpers"))

from explored import PAIR, PLANTED, UNIFORM, simulated

if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 200
    for kind, scenario in UNIFORM.items():
        print(f"| {kind} | {sum(map(bool, simulated(scenario, runs)))} of {runs} |", flush=True)
    for kind, scenario in PLANTED.items():
        print(f"| {kind} | {simulated(scenario, runs).count([PAIR])} of {runs} |", flush=True)
