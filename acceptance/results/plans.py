"""What a check keeps of the plan that it was held against."""

from pydantic import JsonValue

from acceptance.results.fields import Record


class PlannedSlice(Record):
    slice: dict[str, str]
    planned: float | None
    """Its size; null if the plan gave it none."""
    waived: bool = False


class PlannedRequirement(Record):
    """A requirement with several limits has an entry for each."""

    id: str
    unit: str
    definition: dict[str, JsonValue]
    """Each key of the requirement and of its data sets that bears on the verdict, as it was planned."""
    slices: list[PlannedSlice]


class StoredPlan(Record):
    """The part of `acceptance plan FILE --json` that `check --plan` reads."""

    requirements: list[PlannedRequirement]


class Progress(Record):
    """A slice's size beside the one that was planned for it."""

    tested: float
    planned: float
    """For a sequential test, the longest that it was planned to take."""
    unit: str
    """`trials`, `clusters` or the criterion's unit of exposure."""
