"""Excel workbooks. openpyxl keeps a cell such as #DIV/0! apart from an empty one."""

import warnings
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from acceptance.errors import InputError
from acceptance.tables.files import File
from acceptance.tables.notation import Survey
from acceptance.tables.parts import Piece, Wanted
from acceptance.tables.readers import headers, tidy
from acceptance.words import fold, listing, suggestion

Sheet = list[tuple[Any, ...]]
_UNCALCULATED = "#FORMULA!"


def with_care(file: File, wanted: Wanted) -> list[Piece]:
    sheets = sheets_of(file)
    if wanted.read.sheet:
        titles = {fold(title): title for title in sheets}
        for title in (title for title in wanted.read.sheet if fold(title) not in titles):
            raise InputError(f"{file.path}: no sheet '{title}'. {suggestion(title, sheets)}")
        chosen = list(dict.fromkeys(titles[fold(title)] for title in wanted.read.sheet))
    else:
        found = {title: header_of(rows, wanted)[1] for title, rows in sheets.items()}
        matches = {title: wanted.holds(header) if header else -1 for title, header in found.items()}
        chosen = [title for title in sheets if matches[title] == len(wanted.required)]
        alike = [title for title, rows in sheets.items() if title in chosen or _nearly_fits(rows, wanted)]
        if chosen and len(alike) > 1:
            raise InputError(
                f"{file.path}: the sheets {listing(alike)} each have the columns, or nearly. Say which to "
                f"read, as in  read: {{sheet: [{', '.join(alike)}]}}"
            )
        chosen = chosen or [max(matches, key=matches.__getitem__)]
    return [_copy(f"{file.path}[{title}]", sheets[title], wanted) for title in chosen]


def _nearly_fits(rows: Sheet, wanted: Wanted) -> bool:
    """Whether a misspelt header is all that keeps the sheet from being read."""
    names = [fold(cell) for cell in header_of(rows, wanted)[1]]
    return all(get_close_matches(column.key, names, cutoff=0.8) for column in wanted.required)


def sheets_of(file: File) -> dict[str, Sheet]:
    if file.path.suffix.lower() not in (".xlsx", ".xlsm"):
        raise InputError(
            f"{file.path}: only .xlsx and .xlsm workbooks can be read. Save it as .xlsx or as CSV."
        )
    with file.open() as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            sheets = _load(stream, values=True)
            if any(None in row for rows in sheets.values() for row in rows):
                formulas = _load(stream, values=False)
                sheets = {title: _marked(rows, formulas[title]) for title, rows in sheets.items()}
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
            tuple("" if cell.value is None and cell.data_type == "str" else cell.value for cell in row)
            for row in sheet.iter_rows()
        ]
    return sheets


def _marked(rows: Sheet, formulas: Sheet) -> Sheet:
    """A formula that was saved without its value is not an empty cell."""
    return [
        tuple(_UNCALCULATED if v is None and f is not None else v for v, f in zip(row, written, strict=False))
        for row, written in zip(rows, formulas, strict=True)
    ]


def _texts(row: tuple[Any, ...], width: int = 0) -> list[str]:
    return [_text(value, ".") for value in row] + [""] * (width - len(row))


def _text(value: Any, decimal: str | None) -> str:
    if isinstance(value, float):
        return repr(value).replace(".", decimal or ".")
    return "" if value is None else str(value)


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
    width, positions = len(header), wanted.positions(header, name)
    body = _body(rows, top, wanted)
    if not wanted.read.header_row:
        sample = [_texts(row) for _, row in body[:400]]
        headers.check_titles(
            name, [_texts(r, width) for r in rows[:top]], sample, [*positions.values()], top + 1
        )
    decimals = [wanted.read.decimal or _decimal([row[n] for _, row in body]) for n in positions.values()]
    columns = list(zip(positions.values(), decimals, strict=True))
    copied = ([line, *(_text(row[n], mark) for n, mark in columns)] for line, row in body)
    piece = tidy.copy(name, list(positions), copied, wanted, decimals)
    fields = tuple(
        (key, replace(f, decimal=mark)) for (key, f), mark in zip(piece.layout.fields, decimals, strict=True)
    )
    return replace(piece, layout=replace(piece.layout, fields=fields))


def _body(rows: Sheet, top: int, wanted: Wanted) -> list[tuple[int, tuple[Any, ...]]]:
    """Each row with its line. In a table of one column, `fill` makes rows of the gaps between rows."""
    header = _texts(rows[top])
    width, is_single = len(header), headers.named_width(header) == 1
    body = [(line, (*row, *[None] * (width - len(row)))) for line, row in enumerate(rows[top + 1 :], top + 2)]
    filled = [(line, row) for line, row in body if not headers.is_empty(_texts(row))]
    if is_single:
        return body[: filled[-1][0] - top - 1] if filled and wanted.filled else filled
    names, order, found = [fold(cell) for cell in header], list(range(width)), []
    for line, row in filled:
        again = [fold(cell) for cell in _texts(row[:width])]
        if again[0] in names and sorted(again) == sorted(names):  # tables pasted one below the other
            order = [again.index(name) for name in names]
        else:
            found.append((line, tuple(row[n] for n in order)))
    return found


def _decimal(values: list[Any]) -> str | None:
    """Only numbers that are stored as text have a decimal mark to find."""
    survey = Survey()
    survey.add(value for value in values if isinstance(value, str))
    return survey.decimal if survey.decimals or survey.either else "."
