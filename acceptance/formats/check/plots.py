"""The report's pictures of slices: bounds drawn against the limit, and the grid of two conditions."""

import math
from dataclasses import dataclass
from itertools import product
from statistics import median
from typing import NamedTuple

from markupsafe import Markup

from acceptance.formats.check.reading import Reading
from acceptance.formats.check.slices import is_untested, slice_name
from acceptance.formats.common.charts import Axis
from acceptance.results.records import RequirementResult
from acceptance.results.slices import SliceResult

_GRID_CELLS, _GRIDS = 2_500, 12
_BLOCK = 25  # a larger grid is cut into blocks of this many rows and columns, which fit a page


@dataclass(frozen=True)
class Ruler:
    """The axis that a requirement's slices share. What runs off it ends in an arrow."""

    axis: Axis
    limit: float
    side: str  # where the passing values lie: below or above the limit
    lower_limit: float | None = None  # where there is one on each side

    @classmethod
    def of(cls, reading: Reading) -> "Ruler":
        least, most = reading.kind.ends
        low, high = _extent(reading)
        axis = Axis("", max(low, least), min(high, most), percent=reading.scale.percent).fitted(())
        side = "below" if reading.is_upper else "above"
        return cls(axis, reading.requirement.limit.value, side, reading.scale.lower_limit)

    def limit_at(self, slice_: SliceResult | None) -> str:
        """Where the slice's own limit lies."""
        return self.at(self.limit if slice_ is None or slice_.limit is None else slice_.limit)

    def at(self, value: float) -> str:
        return f"{100 * min(max(self.axis.share(value), 0), 1):.1f}%"

    @property
    def ticks(self) -> list[tuple[str, str]]:
        return [(self.at(value), label) for value, label in self.axis.ticks(most=4)]

    def bar(self, slice_: SliceResult) -> Markup:
        """A line from bound to bound, and a dot at the estimate."""
        if is_untested(slice_):
            return Markup("<small>{}</small>").format(slice_.reason)
        lower = -math.inf if slice_.lower is None else slice_.lower
        upper = math.inf if slice_.upper is None else slice_.upper
        if slice_.method == "observed":
            if slice_.estimate is None:
                return Markup()
            lower = upper = slice_.estimate
        runs_off = {"lo": self.axis.share(lower) < 0, "hi": self.axis.share(upper) > 1}
        arrows = " ".join(end for end, does in runs_off.items() if does)
        drawn = f'<i class="{arrows}" style="--a:{self.at(lower)};--b:{self.at(upper)}"></i>'
        if self.lower_limit is not None:
            drawn = f'<u style="width:{self.at(self.lower_limit)}"></u>{drawn}'
        if slice_.estimate is not None and 0 <= self.axis.share(slice_.estimate) <= 1:
            drawn += f'<b style="left:{self.at(slice_.estimate)}"></b>'
        return Markup(drawn)


def _extent(reading: Reading) -> tuple[float, float]:
    """The ends of a ruler. It holds the estimates, yet no thin slice can squeeze the limit into a corner."""
    limit, slices = reading.requirement.limit, reading.requirement.slices
    least, most = reading.kind.ends
    perfect = least if reading.is_upper else most
    if not reading.is_upper and limit.value < 0.5:
        perfect = math.inf  # it lies too far from the limit to be shown
    margin = abs(limit.value - perfect) if math.isfinite(perfect) else abs(limit.value)

    # These are always shown: each limit, a perfect result, and the estimates but for far outliers.
    estimates = [s.estimate for s in slices if s.estimate is not None] or [limit.value]
    reach = max(10 * margin, 2 * median(abs(value - limit.value) for value in estimates)) or math.inf
    shown = [limit.value, *(min(max(e, limit.value - reach), limit.value + reach) for e in estimates)]
    shown += [s.limit for s in slices if s.limit is not None]
    if limit.lower:
        shown.append(limit.lower.value)
    if math.isfinite(perfect):
        shown.append(perfect)
    first, last = min(shown), max(shown)

    # The bounds widen the axis only so far, and the limit keeps clear of its ends.
    bounds = [bound for s in slices for bound in (s.lower, s.upper) if bound is not None]
    widths = [s.upper - s.lower for s in slices if s.upper is not None and s.lower is not None]
    span = max(last - first, min(median(widths or [0]), margin or math.inf)) or margin or 1
    low = max(min([first, *bounds]), first - 1.5 * span)
    high = min(max([last, *bounds]), last + 1.5 * span)
    return min(low, limit.value - span / 4, first - span / 20), max(
        high, limit.value + span / 4, last + span / 20
    )


class Grid(NamedTuple):
    caption: str  # the values of any further conditions
    down: str
    across: str
    dense: bool  # a cell holds a symbol only
    columns: list[str]
    # Each row's value and cells. A cell without a slice holds what to say in its place.
    rows: list[tuple[str, list[SliceResult | str]]]


def grids(reading: Reading) -> list[Grid]:
    """The two conditions with the most values cross, once for each combination of the others."""
    if len(reading.requirement.per) < 2:
        return []
    slicings = dict.fromkeys(tuple(slice_.slice) for slice_ in reading.requirement.slices)
    return [grid for names in slicings for grid in _grids(reading.requirement, names)]


def _grids(requirement: RequirementResult, names: tuple[str, ...]) -> list[Grid]:
    """The grids of the slices that have these conditions. Under `per_each`, other slices have others."""
    slices = [slice_ for slice_ in requirement.slices if tuple(slice_.slice) == names]
    per = {
        name: list(dict.fromkeys([*requirement.per.get(name, ()), *(s.slice[name] for s in slices)]))
        for name in names
    }
    if len(per) < 2 or not 0 < math.prod(map(len, per.values())) <= _GRID_CELLS:
        return []
    down, across, *others = sorted(per, key=lambda name: -len(per[name]))
    if math.prod(len(per[name]) for name in others) > _GRIDS:
        return []
    by_values = {frozenset(s.slice.items()): s for s in requirement.slices}
    declared = {pair for s in requirement.slices if not s.undeclared for pair in s.slice.items()}
    strays = {pair for s in requirement.slices for pair in s.slice.items()} - declared

    def cell(values: dict[str, str]) -> SliceResult | str:
        return by_values.get(frozenset(values.items())) or ("" if strays & values.items() else "left out")

    def grid(fixed: dict[str, str], ys: list[str], xs: list[str]) -> Grid:
        rows = [(y, [cell(fixed | {down: y, across: x}) for x in xs]) for y in ys]
        dense = len(per[across]) > 6 or len(per[down]) > 16
        return Grid(slice_name(fixed) if fixed else "", down, across, dense, xs, rows)

    return [
        grid(dict(zip(others, values, strict=True)), ys, xs)
        for values in product(*(per[name] for name in others))
        for ys, xs in product(_blocks(per[down]), _blocks(per[across]))
    ]


def _blocks(values: list[str]) -> list[list[str]]:
    return [values[start : start + _BLOCK] for start in range(0, len(values), _BLOCK)]
