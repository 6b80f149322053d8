"""Simulated pools through `acceptance sample` and `acceptance check`.

Each slice is one run of the experiment, and each requirement one look at the growing pool.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from command_line import run
from scipy import stats

SAMPLE = {"flagged": "odd", "one_in": 5, "seed": "release-7", "catches": "80%", "marks": "2%"}
SEQUENTIAL = {"method": "sequential", "expect": "0.5%"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def checked(table, data, looks):
    """For each look and each run, whether it passes and how many rows were counted.

    A look is a size of the pool and the requirement's further keys.
    """
    runs = list(range(table.run.max() + 1))
    common = {"path": "pool.parquet", "correlated_by": "none", "metrics": {"lost": {"events": "miss"}}}
    requirements = [
        {"id": f"R{n}", "criterion": "lost <= 1%", "per": "run", "where": f"place < {size}", **keys}
        for n, (size, keys) in enumerate(looks)
    ]
    content = {"data": {"t": common | data | {"conditions": {"run": runs}}}, "requirements": requirements}
    Path("r.yaml").write_text(json.dumps(content))
    if "sample" in data:
        table.drop(columns="miss").to_parquet("pool.parquet")
        assert run("sample", "r.yaml", "--csv", "drawn.csv").exit_code == 0
        table = table.assign(miss=table.miss.astype(float).where(table.id.isin(pd.read_csv("drawn.csv").id)))
    table.to_parquet("pool.parquet")
    judged = json.loads(run("check", "r.yaml", "--json", "-").stdout)["requirements"]
    assert not any(each["doubts"] for each in judged)
    verdicts, trials = (
        [[s[key] for s in each["slices"]] for each in judged] for key in ("verdict", "trials")
    )
    return np.array(verdicts) == "pass", np.array(trials)


def pool(runs, rows, miss_rate, catches, marks):
    generator, ids = np.random.default_rng(11), np.arange(runs * rows)
    miss = generator.random(ids.size) < miss_rate
    odd = generator.random(ids.size) < np.where(
        miss, catches, (marks - catches * miss_rate) / (1 - miss_rate)
    )
    return pd.DataFrame({"id": ids, "run": ids // rows, "place": ids % rows, "odd": odd, "miss": miss})


def test_a_good_system_passes_nine_times_in_ten_on_half_of_the_labels(runs=100):
    looks = [(size, SEQUENTIAL) for size in range(2000, 12_001, 1000)]
    passed, labels = checked(pool(runs, 12_000, 0.005, 0.8, 0.02), {"key": "id", "sample": SAMPLE}, looks)
    stop = np.where(passed.any(axis=0), passed.argmax(axis=0), -1)
    chance, average = passed.any(axis=0).mean(), labels[stop, np.arange(runs)].mean()
    print(f"passes {chance:.1%} of the time, on {average:,.0f} labels")
    assert chance >= 0.9 and average <= 2546 / 2


def assert_the_promise(table, data, rows):
    looks = [(rows, {}), *((rows * n // 3, SEQUENTIAL) for n in (1, 2, 3))]
    passed, _ = checked(table, data, looks)
    fixed, sequential = passed[0], passed[1:].any(axis=0)
    print(f"passes {fixed.mean():.1%} at one look, and {sequential.mean():.1%} sequentially")
    assert max(fixed.sum(), sequential.sum()) <= stats.binom.ppf(0.999, fixed.size, 0.05)


@pytest.mark.parametrize("flag", [(1, 0.01), (0.02, 0.02), (0, 0.02)], ids=["perfect", "useless", "perverse"])
def test_a_system_at_its_limit_seldom_passes_with_any_flag(flag, runs=100):
    assert_the_promise(pool(runs, 3000, 0.01, *flag), {"key": "id", "sample": SAMPLE}, 3000)


def test_a_system_at_its_limit_seldom_passes_where_the_failures_have_the_largest_weight(runs=100):
    table = pool(runs, 3000, 0.0025, 1, 0.24)  # 24% of the runs have the weight 4, and the others 4/76
    table = table.assign(w=np.where(table.odd, 4, 4 / 76))
    assert_the_promise(table, {"key": "id", "weight": "w", "largest_weight": 4}, 3000)
