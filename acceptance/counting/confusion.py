"""A data set's confusion matrix, with the tally of each metric that follows from it."""

from dataclasses import dataclass

import numpy as np

from acceptance.counting import measures, tallies
from acceptance.counting.measures import Measure
from acceptance.counting.selection import Selection
from acceptance.spec.metrics import PROPORTIONS, BuiltIn, Outcome
from acceptance.stats.tallies import Counts, Totals
from acceptance.tables import sql
from acceptance.tables.scan_plan import Atoms


@dataclass(frozen=True)
class Confusion:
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
    values = list(dict.fromkeys(value for measure in wanted for value in (measure.events, measure.trials)))
    sums = [f"{sql.total(value)} AS v{n}" for n, value in enumerate(values)]
    source = selection.scan.cells if selection.cluster.names else selection.scan.summary
    clusters = sql.select(sums, source, where=selection.in_data, by=selection.cluster.names)
    listed = [
        tallies.cluster_sums(f"v{values.index(m.events)}", f"v{values.index(m.trials)}") for m in wanted
    ]
    (row,) = selection.scan.engine.rows(
        sql.select((f"COALESCE({v}, 0)" for each in listed for v in each), f"({clusters})")
    )
    found = np.array(row, dtype=np.float64).reshape(len(wanted), -1, 1)
    return [
        tallies.of_clusters(list(each)) if selection.cluster.names else Counts(*each[:2]) for each in found
    ]
