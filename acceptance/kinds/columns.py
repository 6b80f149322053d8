"""A slice's figures in a result, built a column at a time because there may be very many slices."""

import math
from collections.abc import Sequence
from typing import Any

from acceptance.stats.bounds import Floats

Columns = dict[str, Sequence[Any]]  # for each field, its value in each slice


def as_rows(columns: Columns) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def as_numbers(values: Floats) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values.tolist()]


def as_counts(values: Floats) -> list[int | float]:
    return [int(value) if value.is_integer() else value for value in values.tolist()]
