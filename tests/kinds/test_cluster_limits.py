"""What the file must state about a cluster, and what follows from each statement."""

import json

import formulas
import numpy as np
import pandas as pd
import pytest
from command_line import run
from scipy import stats

import acceptance

CLEAN = "track,label,score\n" + "".join(f"3 × t{n},1,0.9\n" for n in range(400))
TRACKS = {"correlated_by": "track"}
DRIVES = {
    "correlated_by": "drive",
    "burst": 2,
    "exposure": {"km": "km"},
    "metrics": {"hits": {"events": "n"}},
}
DETECTOR = {"correlated_by": "track", "actual": "true", "predicted": "not miss"}


def tracks(*kinds):
    """Frames of tracks. Each kind is how many tracks there are, their misses and their frames."""
    each = [(misses, frames) for count, misses, frames in kinds for _ in range(count)]
    rows = [(track, n, n < misses) for track, (misses, frames) in enumerate(each) for n in range(frames)]
    return pd.DataFrame(rows, columns=["track", "frame", "miss"])


def test_without_a_statement_clean_tracks_cannot_pass_and_the_doubt_gives_the_three_lines(check):
    result = check(CLEAN, TRACKS)
    (doubt,), (only,) = result.doubts, result.slices
    assert (result.verdict, doubt.id, only.guarantee) == ("inconclusive", "cluster-size", "none")
    assert only.upper == pytest.approx(1 - 0.05 ** (1 / 400))
    for line in ("weigh: clusters", "weigh: up to N", "largest_cluster: N", "3.0 "):
        assert line in doubt.message


def test_a_fail_stays_a_fail(check):
    assert check(CLEAN + "30 × u$N,1,0.1\n", TRACKS, criterion="miss_rate <= 0.5%").verdict == "fail"


@pytest.mark.parametrize("stated", [{"largest_cluster": 3}, {"weigh": "clusters"}, {"weigh": "up to 2"}])
def test_each_statement_opens_the_gate_on_the_data_set_or_the_requirement(check, stated):
    for result in (check(CLEAN, TRACKS | stated), check(CLEAN, TRACKS, **stated)):
        assert (result.verdict, result.slices[0].guarantee, list(result.doubts)) == ("pass", "proven", [])


def test_a_track_longer_than_stated_holds_the_gate_and_its_length_is_not_proposed(check):
    result = check(CLEAN + "4 × long,1,0.9\n", TRACKS | {"largest_cluster": 3}, criterion="miss_rate <= 9%")
    assert (result.verdict, result.doubts[0].id) == ("inconclusive", "cluster-size")
    assert "4" not in result.doubts[0].message


def test_the_doubt_cannot_be_accepted(check):
    result = check(CLEAN, TRACKS | {"accept": {"cluster-size": "they are all short"}})
    assert (result.verdict, result.doubts[0].accepted) == ("inconclusive", False)


def test_a_waiver_does_not_cover_it():
    waiver = {"requirement": "R", "reason": "a pilot", "approved_by": "safety board", "expires": "2999-01-01"}
    file = {"data": {"t": DETECTOR}, "requirements": [{"id": "R", "criterion": "miss_rate <= 1%"}]}
    assert acceptance.check(file | {"waivers": [waiver]}, {"t": tracks((400, 0, 3))}).exit_code == 3


def test_no_threshold_is_recommended_while_it_is_open():
    rows = tracks((400, 0, 3)).assign(score=lambda rows: 1 + rows.track / 400)
    data = DETECTOR | {"predicted": "score >= 0.5"}
    for stated, verdict in (({}, "inconclusive"), ({"largest_cluster": 3}, "pass")):
        file = {"data": {"t": data | stated}, "requirements": [{"id": "R", "criterion": "miss_rate <= 1%"}]}
        assert acceptance.threshold(file, {"t": rows}).verdict == verdict


def test_each_row_of_counts_can_be_a_cluster(check):
    data = {"correlated_by": "row", "largest_cluster": 9, "metrics": {"lost": {"events": "y", "trials": "n"}}}
    (only,) = check("y,n\n60 × 0,5\n3,4\n1,9\n", data, criterion="lost <= 9%").slices
    expected = formulas.gaffke([(0, 5)] * 60 + [(3, 4), (1, 9)], 0.05, 9)
    assert (only.clusters, only.lower, only.upper) == pytest.approx((62, *expected), rel=1e-5)


def test_a_column_called_row_wins(check):
    table = CLEAN.replace("track,", "row,")
    assert check(table, {"correlated_by": "row", "weigh": "clusters"}).slices[0].clusters == 400


def test_a_drive_with_more_events_than_a_burst_holds_the_gate(check):
    for events, verdict in ((2, "pass"), (4, "inconclusive")):
        result = check(
            f"drive,km,n\n300 × d$N,1000,0\nbad,1000,{events}\n", DRIVES, criterion="hits <= 1 per 1,000 km"
        )
        assert (result.verdict, len(result.doubts)) == (verdict, events > 2)


@pytest.mark.parametrize(
    ("longest", "verdict"), [(None, "inconclusive"), ("50 km", "inconclusive"), ("100 km", "pass")]
)
def test_a_rate_from_below_needs_the_longest_drive(check, longest, verdict):
    data = DRIVES | {"largest_exposure": longest}
    assert check("drive,km,n\n300 × d$N,100,2\n", data, criterion="hits >= 1 per 100 km").verdict == verdict


def test_rounding_many_distinct_exposures_only_widens_the_bound(check):
    generator = np.random.default_rng(1)
    km = generator.uniform(100, 101, 3000)
    rows = pd.DataFrame({"drive": range(3000), "km": km, "n": generator.binomial(2, 0.3, 3000)})
    (only,) = check(rows, DRIVES, criterion="hits <= 1 per km").slices
    # The same drives, each as a unit of its own.
    exact = formulas.bounds(
        formulas.rule("hits <= 1 per km", burst=2), formulas.of_drives(list(zip(rows.n, km, strict=True)))
    )
    assert exact[1] <= only.upper <= exact[1] * 1.001


def compared(new, old, data, criterion="miss_rate <= baseline + 2%"):
    requirement = {"id": "R", "criterion": criterion, "data": "new", "baseline": "old"}
    file = {"data": {"new": DETECTOR | data, "old": DETECTOR | data}, "requirements": [requirement]}
    return acceptance.check(file, {"new": new, "old": old}).requirements[0].slices[0]


def test_more_misses_within_tracks_that_were_already_missed_are_a_regression():
    old, new = tracks((300, 3, 10)), tracks((300, 4, 10))
    only = compared(new, old, {"key": ["track", "frame"], "largest_cluster": 10})
    assert (only.verdict, only.method, only.estimate) == ("fail", "gaffke-paired", pytest.approx(0.1))
    assert only.lower == pytest.approx(
        formulas.gaffke_lower([(1, 10)] * 300, (-10, 10), 0.05, (-1, 1)), rel=1e-5
    )


def test_equally_weighted_tracks_pair_on_their_ids_and_others_do_not():
    old, new = tracks((290, 0, 4), (10, 4, 4)), tracks((290, 0, 5), (10, 5, 5))
    paired = compared(new, old, {"weigh": "clusters"})
    assert (paired.method, paired.upper) == ("gaffke-paired", pytest.approx(1 - 0.05 ** (1 / 300), rel=1e-5))
    apart = compared(new.assign(track=new.track + 1000), old, {"weigh": "clusters"})
    expected = stats.beta.ppf(0.975, 11, 290) - stats.beta.ppf(0.025, 10, 291)
    assert (apart.method, apart.upper) == ("gaffke-unpaired", pytest.approx(expected))


def test_a_regression_injected_into_kitti_fails(real_data):
    old = pd.read_csv(real_data / "kitti" / "pedestrians.csv")[["track", "frame", "miss"]]
    old["miss"] = old.miss.astype(bool)
    new = old.assign(miss=old.miss | (np.random.default_rng(1).random(len(old)) < 0.15))
    only = compared(new, old, {"key": ["track", "frame"], "weigh": "up to 50"})
    assert (only.verdict, only.guarantee) == ("fail", "proven")


def test_lint_gives_the_choice_and_its_cost_before_any_result(write):
    file = {"data": {"t": DETECTOR}, "requirements": [{"id": "R", "criterion": "miss_rate <= 1%"}]}
    write("r.yaml", json.dumps(file))
    said = " ".join(run("lint", "r.yaml").output.split())
    assert "weigh: clusters Each track counts the same" in said
    assert "299 tracks without a failure" in said  # ln 0.05 / ln 0.99 = 298.07


def test_verify_says_where_a_bound_has_changed_since_a_result_was_stored(write):
    write("t.csv", CLEAN + "u,1,0.1\nu,1,0.9\n")
    data = {"path": "t.csv", "actual": "label == 1", "predicted": "score >= 0.5", "largest_cluster": 3}
    write(
        "r.yaml",
        json.dumps({"data": {"t": TRACKS | data}, "requirements": [{"id": "R", "criterion": "fnr <= 1%"}]}),
    )
    stored = json.loads(acceptance.check("r.yaml").to_json())
    stored["requirements"][0]["slices"][0] |= {"method": "worst-cluster", "upper": 0.0083}
    stored["provenance"]["versions"]["acceptance"] = "0.1.0"
    write("r.json", json.dumps(stored))
    outcome = run("verify", "r.json")
    assert outcome.exit_code == 1 and "worst-cluster is now gaffke" in outcome.output


def test_the_terminal_explains_a_shared_doubt_once():
    listed = [{"id": name, "criterion": "miss_rate <= 1%"} for name in "AB"]
    text = acceptance.check(
        {"data": {"t": DETECTOR}, "requirements": listed}, {"t": tracks((400, 0, 3))}
    ).to_text()
    assert " ".join(text.split()).count("weigh: clusters") == 1
    assert "Open doubt cluster-size: as under A." in text
