"""Counts the events and trials of one requirement, in scans whose rows have passed their audit."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, Self

from acceptance.counting import accounting, measures, tallies
from acceptance.counting.audits.repeated_keys import Repeats
from acceptance.counting.audits.same_test import refuse_same_test
from acceptance.counting.count_plan import CountPlan
from acceptance.counting.failing_rows import Failing
from acceptance.counting.grid import Grid
from acceptance.counting.log_conditions import refuse_divisible_exposure
from acceptance.counting.pairs import newly_failing
from acceptance.counting.scores import Scores
from acceptance.counting.selection import Identity, Selection
from acceptance.doubts import Doubt
from acceptance.errors import InputError
from acceptance.results.records import Dispersion, LeftOut
from acceptance.spec.expressions.tree import Column
from acceptance.spec.resolution import ResolvedRequirement, Side
from acceptance.spec.slices import undeclared_conditions
from acceptance.stats.bounds import Floats, quotient
from acceptance.stats.tallies import Totals
from acceptance.tables import sql
from acceptance.tables.faults import refuse_faults, yaml_word
from acceptance.tables.scan import Scan
from acceptance.words import listing, suggestion

_SUGGESTED = 20


class Release(NamedTuple):
    """The release under test, or its baseline."""

    side: Side
    selection: Selection
    exposure: Selection | None


@dataclass(frozen=True)
class RequirementCounter:
    plan: CountPlan
    grid: Grid
    scans: Mapping[str, Scan]  # by data set
    scores: Callable[[str], Scores]  # by data set
    doubts: Sequence[Doubt] = ()  # those that the audit raised
    other_slices: int = 0  # the number of slices in the requirement's other parts

    @property
    def requirement(self) -> ResolvedRequirement:
        return self.plan.requirement

    @property
    def slices_in_all(self) -> int:
        """The slices that share the risk under `simultaneous`."""
        return len(self.grid.numbers) + self.other_slices

    @cached_property
    def releases(self) -> list[Release]:
        in_scan = partial(Selection.of, scans=self.scans)
        return [
            Release(r.side, in_scan(r.selection), in_scan(r.exposure) if r.exposure else None)
            for r in self.plan.releases
        ]

    @property
    def selection(self) -> Selection:
        return self.releases[0].selection

    @property
    def exposure(self) -> Selection | None:
        return self.releases[0].exposure

    @property
    def counted_selections(self) -> list[Selection]:
        return [each for release in self.releases for each in (release.selection, release.exposure) if each]

    @property
    def selections(self) -> list[Selection]:
        """The selections that are counted and then, for grouped data sets, those of the rows behind them."""
        origins = [Selection.of(rows.selection, self.scans) for _, rows in self.plan.origins]
        return self.counted_selections + origins

    def on(self, scan: Scan) -> Self:
        """The same slices, counted in a scan that was derived from one of these."""
        return replace(self, scans={**self.scans, scan.name: scan})

    def with_rows_as_clusters(self) -> Self:
        """The same slices, counted as if each release with independent rows had `correlated_by: row`."""
        releases, scans = [], dict(self.scans)
        for release in self.plan.releases:
            selection, scan = release.selection, self.scans[release.selection.data_set]
            if not selection.cluster.names:
                selection = replace(selection, cluster=Identity(names=("piece", "line")))
                scans[scan.name] = scan.over(scan.numbered)
            releases.append(replace(release, selection=selection))
        return replace(self, plan=replace(self.plan, releases=releases), scans=scans)

    def tally(self, release: Release) -> Totals:
        """A release's events in each slice, over its trials or its exposure."""
        selection = release.selection
        if release.exposure:
            return tallies.rate(self.grid, release.side, selection, release.exposure)
        return tallies.proportion(self.grid, selection, selection.measure, selection.source)

    def failing(self) -> Failing:
        """The failing rows. Against a paired baseline, they are those that newly fail."""
        grid, selection = self.grid, self.selection
        if self.requirement.paired:
            return newly_failing(grid, selection, self.releases[1].selection)
        test = sql.all_of(grid.counted(selection), selection.measure.failing)
        return Failing(grid, selection, test, selection.scan.count_where(test))

    def left_out(self) -> list[LeftOut]:
        by_data_set = {each.data_set: each for each in reversed(self.selections)}
        return [
            rule for each in reversed(by_data_set.values()) for rule in accounting.left_out(self.grid, each)
        ]

    def dispersion(self) -> Dispersion | None:
        if not (self.plan.bunching and self.exposure):
            return None
        return accounting.dispersion_of(self.grid, self.selection, self.exposure, self.plan.bunching)

    def dispersion_of_baseline(self) -> Dispersion | None:
        """The scan keeps no sum for this test, so the baseline's files are read again."""
        events, exposure = self.releases[-1].selection, self.releases[-1].exposure
        if not exposure or exposure.scan is not events.scan:
            return None
        y, size = (f"CAST({each} AS DOUBLE)" for each in (events.measure.events, exposure.measure.trials))
        pairs = accounting.event_pairs(y, size)
        by_row = replace(events, scan=events.scan.over(events.scan.numbered))
        return accounting.dispersion_of(self.grid, by_row, exposure, pairs)

    def warnings(self) -> list[str]:
        """Warns of rows with many trials but one event at most. If events are failures, it is a doubt."""
        selection, measure = self.selection, self.selection.measure
        test = sql.all_of(self.grid.counted(selection), measure.one_event_at_most)
        if measure.events_fail or selection.scan.count_where(test) == 0:
            return []
        return [
            "'events' is true or false, so a row counts as one event at most, however many trials it holds."
        ]

    def share_of_positives(self) -> Floats:
        scan = self.selection.scan
        classes, rows = list(measures.classes(scan)), scan.summary
        if weight := self.selection.weight:
            classes, rows = [sql.fixed(f"{weight.share} * {each}") for each in classes], scan.rows
        sums = list(map(sql.total, classes))
        positives, negatives = self.grid.sums(sums, self.grid.sliced(self.selection, rows))
        return quotient(positives, positives + negatives, math.nan)


def failing_rows_of(parts: Sequence[RequirementCounter]) -> Failing:
    """A whole requirement's failing rows. Only for a quantile do they depend on the slice's limit."""
    by_part = [part.failing() for part in parts]
    first, *others = by_part
    if all(other.test == first.test for other in others) or first.joins:
        return first
    test = sql.any_of(*(sql.all_of(rows.test, rows.grid.in_part(rows.selection)) for rows in by_part))
    return replace(first, test=test, count=first.selection.scan.count_where(test))


def audited_grid(plan: CountPlan, scans: Mapping[str, Scan], repeats: Repeats) -> Grid:
    """The requirement's slices. Whatever keeps its rows from being counted as they are is an error."""
    requirement = plan.requirement
    if undeclared := undeclared_conditions(requirement):
        raise _no_condition(plan.place, scans[requirement.side.name], undeclared[0])
    for release in plan.releases:
        if release.exposure:
            refuse_divisible_exposure(
                requirement, release.side, scans[str(release.side.exposure_name)], plan.place
            )
    grid = Grid(requirement, [Selection.of(audit.examined, scans) for audit in plan.audits], plan.place)
    # A fault in a group is best shown in the row behind it, so the rows come first.
    for audit in (*(rows for _, rows in reversed(plan.origins)), *plan.audits):
        selection, examined = Selection.of(audit.selection, scans), Selection.of(audit.examined, scans)
        scan, counted, partner = selection.scan, grid.counted(selection), audit.exposure_spelling
        faults = [*examined.faults(grid.excepted(selection)), *audit.spelling.stray_values(scan, counted)]
        faults += (fault.within(counted) for fault in audit.one_sided)
        refuse_faults(scan, faults, requirement.id)
        audit.spelling.refuse_absent_values(scan, plan.place, partner and (partner[0], scans[partner[1]]))
        repeats.refuse(examined)
    for release in plan.releases:
        refuse_same_test(Selection.of(release.selection, scans), plan.place)
    return grid


def _no_condition(place: str, scan: Scan, name: str) -> InputError:
    if not scan.has(Column(name)):
        known = [*scan.data.conditions, *filter(None, scan.parts[0].layout.header)]
        return InputError(f"{place}: per: no condition or column '{name}'. {suggestion(name, known)}")
    seen = scan.commonest(Column(name), _SUGGESTED + 1)
    values, more = "seen", ""
    if len(seen) > _SUGGESTED:
        more = f"\n  It holds {listing(seen, 5)}; for a measurement, give 'edges'."
    elif seen:
        values = f"[{', '.join(map(yaml_word, sorted(seen)))}]"
    return InputError(
        f"{place}: '{name}' is a column, not a condition. Declare the values that must each be "
        f"tested, under the data set '{scan.name}':\n  conditions: {{{yaml_word(name)}: {values}}}{more}"
    )
