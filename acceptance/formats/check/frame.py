"""A result as a DataFrame, one row a slice."""

from typing import TYPE_CHECKING, Any

from acceptance.results.records import RequirementResult, Result, SliceResult

if TYPE_CHECKING:
    import pandas as pd

_FIRST = ("requirement", "criterion")
_ALWAYS = (
    "verdict",
    "waived",
    "events",
    "trials",
    "exposure",
    "clusters",
    "estimate",
    "lower",
    "upper",
    "method",
)
_NUMBERS = ("trials", "exposure", "clusters", "estimate", "lower", "upper", "limit", "confidence")


def result_frame(result: Result) -> "pd.DataFrame":
    """Each condition is a column; one whose name is taken gets `slice.` before it."""
    import pandas as pd

    pairs = [(requirement, found) for requirement in result.requirements for found in requirement.slices]
    rows = pd.json_normalize([_row(requirement, found) for requirement, found in pairs])
    rows = rows.reindex(columns=list(dict.fromkeys([*_FIRST, *_ALWAYS, *_NUMBERS, *rows.columns])))
    conditions = pd.DataFrame([found.slice for _, found in pairs], index=rows.index)
    conditions.columns = [f"slice.{name}" if name in rows else name for name in conditions]
    rows = rows.assign(**{name: pd.to_numeric(rows[name]) for name in _NUMBERS})
    return pd.concat([rows.iloc[:, : len(_FIRST)], conditions, rows.iloc[:, len(_FIRST) :]], axis="columns")


def _row(requirement: RequirementResult, found: SliceResult) -> dict[str, Any]:
    return {
        "requirement": requirement.id,
        "criterion": requirement.criterion,
        "limit": requirement.limit.value,
        "confidence": requirement.confidence,
        "sides": requirement.sides,
        **found.model_dump(mode="json", exclude={"slice"}),
    }
