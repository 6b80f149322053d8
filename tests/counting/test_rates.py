import math

import formulas
import pytest
from scipy import stats

import acceptance

DRIVES = {"actual": None, "predicted": None, "exposure": {"km": "km"}, "metrics": {"brakes": {"events": "n"}}}
RATE = "brakes <= 1 per 10,000 km"


@pytest.fixture
def logged(write):
    def logged(log, miles, data=None, **requirement):
        write("log.csv", log)
        write("miles.csv", miles)
        roads = {"conditions": {"road": "seen"}}
        events = {
            "path": "log.csv",
            "correlated_by": "none",
            "exposure_from": "miles",
            "metrics": {"brakes": {"events": True}},
        }
        spec = {
            "data": {
                "log": events | roads | (data or {}),
                "miles": {"path": "miles.csv", "exposure": {"km": "km"}} | roads,
            },
            "requirements": [{"id": "R", "criterion": RATE, "per": "road", **requirement}],
        }
        return acceptance.check(spec).requirements[0]

    return logged


def test_no_event_gives_the_poisson_bound_in_the_criterions_unit(check):
    (found,) = check("km,n\n3 × 10000,0\n", DRIVES, criterion="brakes <= 2 per 10,000 miles").slices
    assert found.exposure == pytest.approx(30_000 / 1.609344)
    assert (found.upper, found.rule_of_three) == pytest.approx((-math.log(0.05) * 1.609344 / 3, 1.609344))


@pytest.mark.parametrize("cell", ["-10", "inf", "", "far"])
def test_exposure_must_be_a_finite_amount(refusal, cell):
    message = refusal(f"km,n\n50000,0\n{cell},0\n", DRIVES, criterion=RATE)
    assert "km" in message and "line 3" in message


def test_a_log_and_its_mileage_meet_on_their_conditions(logged):
    result = logged("road\nCITY\ncity\n", "road,km\nCity,100\nCity,50.5\nrural,70\n")
    assert [(s.slice["road"], s.events, s.exposure) for s in result.slices] == [
        ("City", 2, 150.5),
        ("rural", 0, 70),
    ]


def test_events_without_exposure_are_refused(logged):
    with pytest.raises(acceptance.InputError, match="'miles' has no exposure for road = citty"):
        logged("road\ncitty\n", "road,km\ncity,100\n")


def test_an_empty_log_is_no_events_and_is_in_doubt(logged):
    result = logged("road\n", "road,km\ncity,40000\n")
    assert (result.slices[0].events, result.slices[0].doubts) == (0, ["missing-results"])


def test_a_where_applies_to_the_log_and_to_the_mileage(logged):
    result = logged("road,v\ncity,30\ncity,90\n", "road,km,v\ncity,100,30\ncity,900,90\n", where="v < 50")
    assert (result.slices[0].events, result.slices[0].exposure) == (1, 100)
    assert [(each.data, each.rows, each.failures) for each in result.left_out] == [
        ("log", 1, 1),
        ("miles", 1, 0),
    ]
    with pytest.raises(acceptance.InputError, match=r"miles\.csv: no column 'v'"):
        logged("road,v\ncity,30\n", "road,km\ncity,100\n", where="v < 50")


def test_a_logs_clusters_have_no_exposure_of_their_own(logged):
    result = logged(
        "road,drive\n3 × city,a\ncity,b\n", "road,km\ncity,10000\n", {"correlated_by": "drive", "burst": 2}
    )
    assert result.slices[0].upper == pytest.approx(10_000 * formulas.poisson_form([3, 1], 2, 10_000, 0.05)[1])


def test_bunched_events_that_were_declared_independent_are_pointed_out(check):
    bunched = check("km,n\n99 × 1000,0\n1000,12\n", DRIVES, criterion=RATE)
    spread = check("km,n\n88 × 1000,0\n12 × 1000,1\n", DRIVES, criterion=RATE)
    assert bunched.dispersion.p_value < 1e-6 and bunched.slices[0].doubts == ["pooled-rows"]
    assert spread.dispersion.p_value > 0.5 and not spread.doubts


@pytest.mark.parametrize("data", [{}, {"correlated_by": "drive", "burst": 1}])
def test_a_mix_of_rates_is_the_weighted_sum_of_its_strata(check, data):
    table = "drive,road,km,n\n2 × a$N,city,5000,1\n9 × b$N,rural,10000,0\nc,rural,10000,1\n"
    data = DRIVES | data | {"conditions": {"road": ["city", "rural"]}}
    (found,) = check(table, data, criterion=RATE, mix={"road": {"city": "75%", "rural": "25%"}}).slices
    mean, variance = 0.75 * 2 + 0.025 + 0.75, 3 * 0.75**2 + 0.025**2
    assert found.estimate == pytest.approx(1.525)
    assert found.upper == pytest.approx(
        stats.gamma.ppf(0.95, mean**2 / variance, scale=variance / mean), rel=1e-3
    )


def test_a_log_cannot_leave_out_a_road_whose_mileage_counts(logged):
    log, miles = "road\na\n50 × b\n", "road,km\na,100\nb,100000\n"
    with pytest.raises(acceptance.InputError, match=r"miles\.csv: there is exposure whose events .* line 3"):
        logged(log, miles, {"where": "road == 'a'"})
    assert logged(log, "road,km\na,100\n", {"where": "road == 'a'"}).slices[0].events == 1


def test_a_where_may_name_a_road_without_events_unless_the_log_spells_roads_its_own_way(logged):
    miles = "road,km\ncity,100\nhighway,100000\n"
    assert logged("road\ncity\n", miles, where="road == 'highway'").verdict == "pass"
    with pytest.raises(acceptance.InputError, match="road = motorway"):
        logged(
            "road\nmotorway\n",
            miles,
            {"conditions": {"road": ["city", "highway"]}},
            where="road == 'highway'",
        )


def test_exposure_adds_up_as_it_does_on_paper(check):
    result = check(
        "km,n\n300 × 0.1,0\n",
        DRIVES,
        criterion="brakes <= 1 per 10 km",
        method="rule_of_three",
        at_least="30 km",
    )
    assert (result.slices[0].exposure, result.verdict) == (30, "pass")
