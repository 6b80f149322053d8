"""A file's lines as text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from acceptance.errors import InputError
from acceptance.tables.files import File


@contextmanager
def lines_of(file: File, encoding: str) -> Iterator[IO[str]]:
    """Lines keep their ends, of whichever kind."""
    with file.open() as stream:
        try:
            yield io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding, newline="")
        except UnicodeError:
            raise InputError(
                f"{file.path}: this is not text in {encoding.upper()}. Save it as UTF-8, or name its "
                "encoding, as in  read: {encoding: cp1252}  or  read: {encoding: utf-16}"
            ) from None
