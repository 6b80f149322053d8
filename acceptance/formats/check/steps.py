"""What to do about a slice that did not pass.

Sizes are those of a fresh test. Adding to the old one until it passes would break the promise, except
under `method: sequential`.
"""

import math
from collections.abc import Callable

from acceptance.formats.check.columns import Column
from acceptance.formats.check.slices import Reading
from acceptance.formats.common import numbers
from acceptance.results.records import Settle, SliceResult
from acceptance.verdict import Verdict
from acceptance.words import joined, plural

NO_SLICE = "No slice is left to judge. Check the data, 'where' and 'except'."
_NO_BETTER = (
    "Look into the failures: the estimate is no better than the limit, so more data like these cannot pass."
)
_LOOK = "Look into the failures"
_UNLIKELY = " With results like these, more testing is unlikely to help."


def next_step(reading: Reading, found: SliceResult) -> str:
    requirement = reading.requirement
    if found.verdict is Verdict.PASS:
        return ""
    declare = " The file does not declare this value: declare it or mend the data." * bool(found.undeclared)
    if found.verdict is Verdict.FAIL:
        start = f", starting from the failing {plural(reading.row_noun)}" * bool(requirement.failing_rows)
        return f"Improve the system{start}; then test afresh.{declare}"
    if found.doubts == ["interim-look"]:
        return f"Finish the planned test (doubt interim-look){_planned(reading, found, ': ')}.{declare}"
    if found.doubts and found.reason != "untested":
        return f"{action(reading, found)} first.{declare}"
    if found.reason == "empty stratum":
        return "Test every part of the mix."
    if found.reason == "at_least":
        return f"Plan a fresh test that meets at_least: {requirement.at_least}.{declare}"
    if found.reason == "untested":
        size = _planned(reading, found, ": ") or _likely(reading, found, ": ")
        return f"Test it{size}."
    goes_on = requirement.method == "sequential"
    start = "a total of " if goes_on else "a fresh test of "
    if found.estimate is not None and not _on_good_side(reading, found, found.estimate):
        likely = _likely(reading, found, f" If that was bad luck, {start}")
        return _NO_BETTER + likely + "." * bool(likely) + declare
    if likely := _likely(reading, found, f"Go on testing: {start}" if goes_on else start.capitalize()):
        return f"{likely}.{declare}"
    step = "Go on testing." if goes_on else "Plan a fresh, larger test."
    return step + _UNLIKELY * bool(found.settle and found.settle.at_observed_rate is None) + declare


def action(reading: Reading, found: SliceResult) -> str:
    """The next step in a few words, for a table that has its sizes in columns of their own."""
    if found.verdict is Verdict.FAIL:
        return "Improve the system"
    if found.reason == "untested":
        return "Test it"
    if found.doubts == ["interim-look"]:
        return "Finish the planned test"
    if found.doubts:
        return f"Settle the {'doubts' if found.doubts[1:] else 'doubt'} {joined(found.doubts)}"
    if found.reason == "empty stratum":
        return "Test every part of the mix"
    if found.reason == "at_least":
        return f"Test afresh on at least {reading.requirement.at_least}"
    if found.estimate is not None and not _on_good_side(reading, found, found.estimate):
        return _LOOK
    return "Go on testing" if reading.requirement.method == "sequential" else "Test afresh"


def size_to_test(reading: Reading, found: SliceResult) -> str:
    """The size that goes with `action`, if there is one."""
    if found.verdict is not Verdict.INCONCLUSIVE or action(reading, found) == _LOOK:
        return ""
    if found.progress and (found.doubts == ["interim-look"] or found.reason == "untested"):
        return _planned(reading, found, "")
    is_testable = found.reason == "untested" or not (found.reason or found.doubts)
    return _likely(reading, found, "", ", for") if is_testable else ""


def size_columns(reading: Reading) -> list[Column]:
    """For a table of inconclusive slices: the size to act on, and the true value that it is for."""
    sized = [found.settle for found in reading.requirement.slices if found.settle and found.settle.size]
    if not sized:
        return _least_sizes(reading) if reading.requirement.definition is None else []

    def size(found: SliceResult) -> str | None:
        settle = _to_act_on(found)
        return _size(reading, settle.size, settle.unit) if settle and settle.size else None

    def value(found: SliceResult) -> str | None:
        settle = _to_act_on(found)
        return _value(reading, settle) if settle else None

    each = ", in each release" * bool(reading.requirement.baseline)
    return [
        Column(f"size with {_chance(sized[0])}{each}", size),
        Column(f"if the true {_subject(reading)} is", value),
    ]


def _least_sizes(reading: Reading) -> list[Column]:
    """A result of release 0.1.0 holds no size to act on, but the least ones that could pass."""

    def column(header: str, size_in: Callable[[Settle], float | None]) -> Column:
        def cell(found: SliceResult) -> str | None:
            size = found.settle and size_in(found.settle)
            return _size(reading, size, found.settle.unit) if found.settle and size else None

        return Column(header, cell)

    both = [
        column("least size, with no more failures", lambda settle: settle.if_no_more_failures),
        column("least size, at the observed rate", lambda settle: settle.at_observed_rate),
    ]
    return [each for each in both if any(map(each.cell, reading.requirement.slices))]


def _to_act_on(found: SliceResult) -> Settle | None:
    """A test that is still under way has its size from the plan."""
    is_under_way = found.progress and (found.reason == "untested" or "interim-look" in (found.doubts or ()))
    return found.settle if found.settle and found.settle.size and not is_under_way else None


def _likely(reading: Reading, found: SliceResult, start: str, link: str = " would have") -> str:
    """The size that is likely to pass, after `start`. Empty if there is none."""
    settle = _to_act_on(found)
    if not (settle and settle.size):
        return ""
    size = _size(reading, settle.size, settle.unit) + " in each release" * bool(found.comparison)
    value = f" if the true {_subject(reading)} is {_value(reading, settle)}" * (settle.expect is not None)
    return f"{start}{size}{link} {_chance(settle)}{value}"


def _planned(reading: Reading, found: SliceResult, start: str) -> str:
    progress = found.progress
    return f"{start}{_size(reading, progress.planned, progress.unit)} in all" if progress else ""


def _chance(settle: Settle) -> str:
    return f"an {settle.power or 0:.0%} chance to pass"


def _subject(reading: Reading) -> str:
    limit = reading.requirement.limit
    return (
        "share beyond the limit" if reading.kind.by_share_beyond else limit.against_baseline or limit.metric
    )


def _value(reading: Reading, settle: Settle) -> str:
    if reading.kind.by_share_beyond:
        return reading.beyond_scale.estimate(settle.expect)
    is_ratio = reading.requirement.limit.against_baseline == "ratio"
    return reading.scale.estimate(settle.expect) + reading.per * (not is_ratio)


def _on_good_side(reading: Reading, found: SliceResult, estimate: float) -> bool:
    is_upper, limit = reading.deciding_limit(found)
    if estimate == limit:
        return reading.kind.by_share_beyond  # a value at the limit is not beyond it
    return (estimate < limit) == is_upper


def _size(reading: Reading, size: float, unit: str) -> str:
    amount = numbers.amount(math.ceil(size)) if size >= 100 or size % 1 == 0 else numbers.upper(size)
    return f"{amount} {reading.noun_for(unit)}"
