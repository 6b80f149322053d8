"""False passes and false fails of means, and of bounds that take the values to be normal."""

from promise import assert_its_role, each

from acceptance.qualification.scenarios import means


@each(means)
def test_a_mean_at_its_limit_seldom_passes_where_the_t_interval_often_does(scenario):
    assert_its_role(scenario)
