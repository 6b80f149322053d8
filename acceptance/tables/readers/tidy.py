"""A tidy temporary copy of a table that the engine's strict reader cannot take as it is."""

import csv
import tempfile
from collections.abc import Iterable, Sequence
from itertools import islice

from acceptance.errors import InputError
from acceptance.tables.notation import Survey
from acceptance.tables.parts import Field, Layout, Piece, Wanted

Row = Sequence[object]  # the line that it came from, then the wanted cells


def copy(
    name: str, keys: Sequence[str], rows: Iterable[Row], wanted: Wanted, decimals: Sequence[str | None]
) -> Piece:
    """Write the rows out. A column with no decimal mark in `decimals` gets the one that its cells show."""
    surveys = [Survey() for _ in keys]
    stream = iter(rows)
    try:
        with tempfile.NamedTemporaryFile(
            "w",
            encoding="utf-8",
            errors="replace",
            newline="",
            suffix=".csv",
            dir=wanted.scratch,
            delete=False,
        ) as file:
            writer = csv.writer(file)
            while batch := list(islice(stream, 20_000)):
                writer.writerows(batch)
                for survey, cells in zip(surveys, list(zip(*batch, strict=True))[1:], strict=True):
                    survey.add(cells)
    except OSError as error:
        raise InputError(
            f"{name}: cannot write a temporary copy: {error.strerror}. Free some space, or set TMPDIR."
        ) from None
    fields = tuple(
        (key, wanted.field(f"c{n}", decimal or survey.decimal, survey.dates))
        for n, (key, survey, decimal) in enumerate(zip(keys, surveys, decimals, strict=True), 1)
    )
    return piece(name, file.name, fields)


def piece(name: str, location: str, fields: tuple[tuple[str, Field], ...]) -> Piece:
    """A copy without a header, whose first column holds each row's line."""
    header = ("", *(key for key, _ in fields))
    return Piece(name, location, Layout("delimited", header, fields, checked=True, line="CAST(c0 AS BIGINT)"))
