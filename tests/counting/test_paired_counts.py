"""Releases that are paired on correlated rows of several trials each."""

import numpy as np
import pandas as pd
import pytest

import acceptance


def compared(new, old, criterion, key, **settings):
    data = {"key": key, "metrics": {"lost": {"events": "y", "trials": "m"}}, **settings}
    asked = {"id": "R", "data": "new", "baseline": "old", "criterion": criterion}
    spec = {"data": {"new": data, "old": data}, "requirements": [asked]}
    (only,) = acceptance.check(spec, {"new": new, "old": old}).requirements[0].slices
    return only.estimate, only.lower, only.upper


def one_row_a_trial(tracks):
    frames = tracks.loc[tracks.index.repeat(tracks.m)]
    frame = frames.groupby("track").cumcount()
    return frames.assign(frame=frame, y=(frame < frames.y).astype(int), m=1)


@pytest.mark.parametrize("weighing", [{"largest_cluster": 9}, {"weigh": "up to 4"}])
@pytest.mark.parametrize(
    "criterion", ["lost <= baseline + 2%", "lost >= baseline - 2%", "lost <= 1.5 * baseline"]
)
def test_a_row_for_each_track_gives_the_bounds_of_a_row_for_each_frame(criterion, weighing):
    random = np.random.default_rng(1)
    sizes = random.integers(1, 10, 200)
    new, old = (
        pd.DataFrame({"track": range(200), "m": sizes, "y": random.binomial(sizes, 0.1)}) for _ in "ab"
    )
    frames = map(one_row_a_trial, (new, old))
    expected = compared(*frames, criterion, ["track", "frame"], correlated_by="track", **weighing)
    for cluster in ("track", "row"):
        bounds = compared(new, old[::-1], criterion, "track", correlated_by=cluster, **weighing)
        assert bounds == pytest.approx(expected)


def test_partners_need_the_same_number_of_trials():
    new = pd.DataFrame({"track": range(9), "m": 5, "y": 0})
    old = new.assign(m=[4] + [5] * 8)
    with pytest.raises(acceptance.InputError, match="differ in the number of trials for 1 key"):
        compared(new, old, "lost <= baseline + 2%", "track", correlated_by="row", largest_cluster=5)
