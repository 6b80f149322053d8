"""The doubt `filter-on-outcome`: failures that are left out because of their outcome."""

from collections.abc import Iterator

from acceptance.counting.grid import Grid
from acceptance.counting.selection import Selection
from acceptance.doubts import Doubt
from acceptance.spec.expressions.moments import parse_moment
from acceptance.spec.expressions.tree import Column, Constant, Node, walk
from acceptance.tables import sql
from acceptance.words import counted, fold, listing, shorten


def filter_on_outcome(grid: Grid, selection: Selection, *, at_any_threshold: bool) -> Iterator[Doubt]:
    """Each way of leaving rows out is a doubt only if it does leave out a failure."""
    measure = selection.measure
    lost, noun = (
        (sql.when(measure.involved, "n"), "possible failure")
        if at_any_threshold
        else (measure.failures, "failure")
    )
    suspects = [*_filters(selection), *_exceptions(grid, selection), *_empty_strata(grid, selection)]
    failures = selection.scan.totals([sql.when(test, lost) for test, _, _ in suspects])
    for (_, cause, remedy), count in zip(suspects, failures, strict=True):
        if count:
            effect = f"leaves out {counted(count, noun)} of '{selection.data_set}'"
            yield Doubt("filter-on-outcome", f"{cause}, and {effect}. {remedy}")
    tests = (measure.fails_outside, measure.one_event_at_most)
    rows, capped = selection.scan.count([sql.all_of(grid.counted(selection), test) for test in tests])
    if capped and measure.events_fail:
        yield Doubt(
            "pooled-rows",
            f"'events' is true or false, so each of {counted(capped, 'failing row')} of "
            f"'{selection.data_set}' counts as one failure, however many trials it holds. Let 'events' be "
            "the number of failures in the row.",
        )
    if rows:
        yield Doubt(
            "filter-on-outcome",
            f"In {counted(rows, 'row')} of '{selection.data_set}', 'events' shows a failure but 'trials' "
            "does not count the row, as when a crash keeps a run from completing. Make 'trials' true for "
            "every run that could have failed.",
        )


def _filters(selection: Selection) -> Iterator[tuple[str, str, str]]:
    scan = selection.scan
    deciding = scan.columns_read(*selection.measure.deciding)
    for where in selection.filters:
        for part in where.parts:
            if read := [column.name for column in scan.columns_read(part.node) if column in deciding]:
                yield (
                    selection.left_out_by(where, part),
                    f"'where: {shorten(where.text)}' reads {listing(read)}, which decides the outcome",
                    "Remove that test, or choose the rows by what was known before they were tested.",
                )


def _exceptions(grid: Grid, selection: Selection) -> Iterator[tuple[str, str, str]]:
    scan = selection.scan
    deciding = set(scan.columns_read(*selection.measure.deciding))
    for exclusion, test in zip(grid.requirement.stated.exclusions, grid.exclusions(selection), strict=False):
        for name in (name for name in exclusion.values if deciding & {*scan.columns_read(Column(name))}):
            yield (
                sql.all_of(selection.kept, test),
                f"'except' is on {name}, which decides the outcome",
                "Remove it.",
            )


def _empty_strata(grid: Grid, selection: Selection) -> Iterator[tuple[str, str, str]]:
    for name, shares in (grid.requirement.stated.mix or {}).items() if selection.sliced else ():
        axis, values = grid.axes[fold(name)], [value for value, share in shares.items() if not share]
        codes = [code for code in map(axis.code, values) if code is not None]
        yield (
            sql.all_of(grid.counted(selection), axis.test(selection.conditions[fold(name)], codes)),
            f"'mix' gives {name} = {listing(values)} a share of 0",
            "Give it the share that it has in the operating domain.",
        )


def log_cut_alone(log: Selection, exposure: Selection) -> Iterator[Doubt]:
    """The log's own `where` cuts it by date, or by a column of the exposure, and the exposure stays whole."""
    where, of_exposure = log.own_filter, [each.node for each in (exposure.own_filter,) if each]
    cut_too = set(exposure.scan.columns_read(*of_exposure))
    for part in where.parts if where else ():
        assert where is not None
        read = log.scan.columns_read(part.node)
        is_shared = bool(read) and all(map(exposure.scan.has, read))
        is_alone = not any(map(_has_date, of_exposure)) if _has_date(part.node) else is_shared
        if not is_alone or cut_too & set(read):
            continue
        if events := log.scan.totals([sql.when(log.left_out_by(where, part), log.measure.failures)])[0]:
            yield Doubt(
                "filter-on-outcome",
                f"'where: {shorten(where.text)}' leaves {counted(events, 'event')} out of '{log.data_set}' "
                f"by {listing(column.name for column in read)}, while all the exposure of "
                f"'{exposure.data_set}' counts. Move that test to the requirement's 'where', which applies "
                "to both.",
            )


def _has_date(node: Node) -> bool:
    texts = (part.value for part in walk(node) if isinstance(part, Constant))
    return any(parse_moment(text) for text in texts if isinstance(text, str))
