"""Tells a table's header and its rows from the lines around them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from acceptance.errors import InputError
from acceptance.spec.data_sets import Read
from acceptance.tables.parts import Wanted
from acceptance.words import fold, truth_in

SEARCHED = 200  # lines, in which to find the header
_NUMBER = re.compile(r"[-+]?([0-9.,]+(e[-+]?[0-9]+)?|inf(inity)?|nan)")
_NUMBER_OR_DATE = re.compile(r"[-+]?[0-9][0-9.,:/ -]*(e[-+]?[0-9]+)?%?", re.IGNORECASE)
_VALUE = " value"

Cells = Sequence[str]
_Place = TypeVar("_Place")


def is_empty(cells: Cells) -> bool:
    return not "".join(cells).strip()


def named_width(header: Cells) -> int:
    """The number of columns, less the unnamed ones at the end."""
    return max((n + 1 for n, cell in enumerate(header) if cell.strip()), default=0)


def check_titles(
    name: str, titles: Sequence[Cells], rows: Sequence[Cells], wanted: Sequence[int], line: int
) -> None:
    """Refuse to skip lines above the header that read as results, as after sorting a file with its header."""
    if not titles or not wanted:
        return
    below = [{_kind(row[n]) for row in rows if n < len(row)} for n in wanted]
    above = Counter((n, _kind(title[n])) for title in titles for n in wanted if n < len(title))
    width = min((len(row) for row in rows if not is_empty(row)), default=0)
    for number, title in enumerate(titles, 1):
        kinds = [_kind(title[n]) if n < len(title) else "" for n in wanted]
        fits = (
            not kind or kind in known or (kind != _VALUE and known - {_VALUE, ""} and above[n, kind] > 1)
            for n, kind, known in zip(wanted, kinds, below, strict=True)
        )
        if len(title) >= width and any(kinds) and all(fits):
            raise InputError(
                f"{name}:{number}: this line reads as a row of results, but the header is below it. Move the "
                f"header to the top or, if the line is a title, add  read: {{header_row: {line}}}"
            )


def _kind(cell: str) -> str:
    """Numbers and truth values are all of one kind, and each other word is its own."""
    word = fold(cell)
    return _VALUE if _NUMBER.fullmatch(word) or truth_in(word) is not None else word


def searched_lines(read: Read) -> range:
    """The lines, counted from 0, on which the header may stand."""
    return range(read.header_row - 1, read.header_row) if read.header_row else range(SEARCHED)


def find_header(candidates: Iterable[tuple[_Place, Cells]], wanted: Wanted) -> tuple[_Place, Cells] | None:
    """The first candidate that names every required column or, failing that, the most of them.

    Where no column is required yet, as in `init`, it is the first of the fullest lines of words. Each
    candidate is a line's cells, with whatever its reader needs to find that line again.
    """
    best, best_rank = None, (-1, False)
    for place, cells in candidates:
        rank = (wanted.holds(cells), len(cells) > 1) if wanted.required else (_fullness(cells), False)
        if not is_empty(cells) and rank > best_rank:
            best, best_rank = (place, cells), rank
        if wanted.required and best_rank[0] == len(wanted.required):
            break
    return best if wanted.required or wanted.read.header_row or best_rank[0] > 0 else None


def _fullness(cells: Cells) -> int:
    """How many columns a line would name. A title fills few cells, and a line of numbers names none."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    if 2 * sum(bool(_NUMBER_OR_DATE.fullmatch(cell)) for cell in filled) >= len(filled):
        return 0
    return named_width(cells) if 2 * len(filled) >= len(cells) else len(filled)


def no_header(name: str, wanted: Wanted) -> InputError:
    if wanted.required:
        return InputError(
            f"{name}: there is no "
            f"header{' on that line' if wanted.read.header_row else ': the file is empty'}."
        )
    return InputError(
        f"{name}: no line reads as the names of columns. Add a header, or say where it is with  "
        "read: {header_row: 3}"
    )
