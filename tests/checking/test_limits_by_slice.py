"""`limits`, `per_each` and a list under `data`. All data are made up."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import acceptance

CONDITIONS = {"kind": ["person", "car"], "band": ["near", "far"]}
SLICED = {"conditions": CONDITIONS}
CLEAN = "label,score,kind,band\n" + "".join(
    f"100 × 1,0.9,{kind},{band}\n" for kind in CONDITIONS["kind"] for band in CONDITIONS["band"]
)


def scene(seed):
    """Tracks of four rows, with a score, a position error and a distance driven."""
    rng, tracks = np.random.default_rng(seed), np.repeat(np.arange(600), 4)
    label = (tracks % 5 > 0).astype(int)
    return pd.DataFrame(
        {
            "track": tracks,
            "frame": np.tile(np.arange(4), 600),
            "kind": np.where(tracks % 2, "person", "car"),
            "band": np.where(tracks % 3, "near", "far"),
            "light": np.where(tracks % 7 > 2, "day", "night"),
            "label": label,
            "score": rng.normal(label, 0.25).round(3),
            "error": rng.exponential(0.1, tracks.size).round(3),
            "km": 1.0,
        }
    )


def spec_of(requirements, **data):
    keys = {
        "correlated_by": "none",
        "actual": "label == 1",
        "predicted": "score >= 0.5",
        "exposure": {"km": "km"},
        "key": ["track", "frame"],
        "order": "frame",
        "conditions": CONDITIONS | {"light": ["day", "night"]},
    }
    listed = [{"id": f"R{n}", "data": "new", **each} for n, each in enumerate(requirements)]
    return {"data": {"new": keys | data, "old": keys | data}, "requirements": listed}


def test_the_entry_that_names_most_applies_and_a_tie_goes_to_the_stricter(check):
    entries = [
        {"kind": "person", "limit": "99%"},
        {"kind": "person", "band": "far", "limit": "90%"},
        {"band": "near", "limit": "96%"},
    ]
    for limits in (entries, entries[::-1]):
        result = check(CLEAN, SLICED, criterion="recall >= 98%", per=["kind", "band"], limits=limits)
        assert [(*s.slice.values(), s.limit, s.verdict) for s in result.slices] == [
            ("person", "near", 0.99, "inconclusive"),  # 100 clean trials show 97.05%
            ("person", "far", 0.9, "pass"),
            ("car", "near", 0.96, "pass"),
            ("car", "far", 0.98, "inconclusive"),
        ]
    assert "90% where kind is person and band is far; 99% where kind is person; 96% where" in result.claim


TRACKS = {"correlated_by": "track", "largest_cluster": 4, "burst": 2}


@pytest.mark.parametrize(
    ("subject", "usual", "other", "keys", "data"),
    [
        ("miss_rate <=", "6%", "2%", {}, {}),
        ("miss_rate <=", "6%", "2%", {"simultaneous": True, "sides": 2}, TRACKS),
        ("miss_rate <=", "6%", "3%", {"method": "sequential", "expect": "1%"}, {}),
        ("miss_rate <=", "6%", "0.1%", {"window": "2 of 3"}, TRACKS),
        ("miss_rate <=", "6%", "2%", {"mix": {"light": {"day": "80%", "night": "20%"}}}, {}),
        ("miss_rate <=", "baseline + 5%", "baseline + 0.1%", {"baseline": "old"}, {}),
        ("false_alarms <=", "30 per 1000 km", "2 per 1000 km", {}, TRACKS),
        ("precision >=", "50%", "95%", {"prevalence": "10%"}, {}),
        ("f1 >=", "0.9", "0.995", {}, {}),
        ("auc >=", "0.7", "0.99", {}, {}),
        ("mean(error) <=", "0.2", "0.05", {"range": [0, 2]}, TRACKS),
        ("mean(error) <=", "baseline + 0.1", "baseline + 0.001", {"range": [0, 2], "baseline": "old"}, {}),
        ("rms(error) <=", "0.4", "0.1", {"range": [0, 2]}, {}),
        ("p90(error) <=", "0.4", "0.15", {}, {}),
        ("p90(error) <=", "0.4", "0.15", {}, TRACKS),
    ],
)
def test_a_slice_is_judged_as_if_its_limit_were_the_criterions(subject, usual, other, keys, data):
    keys = {"per": ["kind", "band"], **keys}
    limits = [{"kind": "person", "band": "near", "limit": other}]
    requirements = [
        {"criterion": f"{subject} {usual}", "limits": limits, **keys},
        {"criterion": f"{subject} {usual}", **keys},
        {"criterion": f"{subject} {other}", **keys},
    ]
    frames = {"new": scene(1)} | ({"old": scene(2)} if "baseline" in keys else {})
    both, lax, strict = acceptance.check(spec_of(requirements, **data), frames).requirements
    for ours, theirs in zip(both.slices, [strict.slices[0], *lax.slices[1:]], strict=True):
        assert (ours.slice, ours.limit, ours.events, ours.verdict) == (
            theirs.slice,
            theirs.limit,
            theirs.events,
            theirs.verdict,
        )
        assert (ours.lower, ours.upper) == pytest.approx((theirs.lower, theirs.upper), rel=1e-6)
    assert both.slices[0].verdict != lax.slices[0].verdict


@pytest.mark.parametrize(
    ("criterion", "limit", "shares"),
    [("miss_rate <= 20%", "8%", (0.08, 0.2)), ("p20(score) >= 0.05", "0.5", (0.2, None))],
)
def test_a_slice_at_its_own_limit_passes_at_most_one_time_in_twenty(check, criterion, limit, shares):
    """By enumeration: there is a slice for each number of failures in 60 trials."""
    rows = [
        (kind, k, 0.1 if n < k else 0.9) for kind in CONDITIONS["kind"] for k in range(61) for n in range(60)
    ]
    frame = pd.DataFrame(rows, columns=["kind", "k", "score"]).assign(label=1)
    data = {"conditions": {"kind": CONDITIONS["kind"], "k": list(range(61))}}
    limits = [{"kind": "person", "limit": limit}]
    slices = check(frame, data, criterion=criterion, per=["kind", "k"], limits=limits).slices
    for kind, share in zip(CONDITIONS["kind"], shares, strict=True):
        passing = [int(s.slice["k"]) for s in slices if s.slice["kind"] == kind and s.verdict == "pass"]
        if share is None:  # no value is beyond the criterion's own limit
            assert len(passing) == 61
        else:
            assert (
                stats.binom.pmf(passing, 60, share).sum() <= 0.05 < stats.binom.cdf(len(passing), 60, share)
            )


def test_the_failing_rows_of_a_quantile_are_those_beyond_their_own_limit():
    frame, limits = scene(1), [{"kind": "person", "limit": 0.2}]
    spec = spec_of([{"criterion": "p90(error) <= 0.4", "per_each": ["kind", "band"], "limits": limits}])
    beyond = frame.error > np.where(frame.kind == "person", 0.2, 0.4)
    rows = acceptance.failing_rows(spec, {"new": frame})
    assert list(rows.line - 1) == list(frame.index[beyond])
    assert list(rows.band) == list(frame.band[beyond])
    result = acceptance.check(spec, {"new": frame})["R0"]
    assert result.failing_row_count == beyond.sum()
    assert {row.slice["kind"] for row in result.failing_rows} == {"person"}


def test_a_rate_in_another_unit_is_put_on_the_criterions_scale():
    limits = [{"kind": "person", "limit": "1 per 100 miles"}, {"kind": "car", "limit": 7}]
    spec = spec_of([{"criterion": "false_alarms <= 2 per 1000 km", "per": "kind", "limits": limits}])
    slices = acceptance.check(spec, {"new": scene(1)})["R0"].slices
    assert [s.limit for s in slices] == pytest.approx([1000 / 160.9344, 7])


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"limits": [{"kind": "persons", "limit": "1%"}]}, "Did you mean 'person'?"),
        ({"limits": [{"band": "far", "limit": "1%"}]}, "not sliced by 'band'"),
        ({"limits": [{"limit": "1%"}]}, "name the slices"),
        ({"limits": [{"kind": "car"}]}, "'limit' is missing"),
        ({"limits": [{"kind": "car", "limit": 5}]}, "Did you mean 5%?"),
        ({"limits": [{"kind": "car", "limit": ">= 1%"}]}, "does not fit"),
        ({"limits": [{"kind": "car", "limit": "baseline + 1%"}]}, "does not fit"),
        (
            {"limits": [{"kind": "car", "limit": "0.1%"}], "method": "sequential", "expect": "0.5%"},
            "good side",
        ),
        ({"per_each": "kind"}, "named twice"),
        (
            {
                "per": [],
                "per_each": ["kind", "band"],
                "limits": [{"kind": "car", "band": "far", "limit": "9%"}],
            },
            "no slice has both",
        ),
    ],
)
def test_an_entry_that_cannot_mean_what_it_says_is_refused(refusal, keys, said):
    assert said in refusal(CLEAN, SLICED, **{"per": "kind", **keys})


def test_a_slip_in_a_value_that_is_only_seen_is_refused(refusal):
    limits = [{"kind": "persons", "limit": "0.1%"}]
    assert "Did you mean 'person'?" in refusal(
        CLEAN, {"conditions": {"kind": "seen"}}, per="kind", limits=limits
    )


def test_an_undeclared_value_keeps_the_criterions_limit_where_every_declared_one_has_another(check):
    limits = [{"kind": ["person", "car"], "limit": "50%"}]
    data = {"conditions": {"kind": CONDITIONS["kind"]}}
    assert check(CLEAN, data, per="kind", limits=limits).verdict == "pass"
    last = check(CLEAN + "50 × 1,0.1,bus,far\n", data, per="kind", limits=limits).slices[-1]
    assert (last.slice, last.limit, last.verdict) == ({"kind": "bus"}, 0.01, "fail")


def test_a_bare_limit_of_a_slice_is_in_doubt(check):
    result = check(
        CLEAN, SLICED, criterion="miss_rate <= 5%", per="kind", limits={"kind": "car", "limit": 0.5}
    )
    assert (result.verdict, [doubt.id for doubt in result.doubts]) == ("inconclusive", ["bare-limit"])


def test_a_cluster_too_large_in_one_slice_is_one_doubt_about_all(check):
    table = "label,score,kind,track\n200 × 1,0.9,person,$N\n200 × 1,0.9,car,$N\n9 × 1,0.9,car,0\n"
    data = {"correlated_by": "track", "largest_cluster": 2, "conditions": {"kind": CONDITIONS["kind"]}}
    keys = {"criterion": "miss_rate <= 30%", "per": "kind"}
    plain, split = (
        check(table, data, **keys),
        check(table, data, limits={"kind": "car", "limit": "40%"}, **keys),
    )
    assert [(s.verdict, s.doubts) for s in split.slices] == [(s.verdict, s.doubts) for s in plain.slices]
    assert [doubt.id for doubt in split.doubts] == ["cluster-size"]


def test_each_condition_apart_shares_the_risk_among_all_slices(check):
    result = check(CLEAN + "3 × 1,0.1,car,far\n", SLICED, per_each=["kind", "band"], simultaneous=True)
    assert [(s.slice, s.events, s.trials) for s in result.slices] == [
        ({"kind": "person"}, 0, 200),
        ({"kind": "car"}, 3, 203),
        ({"band": "near"}, 0, 200),
        ({"band": "far"}, 3, 203),
    ]
    assert result.slices[1].upper == pytest.approx(stats.beta.isf(0.05 / 4, 4, 200))
    assert result.failing_row_count == 3


def test_per_is_crossed_with_each_condition_under_per_each():
    spec = spec_of([{"criterion": "miss_rate <= 9%", "per": "light", "per_each": ["kind", "band"]}])
    slices = acceptance.check(spec, {"new": scene(1)})["R0"].slices
    assert [tuple(s.slice) for s in slices] == [("light", "kind")] * 4 + [("light", "band")] * 4
    assert acceptance.lint(spec).files[0].requirements[0].slices == 8


def test_a_waiver_names_one_slice_of_one_condition():
    spec = spec_of([{"criterion": "miss_rate <= 0.1%", "per_each": ["kind", "band"]}])
    waiver = {"requirement": "R0", "slice": {"band": "far"}, "covers": "fail", "up_to": "20%"}
    spec["waivers"] = [waiver | {"reason": "a pilot", "approved_by": "the board", "expires": "2999-01-01"}]
    slices = acceptance.check(spec, {"new": scene(1)})["R0"].slices
    assert [s.slice for s in slices if s.waived] == [{"band": "far"}]
    assert acceptance.lint(spec).warnings == []


def test_a_list_of_data_sets_makes_a_requirement_for_each():
    frames = {"new": scene(1), "old": scene(2).assign(score=0.0)}
    spec = spec_of([{"criterion": "miss_rate <= 9%", "data": ["new", "old"]}, {"criterion": "recall >= 50%"}])
    result = acceptance.check(spec, frames, only="R0")
    assert [(r.id, r.data, r.verdict) for r in result.requirements] == [
        ("R0/new", "new", "pass"),
        ("R0/old", "old", "fail"),
    ]
    assert acceptance.check(spec, frames, only="R0/new").not_checked == ["R0/old", "R1"]
    spec["requirements"][1]["id"] = "R0/old"
    with pytest.raises(acceptance.InputError, match="'R0/old' is used twice"):
        acceptance.check(spec, frames)


def test_the_window_of_thresholds_is_that_of_the_same_limits_written_apart():
    alarms, frames = {"criterion": "false_positive_rate <= 30%"}, {"new": scene(1)}
    limits = [{"kind": "car", "limit": "3%"}]
    together = [{"criterion": "miss_rate <= 10%", "per_each": ["band", "kind"], "limits": limits}, alarms]
    apart = [
        {"criterion": "miss_rate <= 10%", "per": "band"},
        {"criterion": "miss_rate <= 10%", "where": "kind == 'person'"},
        {"criterion": "miss_rate <= 3%", "where": "kind == 'car'"},
        alarms,
    ]
    advice = {"criterion": "miss_rate <= 0.001%", "advisory": True}
    ours, theirs = (acceptance.threshold(spec_of(each), frames) for each in ([*together, advice], apart))
    assert ours.window.high.threshold == theirs.window.high.threshold
    assert ours.window.high.closed_by.slice == {"kind": "car"}
    assert ours.not_searched == {"R2": "it is advisory"}


def test_lint_gives_the_least_evidence_for_each_limit():
    limits = [{"kind": "person", "limit": "1%"}]
    spec = spec_of([{"criterion": "miss_rate <= 5%", "per": "kind", "limits": limits}])
    assert acceptance.lint(spec).files[0].requirements[0].by_limit == {
        "miss_rate <= 5%": "59 trials without a failure",
        "miss_rate <= 1%": "299 trials without a failure",
    }


def test_curves_and_weak_spots_take_in_the_slices_of_every_limit():
    limits = [{"kind": "person", "limit": "1%"}]
    spec = spec_of([{"criterion": "miss_rate <= 5%", "per_each": ["kind", "band"], "limits": limits}])
    groups = acceptance.check(spec, {"new": scene(1)}).data[0].curves.groups
    assert [(group.per, len(group.slices), group.allowed) for group in groups] == [
        (["kind"], 2, []),
        (["band"], 2, []),
    ]
    assert len(acceptance.explore(spec, {"new": scene(1)}).searches) == 1


def test_every_format_holds_a_slice_against_its_own_limit(check):
    limits = {"kind": "person", "band": "near", "limit": "1.25%"}
    result = check(
        CLEAN, SLICED, criterion="miss_rate <= 5%", per=["kind", "band"], limits=limits, whole=True
    )
    (grid,) = re.findall(r'<table class="grid">.*?</table>', result.to_html(), re.S)
    assert re.findall(r"limit ([0-9.]+%)", grid) == ["1.25%", "5%", "5%", "5%"]
    assert "does not meet the limit of 1.25%" in result.to_junit()
    assert re.search(r"person / near +INCONCLUSIVE .* 1\.25%", result.to_text())
    assert "limit 1.25%" in result.to_markdown()
    assert list(result.to_frame().limit) == [0.0125, 0.05, 0.05, 0.05]


def test_slices_of_different_conditions_are_named_with_them_and_not_crossed(check):
    result = check(CLEAN, SLICED, per_each=["kind", "band"], whole=True)
    assert "band=far" in result.to_text(every_slice=True)
    assert '<table class="grid' not in result.to_html()


def between(*limits, **keys):
    requirement = {"criterion": "0.01 <= mean(error) <= 0.2", "range": [0, 2], "per": ["kind", "band"]}
    return spec_of([requirement | {"limits": list(limits)}]) | keys


def test_a_slice_may_have_two_limits_of_its_own():
    result = acceptance.check(
        between({"kind": "car", "limit": [0.15, 0.5]}), {"new": scene(1)}
    )  # the mean is 0.1
    assert [(s.lower_limit, s.limit, s.verdict) for s in result["R0"].slices[1:3]] == [
        (0.01, 0.2, "pass"),
        (0.15, 0.5, "fail"),
    ]
    assert "0.15 to 0.5 where kind is car" in result["R0"].claim
    assert "below the limit of 0.15" in result.to_junit()


@pytest.mark.parametrize(
    ("limits", "said"),
    [
        ([{"kind": "car", "limit": 0.3}], "give two, as in '0.01 to 0.2'"),
        ([{"kind": "car", "limit": "0.1 to 0.3"}, {"band": "far", "limit": "0.2 to 0.5"}], "neither is"),
    ],
)
def test_two_limits_that_leave_a_doubt_are_refused(limits, said):
    with pytest.raises(acceptance.InputError, match=said):
        acceptance.lint(between(*limits))


@pytest.mark.parametrize(("up_to", "status"), [("0.05 to 0.5", "applied"), ("0.14 to 0.6", "exceeded")])
def test_a_waiver_between_two_limits_holds_on_both_sides(up_to, status):
    waiver = {"requirement": "R0", "slice": {"kind": "car", "band": "far"}, "covers": "fail", "up_to": up_to}
    waiver |= {"reason": "a pilot", "approved_by": "the board", "expires": "2999-01-01"}
    spec = between({"kind": "car", "limit": "0.15 to 0.5"}, waivers=[waiver])
    assert acceptance.check(spec, {"new": scene(1)}).waivers[0].status == status


@pytest.mark.parametrize(("simultaneous", "sizes"), [(False, [59, 59, 299, 59]), (True, [86, 86, 437, 86])])
def test_a_plan_sizes_each_slice_for_its_own_limit(simultaneous, sizes):
    """Without a failure, the size is ln(risk) / ln(1 − limit), rounded up."""
    requirement = {"criterion": "miss_rate <= 5%", "per_each": ["band", "kind"], "simultaneous": simultaneous}
    spec = spec_of([requirement | {"limits": [{"kind": "person", "limit": "1%"}]}])
    plan = acceptance.plan(spec)
    (planned,) = json.loads(plan.to_json())["requirements"]
    needed = {(*each["slice"].values(), each["limit"]): each["needed"] for each in planned["slices"]}
    assert needed == dict(
        zip([("near", 0.05), ("far", 0.05), ("person", 0.01), ("car", 0.05)], sizes, strict=True)
    )
    assert re.search(rf"1 requirement, 4 slices.*kind=person +1% +{sizes[2]}", str(plan), re.S)
    by_limit = acceptance.lint(spec).files[0].requirements[0].by_limit
    assert by_limit["miss_rate <= 1%"].startswith(f"{sizes[2]} trials")
