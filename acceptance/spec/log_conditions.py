"""The conditions that an event log has and its exposure lacks, such as the type of a crash."""

from acceptance.spec.resolution import ResolvedRequirement, Side
from acceptance.words import fold


def conditions_of_log(requirement: ResolvedRequirement, log: Side) -> list[str]:
    """Those that may share the whole exposure. A time, or a stratum of a `mix`, must divide it."""
    exposure = requirement.data_sets[log.exposure_name or log.name]
    mixed = set(map(fold, requirement.stated.mix or ()))
    return [
        name
        for name, condition in log.data.conditions.items()
        if not exposure.condition(name)
        and fold(name) not in mixed
        and not (condition.edges and condition.grain != "number")
    ]
