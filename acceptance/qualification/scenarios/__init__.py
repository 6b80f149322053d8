"""The simulated systems on which every method's chances are measured."""

from acceptance.qualification.chances import Scenario
from acceptance.qualification.scenarios import (
    baselines,
    clustered_baselines,
    correlated,
    independent,
    means,
    mixes,
    scores,
    sequential,
    weighted,
)


def all_scenarios() -> list[Scenario]:
    modules = (
        independent,
        correlated,
        mixes,
        baselines,
        clustered_baselines,
        sequential,
        weighted,
        scores,
        means,
    )
    return [scenario for module in modules for scenario in module.scenarios()]
