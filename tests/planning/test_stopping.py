"""Sequential campaigns, against simulated tests that are looked at after every cluster or trial."""

import math

import numpy as np
import pytest
from plan_simulations import LENGTHS, TRACKS, sizes_of

from acceptance import InputError, plan


def file(*requirements, **data):
    conditions = {"light": ["day", "night"], "sky": ["dry", "wet"]}
    base = {"correlated_by": "none", "actual": "a", "predicted": "p", "conditions": conditions}
    listed = [{"id": f"R{n}", **each} for n, each in enumerate(requirements, 1)]
    return {"data": {"t": base | data}, "requirements": listed}


def followed(planned, gains):
    """The share of tests whose log wealth reaches ln 20, and their mean size. `gains` has a row a test."""
    has_passed = gains.cumsum(axis=1) >= math.log(20)
    sizes = np.where(has_passed.any(axis=1), has_passed.argmax(axis=1) + 1, planned["needed"])
    return has_passed.any(axis=1).mean(), sizes.mean()


@pytest.mark.parametrize("lengths", [None, "equal", "geometric", "log-normal"])
def test_the_chance_and_the_average_size_come_true(lengths):
    sizes, rng = sizes_of(lengths) if lengths else {}, np.random.default_rng(0)
    (planned,) = plan(file(TRACKS, **sizes), sequential=True).requirements[0]["slices"]
    shape = (1500, planned["needed"])
    trials = LENGTHS[lengths](rng, shape) if lengths else np.ones(shape)
    failures, bet = trials * (rng.random(shape) < 0.02), (0.05 - 0.02) / (0.05 * 0.95)
    gains = np.log1p(bet * (0.05 * trials - failures) / sizes.get("largest_cluster", 1))
    passed, average = followed(planned, gains)
    assert planned["power"] >= 0.8 and passed == pytest.approx(planned["power"], abs=0.05)
    assert average == pytest.approx(planned["average"], rel=0.03)


def test_a_rate_comes_true_too():
    rate = {"criterion": "false_alarms <= 1 per km", "expect": "0.5 per km"}
    (planned,) = plan(file(rate, exposure={"km": "km"}), sequential=True).requirements[0]["slices"]
    steps, km = 1000, planned["needed"] / 1000
    events = np.random.default_rng(0).poisson(0.5 * km, (2000, steps))
    passed, average = followed({"needed": steps}, 0.5 * km * 1.001 - events * math.log(2))
    assert (passed, average * km) == pytest.approx((planned["power"], planned["average"]), rel=0.04)


def test_slices_that_each_stop_take_about_half_of_the_fixed_campaign_and_never_twice_as_much():
    asked = file({"criterion": "miss_rate <= 1%", "expect": "0.5%", "per": ["light", "sky"]})
    fixed, sequential = plan(asked), plan(asked, sequential=True)
    (whole,), (stopping,) = fixed.collect, sequential.collect
    assert stopping["average"] < 0.6 * whole["planned"] and stopping["planned"] < 2 * whole["planned"]
    assert sequential.power >= 0.8
    assert "on average (at most" in repr(sequential) and "add  method: sequential  to R1" in str(sequential)


def test_a_requirement_that_has_no_sequential_test_keeps_its_fixed_size():
    auc = {"criterion": "auc >= 0.9", "expect": 0.95}
    mixed = plan(file(TRACKS, auc, predicted="s > 0"), sequential=True)
    assert [each["method"] for each in mixed.requirements] == ["sequential", "auto"]
    assert "R2 keeps a fixed size" in str(mixed)
    with pytest.raises(InputError, match="needs 'expect'"):
        plan(file({"criterion": "miss_rate <= 1%"}), sequential=True)
