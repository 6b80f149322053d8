"""The tests of every scenario, which several files share so that each stays quick."""

import pytest

from acceptance.qualification.chances import Role

RUNS = 4000


def each(*modules, role=None, containing=""):
    scenarios = [one for module in modules for one in module.scenarios()]
    chosen = [one for one in scenarios if role in (None, one.role) and containing in one.description]
    return pytest.mark.parametrize("scenario", chosen, ids=lambda one: f"{one.method}: {one.description}")


def assert_its_role(scenario, confidence=0.95):
    found = scenario.measure(RUNS, confidence)
    allowed = found.allowed(1 - confidence)
    if scenario.role is Role.AT_LIMIT:
        assert max(found.passing, found.failing) <= allowed
    elif scenario.role is Role.FOR_PASSES:
        assert found.passing <= allowed
    elif scenario.role is Role.MISSTATED:
        assert allowed < found.passing < 0.45
    else:
        assert found.passing > (0.5 if scenario.role is Role.GOOD else 0.2)
