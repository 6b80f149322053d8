"""False passes and false fails on independent rows, nearly all by enumeration."""

from promise import assert_its_role, each

from acceptance.qualification.chances import Role
from acceptance.qualification.scenarios import baselines, independent, scores, sequential


@each(baselines, independent, scores, sequential)
def test_a_system_at_its_limit_seldom_passes_and_a_good_one_does(scenario):
    assert_its_role(scenario)


@each(baselines, independent, scores, sequential, role=Role.AT_LIMIT)
def test_the_risk_is_kept_at_99_percent_too(scenario):
    assert_its_role(scenario, 0.99)
