"""Refuses rows of totals, which would count every trial or kilometre twice."""

from acceptance.counting.grid import Grid
from acceptance.counting.selection import Selection
from acceptance.errors import InputError
from acceptance.spec.expressions.tree import Column
from acceptance.tables import sql
from acceptance.tables.parts import Marker, Piece
from acceptance.words import fold, shorten


def refuse_totals(grid: Grid, selection: Selection) -> None:
    """A word such as `Total` makes no fault if its rows are left out, or are small beside the others."""
    scan = selection.scan
    conditions = scan.data.conditions.items()
    declared = {(c.reads(name), fold(value)) for name, c in conditions for value in c.declared}
    for number, (marker, piece) in enumerate(scan.markers.items(), 1):
        if (Column(marker.column), fold(marker.cell)) in declared:
            continue
        # A row has the number of its rarest marker. A commoner one may be totals too, or an ordinary value.
        rest = ("marker = 0", f"(marker = 0 OR marker > {number})")
        if any(_doubles(grid, selection, marker, f"marker = {number}", others) for others in rest):
            raise _refusal(scan.name, piece, marker)


def _doubles(grid: Grid, selection: Selection, marker: Marker, marked: str, others: str) -> bool:
    scan, involved = selection.scan, sql.is_not_false(selection.measure.involved)
    if marker.stands_alone:
        return all(
            scan.count([sql.all_of(grid.counted(selection), involved, test) for test in (marked, others)])
        )
    if not selection.sliced:
        return False
    amount = f"{selection.measure.trials} + {selection.measure.events}"
    own, rest, own_rows, other_rows = (
        sql.total(sql.when(test, value)) for value in (amount, "n") for test in (marked, others)
    )
    slices = sql.select([], grid.sliced(selection, scan.summary, involved), by=["s"])
    is_sum = f"{rest} > 0 AND {own} >= 0.99 * {rest} AND {own_rows} < {other_rows}"
    return bool(scan.engine.rows(f"{slices} HAVING {is_sum} LIMIT 1"))


def _refusal(data_set: str, piece: Piece, marker: Marker) -> InputError:
    column = shorten(marker.column)
    where = f"{column if column.isidentifier() else f'`{column}`'} != '{marker.cell}'"
    return InputError(
        f"{piece.name}: '{marker.cell}' under '{column}' looks like a row of totals, which would count the "
        f"others twice.\n  Remove it, or add  where: \"{where}\"  to the data set '{data_set}'. If it is an "
        "ordinary value, declare it under 'conditions'."
    )
