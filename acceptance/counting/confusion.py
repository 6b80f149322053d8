"""A data set's confusion matrix, with the tally of each metric that follows from it."""

from typing import NamedTuple

import numpy as np

from acceptance.counting import measures, tallies
from acceptance.counting.measures import Measure
from acceptance.counting.selection import Selection
from acceptance.spec.metrics import PROPORTIONS, BuiltIn, Outcome
from acceptance.stats.tallies import ClusteredTrials, Counts, Totals
from acceptance.tables import sql
from acceptance.tables.scan_plan import Atoms


class Confusion(NamedTuple):
    counts: dict[Outcome, int]
    unknown: int
    tallies: dict[BuiltIn, Totals]  # without the metrics that depend on an unknown


def matrix_measures(atoms: Atoms) -> tuple[dict[Outcome, Measure], dict[BuiltIn, Measure]]:
    """What counts each cell of the matrix, and each metric that follows from it."""
    has_negatives = atoms.data.has_true_negatives
    outcomes: list[Outcome] = ["tp", "fn", "fp", "tn"] if has_negatives else ["tp", "fn", "fp"]
    return (
        {each: measures.built_in(atoms, BuiltIn(each, (each,), (), True)) for each in outcomes},
        {m: measures.built_in(atoms, m) for m in PROPORTIONS if has_negatives or not m.needs_true_negatives},
    )


def confusion(selection: Selection) -> Confusion:
    """The matrix of all rows that the selection's data set keeps."""
    scan, kept = selection.scan, selection.in_data
    cells, metrics = matrix_measures(scan)
    unknowns = [
        sql.any_of(*(cell.unknown for cell in cells.values())),
        *(m.unknown for m in metrics.values()),
    ]
    unknown, *spoilt = scan.count([sql.all_of(kept, test) for test in unknowns])
    counts = scan.totals([sql.when(kept, cell.events) for cell in cells.values()])
    sound = {
        metric: measure for (metric, measure), rows in zip(metrics.items(), spoilt, strict=True) if not rows
    }
    tallied = dict(zip(sound, _tallies(selection, list(sound.values())), strict=True)) if sound else {}
    return Confusion(dict(zip(cells, map(int, counts), strict=True)), unknown, tallied)


def _tallies(selection: Selection, wanted: list[Measure]) -> list[Totals]:
    """Rows with no cluster id are taken for one cluster, which can only widen the bounds."""
    scan, kept = selection.scan, selection.in_data
    if not selection.cluster.names:
        totals = scan.totals(
            [sql.when(kept, value) for each in wanted for value in (each.events, each.trials)]
        )
        return [Counts.of(events, trials) for events, trials in zip(totals[::2], totals[1::2], strict=True)]
    values = list(dict.fromkeys(value for measure in wanted for value in (measure.failures, measure.trials)))
    names = {value: f"v{n}" for n, value in enumerate(values)}
    sums = [f"{sql.total(value)} AS {name}" for value, name in names.items()]
    clusters = scan.engine.store(sql.select(sums, scan.cells, where=kept, by=selection.cluster.names))
    by_metric = (
        sql.select(
            [f"{s} AS s", f"{names[each.failures]} AS y", f"{names[each.trials]} AS m"],
            clusters,
            where=f"{names[each.trials]} > 0",
        )
        for s, each in enumerate(wanted)
    )
    units, largest = tallies.distinct_units(scan.engine, sql.union(by_metric), np.arange(len(wanted)))
    scan.engine.drop(clusters)
    return [
        ClusteredTrials.of(units.take(np.array([s])), events_fail=each.events_fail, largest=largest[[s]])
        for s, each in enumerate(wanted)
    ]
