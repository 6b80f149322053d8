"""Re-weights a slice's strata to their shares of the operating domain."""

import math
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from acceptance.counting import tallies
from acceptance.counting.grid import Grid
from acceptance.counting.selection import Selection
from acceptance.counting.slices import Numbers
from acceptance.errors import InputError
from acceptance.stats.bounds import Floats, quotient
from acceptance.stats.tallies import Strata, Totals
from acceptance.tables import sql
from acceptance.words import listing


@dataclass(frozen=True)
class _Strata:
    numbers: Numbers
    shares: Floats


def stratified(grid: Grid, selection: Selection, exposure: Selection | None, plain: Totals) -> Strata:
    """Each slice's failures and size in each stratum. `plain` is its tally without regard to strata."""
    strata, sizes = _strata(grid), exposure or selection
    grid.refuse_many(len(strata.numbers) * len(grid.numbers))
    count = _by_stratum(
        grid, strata, selection, selection.measure.events if exposure else selection.measure.failures
    )
    size = _by_stratum(grid, strata, sizes, sizes.measure.trials)
    if exposure:
        size = size * tallies.exposure_factor(grid, grid.requirement.side)
        if (stray := ((count > 0) & (size == 0))).any():
            names = grid.values(grid.strata, strata.numbers[stray.any(axis=0)])
            raise tallies.without_exposure(grid, exposure, names, count[stray].sum())
    tally = Strata.of(plain, strata.shares, count, size)
    if not selection.cluster.names:
        return tally
    variance, largest = _of_clusters(grid, strata, selection, exposure, tally.weights, quotient(count, size))
    return replace(tally, variance=variance, largest=largest)


def stratum_names(grid: Grid) -> list[dict[str, str]]:
    """Each stratum's conditions and their values, in the order of a tally's strata."""
    return grid.values(grid.strata, _strata(grid).numbers)


def _strata(grid: Grid) -> _Strata:
    codes, shares = [], []
    for name, listed in zip(grid.strata, (grid.requirement.stated.mix or {}).values(), strict=True):
        own = [grid.axes[name].code(value) for value in listed]
        if None in own or len(set(own)) < len(own):
            raise InputError(f"{grid.place}: mix must name each value of '{grid.axes[name].name}' once.")
        codes.append([code or 0 for code in own])
        shares.append([share / sum(listed.values()) for share in listed.values()])
    grid.refuse_many(math.prod(map(len, codes)))
    return _Strata(
        grid.combinations(grid.strata, codes), np.array([math.prod(each) for each in product(*shares)])
    )


def _by_stratum(grid: Grid, strata: _Strata, selection: Selection, value: str) -> Floats:
    rows = grid.sliced(selection, selection.scan.summary, selection.measure.involved)
    found = grid.engine.rows(sql.select([sql.total(value)], rows, by=["s", "h"]))
    places = {number: n for n, number in enumerate(strata.numbers.tolist())}
    if unlisted := sorted({h for _, h, _ in found} - places.keys()):
        names = (
            ", ".join(f"{k} = {v}" for k, v in each.items())
            for each in grid.values(grid.strata, np.array(unlisted))
        )
        raise InputError(
            f"{grid.place}: mix gives no share for {listing(names)}. List each value, with 0% if need be."
        )
    at, known = grid.positions(np.array([s for s, _, _ in found], dtype=np.int64))
    sums = np.zeros((len(grid.numbers), len(places)))
    sums[at, np.array([places[h] for _, h, _ in found], dtype=np.intp)[known]] = np.array(
        [r[2] for r in found]
    )[known]
    return sums


def _of_clusters(
    grid: Grid,
    strata: _Strata,
    selection: Selection,
    exposure: Selection | None,
    weights: Floats,
    rates: Floats,
) -> tuple[Floats, Floats]:
    """The variance and the largest unseen cluster. A cluster may lie in several strata."""
    top, side = weights.max(axis=1), grid.requirement.side
    columns = {
        "ws": ("BIGINT", np.repeat(grid.numbers, len(strata.numbers)).tolist()),
        "wh": ("BIGINT", np.tile(strata.numbers, len(grid.numbers)).tolist()),
        "w": (
            "DOUBLE",
            quotient(weights, top[:, None]).ravel().tolist(),
        ),  # at most 1, so sums keep their digits
        "p": ("DOUBLE", rates.ravel().tolist()),
    }
    if exposure:
        parts = tallies.residuals(grid, selection, exposure, ["s", "h"])
        own = ["w * r", sql.when("y > 0", "w")]
        squares, beyond = f"z * least(z, {sql.number(side.burst or 1)} * extent)", "MAX(residual)"
    else:
        sums = [
            f"{sql.total(selection.measure.failures)} AS y",
            f"{sql.total(selection.measure.trials)} AS m",
        ]
        rows = grid.sliced(selection, selection.scan.cells, selection.measure.involved)
        parts = f"({sql.select(sums, rows, by=['s', 'h', *selection.cluster.names])})"
        own, squares, beyond = ["w * (y - p * m)", "w * m"], "z * z", "MAX(extent)"
    joined = f"{parts} JOIN {grid.engine.constant(columns)} ON s = ws AND h = wh"
    z, residual = (sql.total(sql.fixed(value)) for value in ("w * y", own[0]))
    extent = f"MAX({own[1]})" if exposure else sql.total(sql.fixed(own[1]))
    listed = [f"{z} AS z", f"{residual} AS residual", f"{extent} AS extent"]
    clusters = sql.select(listed, joined, where="w > 0", by=["s", *selection.cluster.names])
    totals = ["COUNT(*)", sql.steady_total(squares), sql.steady_total("residual * residual"), beyond]
    count, floor, spread, largest = grid.sums(totals, f"({clusters})")
    variance = np.maximum(floor, quotient(spread * count, np.maximum(count - 1, 0)))
    return variance * top**2, np.maximum(
        largest, (side.burst if exposure else side.data.largest_cluster) or 1
    ) * top
