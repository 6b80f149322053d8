"""A data set's `sample`: which rows of a pool are labelled."""

from collections.abc import Iterable
from typing import Self

from pydantic import model_validator

from acceptance.errors import InputError
from acceptance.spec.expressions.parsing import parse_expression
from acceptance.spec.expressions.tree import Column, columns
from acceptance.spec.fields import Formula, Model, Share, Whole, Word
from acceptance.words import listing

MOST_ONE_IN = 1_000_000


class Sample(Model):
    """Every flagged row is labelled, and each other row with a chance of 1 in `one_in`."""

    flagged: Formula
    """True where a failure is suspected, such as auto_label != detected. It may not read the labels."""
    one_in: Whole
    """One in so many of the other rows is drawn, and then counts so many times."""
    seed: Word
    """Any text, fixed before the draw. With the key, it decides which rows are drawn."""
    catches: Share = 0.5
    """The share of the failures that the flag is expected to catch. It bears on power, never on validity."""
    marks: Share = 0.02
    """The share of the rows that the flag is expected to mark. It bears on power, never on validity."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.one_in > MOST_ONE_IN:
            raise InputError(f"'one_in' may be {MOST_ONE_IN:,} at most. Values from 3 to 10 are usual.")
        return self

    def refuse_reading_labels(self, actual: str | None, predicted: str | None, events: Iterable[str]) -> None:
        """The labels are what `actual` reads and `predicted` does not.

        A metric's `events` does not say which of its columns they are, so a flag may read some but not all.
        """

        def read(text: str | None) -> set[Column]:
            return set(columns(parse_expression(text))) if text else set()

        flag, known = read(self.flagged), read(predicted)
        outcomes = [read(text) - known for text in events]
        labels = (read(actual) - known).union(*(each for each in outcomes if each <= flag))
        if names := sorted(column.name for column in labels & flag):
            raise InputError(
                f"'flagged' reads {listing(names)}, which the outcome is taken from, so the labels would "
                "decide which rows count. Flag by what is known before labelling, such as an automatic "
                "label in a column of its own."
            )
