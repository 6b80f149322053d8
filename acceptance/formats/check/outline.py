"""What the report's first screen holds, and what it gathers from all requirements to say it once."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from acceptance.formats.check import curve_charts, plots, steps
from acceptance.formats.check.findings import finding
from acceptance.formats.check.reading import Reading
from acceptance.formats.check.slices import has_no_data, slice_name
from acceptance.formats.check.summary import Summary
from acceptance.formats.common import numbers
from acceptance.results.slices import SliceResult
from acceptance.verdict import Verdict
from acceptance.words import shorten

_FEW = 3  # with more requirements than this, each shows one blocking slice, and those that pass start folded
_UNTESTED_NAMED = 5


class Count(NamedTuple):
    """Such as `5 requirements`, with the parts `2 fail` and `3 pass`, each in its tone."""

    total: str
    anchor: str
    parts: list[tuple[str, str]]


class Blocker(NamedTuple):
    """A row of the table of what blocks the release. It may stand for several untested slices."""

    verdict: Verdict
    where: str
    finding: str
    action: str
    size: str
    slices: int = 1


@dataclass(frozen=True)
class Outline:
    summary: Summary

    @property
    def is_blocked(self) -> bool:
        return self.summary.result.gate == "closed"

    @cached_property
    def reading_of(self) -> dict[str, Reading]:
        return {reading.requirement.id: reading for reading in self.summary.readings}

    @cached_property
    def blocking(self) -> list[Reading]:
        return [reading for reading in self.summary.worst_first if reading.blocks_the_release]

    def blockers(self, reading: Reading) -> list[Blocker]:
        """The worst slices that were tested, and one row that names what was not."""
        if not reading.requirement.slices:
            return [Blocker(Verdict.INCONCLUSIVE, "", steps.NO_SLICE, "Check the data", "", 0)]
        untested = [slice_ for slice_ in reading.blocking if has_no_data(slice_)]
        tested = [slice_ for slice_ in reading.blocking if not has_no_data(slice_)]
        most = 1 if len(self.blocking) > _FEW else _FEW
        rows = []
        for slice_ in tested[:most]:
            where = slice_name(slice_.slice) if slice_.slice else ""
            rows.append(_blocker(reading, slice_, where, finding(reading, slice_)))
        if untested:
            rows.append(_untested_blocker(reading, untested))
        return rows

    @property
    def counts(self) -> Iterator[Count]:
        result = self.summary.result
        slices = [slice_ for requirement in result.requirements for slice_ in requirement.slices]
        if result.goals:
            yield _by_verdict("goal", "goals", (goal.verdict for goal in result.goals))
        advisory = sum(bool(each.advisory) for each in result.requirements)
        verdicts = (each.verdict for each in result.requirements)
        yield _by_verdict("requirement", "requirements", verdicts, advisory=advisory)
        untested, waived = sum(map(has_no_data, slices)), sum(slice_.waived for slice_ in slices)
        yield _by_verdict("slice", "evidence", (s.verdict for s in slices), untested=untested, waived=waived)
        if doubts := {(d.id, d.message, d.accepted) for each in result.requirements for d in each.doubts}:
            accepted = sum(is_accepted for _, _, is_accepted in doubts)
            parts = [("inconclusive", len(doubts) - accepted, "open"), ("", accepted, "accepted")]
            yield Count(
                numbers.counted(len(doubts), "doubt"),
                "evidence",
                [(tone, f"{n:,} {word}") for tone, n, word in parts if n],
            )

    @property
    def contents(self) -> list[tuple[str, str]]:
        """The anchor and the heading of each part that this report has."""
        result = self.summary.result
        parts = [
            ("blocks", "What blocks the release", self.is_blocked),
            ("goals", "Goals", result.goals),
            ("requirements", "Requirements", True),
            ("evidence", "Evidence", True),
            ("assumptions", "Assumptions", self.assumptions),
            ("data", "Data", True),
            ("waivers", "Waivers", result.waivers),
            ("promise", "What a pass means", True),
            ("provenance", "Provenance", True),
            ("sign-off", "Sign-off", True),
        ]
        return [(anchor, heading) for anchor, heading, is_there in parts if is_there]

    @cached_property
    def assumptions(self) -> dict[str, list[Reading]]:
        """Each assumption, with the requirements that rest on it."""
        resting: dict[str, list[Reading]] = {}
        for reading in self.summary.readings:
            for assumption in dict.fromkeys(reading.requirement.assumptions):
                resting.setdefault(assumption, []).append(reading)
        return resting

    def assumption_numbers(self, reading: Reading) -> list[int]:
        assumed = set(reading.requirement.assumptions)
        return [n for n, assumption in enumerate(self.assumptions, 1) if assumption in assumed]

    @cached_property
    def rulers(self) -> dict[str, plots.Ruler]:
        """By the requirement's id, for its row in the overview and for its slices."""
        return {identifier: plots.Ruler.of(reading) for identifier, reading in self.reading_of.items()}

    def starts_unfolded(self, reading: Reading) -> bool:
        return len(self.summary.readings) <= _FEW or not reading.is_plain_pass

    @property
    def has_grids(self) -> bool:
        return any(map(plots.grids, self.summary.readings))

    @property
    def has_curves(self) -> bool:
        return any(data.curves and curve_charts.has_charts(data.curves) for data in self.summary.result.data)

    @property
    def has_sizes(self) -> bool:
        return any(map(steps.size_columns, self.summary.readings))


def _blocker(reading: Reading, slice_: SliceResult, where: str, seen: str, slices: int = 1) -> Blocker:
    size = steps.size_to_test(reading, slice_)
    if size and slices > 1:
        size = f"In each slice: {size}"
    return Blocker(slice_.verdict, where, seen, steps.action(reading, slice_), size, slices)


def _untested_blocker(reading: Reading, untested: list[SliceResult]) -> Blocker:
    names = reading.never_tested if untested[0].slice else []
    where = "; ".join(map(shorten, names[:_UNTESTED_NAMED]))
    if len(names) > _UNTESTED_NAMED:
        where += f" and {len(names) - _UNTESTED_NAMED:,} more"
    seen = f"{len(untested):,} slices were never tested." if len(untested) > 1 else "It was never tested."
    largest = max(untested, key=lambda slice_: (slice_.settle and slice_.settle.size) or 0)
    return _blocker(reading, largest, where, seen, len(untested))


def _by_verdict(noun: str, anchor: str, verdicts: Iterable[Verdict], **among: int) -> Count:
    """`among` has further counts, which cut across the verdicts."""
    counts = Counter(verdicts)
    worst_first = sorted(counts, key=lambda verdict: -verdict.severity)
    parts = [(str(verdict), f"{counts[verdict]:,} {verdict}") for verdict in worst_first]
    if asides := [f"{count:,} {word}" for word, count in among.items() if count]:
        parts.append(("", f"({', '.join(asides)})"))
    return Count(numbers.counted(counts.total(), noun), anchor, parts)
