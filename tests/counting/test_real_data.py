"""Third-party results, checked against plain pandas and against what their publishers print."""

import pandas as pd
import pytest

import acceptance


def results(data, *requirements):
    listed = [{"id": n, **each} for n, each in enumerate(requirements)]
    return acceptance.check({"data": data, "requirements": listed}).requirements


def test_kitti_by_occlusion_and_distance_counts_tracks(real_data):
    path = real_data / "kitti" / "pedestrians.csv"
    conditions = {
        "occluded": [0, 1, 2],
        "distance_m": {"edges": [0, 20, 40, 200], "labels": ["near", "mid", "far"]},
    }
    data = {"path": path, "correlated_by": "track", "actual": True, "predicted": "score >= 0"}
    data |= {"fill": {"score": "-inf"}, "conditions": conditions}
    whole, sliced = results(
        {"t": data},
        {"criterion": "miss_rate <= 30%"},
        {"criterion": "miss_rate <= 30%", "per": list(conditions)},
    )
    (found,) = whole.slices
    assert (found.events, found.trials, found.clusters, found.verdict) == (2819, 10124, 142, "inconclusive")
    rows = pd.read_csv(path)
    bins = pd.cut(rows.distance_m, [0, 20, 40, 200], right=False, labels=["near", "mid", "far"])
    expected = rows.groupby([rows.occluded.astype(str), bins], observed=True)
    assert {tuple(s.slice.values()): (s.events, s.trials, s.clusters) for s in sliced.slices if s.trials} == {
        name: (g.miss.sum(), len(g), g.track.nunique()) for name, g in expected
    }


@pytest.mark.parametrize(("new", "old"), [("MLPD", "MBNet"), ("MLPD", "MSDS-RCNN"), ("MBNet", "MSDS-RCNN")])
def test_kaist_detectors_in_pairs_by_day_and_night(real_data, new, old):
    path = real_data / "kaist" / "pedestrians.csv"
    shared = {
        "path": path,
        "correlated_by": "none",
        "key": "ann_id",
        "actual": True,
        "conditions": {"light": ["day", "night"]},
    }
    data = {name: shared | {"predicted": f"not `miss_{name}`"} for name in (new, old)}
    (found,) = results(
        data, {"data": new, "baseline": old, "criterion": "miss_rate <= baseline + 2%", "per": "light"}
    )
    for each, (_, rows) in zip(found.slices, pd.read_csv(path).groupby("light"), strict=True):
        change = rows[f"miss_{new}"] - rows[f"miss_{old}"]
        assert (each.comparison.newly_failed, each.comparison.newly_fixed) == (
            (change > 0).sum(),
            (change < 0).sum(),
        )
        assert each.lower < each.estimate == pytest.approx(change.mean())
        assert each.estimate < each.upper


def test_smirks_counted_slices_give_the_recall_that_it_prints(real_data):
    path = real_data / "smirk" / "verification_slices.csv"
    data = {"path": path, "correlated_by": "none", "counts": {"tp": "TP", "fn": "FN", "fp": "FP"}}
    data |= {"where": "variant == 'model'", "conditions": {"slice": "seen"}}
    (found,) = results({"t": data}, {"criterion": "recall >= 93%", "per": "slice"})
    printed = pd.read_csv(path).query("variant == 'model'").set_index("slice").printed_recall
    assert {s.slice["slice"]: s.estimate for s in found.slices} == pytest.approx(printed.to_dict(), abs=1e-3)
    assert found.verdict == "fail"


def test_waymos_log_and_mileage_give_its_published_intervals(real_data):
    folder = real_data / "waymo"
    miles = {
        "path": folder / "ro_miles_per_location.csv",
        "exposure": {"miles": "`Waymo RO Miles (Millions)` * 1e6"},
    }
    miles |= {"conditions": {"location": {"column": "Ops Depot", "values": "seen"}}}
    crashes = {"path": folder / "sgo_crashes.csv", "correlated_by": "none", "exposure_from": "miles"}
    crashes |= {
        "conditions": {"location": "seen"},
        "metrics": {"airbags": {"events": "`Is Airbag Deployment`"}},
    }
    asked = {"criterion": "airbags <= 2 per 1,000,000 miles", "per": "location", "sides": 2}
    (found,) = results({"miles": miles, "crashes": crashes}, asked)
    published = pd.read_csv(folder / "collision_counts.csv")
    published = published[
        (published.Outcome == "Airbag Deployment") & (published["Grouping Type"] == "All Crashes")
    ]
    compared = [(s, published[published.Location == s.slice["location"]]) for s in found.slices if s.events]
    assert len(compared) >= 3
    for each, rows in compared:
        row = rows.iloc[0]
        assert each.events == row["Waymo Count"]
        ends = (row["Waymo IPMM CI Lower"], row["Waymo IPMM CI Upper"])
        assert (each.lower, each.upper) == pytest.approx(ends, rel=1e-3)  # the miles are rounded


def test_californias_mileage_names_its_broken_cell_and_shows_its_bunching(real_data):
    data = {"path": real_data / "california-dmv" / "mileage.csv", "correlated_by": "none"}
    data |= {
        "exposure": {"miles": "`ANNUAL TOTAL`"},
        "metrics": {"stops": {"events": "`Annual Total of Disengagements`"}},
    }
    asked = {"criterion": "stops <= 1 per 1,000 miles"}
    with pytest.raises(acceptance.InputError, match=r"mileage\.csv: '.*' (is empty|cannot be read)"):
        results({"t": data}, asked)
    data["fill"] = {"ANNUAL TOTAL": 0, "Annual Total of Disengagements": 0}
    data["replace"] = {"ANNUAL TOTAL": {"830 .04": "830.04"}}
    (found,) = results({"t": data}, asked)
    rows = pd.read_csv(data["path"], dtype=str).fillna("0")
    assert found.slices[0].exposure == pytest.approx(
        rows["ANNUAL TOTAL"].str.replace("[, ]", "", regex=True).astype(float).sum()
    )
    assert found.dispersion.p_value < 1e-9
