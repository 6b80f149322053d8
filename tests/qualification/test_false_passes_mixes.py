"""False passes and false fails under `mix`."""

from promise import assert_its_role, each

from acceptance.qualification.chances import Role
from acceptance.qualification.scenarios import mixes


@each(mixes)
def test_a_mix_at_its_limit_seldom_passes_and_a_good_one_does(scenario):
    assert_its_role(scenario)


@each(mixes, role=Role.AT_LIMIT)
def test_the_risk_is_kept_at_99_percent_too(scenario):
    assert_its_role(scenario, 0.99)
