"""Reads the entries under a requirement's `limits`, and puts them in the order in which they apply."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from acceptance.errors import InputError
from acceptance.spec.criteria import Criterion, parse_criterion
from acceptance.spec.units import conversion
from acceptance.words import shorten

_LAST_LIMIT = re.compile(r"[^<>≤≥=]+$")
_LIMITS = re.compile(r"(?P<first>[^<>≤≥]*)(?P<operator>[<>≤≥]).*?(?P<last>[^<>≤≥=]+)")
_EXPOSURE = re.compile(r"( per |/| ?FIT).*", re.IGNORECASE)


class SliceLimit(NamedTuple):
    """The criterion for the slices that have one of these values of each of these conditions."""

    values: Mapping[str, tuple[str, ...]]
    criterion: Criterion
    expect: float | None


def in_order_of_precedence(limits: list[SliceLimit]) -> tuple[SliceLimit, ...]:
    """The first that matches a slice applies: it names the most conditions and, among those, is strictest."""

    def precedence(limit: SliceLimit) -> tuple[int, float]:
        laxness = sum(side.limit * (1 if side.is_upper else -1) for side in limit.criterion.sides)
        return -len(limit.values), laxness

    return tuple(sorted(limits, key=precedence))


def written_limit(criterion: Criterion) -> str:
    """Such as `2 per 10,000 km`, or `-0.1 to 0.1` for two limits."""
    limits = _LIMITS.fullmatch(criterion.text)
    assert limits is not None
    if criterion.lower_side is None:
        return limits["last"].strip()
    ends = [limits["first"].strip(), limits["last"].strip()]
    return " to ".join(ends if limits["operator"] in "<≤" else ends[::-1])


def _with_two_limits(criterion: Criterion, lower: Criterion, written: str, observed: bool) -> Criterion:
    ends = written.split(" to ")
    if len(ends) != 2 or re.search(r"[<>≤≥=]", written):
        raise InputError(
            f"'{criterion.text}' has two limits, so give two, as in '{written_limit(criterion)}'."
        )
    below = "<" if lower.operator == ">" else "<="
    text = f"{ends[0]} {below} {criterion.metric} {criterion.operator} {ends[1]}"
    other = parse_criterion(text, observed=observed, normal=criterion.is_normal)
    if (other.baseline, other.per) != (criterion.baseline, criterion.per):
        raise InputError(f"'{shorten(written)}' does not fit '{criterion.text}'. Write both limits as there.")
    return other


def with_limit(criterion: Criterion, written: str, *, observed: bool = False) -> Criterion:
    """The criterion with another limit. A rate is converted to the criterion's own amount of exposure."""
    if criterion.lower_side:
        return _with_two_limits(criterion, criterion.lower_side, written, observed)
    subject, own_limit = _LAST_LIMIT.sub("", criterion.text), " " + written_limit(criterion)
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
