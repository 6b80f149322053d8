"""The doubt `same-as-baseline`: a release that is compared with itself."""

from collections.abc import Iterator

from acceptance.counting.selection import Selection
from acceptance.doubts import Doubt
from acceptance.tables import sql
from acceptance.tables.whole_rows import CONTENT, whole_rows
from acceptance.words import counted


def same_as_baseline(new: Selection, old: Selection) -> Iterator[Doubt]:
    """The files are read again only if the two agree in their definitions and in their sums."""
    definitions, sums = [], []
    for each in (new, old):
        measure, boxes = each.measure, each.scan.data.boxes
        matching = boxes and boxes.model_dump(exclude={"truth", "detections"})
        definitions.append((measure.outcomes, measure.others, matching))
        sums.append(
            each.scan.totals([sql.when(each.in_data, a) for a in ("n", measure.events, measure.trials)])
        )
    if definitions[0] != definitions[1] or sums[0] != sums[1] or not sums[0][0]:
        return
    ours, theirs = (
        each.scan.engine.rows(sql.select(CONTENT, rows.table, where=each.in_data))
        for each, rows in zip((new, old), whole_rows(new.scan, old.scan), strict=True)
    )
    if ours == theirs:
        yield Doubt(
            "same-as-baseline",
            f"'{new.data_set}' and its baseline '{old.data_set}' have the same {counted(sums[0][0], 'row')} "
            "and the same definition of the outcome, so the release is compared with itself. Check the two "
            "paths.",
        )
