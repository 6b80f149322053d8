import pytest
from requirement_files import claim_with, file_with, refusal

from acceptance.kinds.dispatch import rule_of

TRACKS = "correlated_by: track\norder: frame"
DRIVES = "exposure: {mi: miles}\nmetrics: {brakes: {events: n}}"
RATE = "criterion: brakes <= 2 per 10,000 km"
COUNTS = "actual:\npredicted:\ncounts: {tp: a, fn: b, fp: c}"
MIX = "mix: {light: {day: 80%, night: 20%}}"
VERSUS = "criterion: miss_rate <= baseline + 1%\nbaseline: old"
BY_SCORE = "conditions: {band: {column: score, edges: [0, 0.5, 1], labels: [low, high]}}"


def test_the_default_is_one_sided_95_percent():
    assert rule_of(claim_with()).risk == 0.05


def test_a_requirements_own_settings_come_before_the_files():
    top = "confidence: 90%\nsides: 2\nsimultaneous: yes"
    inherited = claim_with(top=top)
    own = claim_with(requirement="confidence: 0.99\nsides: 1\nsimultaneous: no", top=top)
    assert (rule_of(inherited).risk, inherited.simultaneous) == (0.05, True)
    assert (rule_of(own).risk, own.simultaneous) == (0.01, False)


def test_the_data_set_is_the_one_that_has_the_metric():
    assert claim_with(requirement=RATE, other=DRIVES).side.name == "old"
    assert claim_with(requirement=VERSUS, other="").side.name == "t"
    assert "Add  data: t" in refusal(file_with(other=""))


def test_a_metrics_burst_comes_before_its_data_sets():
    data = "correlated_by: drive\nburst: 5\nexposure: {km: km}\nmetrics: {brakes: {events: n, burst: 2}}"
    assert rule_of(claim_with(data, RATE)).burst == 2


@pytest.mark.parametrize(
    ("data", "requirement", "least", "is_exposure"),
    [
        ("", "at_least: 2,000", 2000, False),
        ("", "at_least: 2000 trials", 2000, False),
        (TRACKS, "at_least: 300 clusters", 300, False),
        (DRIVES, f"{RATE}\nat_least: 1000 miles", 1609.344, True),
        (f"{DRIVES}\ncorrelated_by: drive\nburst: 1", f"{RATE}\nat_least: 30 clusters", 30, False),
    ],
)
def test_at_least_counts_trials_clusters_or_exposure(data, requirement, least, is_exposure):
    rule = rule_of(claim_with(data, requirement))
    assert (rule.at_least, rule.at_least_exposure) == (pytest.approx(least), is_exposure)


@pytest.mark.parametrize(
    ("data", "requirement"),
    [
        ("correlated_by:", "method: observed"),
        (TRACKS, "criterion: auc >= 0.9\ncollapse: any"),
        (TRACKS, "method: sequential\nexpect: 0.5%\ncollapse: all"),
        (TRACKS, "window: 3 of 3\ncollapse: any"),
        ("actual: true", "criterion: accuracy >= 90%"),
        ("predicted: true", "criterion: precision >= 90%"),
        ("predicted: score > 1 and distance < 80", "where: distance < 50"),
    ],
)
def test_sound_combinations_are_accepted(data, requirement):
    assert claim_with(data, requirement).side.name == "t"


@pytest.mark.parametrize(
    ("data", "requirement", "says"),
    [
        ("correlated_by:", "", "needs 'correlated_by'"),
        (f"{DRIVES}\ncorrelated_by: drive", RATE, "needs 'burst'"),
        ("predicted:", "", "needs 'actual' and 'predicted'"),
        ("", "data: objects", "no data set 'objects'"),
        (DRIVES, "criterion: brakes <= 1 per h", "has only mi"),
        ("metrics: {brakes: {events: n}}\nexposure_from: miles", RATE, "'exposure_from' must name"),
        (COUNTS, "criterion: fpr <= 1%", "true negatives"),
        (COUNTS, "criterion: precision >= 50%\nprevalence: 1%", "true negatives"),
        ("", "where: SCORE > 0.3", "could leave out the misses"),
        ("where: score is not null", "", "could leave out the misses"),
        (BY_SCORE, "where: band == 'high'", "could leave out the misses"),
        (BY_SCORE, "except: {band: low, reason: x}", "could leave out the misses"),
        (BY_SCORE, "mix: {band: {low: 0%, high: 100%}}", "could leave out the misses"),
        ("predicted: true", "", "any system would pass"),
        ("predicted: 0.5", "", "any system would pass"),
        ("predicted: Label = 1", "", "any system would pass"),
        ("actual: true", "criterion: precision >= 90%", "precision means nothing"),
        ("actual: true\nexposure: {km: km}", "criterion: false_alarms <= 1 per km", "any system would pass"),
        ("", "per: [light, Light]", "twice"),
        ("", "except: {lite: day, reason: x}", "Did you mean 'light'?"),
        ("", "at_least: 50 km", "plain number"),
        (TRACKS, "at_least: 2000 trials", "counts clusters"),
        (DRIVES, f"{RATE}\nat_least: 5000", "amount of exposure"),
        (TRACKS, "method: rule_of_three", "no sound bound for correlated rows"),
        (TRACKS, "criterion: auc >= 0.9", "no sound bound for correlated rows"),
        ("", "method: sequential", "needs 'expect'"),
        ("", "method: sequential\nexpect: 1%", "good side"),
        ("", "criterion: recall >= 99%\nmethod: sequential\nexpect: 0.5%", "good side"),
        ("", "collapse: any", "needs clusters"),
        ("", "weigh: clusters", "needs clusters"),
        ("correlated_by: track", "window: 2 of 5", "needs 'order'"),
        (f"{DRIVES}\n{TRACKS}\nburst: 1", f"{RATE}\ncollapse: any", "cannot go with"),
        (TRACKS, f"{MIX}\ncollapse: any", "cannot go with"),
        ("predicted: detected", "criterion: auc >= 0.9", "compare a score with a number"),
        ("", "prevalence: 1%", "goes with precision"),
        ("", "criterion: p99(e > 1) <= 1", "taken of a number"),
        ("", "mix: {light: {day: 80%, night: 30%}}", "add up to 110.0%"),
        ("", "mix: {light: {day: 100%}}", "no share for light = night"),
        ("", "mix: {light: {day: 80%, night: 10%, dusk: 10%}}", "no value 'dusk'"),
        ("", f"{MIX}\nper: light", "both 'per' and 'mix'"),
        ("", "criterion: miss_rate <= baseline + 1%", "needs both"),
        ("", "criterion: miss_rate <= baseline\nbaseline: t\ndata: t", "its own baseline"),
    ],
    ids=lambda value: value.replace("\n", "; ")[:40],
)
def test_a_claim_without_a_sound_meaning_is_refused_with_the_reason(data, requirement, says):
    assert says in refusal(file_with(data, requirement))


def test_correlated_rows_are_compared_with_a_baseline_as_they_are():
    assert claim_with(TRACKS, VERSUS, other=TRACKS).baseline.name == "old"


def test_releases_are_paired_only_if_both_have_a_key():
    assert claim_with("key: id", VERSUS, other="key: id").paired
    assert not claim_with("key: id", VERSUS, other="").paired


def test_an_event_log_and_its_mileage_must_share_the_conditions_of_a_mix():
    log = "metrics: {brakes: {events: true}}\nexposure_from: old"
    mix = "mix: {light: {day: 50%, night: 50%}}"
    said = refusal(file_with(log, f"{RATE}\n{mix}", other="exposure: {km: km}\nconditions:"))
    assert "must be under 'conditions' of 'old' too" in said


def test_too_many_slices_are_refused_before_any_is_made():
    values = list(range(100))
    said = refusal(file_with(f"conditions: {{a: {values}, b: {values}, c: {values}}}", "per: [a, b, c]"))
    assert "1,000,000 slices" in said
