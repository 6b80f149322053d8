"""A search for a threshold in words and tables. The terminal, the page and the notebook show one `Sheet`."""

from collections.abc import Callable, Iterator
from functools import partial

from acceptance.formats.check import curve_charts
from acceptance.formats.check.curve_charts import written
from acceptance.formats.check.slices import Reading, has_no_data, slice_name, verdict_word
from acceptance.formats.check.steps import NO_SLICE, next_step
from acceptance.formats.common import numbers
from acceptance.formats.plans.sheet import Section, Sheet, Table
from acceptance.formats.thresholds.figures import figures
from acceptance.thresholds.result import Counts, Obstacle, ScoredData, Thresholds, Window, WindowEnd
from acceptance.verdict import Verdict, worst
from acceptance.words import listing, shorten

_MOST = 5  # obstacles that get a sentence each


def sheet(found: Thresholds) -> Sheet:
    names = " and ".join(dict.fromkeys(each.data for each in found.evidence))
    return Sheet(
        title=found.title or "Operating threshold",
        subtitle=f"The threshold in '{_test(found, found.current)}' of {names}",
        headline=_headline(found),
        summary=[
            *_of_blockers(found),
            *(_of_window(found, found.window) if found.window else _without_window(found)),
        ],
        sections=[_evidence(found), _unmoved(found), *(_by_threshold(found, data) for data in found.data)],
        notes=[*_notes(found), *_hashes(found)],
        warnings=found.warnings,
    )


def _test(found: Thresholds, threshold: float | None) -> str:
    return f"{found.score} {found.operator} {'T' if threshold is None else written(threshold)}"


def _blockers(found: Thresholds) -> list[Reading]:
    """The requirements that hold back the release whatever the threshold, the worst first."""
    blocking = (reading for reading in map(Reading, found.unmoved) if reading.blocks_the_release)
    return sorted(blocking, key=lambda reading: -reading.standing.severity)


def release_verdict(found: Thresholds) -> Verdict:
    """The best that the release can do at any threshold."""
    return worst([found.verdict, *(reading.standing for reading in _blockers(found))])


def _of_blockers(found: Thresholds) -> Iterator[str]:
    for verdict, words in ((Verdict.FAIL, "Failing"), (Verdict.INCONCLUSIVE, "Short of evidence")):
        if ids := [reading.requirement.id for reading in _blockers(found) if reading.standing is verdict]:
            yield f"{words} whatever the threshold: {listing(ids)}."
    if found.window and _blockers(found):
        yield f"The other requirements are best served by {_test(found, found.recommended)}."


def _headline(found: Thresholds) -> str:
    if found.window and _blockers(found):
        return "The release is blocked, whatever the threshold"
    if found.window:
        return f"Recommended: {_test(found, found.recommended)}"
    return (
        "No threshold meets the requirements"
        if found.verdict is Verdict.FAIL
        else "No threshold is shown to pass"
    )


def _range(window: Window) -> str:
    low, high = written(window.low.threshold), written(window.high.threshold)
    if low == high:
        return f"at {low}"
    return (
        f"at {len(window.candidates)} candidates from {low} to {high}"
        if window.candidates
        else f"from {low} to {high}"
    )


def _who(obstacle: Obstacle) -> str:
    where = f" in {slice_name(obstacle.slice)}" if obstacle.slice else ""
    more = f" (and in {numbers.counted(obstacle.slices - 1, 'more slice')})" if obstacle.slices > 1 else ""
    return f"{obstacle.requirement}{where}{more}"


def _of_window(found: Thresholds, window: Window) -> Iterator[str]:
    yield f"Every requirement that depends on the threshold passes in every slice {_range(window)}."
    if window.candidates and window.candidates[2:]:
        yield f"They are {', '.join(map(written, window.candidates))}."
    for name, end in (("low", window.low), ("high", window.high)):
        yield f"{_who(end.closed_by) if end.closed_by else 'No requirement'} closes the {name} end."
    if found.current is not None and found.current != found.recommended:
        place = "in the window" if found.current_in_window else "not in the window"
        yield f"The file's threshold, {written(found.current)}, is {place}."


def _needs(end: WindowEnd, side: str) -> str:
    return f"{_who(end.closed_by) if end.closed_by else 'the data'} needs {side} {written(end.threshold)}"


def _without_window(found: Thresholds) -> Iterator[str]:
    for obstacle in found.never[:_MOST]:
        yield from _of_obstacle(found, obstacle)
    if others := [each.requirement for each in found.never[_MOST:]]:
        yield f"Nor do some slices of {listing(others)}."
    if conflict := found.conflict:
        yield f"{_needs(conflict.at_least, 'at least')}, but {_needs(conflict.at_most, 'at most')}."
    if found.torn:
        yield f"These pass at no one candidate in all of their slices: {listing(map(_who, found.torn))}."
    rest = found.others_allow
    if rest and (rest.low.closed_by or rest.high.closed_by):
        yield f"The other slices pass {_range(rest)}."
    if not (found.never or found.conflict or found.torn):
        yield "None of the thresholds under --at passes the limits on misses and false alarms."
    yield _more_data(found)


def _of_obstacle(found: Thresholds, obstacle: Obstacle) -> Iterator[str]:
    """A slice without data says nothing about any threshold, unlike one that falls short."""
    (reading,) = (Reading(each) for each in found.evidence if each.id == obstacle.requirement)
    if not reading.requirement.slices:
        yield f"{obstacle.requirement} cannot be judged, since no slice is left to judge."
        return
    untested = [each.slice for each in reading.requirement.slices if has_no_data(each)]
    if untested:
        where = f" in {listing(reading.never_tested, 4)}" if untested[0] else ""
        yield f"{obstacle.requirement} was never tested{where}, and no threshold can make up for that."
    if (tested := obstacle.slices - len(untested)) > 0:
        who = _who(obstacle.model_copy(update={"slices": tested}))
        if obstacle.slice in untested:
            who = f"{obstacle.requirement}, in {numbers.counted(tested, 'tested slice')},"
        yield f"{who} passes at no threshold{_among(found, obstacle)}."


def _among(found: Thresholds, obstacle: Obstacle) -> str:
    if obstacle.requirement not in found.by_candidates:
        return ""
    return " among the candidates" + " that the other requirements allow" * (
        len(found.by_candidates) < len(found.evidence)
    )


def _more_data(found: Thresholds) -> str:
    if window := found.estimates_allow:
        is_closed = window.low.closed_by or window.high.closed_by
        where = f" {_range(window)}" if is_closed else ""
        return f"More data could open a window: no estimate is beyond its limit{where}."
    each = "candidate" if found.by_candidates else "threshold"
    if found.verdict is Verdict.FAIL:
        return f"More data like these cannot help: at each {each}, some slice fails. Improve the system."
    return f"More data like these are unlikely to help: at each {each}, some estimate is beyond its limit."


def _evidence(found: Thresholds) -> Section:
    readings = [Reading(each) for each in found.evidence]
    steps = (
        f"{r.requirement.id}: {_step(r)}" for r in readings if r.requirement.verdict is Verdict.INCONCLUSIVE
    )
    notes = (f"{r.requirement.id}: {note}" for r in readings for note in r.notes)
    return Section(
        f"At {_test(found, found.judged_at)}" + ("" if found.window else ", as a compromise"),
        [
            _standings(readings),
            *(steps if found.estimates_allow else ()),
        ],
        notes=list(notes),
    )


def _unmoved(found: Thresholds) -> Section:
    readings = list(map(Reading, found.unmoved))
    notes = [f"{reading.requirement.id}: {doubt}" for reading in readings for doubt in reading.doubts]
    return Section("Whatever the threshold", [_standings(readings)] if readings else [], notes=notes)


def _standings(readings: list[Reading]) -> Table:
    headers = ["requirement", "criterion", "verdict", "worst slice", "estimate", "bound", "confidence"]
    return Table.of(headers, list(map(_standing, readings)), words=4)


def _step(reading: Reading) -> str:
    return next_step(reading, reading.worst) if reading.worst else NO_SLICE


def _standing(reading: Reading) -> list[str]:
    own, worst = reading.requirement, reading.worst
    start = [
        own.id + " (advisory)" * bool(own.advisory),
        own.criterion,
        verdict_word(worst) if worst else own.verdict.upper(),
    ]
    level = "none" if own.confidence is None else numbers.stated(own.confidence, percent=True)
    level += ", two-sided" * (own.sides == 2 and own.confidence is not None)
    if worst is None:
        return [*start, *[numbers.NONE] * 3, level]
    proviso = reading.proviso(worst)
    estimate = reading.scale.estimate(worst.estimate) + f" ({proviso})" * bool(proviso)
    return [
        *start,
        slice_name(worst.slice),
        estimate,
        numbers.NONE if reading.observed else reading.deciding(worst),
        level,
    ]


def _by_threshold(found: Thresholds, data: ScoredData) -> Section:
    share = partial(numbers.nearest, percent=True)
    cells: dict[str, Callable[[Counts], str]] = {
        "threshold": lambda row: written(row.threshold),
        "note": partial(_note, found),
        "recall": lambda row: share(row.recall),
        "precision": lambda row: share(row.precision),
        "misses": lambda row: numbers.amount(row.misses),
        "false alarms": lambda row: numbers.amount(row.false_alarms),
    }
    if data.curves.overall.negatives == 0:
        del cells["precision"], cells["false alarms"]
    if data.curves.overall.negatives:
        cells["false positive rate"] = lambda row: share(row.false_positive_rate)
    if data.curves.overall.exposure:
        cells[curve_charts.per_words(data.curves)] = lambda row: numbers.nearest(row.false_alarm_rate)
    rows = [[cell(row) for cell in cells.values()] for row in data.table]
    marked = next((n for n, row in enumerate(data.table) if row.threshold == found.recommended), None)
    title = f"By threshold, over all rows of {data.name}"
    return Section(
        title, [Table.of(list(cells), rows, words=2, marked=marked)], partial(figures, found, data)
    )


def _note(found: Thresholds, row: Counts) -> str:
    state = "recommended" if row.threshold == found.recommended else "in window" if row.in_window else ""
    return ", ".join(filter(None, (state, "in the file" * (row.threshold == found.current))))


def _notes(found: Thresholds) -> Iterator[str]:
    if found.confidence is not None:
        risk = numbers.stated(round(1 - found.confidence, 15), percent=True)
        promise = f"The chance of recommending a threshold that breaks a requirement is at most {risk}. "
        is_shared = any(each.confidence not in (None, found.confidence) for each in found.evidence)
        yield (
            promise
            + "Bounds are one-sided"
            + (", and share that risk, so they are wider than those of a check." if is_shared else ".")
        )
    if observed := [each.id for each in found.evidence if each.confidence is None]:
        yield f"The verdicts on {listing(observed)} are as observed, and carry no confidence."
    if found.by_candidates:
        yield (
            f"{listing(found.by_candidates)} can rise and fall with the threshold, so only single candidates "
            "are tried. --at names your own."
        )
    reasons: dict[str, list[str]] = {}
    for name, why in found.not_searched.items():
        reasons.setdefault(why, []).append(name)
    for why, names in reasons.items():
        yield f"Not searched: {listing(names)} ({why})."
    yield (
        "The data must be representative, and hold what the system would report at each of these thresholds. "
        "The release still needs 'acceptance check'."
    )


def _hashes(found: Thresholds) -> Iterator[str]:
    """What the search read, so that its result can be tied to a release's."""
    source = found.provenance.requirement_file or "written in Python"
    yield f"Requirement file: {source}, SHA-256 {found.provenance.sha256}."
    for name, files in found.files.items():
        yield from (f"{name}: {shorten(file.path, 200)}, SHA-256 {file.sha256}." for file in files[:_MOST])
        if more := len(files[_MOST:]):
            yield f"{name}: the JSON has the hashes of {numbers.counted(more, 'more file')}."
