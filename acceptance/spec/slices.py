"""Which slices a requirement has, and how their values are compared."""

import re
from collections.abc import Mapping
from itertools import product

from acceptance.spec.conditions import compact
from acceptance.spec.requirements import Exclusion
from acceptance.spec.resolution import ResolvedRequirement
from acceptance.words import fold

_DECORATED = re.compile(r"(-?[0-9]+)[.,]0{1,2}|([0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00:00")


def plain(value: str) -> str:
    """A value without what saving adds to it: `1.0` is `1`, and a date at midnight is that date."""
    found = _DECORATED.fullmatch(value := value.strip())
    return (found[1] or found[2]) if found else value


def is_named(value: str, names: tuple[str, ...]) -> bool:
    """Whether a slice's value is among those that an `except` or a `mix` names."""
    return compact(value) in map(compact, names)


def covers(exclusion: Exclusion, values: Mapping[str, str]) -> bool:
    """Whether an `except` leaves out the whole of a slice, given by its folded condition names."""
    return all(
        fold(name) in values and is_named(values[fold(name)], names)
        for name, names in exclusion.values.items()
    )


def without_exceptions(
    requirement: ResolvedRequirement, slices: list[dict[str, str]]
) -> list[dict[str, str]]:
    for exclusion in requirement.stated.exclusions:
        slices = [
            s for s in slices if not covers(exclusion, {fold(name): value for name, value in s.items()})
        ]
    return slices


def declared_slices(requirement: ResolvedRequirement) -> list[dict[str, str]]:
    """The slices that are known without data. A condition that is only `seen` is absent from them."""
    conditions = {
        requirement.side.data.condition_name(name): requirement.side.data.condition(name)
        for name in requirement.stated.per
    }
    values = {name: c.declared for name, c in conditions.items() if c and c.declared}
    return without_exceptions(
        requirement, [dict(zip(values, each, strict=True)) for each in product(*values.values())]
    )


def undeclared_conditions(requirement: ResolvedRequirement) -> list[str]:
    """The names under `per` that are no conditions. Each is an error, best explained from the data."""
    return [name for name in requirement.stated.per if requirement.side.data.condition(name) is None]
