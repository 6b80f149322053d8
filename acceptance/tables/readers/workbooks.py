"""Excel workbooks. openpyxl keeps a cell such as #DIV/0! apart from an empty one."""

import pickle
import re
import warnings
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from acceptance.doubts import Doubt
from acceptance.errors import InputError
from acceptance.tables.cells import SPREADSHEET_ERRORS
from acceptance.tables.files import File
from acceptance.tables.notation import Survey
from acceptance.tables.parts import Piece, Wanted
from acceptance.tables.readers import headers, tidy
from acceptance.words import counted, fold, listing, suggestion

Sheet = list[tuple[Any, ...]]
_UNCALCULATED = "#FORMULA!"
_SAMPLE = 400  # rows below the header


def with_care(file: File, wanted: Wanted) -> list[Piece]:
    sheets = sheets_of(file, wanted.scratch)
    if wanted.read.sheet:
        stated = _stated_sheets(file, sheets, wanted.read.sheet)
        return [_copy(f"{file.path}[{title}]", sheets[title], wanted) for title in stated]
    title = _sheet_with_the_columns(file, sheets, wanted)
    piece = _copy(f"{file.path}[{title}]", sheets[title], wanted)
    return [replace(piece, doubts=(*piece.doubts, *_unread_sheets(file, sheets, title, wanted)))]


def _stated_sheets(file: File, sheets: dict[str, Sheet], stated: Sequence[str]) -> list[str]:
    titles = {fold(title): title for title in sheets}
    for title in stated:
        if fold(title) not in titles:
            raise InputError(f"{file.path}: no sheet '{title}'. {suggestion(title, sheets)}")
    return list(dict.fromkeys(titles[fold(title)] for title in stated))


def _sheet_with_the_columns(file: File, sheets: dict[str, Sheet], wanted: Wanted) -> str:
    """The one sheet that has all required columns or, if none does, the one that has the most."""
    tops = {title: header_of(rows, wanted)[1] for title, rows in sheets.items()}
    held = {title: wanted.holds(header) if header else -1 for title, header in tops.items()}
    complete = [title for title in sheets if held[title] == len(wanted.required)]
    if len(complete) > 1:
        raise InputError(
            f"{file.path}: the sheets {listing(complete)} each have the columns. Say which to "
            f"read, as in  read: {{sheet: [{', '.join(complete)}]}}"
        )
    return max(held, key=held.__getitem__)


def _unread_sheets(file: File, sheets: dict[str, Sheet], read: str, wanted: Wanted) -> list[Doubt]:
    top, header = header_of(sheets[read], wanted)
    likeness = headers.likeness(header, [_texts(row) for row in sheets[read][top + 1 :][:_SAMPLE]], wanted)
    return [
        Doubt(
            "missing-results",
            f"{file.path}: the sheet '{title}' seems to have {counted(len(results), 'row')} of results, "
            f"and was not read. Give it the headings of '{read}' and name both under  read: {{sheet: ...}}  "
            f"or, if it holds no results, add  read: {{sheet: {read}}}",
        )
        for title, rows in sheets.items()
        if title != read and (results := likeness.results_among([*map(_texts, rows)], touches_header=False))
    ]


def sheets_of(file: File, scratch: Path) -> dict[str, Sheet]:
    """Parsing is slow, so a run does it once, and keeps the sheets in its own temporary folder."""
    kept = tidy.kept_for(file, scratch, "sheets")
    if kept.exists():
        return cast(dict[str, Sheet], pickle.loads(kept.read_bytes()))
    sheets = _parsed(file)
    try:
        kept.write_bytes(pickle.dumps(sheets))
    except OSError:  # without room for them, they are parsed again
        kept.unlink(missing_ok=True)
    return sheets


def _parsed(file: File) -> dict[str, Sheet]:
    if file.path.suffix.lower() not in (".xlsx", ".xlsm"):
        raise InputError(
            f"{file.path}: only .xlsx and .xlsm workbooks can be read. Save it as .xlsx or as CSV."
        )
    with file.open() as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            sheets = _load(stream, values=True)
            is_stale = _awaits_calculation(stream)
            has_gaps = any(None in row for rows in sheets.values() for row in rows)
            if (is_stale or has_gaps) and _may_have_formulas(stream):
                formulas = _load(stream, values=False)
                sheets = {title: _marked(rows, formulas[title], is_stale) for title, rows in sheets.items()}
        except Exception:  # openpyxl raises whatever its zip and XML parsers do
            sheets = {}
    if not sheets:
        raise InputError(
            f"{file.path}: this workbook is damaged or has a password. Save it again without one."
        )
    return sheets


def _load(stream: Any, *, values: bool) -> dict[str, list[tuple[Any, ...]]]:
    import openpyxl

    book = openpyxl.load_workbook(stream, read_only=True, data_only=values)
    sheets = {}
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # a wrong size in the file would cut rows off
        sheets[sheet.title] = [
            tuple(_value(cell) if values else cell.data_type == "f" for cell in row)
            for row in sheet.iter_rows()
        ]
    return sheets


def _value(cell: Any) -> Any:
    """A cell of the error type is an error in any language, and whatever Excel adds to its kinds."""
    if cell.data_type == "e" and fold(str(cell.value)) not in SPREADSHEET_ERRORS:
        return "#VALUE!"
    return "" if cell.value is None and cell.data_type == "str" else cell.value


def _awaits_calculation(stream: Any) -> bool:
    """A library that writes formulas stores placeholders, and asks Excel to calculate them on opening.

    openpyxl reports that wish for every workbook, so it is looked up in the file.
    """
    with zipfile.ZipFile(stream) as archive:
        books = (archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml"))
        wish = rb"""calcPr\b[^>]*\b(fullCalcOnLoad=["'](1|true)|calcCompleted=["'](0|false))"""
        return any(re.search(wish, book) for book in books)


def _may_have_formulas(stream: Any) -> bool:
    """A search for their tag spares most workbooks a second parse. XML in UTF-16 is not searched."""
    with zipfile.ZipFile(stream) as archive:
        parts = (archive.read(name) for name in archive.namelist())
        return any(re.search(rb"[<:]f[\s/>]", part) or b"\0" in part[:4] for part in parts)


def _marked(rows: Sheet, are_formulas: Sheet, is_stale: bool) -> Sheet:
    """A formula that was saved without its true value is neither an empty cell nor a 0."""
    return [
        tuple(
            _UNCALCULATED if is_formula and (is_stale or value is None) else value
            for value, is_formula in zip(row, marks, strict=False)
        )
        for row, marks in zip(rows, are_formulas, strict=True)
    ]


def _texts(row: tuple[Any, ...]) -> list[str]:
    return [_text(value, ".") for value in row]


def _text(value: Any, decimal: str | None) -> str:
    if isinstance(value, float):
        return repr(value).replace(".", decimal or ".")
    return "" if value is None else str(value).replace("_x000D_", "\r")


def header_of(rows: Sheet, wanted: Wanted) -> tuple[int, list[str]]:
    """The position and the cells of a sheet's header; −1 and none if it has no header."""
    lines = ((n, _texts(rows[n])) for n in headers.searched_lines(wanted.read) if n < len(rows))
    top, cells = headers.find_header(lines, wanted) or (-1, ())
    return top, list(cells)


def _copy(name: str, rows: Sheet, wanted: Wanted) -> Piece:
    top, header = header_of(rows, wanted)
    if not header:
        raise InputError(
            f"{name}: there is no header in this sheet. Check 'sheet' and 'header_row' under 'read'."
        )
    positions = wanted.positions(header, name)
    body, gaps = _body(rows, top, wanted)
    titles, sample = [_texts(row) for row in rows[:top]], [_texts(row) for _, row in body[:_SAMPLE]]
    doubts = (
        *headers.rows_above(name, titles, header, sample, wanted),
        *headers.gaps_between_rows(name, gaps),
    )
    decimals = [wanted.read.decimal or _decimal([row[n] for _, row in body]) for n in positions.values()]
    columns = list(zip(positions.values(), decimals, strict=True))
    copied = ([line, *(_text(row[n], mark) for n, mark in columns)] for line, row in body)
    piece = tidy.copy(name, list(positions), copied, wanted, decimals)
    fields = tuple(
        (key, replace(f, decimal=mark)) for (key, f), mark in zip(piece.layout.fields, decimals, strict=True)
    )
    return replace(piece, layout=replace(piece.layout, fields=fields), doubts=doubts)


def _body(rows: Sheet, top: int, wanted: Wanted) -> tuple[list[tuple[int, tuple[Any, ...]]], list[int]]:
    """Each row with its line, and the gaps in a table of one column, unless `fill` makes rows of them."""
    header = _texts(rows[top])
    width, is_single = len(header), headers.named_width(header) == 1
    body = [(line, (*row, *[None] * (width - len(row)))) for line, row in enumerate(rows[top + 1 :], top + 2)]
    filled = [(line, row) for line, row in body if any(_text(value, ".").strip() for value in row)]
    if is_single:
        spanned = body[: filled[-1][0] - top - 1] if filled else []
        gaps = sorted(dict(spanned).keys() - dict(filled).keys())
        return (spanned, []) if wanted.filled else (filled, gaps)
    names = [fold(cell) for cell in header]
    order, in_order = list(range(width)), sorted(names)
    body_rows = []
    for line, row in filled:
        again = [fold(cell) for cell in _texts(row[:width])] if fold(_text(row[0], ".")) in names else []
        if sorted(again) == in_order:  # tables pasted one below the other
            order = [again.index(name) for name in names]
        else:
            body_rows.append((line, tuple(row[n] for n in order)))
    return body_rows, []


def _decimal(values: list[Any]) -> str | None:
    """Only numbers that are stored as text have a decimal mark to find."""
    survey = Survey()
    survey.add(value for value in values if isinstance(value, str))
    return survey.decimal if survey.decimals or survey.either else "."
