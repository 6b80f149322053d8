"""The doubt `missing-results`, as far as the numbers of rows show it."""

from collections.abc import Iterator

from acceptance.doubts import Doubt
from acceptance.tables.scan import Scan
from acceptance.words import listing


def empty_log(scan: Scan) -> Iterator[Doubt]:
    """`scan` holds an event log's rows as they were read."""
    if not scan.size:
        yield Doubt(
            "missing-results",
            f"The event log '{scan.name}' is empty, as it would also be if nothing was being logged. Make "
            "sure that it is the right file and that logging was on, and then accept this doubt.",
        )


def empty_files(scan: Scan) -> Iterator[Doubt]:
    if scan.size and scan.pieces[1:]:
        sizes = zip(scan.pieces, scan.piece_summaries, strict=True)
        if empty := [scan.source.shown(piece) for piece, summary in sizes if not summary.rows]:
            yield Doubt(
                "missing-results",
                f"There are no rows in {listing(empty, 3)}, of the {len(scan.pieces):,} files or sheets of "
                f"'{scan.name}'. If a run stopped before it wrote its results, run or export it again.",
            )
