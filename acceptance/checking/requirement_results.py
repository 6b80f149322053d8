"""One requirement's result: its slices judged, with all that a reader needs beside them."""

from collections.abc import Sequence

import numpy as np

from acceptance.checking import caveats
from acceptance.checking.doubt_results import doubt_results, open_doubts
from acceptance.checking.pooled_rows import pooled_rows
from acceptance.checking.sentences import at_least_in_words, sentence
from acceptance.counting.counter import RequirementCounter
from acceptance.counting.evidence import Evidence
from acceptance.counting.failing_rows import Failing, first_failing_rows
from acceptance.counting.log_conditions import sharing_warnings
from acceptance.doubts import Doubt
from acceptance.kinds.columns import Columns, as_rows
from acceptance.kinds.dispatch import rule_of
from acceptance.kinds.rule import Judgement, Rule
from acceptance.results.records import Limit, RequirementResult, SliceResult
from acceptance.spec.resolution import ResolvedRequirement
from acceptance.stats.bounds import Mask
from acceptance.stats.tallies import Strata, Tally
from acceptance.verdict import Verdict, worst

_WORST = 20  # slices, in which to look for failing rows


def with_failing_rows(
    results: Sequence[RequirementResult], failing: Sequence[Failing]
) -> list[RequirementResult]:
    """The failing rows come last, since the verdicts say where they matter, and one search serves all."""
    first = first_failing_rows([_telling(*pair) for pair in zip(failing, results, strict=True)])
    return [result.model_copy(update={"failing_rows": first[result.id]}) for result in results]


def _telling(failing: Failing, result: RequirementResult) -> Failing:
    """Where a requirement fails, the rows of the slices that fail."""
    failed = [n for n, each in enumerate(result.slices) if each.verdict is Verdict.FAIL]
    return failing.within(failed[:_WORST]) if failed and not failing.joins else failing


def requirement_result(
    requirement: ResolvedRequirement, counter: RequirementCounter, failing: Failing, evidence: Evidence
) -> RequirementResult:
    """The result, as yet without its failing rows."""
    stated, rule = requirement.stated, rule_of(requirement, len(counter.grid.numbers))
    tally, left_out, dispersion = rule.count(counter), counter.left_out(), counter.dispersion()
    doubts = doubts_of(rule, counter, tally)
    slices = _judged_slices(rule, counter, tally, open_doubts(requirement, doubts, len(counter.grid.numbers)))
    scans = [evidence.scans[name] for name in dict.fromkeys(each.data_set for each in counter.selections)]
    of_boxes = [note for scan in scans if scan.source.matched for note in scan.source.matched.notes]
    rows_read = counter.selection.scan.size
    return RequirementResult(
        id=stated.id,
        title=stated.title,
        criterion=requirement.criterion.text,
        verdict=worst(each.verdict for each in slices),
        rationale=stated.rationale,
        traces=list(stated.traces),
        claim=sentence(requirement),
        data=requirement.side.name,
        baseline=stated.baseline,
        limit=limit_of(rule),
        per=counter.grid.values_in_order(),
        method=stated.method,
        confidence=None if rule.method == "observed" else rule.confidence,
        sides=rule.sides,
        simultaneous=requirement.simultaneous,
        correlated_by=list(requirement.side.data.cluster_columns),
        counted=rule.counted_as(requirement),
        at_least=at_least_in_words(requirement),
        slices=slices,
        rows_read=rows_read,
        rows_counted=rows_read - sum(each.rows for each in left_out if each.data == requirement.side.name),
        left_out=left_out,
        failing_row_count=failing.count,
        failing_rows=[],
        dispersion=dispersion,
        doubts=doubt_results(requirement, doubts),
        assumptions=[*caveats.assumptions(requirement, tally), *of_boxes],
        warnings=[
            *counter.warnings(),
            *sharing_warnings(requirement, requirement.side),
            *rule.warnings(counter, tally),
            *caveats.warnings(counter, slices),
            *(note for scan in scans for note in evidence.notes[scan.name]),
        ],
    )


def doubts_of(rule: Rule, counter: RequirementCounter, tally: Tally) -> list[Doubt]:
    """Those that the audit of the rows raised, and those that the requirement's kind has of its tally."""
    return [*counter.doubts, *rule.doubts(counter, tally), *pooled_rows(rule, counter, tally)]


def _judged_slices(
    rule: Rule, counter: RequirementCounter, tally: Tally, doubts: list[list[str]]
) -> list[SliceResult]:
    judgement = rule.judge(tally)
    held = judgement.passed & np.array(list(map(bool, doubts)), dtype=bool)
    columns: Columns = {
        **rule.measured(tally, judgement),
        **rule.details(counter, tally, judgement),
        "slice": counter.grid.slices(),
        "verdict": [
            Verdict.INCONCLUSIVE if h else v for h, v in zip(held.tolist(), judgement.verdicts, strict=True)
        ],
        "guarantee": ["none" if "cluster-size" in ids else judgement.guarantee for ids in doubts],
        "doubts": [ids or None for ids in doubts],
        "reason": _reasons(tally, judgement, held),
        "undeclared": [each or None for each in counter.grid.undeclared().tolist()],
    }
    if Verdict.INCONCLUSIVE in judgement.verdicts:
        from acceptance.planning.settle import settle

        columns["settle"] = settle(rule, tally, judgement)
    return [SliceResult(**row) for row in as_rows(columns)]


def _reasons(tally: Tally, judgement: Judgement, held: Mask) -> list[str | None]:
    reasons = np.full(judgement.tested.shape, None)
    reasons[~judgement.tested] = "untested"
    if isinstance(tally, Strata):
        reasons[~judgement.tested & (tally.size > 0)] = "empty stratum"
    reasons[judgement.too_little] = "at_least"
    reasons[held] = "doubt"
    return list(reasons)


def limit_of(rule: Rule) -> Limit:
    criterion, per = rule.criterion, rule.criterion.per
    return Limit(
        metric=criterion.metric,
        operator=criterion.operator,
        value=criterion.limit,
        kind=rule.stored_as,
        per=per.amount if per else None,
        unit=per.unit if per else None,
        against_baseline=criterion.baseline,
    )
