"""CSV and its kin."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import NamedTuple

from acceptance.doubts import Doubt
from acceptance.errors import InputError
from acceptance.tables.files import File
from acceptance.tables.notation import Survey
from acceptance.tables.parts import Layout, Piece, Wanted, commonest
from acceptance.tables.readers import foreign, headers, tidy
from acceptance.tables.readers.lookalikes import Likeness
from acceptance.words import counted, fold

_DELIMITERS = ",;\t|"
_SAMPLE = 400  # lines below the header
_LONGEST_CELL = 1_000_000
_END = "end of the file"  # read as a last line, which only a quote that is still open takes in
csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))


class Head(NamedTuple):
    """The top of a file."""

    header: list[str]
    delimiter: str
    skip: int  # lines up to and including the header
    rows: list[list[str]]
    positions: dict[str, int]
    doubts: list[Doubt]
    is_spaced: bool  # whether a space follows each separator
    pads_quotes: bool  # whether a quoted cell follows several spaces, which the engine does not pass over


@dataclass
class _NoRows:
    """The lines below the header that did not become rows."""

    headers: list[int] = field(default_factory=list)
    gaps: list[int] = field(default_factory=list)  # in a table of one column
    in_quotes: list[int] = field(default_factory=list)  # that look like rows


def _records(lines: list[str], delimiter: str) -> Iterator[tuple[list[str], int]]:
    """Each record, with the number of lines read so far."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        yield from ((cells, reader.line_num) for cells in reader)
    except csv.Error:
        return


def head(file: File, wanted: Wanted) -> Head:
    """The header is the first line that names every required column, with the separator that makes it so."""
    name, read = str(file.path), wanted.read
    foreign.refuse(file)
    with file.text(read.encoding) as stream:
        every_line = iter(lambda: stream.readline(2 * _LONGEST_CELL), "")
        lines = list(islice(every_line, (read.header_row or 1) + _SAMPLE))
    if any("\0" in line for line in lines[:3]):
        raise InputError(
            f"{name}: this is not a text table in UTF-8. For UTF-16, add  read: {{encoding: utf-16}}"
        )
    best = headers.find_header(_splittings(lines, wanted), wanted)
    if best is None:
        raise headers.no_header(name, wanted)
    delimiter, start, skip = best[0]
    header = list(best[1])
    positions = wanted.positions(header, name)
    rows = [cells for cells, _ in _records(lines[skip:], delimiter)]
    titles = [next(_records([line], delimiter), ([], 0))[0] for line in lines[:start]]
    doubts = headers.rows_above(name, titles, header, rows, wanted)
    is_spaced = 0 < lines[start].count(delimiter) == lines[start].count(f"{delimiter} ")
    pads_quotes = bool(re.search(f'{re.escape(delimiter)}  +"', "".join(lines)))
    return Head(header, delimiter, skip, rows, positions, doubts, is_spaced, pads_quotes)


def _splittings(lines: list[str], wanted: Wanted) -> Iterator[tuple[tuple[str, int, int], list[str]]]:
    """Each possible header under each possible separator, with that separator and its span of lines."""
    stated = wanted.read.delimiter or ("" if wanted.required else _evenest_delimiter(lines))
    end = 0
    for start in (n for n in headers.searched_lines(wanted.read) if n < len(lines)):
        if start < end and not wanted.required:  # it goes on with a quoted cell of the line before
            continue
        for delimiter in stated or sorted(_DELIMITERS, key=lines[start].count, reverse=True):
            cells, length = next(_records(lines[start : start + 20], delimiter), ([], 0))
            end = start + length
            yield (delimiter, start, end), cells


def _evenest_delimiter(lines: list[str]) -> str:
    """The separator that gives most lines one width. Commas count less, since they also stand in prose."""

    def evenness(delimiter: str) -> float:
        widths = Counter(
            len(cells) for line in lines for cells, _ in _records([line], delimiter) if cells[1:]
        )
        return max(widths.values(), default=0) * (0.8 if delimiter == "," else 1)

    return max("\t;|,", key=evenness)


def _decimal(top: Head, wanted: Wanted) -> str | None:
    return wanted.read.decimal or ("." if top.delimiter == "," else None)


def in_place(file: File, wanted: Wanted) -> list[Piece]:
    """The file as it is, on the assumption that its rows are as tidy as the first ones."""
    top = head(file, wanted)
    if top.pads_quotes:
        return with_care(file, wanted)
    fields, decimal = [], _decimal(top, wanted)
    for key, n in top.positions.items():
        cells = {row[n] for row in top.rows if n < len(row)}
        survey = Survey(knows_decimal=bool(decimal))
        survey.add(cells)
        column = wanted.field(
            f"ltrim(c{n})" if top.is_spaced else f"c{n}", decimal or survey.decimal, survey.dates
        )
        fields.append((key, replace(column, common=commonest(cells))))
    text = tidy.in_utf8(file, wanted)
    layout = Layout("delimited", tuple(top.header), tuple(fields), top.delimiter, top.skip, text.zipped)
    return [Piece(str(file.path), str(text.path), layout, doubts=tuple(top.doubts))]


def with_care(file: File, wanted: Wanted) -> list[Piece]:
    """A tidy copy, or an error that names the line that is wrong."""
    top, name = head(file, wanted), str(file.path)
    skipped = _NoRows()
    rows = _rows(file, wanted, top, skipped)
    piece = tidy.copy(name, list(top.positions), rows, wanted, [_decimal(top, wanted)] * len(top.positions))
    doubts = (
        *top.doubts,
        *headers.gaps_between_rows(name, skipped.gaps),
        *_swallowed(name, skipped.in_quotes, wanted),
    )
    return [replace(piece, notes=headers.repetitions(file.path, len(skipped.headers)), doubts=doubts)]


def _swallowed(name: str, lines: list[int], wanted: Wanted) -> list[Doubt]:
    """Even a FAIL would rest on the wrong rows, so this is an error until the data set accepts the doubt."""
    if not lines:
        return []
    message = (
        f'{name}:{min(lines)}: a quote (") on this line takes what looks like '
        f"{counted(len(lines), 'row')} of results into one cell. If it is a stray quote, remove it, or put "
        'the cell in quotes and double it ("").'
    )
    if not wanted.may_miss_rows:
        raise InputError(
            f"{message}\n"
            "  If those lines are its own text, add  accept: {missing-results: REASON}  to the data set."
        )
    return [Doubt("missing-results", message)]


def _rows(file: File, wanted: Wanted, top: Head, skipped: _NoRows) -> Iterator[tidy.Row]:
    name, positions = str(file.path), list(top.positions.values())
    width, named = len(top.header), headers.named_width(top.header)
    names = sorted(filter(None, map(fold, top.header)))
    starts = {*names, *("\ufeff" + cell for cell in names), "", "\ufeff"} if len(names) > 1 else set()
    for line, cells in _whole_records(file, wanted, top, skipped):
        if fold(cells[0]) in starts or not cells[0].strip():
            if headers.is_empty(cells) and (named > 1 or cells != [""]):
                continue
            again = [cell.lstrip("\ufeff").strip('"') for cell in cells]
            if starts and sorted(filter(None, map(fold, again))) == names:
                positions = list(wanted.positions(again, name).values())  # files joined end to end
                skipped.headers.append(line)
                continue
        if len(cells) != width and (len(cells) < named or not headers.is_empty(cells[width:])):
            raise _ragged(name, line, len(cells), named, top.delimiter)
        yield [line, *(cells[n] for n in positions)]


def _whole_records(
    file: File, wanted: Wanted, top: Head, skipped: _NoRows
) -> Iterator[tuple[int, list[str]]]:
    """Each record below the header, with its first line."""
    gaps: list[int] = []
    line, is_single = top.skip + 1, headers.named_width(top.header) == 1
    likeness = headers.likeness(top.header, top.rows, wanted)
    with file.text(wanted.read.encoding) as stream:
        held: list[str] = []  # the lines of the current record
        *_, before = islice(stream, top.skip)
        lines = _noted_in(held, chain(stream, [_END]))
        try:
            for cells in csv.reader(lines, delimiter=top.delimiter, skipinitialspace=True):
                if held[-1] is _END:
                    if len(held) == 1:
                        return
                    raise csv.Error
                if len(held) > 1:
                    skipped.in_quotes += [line] * _rows_within(cells, top, likeness)
                if cells and gaps:
                    if wanted.filled:
                        yield from ((gap, [""]) for gap in gaps)
                    else:
                        skipped.gaps += gaps
                    gaps.clear()
                if cells:
                    yield line, cells
                elif is_single and (before[-1:], held[0]) != ("\r", "\r\n"):  # which is one line's end
                    gaps.append(line)
                line, before = line + len(held), held[-1]
                held.clear()
        except csv.Error:
            if len(held) == 1:
                raise InputError(
                    f"{file.path}:{line}: a cell may hold {_LONGEST_CELL:,} characters at most."
                ) from None
            raise InputError(
                f'{file.path}:{line}: a stray quote (") on this line is never closed, and takes the rows '
                'below it into one cell. Remove the quote, or put the cell in quotes and double it ("").'
            ) from None


def _noted_in(held: list[str], lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        held.append(line)
        yield line


def _rows_within(cells: list[str], top: Head, likeness: Likeness) -> int:
    """How many rows a record would gain if the quotes around its cells of several lines were stray."""
    width, gained = headers.named_width(top.header), 0
    for at, cell in enumerate(cells):
        if "\n" not in cell and "\r" not in cell:
            continue
        first, *middle, last = (text.split(top.delimiter) for text in re.split(r"\r\n?|\n", cell))
        ends = [dict(enumerate(first, at))] if 0 <= at + len(first) - width <= 1 else []
        if len(last) > at:
            ends.append(dict(enumerate(last)))
        whole = [dict(enumerate(parts)) for parts in middle if 0 <= len(parts) - width <= 1]
        # The column that the quotes are in holds free text, which says nothing either way.
        fits = [
            likeness.is_row({n: c for n, c in row.items() if n != at or width == 1})
            for row in (*whole, *ends)
        ]
        gained += sum(fits[: len(whole)]) + (len(ends) == 2 and any(fits[len(whole) :]))
    return gained


def _ragged(name: str, line: int, cells: int, expected: int, delimiter: str) -> InputError:
    if cells < expected:
        cause = "Was the file cut short, or is this line a note? Complete the line, or remove it."
    elif expected == 1 and delimiter == ",":
        cause = "If the comma is a decimal mark, add  read: {delimiter: semicolon, decimal: comma}"
    else:
        cause = "A cell that holds the separator must be in quotes."
    return InputError(
        f"{name}:{line}: this line has {counted(cells, 'cell')}, but the header has {expected}. {cause}"
    )
