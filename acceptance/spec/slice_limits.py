"""Reads the entries under a requirement's `limits`, and puts them in the order in which they apply."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from acceptance.errors import InputError
from acceptance.spec.criteria import Criterion, parse_criterion
from acceptance.spec.units import conversion
from acceptance.words import shorten

_LAST_LIMIT = re.compile(r"[^<>≤≥=]+$")
_EXPOSURE = re.compile(r"( per |/| ?FIT).*", re.IGNORECASE)


@dataclass(frozen=True)
class SliceLimit:
    """The criterion for the slices that have one of these values of each of these conditions."""

    values: Mapping[str, tuple[str, ...]]
    criterion: Criterion
    expect: float | None


def in_order_of_precedence(limits: list[SliceLimit]) -> tuple[SliceLimit, ...]:
    """The first that matches a slice applies: it names the most conditions and, among those, is strictest."""

    def precedence(limit: SliceLimit) -> tuple[int, float]:
        return -len(limit.values), limit.criterion.limit * (1 if limit.criterion.is_upper else -1)

    return tuple(sorted(limits, key=precedence))


def with_limit(criterion: Criterion, written: str, *, observed: bool = False) -> Criterion:
    """The criterion with another limit. A rate is converted to the criterion's own amount of exposure."""
    if criterion.lower_side:
        raise InputError(
            f"'{criterion.text}' has two limits. Write a requirement for each, to vary them by slice."
        )
    subject, own_limit = _LAST_LIMIT.sub("", criterion.text), _LAST_LIMIT.findall(criterion.text)[0]
    exposure = _EXPOSURE.search(own_limit)
    inherited = exposure[0] if exposure and not _EXPOSURE.search(written) else ""
    unlike = InputError(
        f"'{shorten(written)}' does not fit '{criterion.text}'. Write it like '{own_limit.strip()}'."
    )
    if re.search(r"[<>≤≥=]", written):
        raise unlike
    other = parse_criterion(f"{subject} {written}{inherited}", observed=observed)
    if other.baseline == "difference" and not other.limit and criterion.baseline == "ratio":
        return replace(criterion, text=other.text, limit=1.0)  # plain `baseline` is once the baseline
    if other.baseline != criterion.baseline or (other.per and not criterion.per):
        raise unlike
    if not (other.per and criterion.per) or other.baseline == "ratio":
        return replace(criterion, text=other.text, limit=other.limit)
    if (factor := conversion(other.per.unit or "", criterion.per.unit or "")) is None:
        raise unlike
    limit = other.limit * (criterion.per.amount / (other.per.amount * factor))
    return replace(criterion, text=other.text, limit=float(f"{limit:.15g}"))
