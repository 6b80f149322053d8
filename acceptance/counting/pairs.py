"""Pairs each trial of a release with the baseline's trial of the same key."""

from acceptance.counting import tallies
from acceptance.counting.failing_rows import Failing
from acceptance.counting.grid import Grid
from acceptance.counting.measures import of_failures
from acceptance.counting.selection import Selection
from acceptance.errors import InputError
from acceptance.stats.bounds import Floats
from acceptance.stats.tallies import Pairs, Releases
from acceptance.tables import sql
from acceptance.tables.faults import described, raw_cells, where_in


def paired(grid: Grid, new: Selection, old: Selection) -> Releases:
    """The pairs go into the slices and clusters of the release's rows."""
    joined = _joined(grid, new, old)
    events_fail = new.measure.events_fail
    measures = [
        of_failures(failed, "TRUE", events_fail=events_fail) for failed in ("new_failed", "old_failed")
    ]
    ours, theirs = (tallies.proportion(grid, new, measure, joined) for measure in measures)
    tally = Releases(ours, theirs)
    if not new.cluster.names:
        tally = Pairs(
            ours, theirs, *_pair_sums(grid, grid.sliced(new, joined), "new_failed", "old_failed", "n")
        )
    elif grid.requirement.stated.collapse:
        one, other = (tallies.by_cluster(grid, new, measure, joined) for measure in measures)
        both = f"{one} AS one JOIN {other} AS other USING ({', '.join(['s', *new.cluster.names])})"
        tally = Pairs(
            ours,
            theirs,
            *_pair_sums(grid, both, f"one.y = {int(events_fail)}", f"other.y = {int(events_fail)}", "1"),
        )
    grid.engine.drop(joined)
    return tally


def newly_failing(grid: Grid, new: Selection, old: Selection) -> Failing:
    """The release's rows that fail where the baseline's row of the same key does not."""
    test = sql.all_of(
        grid.counted(new), new.measure.failing, _has_partner(new, old, f"NOT {old.measure.failing}")
    )
    ((rows,),) = grid.engine.rows(sql.select(["COUNT(*)"], new.scan.rows, where=test))
    return Failing(grid, new, test, rows, joins=True)


def _pair_sums(grid: Grid, source: str, new: str, old: str, count: str) -> list[Floats]:
    tests = (f"{new} AND NOT ({old})", f"{old} AND NOT ({new})", f"{new} AND {old}")
    return grid.sums([sql.total(sql.when(test, count)) for test in tests], source)


def _trials(selection: Selection) -> str:
    return sql.all_of(selection.in_data, selection.measure.involved)


def _same_key(one: Selection, other: Selection) -> str:
    pairs = zip(one.key.names, other.key.names, strict=True)
    return " AND ".join(
        f"{a} = {b}"
        if one.scan.is_native(a) == other.scan.is_native(b)
        else f"CAST({a} AS VARCHAR) = CAST({b} AS VARCHAR)"
        for a, b in pairs
    )


def _has_partner(one: Selection, other: Selection, test: str = "TRUE") -> str:
    is_partner = sql.all_of(_trials(other), _same_key(one, other), test)
    return f"EXISTS ({sql.select(['1'], other.scan.rows, where=is_partner)})"


def _joined(grid: Grid, new: Selection, old: Selection) -> str:
    """The release's atoms, with `new_failed` and `old_failed`. Counts show up an unmatched key."""
    if len(new.key.names) != len(old.key.names):
        raise InputError(
            f"{grid.place}: '{new.scan.name}' and '{old.scan.name}' need as many columns in their 'key'."
        )
    ours = sql.select(["*", f"{new.measure.failing} AS new_failed"], new.scan.rows, where=_trials(new))
    theirs = sql.select(
        [*old.key.names, f"{old.measure.failing} AS old_failed"], old.scan.rows, where=_trials(old)
    )
    source = f"({ours}) AS ours JOIN ({theirs}) AS theirs ON {_same_key(new, old)}"
    kept = [*new.scan.names("key"), *new.cluster.names, "new_failed", "old_failed"]
    query = (
        sql.select([*kept, new.order, "n"], source)
        if new.order
        else sql.select(["COUNT(*) AS n"], source, by=kept)
    )
    joined = grid.engine.store(query)
    ((matched,),) = grid.engine.rows(sql.select(["COALESCE(SUM(n), 0)"], joined))
    for one, other in ((new, old), (old, new)):
        if stray := one.scan.count([_trials(one)])[0] - int(matched):
            raise _unmatched(grid, one, other, stray)
    return joined


def _unmatched(grid: Grid, one: Selection, other: Selection, count: int) -> InputError:
    test, shown = sql.all_of(_trials(one), f"NOT {_has_partner(one, other)}"), one.key.columns
    found = list(one.scan.locate(test, 3, extra=lambda compiler: raw_cells(compiler, shown), joins=True))
    return InputError(
        f"{found[0].piece.name}: the key is unmatched in {where_in(found, count)}: no trial of "
        f"'{other.scan.name}' has it. The first has {described(shown, found[0].values)}.\n  "
        f"{grid.requirement.id} compares in pairs, so both releases need the same trials. "
        "For an unpaired comparison, remove 'key' from one of them."
    )
