"""The names of all of a table's columns, for `init` and `explore`."""

from collections import Counter
from collections.abc import Sequence

from acceptance.tables.engines.duck import DuckDB
from acceptance.tables.files import File
from acceptance.tables.parts import Wanted
from acceptance.tables.readers import delimited, headers, json_lines, workbooks
from acceptance.words import fold


def outline(file: File, wanted: Wanted, engine: DuckDB) -> tuple[list[str], list[str]]:
    """The names that occur once in the header, and the sheets that have them if it is a workbook."""
    sheets: list[str] = []
    if file.format == "parquet":
        header = [name for name, _ in engine.parquet_schemas([str(file.path)])[0]]
    elif file.format == "json":
        header = engine.json_keys(str(file.path)) or json_lines.all_keys(file, wanted.read.encoding)
    elif file.format == "workbook":
        header, sheets = _of_workbook(file, wanted)
    else:
        header = delimited.head(file, wanted).header
    if not (names := distinct_names(header)):
        raise headers.no_header(str(file.path), wanted)
    return names, sheets


def distinct_names(header: Sequence[str]) -> list[str]:
    counts = Counter(map(fold, header))
    return [name.strip() for name in header if name.strip() and counts[fold(name)] == 1]


def _of_workbook(file: File, wanted: Wanted) -> tuple[list[str], list[str]]:
    """The header of the longest sheet that has the columns. Every sheet that shares it holds results too."""
    sheets = workbooks.sheets_of(file)
    chosen = [title for title in sheets if fold(title) in map(fold, wanted.read.sheet or ())] or list(sheets)
    found = {title: workbooks.header_of(sheets[title], wanted)[1] for title in chosen}
    header = found[max(found, key=lambda t: (wanted.holds(found[t]), len(sheets[t]) * bool(found[t])))]
    names = {fold(name) for name in header} - {""}
    alike = [title for title in found if names <= set(map(fold, found[title]))]
    return header, alike if len(sheets) > 1 else []
