"""Tells a table's header and its rows from the lines around them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from acceptance.doubts import Doubt
from acceptance.errors import InputError
from acceptance.spec.reading import Read
from acceptance.tables.parts import Wanted, heading
from acceptance.tables.readers.lookalikes import Likeness
from acceptance.words import counted

SEARCHED = 200  # lines, in which to find the header
_NUMBER_OR_DATE = re.compile(r"[-+]?[0-9][0-9.,:/ -]*(e[-+]?[0-9]+)?%?")

Cells = Sequence[str]
_Place = TypeVar("_Place")


def is_empty(cells: Cells) -> bool:
    return not "".join(cells).strip()


def named_width(header: Cells) -> int:
    """The number of columns, less the unnamed ones at the end."""
    return max((n + 1 for n, cell in enumerate(header) if cell.strip()), default=0)


def likeness(header: Cells, rows: Sequence[Cells], wanted: Wanted) -> Likeness:
    needed = {heading(column.key) for column in wanted.required}
    return Likeness(header, rows, [n for n, name in enumerate(header) if heading(name) in needed])


def rows_above(
    name: str, titles: Sequence[Cells], header: Cells, rows: Sequence[Cells], wanted: Wanted
) -> list[Doubt]:
    """Lines above the header that read as results, as after sorting a file or changing its columns."""
    if wanted.read.header_row or not titles:
        return []
    results = likeness(header, rows, wanted).results_among(titles, touches_header=True)
    message = (
        f"{name}:{min(results, default=0) + 1}: what looks like {counted(len(results), 'row')} of results "
        "is above the header, and was not read. Move it below the header or, if it is a title, add  "
        f"read: {{header_row: {len(titles) + 1}}}"
    )
    return [Doubt("missing-results", message)] if results else []


def gaps_between_rows(name: str, gaps: Sequence[int]) -> list[Doubt]:
    """In a table of one column, an empty line and an empty cell look the same."""
    message = (
        f"{name}:{min(gaps, default=0)}: this table of one column has "
        f"{counted(len(gaps), 'empty line')} between its rows, which may be tests without a result. "
        "Complete them, or say what they mean with 'fill'."
    )
    return [Doubt("unknown-outcome", message)] if gaps else []


def repetitions(path: Path, times: int) -> tuple[str, ...]:
    """The note for a file that was joined from several, end to end."""
    return (f"{path.name} repeats its header {times:,} times. Those lines are not rows.",) if times else ()


def searched_lines(read: Read) -> range:
    """The lines, counted from 0, on which the header may stand."""
    return range(read.header_row - 1, read.header_row) if read.header_row else range(SEARCHED)


def find_header(candidates: Iterable[tuple[_Place, Cells]], wanted: Wanted) -> tuple[_Place, Cells] | None:
    """The first candidate that names every required column or, failing that, the most of them.

    Each candidate is a line's cells, with whatever its reader needs to find that line again.
    """
    if not wanted.required:
        return _likeliest_header(list(candidates), is_stated=bool(wanted.read.header_row))
    best, best_rank = None, (-1, False)
    for place, cells in candidates:
        rank = (wanted.holds(cells), len(cells) > 1)
        if not is_empty(cells) and rank > best_rank:
            best, best_rank = (place, cells), rank
        if best_rank[0] == len(wanted.required):
            break
    return best


def _likeliest_header(lines: list[tuple[_Place, Cells]], *, is_stated: bool) -> tuple[_Place, Cells] | None:
    """Where no column is required yet, as in `init`: the first line that names the most columns.

    A name is no number, does not recur in its column, and has most of the rows' cells below it.
    """
    distinct = {tuple(map(heading, cells)) for _, cells in lines}
    recurring = Counter(pair for cells in distinct for pair in enumerate(cells))
    depths = Counter(n for _, cells in lines for n, cell in enumerate(cells) if cell.strip())
    deep = {n for n, depth in depths.items() if 2 * depth > max(depths.values())}

    def names(line: tuple[_Place, Cells]) -> float:
        cells = [(n, heading(cell)) for n, cell in enumerate(line[1]) if cell.strip()]
        words = [n for n, cell in cells if recurring[n, cell] == 1 and not _NUMBER_OR_DATE.fullmatch(cell)]
        is_index_unnamed = len(cells) > 1 and cells[0][0] == 1
        return sum(1 if n in deep else 0.1 for n in words) + (is_index_unnamed and bool(words))

    best = max(lines, key=names, default=None)
    return best if best and not is_empty(best[1]) and (is_stated or names(best)) else None


def no_header(name: str, wanted: Wanted) -> InputError:
    if wanted.required:
        detail = " on that line" if wanted.read.header_row else ": the file is empty"
        return InputError(f"{name}: there is no header{detail}.")
    return InputError(
        f"{name}: no line reads as the names of columns. Add a header, or say where it is with  "
        "read: {header_row: 3}"
    )
