from promise import assert_its_role, each

from acceptance.qualification.scenarios import weighted


@each(weighted)
def test_weights_samples_and_poor_labels_keep_the_promise(scenario):
    assert_its_role(scenario)
