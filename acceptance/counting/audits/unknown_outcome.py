"""The doubt `unknown-outcome`: a `where` that leaves out tests without a result, as when they crashed."""

from collections.abc import Iterator

from acceptance.counting.selection import Selection
from acceptance.doubts import Doubt
from acceptance.tables import sql
from acceptance.words import counted, shorten


def unknown_outcome(selection: Selection) -> Iterator[Doubt]:
    """Each of the tests that a `where` joins with `and` is tried apart, so that one cannot mask another."""
    measure = selection.measure
    may_count = sql.any_of(sql.is_not_false(measure.involved), measure.unknown)
    for where in selection.filters:
        for test in dict.fromkeys(selection.left_out_by(where, part) for part in (where, *where.parts)):
            rows, unknown = selection.scan.count(
                [sql.all_of(test, each) for each in (may_count, measure.unknown)]
            )
            if 2 * unknown > rows:
                yield Doubt(
                    "unknown-outcome",
                    f"'where: {shorten(where.text)}' leaves out {counted(unknown, 'row')} of "
                    f"'{selection.data_set}' whose outcome is unknown, as when tests crashed. Any of them "
                    "may be a failure. Run them again, or count them as failures: remove that test from "
                    "'where', and give their empty cells a failing value with 'fill'.",
                )
                break
