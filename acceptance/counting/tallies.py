"""The tallies of proportions and rates. Clusters are reduced to their sums inside the engine."""

from collections.abc import Callable, Sequence

import numpy as np

from acceptance.counting.measures import Measure
from acceptance.counting.selection import Selection
from acceptance.counting.slices import Slices
from acceptance.counting.windows import windows
from acceptance.errors import InputError
from acceptance.spec.resolution import Side
from acceptance.spec.units import conversion
from acceptance.stats.bounds import Floats
from acceptance.stats.tallies import BurstSums, ClusterSums, Counts, Totals
from acceptance.tables import sql
from acceptance.words import listing


def by_cluster(slices: Slices, selection: Selection, measure: Measure, source: str) -> str:
    """One row for each slice `s` and cluster, with its events `y` and its trials `m`."""
    stated, by = slices.requirement.stated, ["s", *selection.cluster.names]
    if stated.window:
        found = windows(slices, selection, measure, source, stated.window)
    else:
        sums = [f"{sql.total(measure.events)} AS y", f"{sql.total(measure.trials)} AS m"]
        found = f"({sql.select(sums, slices.sliced(selection, source, measure.involved), by=by)})"
    if slices.weighing in ("any", "all"):
        failures = "y" if measure.events_fail else "m - y"
        failed = f"{failures} > 0" if slices.weighing == "any" else f"{failures} = m"
        own = sql.when(failed if measure.events_fail else f"NOT ({failed})", "1")
    elif slices.weighing == "clusters":
        own = "y / m"
    else:
        return found
    listed = [*by, f"CAST({own} AS DOUBLE) AS y", "CAST(1 AS DOUBLE) AS m"]
    return f"({sql.select(listed, found)})"


def cluster_sums(y: str, m: str, total: Callable[[str], str] = sql.total) -> list[str]:
    """The aggregates over clusters that `of_clusters` takes."""
    sums = [y, m, sql.when(f"{m} > 0", "1"), f"{y} * {y}", f"{y} * {m}", f"{m} * {m}"]
    return [*map(total, sums), f"MAX({m})"]


def of_clusters(sums: Sequence[Floats]) -> Totals:
    return ClusterSums(*sums)


def proportion(slices: Slices, selection: Selection, measure: Measure, source: str) -> Totals:
    if not selection.cluster.names:
        sums = [sql.total(measure.events), sql.total(measure.trials)]
        return Counts(*slices.sums(sums, slices.sliced(selection, source)))
    clusters = by_cluster(slices, selection, measure, source)
    if slices.weighing in ("any", "all"):
        events, trials = slices.sums([sql.total("y"), sql.total("m")], clusters)
        return Counts(events, trials, trials)
    total = sql.steady_total if slices.weighing == "clusters" else sql.total
    return of_clusters(slices.sums(cluster_sums("y", "m", total), clusters))


def exposure_factor(slices: Slices, side: Side) -> float:
    """From the data set's unit to the criterion's."""
    per = slices.requirement.criterion.per
    assert per is not None and per.unit and side.exposure_unit
    return conversion(side.exposure_unit, per.unit) or 1.0


def rate(slices: Slices, side: Side, events: Selection, exposure: Selection) -> Totals:
    (count,) = slices.sums([sql.total(events.measure.events)], slices.sliced(events, events.scan.summary))
    (size,) = slices.sums(
        [sql.total(exposure.measure.trials)], slices.sliced(exposure, exposure.scan.summary)
    )
    if (stray := (count > 0) & (size == 0)).any():
        raise without_exposure(slices, exposure, slices.named(slices.numbers[stray]), count[stray].sum())
    # Binary noise is dropped, so that 300 drives of 0.1 km are 30 km and meet a limit of just that.
    size = np.array([float(f"{each:.15g}") for each in (size * exposure_factor(slices, side)).tolist()])
    if not events.cluster.names:
        return Counts(count, size)
    burst = sql.number(side.burst or 1)
    sums = ["COUNT(*)", sql.total(f"y * least(y, {burst})"), sql.steady_total("r * r"), "MAX(r)"]
    return BurstSums(count, size, *slices.sums(sums, residuals(slices, events, exposure, ["s"])))


def residuals(slices: Slices, events: Selection, exposure: Selection, by: list[str]) -> str:
    """One row for each cluster within `by`, with its events `y`, of which `r` are beyond its share."""
    own = exposure.measure if exposure.scan is events.scan else None
    involved = sql.any_of(events.measure.involved, own.involved if own else "FALSE")
    sums = [f"{sql.total(events.measure.events)} AS y", f"SUM({own.trials if own else '0'}) AS e"]
    rows = slices.sliced(events, events.scan.cells, involved)
    clusters = sql.select(sums, rows, by=[*by, *events.cluster.names])
    whole = f"NULLIF(CAST(SUM(e) {sql.over(by)} AS DOUBLE), 0)"
    share = f"COALESCE(CAST(e AS DOUBLE) / {whole} * SUM(y) {sql.over(by)}, 0)"
    return f"({sql.select(['*', f'y - {share} AS r'], f'({clusters})')})"


def without_exposure(
    slices: Slices, exposure: Selection, named: list[dict[str, str]], events: float
) -> InputError:
    names = [", ".join(f"{name} = {value}" for name, value in each.items()) for each in named if each]
    where = f" for {listing(names, most=4)}" if names else ""
    return InputError(
        f"{slices.place}: '{exposure.scan.name}' has no exposure{where}, but there are events "
        f"({events:,.0f}). Add the exposure, or mend the spelling with 'replace'."
    )
