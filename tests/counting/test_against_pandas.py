"""Tallies equal those of a plain computation, whatever the order of the rows or their split into files."""

import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import acceptance
from acceptance.checking.loading import load
from acceptance.checking.planned_counts import planned_counts
from acceptance.counting.evidence import read_evidence
from acceptance.kinds.dispatch import rule_of
from acceptance.stats.tallies import ClusteredTrials
from acceptance.tables.run import Run

SEEDS = st.integers(0, 10**6)
DATA = {
    "correlated_by": "track",
    "order": "frame",
    "burst": 2,
    "actual": "label == 1",
    "predicted": "score >= 0.5",
    "where": "frame != 3",
    "exposure": {"km": "km"},
    "conditions": {"light": ["day", "night"], "range": {"column": "d", "edges": [0, 20, 40]}, "sky": "seen"},
    "metrics": {"brakes": {"events": "brakes"}},
}
SLICING = {"per": ["light", "range"], "where": "d < 45", "except": {"sky": "fog", "reason": "not offered"}}


def table(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(1, 250))
    rows = pd.DataFrame(
        {
            "track": rng.integers(0, rng.integers(1, 30), n),
            "frame": rng.permutation(n),
            "label": (rng.random(n) < 0.8).astype(int),
            "score": (rng.random(n) ** rng.uniform(0.1, 1)).round(2),
            "light": rng.choice(["day", "night", "dusk", None], n, p=[0.5, 0.4, 0.05, 0.05]),
            "sky": rng.choice(["clear", "rain", "fog"], n),
            "d": rng.integers(0, 50, n),
            "km": (rng.random(n) * 9 + 0.5).round(3),
            "brakes": rng.poisson(0.4, n),
            "error": rng.normal(0, 1, n).round(1),
        }
    )
    rows["miss"] = rows.score < 0.5
    rows["counted"] = (rows.frame != 3) & (rows.d < 45) & (rows.sky != "fog")
    bins = np.select([rows.d < 20, rows.d <= 40], ["[0, 20)", "[20, 40]"], "(outside)")
    rows["slice"] = rows.light.fillna("(empty)") + " " + bins
    return rows


def evidence_of(rows, seed, *requirements, data=None):
    """The rows go, shuffled, into files of several formats."""
    rng = np.random.default_rng(seed + 1)
    shuffled = rows.sample(frac=1, random_state=seed).drop(columns=["miss", "counted", "slice"])
    with tempfile.TemporaryDirectory() as folder:
        for n, part in shuffled.groupby(rng.integers(0, 3, len(rows))):
            part, path = part[rng.permutation(part.columns)], Path(folder) / str(n)
            match rng.integers(3):
                case 0:
                    part.to_csv(path.with_suffix(".csv"), index=False)
                case 1:
                    part.to_parquet(path.with_suffix(".parquet"))
                case 2:
                    part.to_json(path.with_suffix(".jsonl"), orient="records", lines=True)
        listed = [{"id": n, **SLICING, **each} for n, each in enumerate(requirements)]
        sky = {"conditions": DATA["conditions"] | {"sky": ["clear", "rain", "fog"]}}
        spec = load({"data": {"t": {"path": folder, **DATA, **sky, **(data or {})}}, "requirements": listed})
        with planned_counts(spec, spec.requirements, Run()) as (session, plans):
            counters = read_evidence(session, plans).counters
            return [
                SimpleNamespace(
                    slices=c.grid.slices(),
                    tally=rule_of(c.requirement).count(c),
                    rows_read=c.selection.scan.size,
                    left_out=c.left_out(),
                    failing=c.failing(),
                )
                for c in counters
            ]


def by_slice(evidence, *arrays):
    names = [" ".join(each.values()) for each in evidence.slices]
    found = dict(zip(names, np.transpose(arrays).tolist(), strict=True))
    return {name: pytest.approx(sums, abs=1e-9) for name, sums in found.items() if any(sums)}


def cluster_sums(units, *, events_fail=True):
    """From rows of slice, track, y (the events) and m. The products are of each cluster's failures."""
    c = units.groupby(["slice", "track"])[["y", "m"]].sum().astype(float)
    c = c.assign(f=c.y if events_fail else c.m - c.y).groupby("slice")
    return {n: [g.y.sum(), g.m.sum(), len(g), g.f @ g.f, g.f @ g.m, g.m @ g.m, g.m.max()] for n, g in c}


def found_cluster_sums(evidence):
    t, u = evidence.tally, evidence.tally.units
    products = (u.total(each) for each in (u.y * u.y, u.y * u.m, u.m * u.m))
    return by_slice(evidence, t.events, t.size, t.clusters, *products, t.largest)


@given(SEEDS)
@settings(max_examples=15)
def test_proportions_and_their_clusters(seed):
    rows = table(seed)
    criteria = ["miss_rate <= 1%", "recall >= 99%", "precision >= 50%", "fpr <= 1%", "accuracy >= 50%"]
    found = evidence_of(rows, seed, *({"criterion": each} for each in criteria))
    kept, actual, said = rows[rows.counted], rows.label == 1, ~rows.miss
    expected = [
        (~said, actual),
        (said, actual),
        (actual, said),
        (said, ~actual),
        (actual == said, actual | True),
    ]
    for criterion, evidence, (event, trial) in zip(criteria, found, expected, strict=True):
        units = kept.assign(y=event[kept.index], m=1)[trial[kept.index]]
        assert cluster_sums(units, events_fail="<" in criterion) == found_cluster_sums(evidence)
        assert evidence.rows_read == len(rows) == len(kept) + sum(each.rows for each in evidence.left_out)
    assert sum(each.failures for each in found[0].left_out) == (actual & ~said & ~rows.counted).sum()
    assert found[0].failing.count == found[1].failing.count == (actual & ~said & rows.counted).sum()


@given(SEEDS)
@settings(max_examples=10)
def test_collapsed_and_equally_weighted_clusters(seed):
    rows = table(seed)
    ways = [{"collapse": "any"}, {"collapse": "all"}, {"weigh": "clusters"}]
    found = evidence_of(
        rows, seed, *({"criterion": c, **w} for c in ("miss_rate <= 1%", "recall >= 99%") for w in ways)
    )
    tracks = rows[rows.counted & (rows.label == 1)].groupby(["slice", "track"]).miss
    failures = [tracks.max().astype(float), tracks.min().astype(float), tracks.mean()]
    for n, (evidence, events) in enumerate(zip(found, failures + [1 - f for f in failures], strict=True)):
        expected = cluster_sums(events.rename("y").reset_index().assign(m=1), events_fail=n < len(ways))
        if isinstance(evidence.tally, ClusteredTrials):
            assert expected == found_cluster_sums(evidence)
        else:
            t = evidence.tally
            assert {k: v[:3] for k, v in expected.items()} == by_slice(evidence, t.events, t.size, t.clusters)


@given(SEEDS, st.integers(1, 6), st.integers(1, 6), st.booleans())
@settings(max_examples=20)
def test_windows_equal_a_listing_of_them(seed, one, other, sliced):
    failures, length = sorted((one, other))
    rows, units = table(seed), []
    if not sliced:
        rows = rows.assign(slice="", counted=True)
    for track, own in rows[(rows.frame != 3) & (rows.label == 1)].sort_values("frame").groupby("track"):
        for start in range(max(len(own) - length, 0) + 1):
            window = own.iloc[start : start + length]
            failed = window.miss.sum() >= min(failures, len(window))
            units += [(name, track, failed, 1) for name in set(window.slice[window.counted])]
    units = pd.DataFrame(units, columns=["slice", "track", "y", "m"])
    asked = {"window": f"{failures} of {length}"} | ({} if sliced else dict.fromkeys(SLICING))
    misses, hits = evidence_of(
        rows, seed, *({"criterion": c, **asked} for c in ("fnr <= 1%", "recall >= 99%"))
    )
    assert cluster_sums(units) == found_cluster_sums(misses)
    assert cluster_sums(units.assign(y=1 - units.y), events_fail=False) == found_cluster_sums(hits)


@given(SEEDS)
@settings(max_examples=10)
def test_rates_and_their_bursts(seed):
    rows = table(seed)
    (evidence,) = evidence_of(rows, seed, {"criterion": "brakes <= 1 per 100 miles"})
    kept = rows[rows.counted]
    expected = cluster_sums(kept.assign(y=kept.brakes, m=kept.km / 1.609344))
    found = found_cluster_sums(evidence)
    assert expected.keys() == found.keys()
    for name, sums in expected.items():  # clusters whose exposures all but agree share a row
        assert sums == pytest.approx(found[name].expected, rel=1e-6)


@given(SEEDS, st.sampled_from(["none", "track"]))
@settings(max_examples=12)
def test_a_mix_weighs_each_stratum_by_its_share(seed, correlated_by):
    rows, shares = table(seed), {"clear": 0.7, "rain": 0.2, "fog": 0.1}
    asked = {
        "criterion": "recall >= 99%",
        "mix": {"sky": shares},
        "per": "light",
        "where": None,
        "except": None,
    }
    (evidence,) = evidence_of(rows, seed, asked, data={"correlated_by": correlated_by})
    expected = {}
    for name, own in (
        rows[(rows.frame != 3) & (rows.label == 1)].fillna({"light": "(empty)"}).groupby("light")
    ):
        w = own.sky.map(shares) / own.groupby("sky").miss.transform("size")
        z = w * own.miss if correlated_by == "none" else (w * own.miss).groupby(own.track).sum()
        expected[name] = [z.sum(), z @ z, w.max(), own.sky.nunique() == 3]
    t = evidence.tally
    squares = t.units.total(t.units.y**2)
    assert expected == by_slice(evidence, t.weighted_failures, squares, t.weights.max(axis=1), t.tested)


@given(SEEDS, st.sampled_from([None, "any", "all"]))
@settings(max_examples=12)
def test_pairs_meet_on_their_key(seed, collapse):
    new = table(seed)
    old = new.assign(score=np.random.default_rng(seed).random(len(new))).sample(frac=1, random_state=seed)
    data = DATA | {"key": "frame", "correlated_by": "track" if collapse else "none"}
    asked = {
        "id": "R",
        "data": "new",
        "baseline": "old",
        "criterion": "recall >= baseline - 1%",
        "collapse": collapse,
    }
    spec = {"data": {"new": data, "old": data}, "requirements": [asked | SLICING]}
    (result,) = acceptance.check(spec, {"new": new, "old": old.astype({"frame": str})}).requirements
    both = new.assign(was=old.score < 0.5)[new.counted & (new.label == 1)]
    assert result.failing_row_count == (both.miss & ~both.was).sum()
    assert [row.line - 1 for row in result.failing_rows] == list(both.index[both.miss & ~both.was][:25])
    if collapse:
        both = both.groupby(["slice", "track"])[["miss", "was"]].agg(collapse).reset_index()
    expected = {
        name: (len(g), (~g.miss).sum(), (~g.was).sum(), (g.miss & ~g.was).sum(), (~g.miss & g.was).sum())
        for name, g in both.groupby("slice")
    }
    compared = {" ".join(s.slice.values()): s.comparison for s in result.slices if s.trials}
    assert expected == {
        name: (c.release.trials, c.release.events, c.baseline.events, c.newly_failed, c.newly_fixed)
        for name, c in compared.items()
    }


def quantile_slice(rows, criterion, data, **more):
    spec = {"data": {"t": data}, "requirements": [{"id": "Q", "criterion": criterion, **more}]}
    return acceptance.check(spec, {"t": rows}).requirements[0].slices[0]


@given(SEEDS, st.sampled_from([50, 75, 90]), st.sampled_from(["<=", ">="]))
@settings(max_examples=12)
def test_a_quantile_of_independent_rows_is_bounded_by_order_statistics(seed, level, operator):
    rows = table(seed)
    ordered, n = [None, *np.sort(rows.error), None], len(rows)
    found = quantile_slice(rows, f"p{level}(error) {operator} 0.3", {"correlated_by": "none"})
    below = stats.binom(n, level / 100)  # the number of values below the true quantile
    upper = next(k for k in range(1, n + 2) if below.cdf(k - 1) >= 0.95)
    lower = max(k for k in range(n + 1) if below.sf(k - 1) >= 0.95)
    assert (found.lower, found.upper) == (ordered[lower], ordered[upper])
    assert np.quantile(rows.error, level / 100, method="lower") <= found.estimate
    assert found.estimate <= np.quantile(rows.error, level / 100, method="higher")


@given(
    SEEDS,
    st.sampled_from(
        [{"largest_cluster": 4}, {"weigh": "clusters"}, {"collapse": "any"}, {"collapse": "all"}]
    ),
)
@settings(max_examples=8)
def test_a_clustered_quantile_passes_from_its_upper_bound_on(seed, way):
    rows = table(seed).assign(track=lambda rows: rows.frame // 3 + rows.frame % 2)
    upper = quantile_slice(rows, "p70(error) <= 0", {"correlated_by": "track"}, **way).upper
    limits = {100: "inconclusive"} if upper is None else {upper: "pass", upper - 0.05: "not pass"}
    for limit, verdict in limits.items():
        found = quantile_slice(rows, f"p70(error) <= {limit}", {"correlated_by": "track"}, **way)
        assert (found.verdict == "pass") == (verdict == "pass")
