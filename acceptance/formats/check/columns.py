"""The columns of a table of slices."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from acceptance.formats.check.reading import Reading
from acceptance.formats.check.slices import size_of
from acceptance.formats.common import numbers
from acceptance.results.slices import SliceResult


class Column(NamedTuple):
    header: str
    cell: Callable[[SliceResult], str | None]  # None where the slice has nothing for it
    decides: bool = False  # it stands beside the verdict where a table has to be split


def columns(reading: Reading, *, full: bool = False) -> list[Column]:
    """The columns that some slice has something for. A `full` report shows a baseline's counts apart."""
    counts = [] if full and reading.requirement.baseline else _counts(reading, full)
    every = [*counts, *_bounds(reading), *_further(reading)]
    return [c for c in every if any(c.cell(slice_) is not None for slice_ in reading.alike.distinct)]


def _counts(reading: Reading, full: bool) -> Iterator[Column]:
    if any(slice_.classes for slice_ in reading.alike.distinct):
        yield from _classes(reading)
    else:
        if reading.kind.counts_events:
            yield Column(reading.nouns.events, lambda s: numbers.events(s.events))
        yield Column(reading.nouns.size, lambda s: numbers.amount(size_of(s)))
    if reading.requirement.counted != "clusters":
        yield Column(reading.nouns.of_unit("clusters"), lambda s: _optional(s.clusters))
    if reading.is_weighted or (full and reading.requirement.counted != "clusters"):
        yield Column("effective trials", lambda s: _optional(s.effective_trials))


def _classes(reading: Reading) -> Iterator[Column]:
    if reading.kind.counts_events:
        yield Column("detected", lambda s: numbers.events(s.events))
    yield Column("positives", lambda s: _optional(s.classes.positives) if s.classes else None)
    yield Column("false alarms", lambda s: _optional(s.classes.false_alarms) if s.classes else None)
    yield Column("negatives", lambda s: _optional(s.classes.negatives) if s.classes else None)


def _bounds(reading: Reading) -> Iterator[Column]:
    scale_of, own_scale = reading.scale_of, reading.own_scale
    yield Column(
        "release", lambda s: own_scale.estimate(s.comparison.release.estimate) if s.comparison else None
    )
    yield Column(
        "baseline", lambda s: own_scale.estimate(s.comparison.baseline.estimate) if s.comparison else None
    )
    yield Column(_estimate_header(reading), lambda s: scale_of(s).estimate(s.estimate), decides=True)
    if not reading.observed:
        yield Column("lower bound", lambda s: scale_of(s).lower(s.lower), decides=True)
        yield Column("upper bound", lambda s: scale_of(s).upper(s.upper), decides=True)
        yield Column("rule of three", lambda s: _rule_of_three(reading, s), decides=True)
    if reading.requirement.limits:
        yield Column("limit", lambda s: scale_of(s).limits, decides=True)


def _estimate_header(reading: Reading) -> str:
    if any(slice_.strata for slice_ in reading.alike.distinct):
        return "re-weighted"
    if reading.is_weighted:
        return "weighted"
    return reading.requirement.limit.against_baseline or ("observed" if reading.observed else "estimate")


def _progress(slice_: SliceResult) -> str | None:
    if not (progress := slice_.progress):
        return None
    share = math.floor(100 * progress.tested / progress.planned + 1e-7)  # never rounded up to 100%
    return f"{share:,}% of {numbers.amount(progress.planned)}"


def _further(reading: Reading) -> Iterator[Column]:
    scale = reading.scale
    yield Column("of the plan", _progress)
    yield Column("newly failed", lambda s: _optional(s.comparison.newly_failed) if s.comparison else None)
    yield Column("share beyond limit", lambda s: _share_beyond(reading, s), decides=True)
    yield Column(
        "standard deviation", lambda s: scale.estimate(s.standard_deviation) if s.standard_deviation else None
    )
    yield Column("share of positives", _share_of_positives)
    yield Column(
        "DeLong (reference only)",
        lambda s: s.delong and f"{scale.lower(s.delong[0])} to {scale.upper(s.delong[1])}",
    )


def _share_beyond(reading: Reading, slice_: SliceResult) -> str | None:
    share, scale = slice_.share_beyond, reading.beyond_scale
    if share is None:
        return None
    return scale.estimate(share.estimate) if reading.observed else scale.interval(share)


def _rule_of_three(reading: Reading, slice_: SliceResult) -> str | None:
    if slice_.rule_of_three is None or slice_.share_beyond:
        return None
    scale = reading.scale_of(slice_)
    return (scale.upper if reading.is_upper else scale.lower)(slice_.rule_of_three)


def _share_of_positives(slice_: SliceResult) -> str | None:
    share = slice_.share_of_positives
    return None if share is None else numbers.nearest(share, percent=True)


def _optional(value: float | None) -> str | None:
    return None if value is None else numbers.amount(value)
