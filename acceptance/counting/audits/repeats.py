"""Refuses rows that repeat a key, a place in their cluster's order, or a whole table."""

from collections.abc import Sequence

from acceptance.counting.selection import Selection
from acceptance.errors import InputError
from acceptance.spec.expressions.tree import Column
from acceptance.tables import sql
from acceptance.tables.faults import described, raw_cells
from acceptance.tables.scan import Scan


class Repeats:
    """Makes each search once, however many requirements ask for it."""

    def __init__(self) -> None:
        self._done: set[str] = set()

    def refuse(self, selection: Selection) -> None:
        if selection.key.names:
            test = sql.all_of(selection.in_data, selection.key.known)
            remedy = (
                "Remove the repeated rows or, if they differ, add the column that tells them apart to 'key'."
            )
            self._search(
                selection.scan, test, selection.key.names, selection.key.columns, "a key is repeated", remedy
            )
        if selection.order:
            test, shown = (
                sql.all_of(selection.in_data, selection.measure.involved),
                Column(selection.scan.data.order or ""),
            )
            remedy = "Each trial of a cluster needs its own place. Check 'order' and 'correlated_by'."
            names = (*selection.cluster.names, selection.order)
            self._search(
                selection.scan, test, names, (*selection.cluster.columns, shown), "the order is tied", remedy
            )

    def _search(
        self, scan: Scan, test: str, names: Sequence[str], shown: Sequence[Column], what: str, remedy: str
    ) -> None:
        repeated = sql.select([], scan.rows, where=test, by=names) + " HAVING COUNT(*) > 1"
        if repeated in self._done:
            return
        self._done.add(repeated)
        ((count,),) = scan.engine.rows(f"SELECT COUNT(*) FROM ({repeated})")
        if not count:
            return
        aliases = ", ".join(f"{name} AS same_{name}" for name in names)
        first = f"(SELECT {aliases} FROM ({repeated}) ORDER BY {', '.join(names)} LIMIT 1)"
        same = sql.select(["1"], first, where=" AND ".join(f"{name} = same_{name}" for name in names))
        one, other = scan.locate(
            sql.all_of(test, f"EXISTS ({same})"),
            2,
            extra=lambda compiler: raw_cells(compiler, shown),
            joins=True,
        )
        more = f" So it is with {count - 1:,} more." if count > 1 else ""
        raise InputError(
            f"{other.piece.name}:{other.line}: {what}: {described(shown, other.values)} occurs twice, "
            f"first at {one.piece.name}:{one.line}.{more}\n  {remedy}"
        )
