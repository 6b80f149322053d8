"""False passes and false fails on frames and bursts, by seeded simulation."""

from promise import assert_its_role, each

from acceptance.qualification.chances import Role
from acceptance.qualification.scenarios import clustered_baselines, correlated


@each(correlated, clustered_baselines)
def test_the_cluster_bounds_keep_the_risk_where_the_textbook_bounds_do_not(scenario):
    assert_its_role(scenario)


@each(correlated, role=Role.AT_LIMIT, containing="500 ")
def test_the_risk_is_kept_at_99_percent_too(scenario):
    assert_its_role(scenario, 0.99)
