"""The goals of a requirement file, and the requirements that trace to them."""

from collections.abc import Mapping, Sequence

from acceptance.results.definitions import GoalResult
from acceptance.results.goals import goal_result, tracing_to
from acceptance.results.records import RequirementResult
from acceptance.spec.document import Document
from acceptance.spec.loaded import Spec
from acceptance.spec.resolution import ResolvedRequirement
from acceptance.words import fold, shorten, suggestion


def check_traces(
    goals: Mapping[str, str], requirements: Sequence[ResolvedRequirement], document: Document
) -> None:
    """Once a file declares goals, a trace to anything else is a slip."""
    declared = set(map(fold, goals))
    if len(declared) < len(goals):
        document.report(("goals",), "a goal is under 'goals' twice. Letter case does not count.")
    for requirement in requirements if goals else ():
        for trace in (trace for trace in requirement.stated.traces if fold(trace) not in declared):
            document.report(
                (*requirement.where, "traces"),
                f"{requirement.id}: traces: '{shorten(trace)}' is not under 'goals'. "
                f"{suggestion(trace, goals)}",
            )


def goal_results(spec: Spec, checked: Sequence[RequirementResult]) -> list[GoalResult]:
    return [
        goal_result(goal_id, title, tracing_to(goal_id, spec.file), checked)
        for goal_id, title in spec.file.goals.items()
    ]
