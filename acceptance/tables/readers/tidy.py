"""Temporary copies of tables that the engine's strict reader cannot take as they are."""

import csv
import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO

from acceptance.errors import InputError
from acceptance.tables.files import File
from acceptance.tables.notation import Survey
from acceptance.tables.parts import Field, Layout, Piece, Wanted

Row = Sequence[object]  # the line that it came from, then the wanted cells


def copy(
    name: str, keys: Sequence[str], rows: Iterable[Row], wanted: Wanted, decimals: Sequence[str | None]
) -> Piece:
    """Write the rows out. A column with no decimal mark in `decimals` gets the one that its cells show."""
    surveys = [Survey(knows_decimal=bool(decimal)) for decimal in decimals]
    stream, path = iter(rows), wanted.scratch / f"{os.urandom(8).hex()}.csv"
    with _written(path, name) as file:
        writer = csv.writer(file)
        while batch := list(islice(stream, 20_000)):
            writer.writerows(batch)
            for survey, cells in zip(surveys, list(zip(*batch, strict=True))[1:], strict=True):
                survey.add(cells)
    fields = tuple(
        (key, wanted.field(f"c{n}", decimal or survey.decimal, survey.dates))
        for n, (key, survey, decimal) in enumerate(zip(keys, surveys, decimals, strict=True), 1)
    )
    return piece(name, str(path), fields)


def in_utf8(file: File, wanted: Wanted) -> File:
    """The file itself or, if it has another encoding, a copy with the same lines. A run makes that once."""
    encoding = wanted.read.encoding
    if encoding in ("utf-8", "utf-8-sig"):
        return file
    path = kept_for(file, wanted.scratch, f"{encoding}.csv")
    if not path.exists():
        with file.text(encoding) as text, _written(path, str(file.path)) as written:
            shutil.copyfileobj(text, written)
    return File(path)


def kept_for(file: File, scratch: Path, suffix: str) -> Path:
    """Where a run keeps what it has made of a file."""
    return scratch / f"{hashlib.sha256(os.fsencode(file.path)).hexdigest()}.{suffix}"


@contextmanager
def _written(path: Path, name: str) -> Iterator[IO[str]]:
    """The file appears only once it is whole."""
    draft = path.with_suffix(".draft")
    try:
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
            yield file
        draft.rename(path)
    except OSError as error:
        raise InputError(
            f"{name}: cannot write a temporary copy: {error.strerror}. Free some space, or set TMPDIR."
        ) from None


def piece(name: str, location: str, fields: tuple[tuple[str, Field], ...]) -> Piece:
    """A copy without a header, whose first column holds each row's line."""
    header = ("", *(key for key, _ in fields))
    return Piece(name, location, Layout("delimited", header, fields, checked=True, line="CAST(c0 AS BIGINT)"))
