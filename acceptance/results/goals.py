"""Rolls the verdicts of requirements up by the goals that they trace to."""

from collections.abc import Sequence

from acceptance.results.definitions import GoalResult
from acceptance.results.records import RequirementResult, blocking_verdict
from acceptance.verdict import Verdict, worst


def goal_result(
    goal_id: str, title: str, traced_by: Sequence[str], checked: Sequence[RequirementResult]
) -> GoalResult:
    """`traced_by` has the ids of the requirements that trace to the goal, whether checked or not."""
    results = [requirement for requirement in checked if requirement.id in traced_by]
    unchecked = [Verdict.INCONCLUSIVE] * (len(traced_by) - len(results))
    verdict = worst([*(requirement.verdict for requirement in results), *unchecked])
    excused = not unchecked and blocking_verdict(results) is Verdict.PASS
    return GoalResult(
        id=goal_id,
        title=title,
        verdict=verdict,
        requirements=list(traced_by),
        waived=excused and verdict is not Verdict.PASS,
    )
