"""What to do about a slice that did not pass.

Sizes are those of a fresh test. Adding to the old one until it passes would break the promise, except
under `method: sequential`.
"""

import math
from collections.abc import Iterator

from acceptance.formats.check.columns import Column
from acceptance.formats.check.slices import Reading, size_of
from acceptance.formats.common import numbers
from acceptance.results.records import Settle, SliceResult
from acceptance.verdict import Verdict
from acceptance.words import joined, plural

NO_SLICE = "No slice is left to judge. Check the data, 'where' and 'except'."
_NO_BETTER = (
    "Look into the failures: the estimate is no better than the limit, so more data like these cannot pass."
)
_LOOK = "Look into the failures"
_UNLIKELY = " At the observed rate, more testing is unlikely to help."


def next_step(reading: Reading, found: SliceResult) -> str:
    requirement = reading.requirement
    if found.verdict is Verdict.PASS:
        return ""
    declare = " The file does not declare this value: declare it or mend the data." * bool(found.undeclared)
    if found.verdict is Verdict.FAIL:
        start = f", starting from the failing {plural(reading.row_noun)}" * bool(requirement.failing_rows)
        return f"Improve the system{start}; then test afresh.{declare}"
    if found.doubts and found.reason != "untested":
        return (
            f"Settle the {'doubts' if found.doubts[1:] else 'doubt'} {joined(found.doubts)} first.{declare}"
        )
    if found.reason == "empty stratum":
        return "Test every part of the mix."
    if found.reason == "at_least":
        return f"Plan a fresh test that meets at_least: {requirement.at_least}.{declare}"
    if found.reason == "untested":
        if found.settle and (clean := found.settle.if_no_more_failures):
            return f"Test it: {_size(reading, clean, found.settle)} without a failure would pass."
        return "Test it."
    ways, goes_on = ", or ".join(_ways(reading, found)), requirement.method == "sequential"
    if found.estimate is not None and not _on_good_side(reading, found, found.estimate):
        takes = f" A pass takes {'a total' if goes_on else 'a fresh test'} of {ways}." if ways else ""
        return _NO_BETTER + takes + declare
    if goes_on:
        step = "Go on testing" + (f": it would pass at a total of {ways}." if ways else ".")
    else:
        step = f"A fresh test would pass on {ways}." if ways else "Plan a fresh, larger test."
    step += _UNLIKELY * bool(found.settle and found.settle.at_observed_rate is None)
    return step + declare


def action(reading: Reading, found: SliceResult) -> str:
    """The next step in a few words, for a table that has its sizes in columns of their own."""
    if found.verdict is Verdict.FAIL:
        return "Improve the system"
    if found.reason == "untested":
        return "Test it"
    if found.doubts:
        return f"Settle {joined(found.doubts)}"
    if found.reason == "empty stratum":
        return "Test every part of the mix"
    if found.reason == "at_least":
        return f"Test afresh on at least {reading.requirement.at_least}"
    if found.estimate is not None and not _on_good_side(reading, found, found.estimate):
        return _LOOK
    return "Go on testing" if reading.requirement.method == "sequential" else "Test afresh"


def size_to_test(reading: Reading, found: SliceResult) -> str:
    """The size that goes with `action`, if there is one."""
    is_testable = found.verdict is Verdict.INCONCLUSIVE and found.reason in (None, "untested")
    is_testable &= action(reading, found) != _LOOK and not (found.doubts and found.reason is None)
    return next(_ways(reading, found), "") if is_testable else ""


def size_columns(reading: Reading) -> list[Column]:
    """For a table of inconclusive slices: the sizes at which each would pass."""

    def with_failures_seen(found: SliceResult) -> str | None:
        settle = found.settle
        if not (settle and settle.if_no_more_failures) or _failures(reading, found) is None:
            return None
        return _size(reading, settle.if_no_more_failures, settle)

    def failures(found: SliceResult) -> str | None:
        return with_failures_seen(found) and numbers.amount(_failures(reading, found))

    def at_observed_rate(found: SliceResult) -> str | None:
        if not found.settle or found.reason == "untested":
            return None
        size = found.settle.at_observed_rate
        return _size(reading, size, found.settle) if size else "unlikely to pass"

    each = ", in each release" * bool(reading.requirement.baseline)
    every = [
        Column(f"would pass on{each}", with_failures_seen),
        Column("failures allowed", failures),
        Column(f"{_as_observed(reading)}{each}", at_observed_rate),
    ]
    return [column for column in every if any(map(column.cell, reading.requirement.slices))]


def _ways(reading: Reading, found: SliceResult) -> Iterator[str]:
    if not (settle := found.settle):
        return
    failures = _failures(reading, found)
    each = " in each release" if found.comparison else ""
    if settle.if_no_more_failures and failures is not None:
        allowed = f"with at most {numbers.counted(failures, 'failure')}" if failures else "without a failure"
        yield f"{_size(reading, settle.if_no_more_failures, settle)}{each} {allowed}"
        if not failures:
            return
    if settle.at_observed_rate:
        yield f"{_size(reading, settle.at_observed_rate, settle)}{each} {_as_observed(reading)}"


def _as_observed(reading: Reading) -> str:
    is_counted = reading.kind.counts_events or not reading.kind.of_values
    return "at the observed rate" if is_counted else "like those observed"


def _on_good_side(reading: Reading, found: SliceResult, estimate: float) -> bool:
    is_upper, limit = reading.deciding_limit(found)
    if estimate == limit:
        return reading.kind.by_share_beyond  # a value at the limit is not beyond it
    return (estimate < limit) == is_upper


def _failures(reading: Reading, found: SliceResult) -> float | None:
    """None where no one whole number of failures says what a test may have."""
    if found.share_beyond:
        failures = found.share_beyond.events
    elif reading.is_upper:
        failures = found.events
    else:
        failures = 0 if found.exposure is not None else size_of(found) - found.events
    others = (
        found.classes.false_alarms
        if found.classes
        else found.comparison and found.comparison.baseline.estimate
    )
    is_plain = not (found.classes or found.strata or found.comparison) and failures % 1 == 0
    return failures if is_plain or not (failures or others) else None


def _size(reading: Reading, size: float, settle: Settle) -> str:
    amount = numbers.amount(math.ceil(size)) if size >= 100 or size % 1 == 0 else numbers.upper(size)
    return f"{amount} {reading.noun_for(settle.unit)}"
