"""The functions of an expression that look inside a cell, as SQL."""

from acceptance.tables import cells, sql
from acceptance.tables.parts import Field


def search(function: str, folded_cell: str, text: str) -> str:
    """`contains` or `starts_with`. Like `==`, they disregard letter case and surrounding spaces."""
    sought = f"lower({sql.text(text.lstrip() if function == 'starts_with' else text)})"
    return f"{function}({folded_cell}, {sought})"


def length(field: Field, cell: str) -> str:
    """The elements of a list, or the characters of a text. `cell` is the field's text, after any mending.

    Text that only looks like a list or an object has no length, since its characters are not meant.
    """
    if field.type == "list":
        return f"CAST(COALESCE(array_length({field.sql}), {_elements(cell)}) AS DOUBLE)"
    text = cells.as_text(Field(cell), cells.SPREADSHEET_ERRORS)
    return (
        f"CAST(CASE WHEN regexp_matches({text}, '(?s)^\\[.*\\]$') THEN {_elements(cell)} "
        f"WHEN NOT regexp_matches({text}, '(?s)^[{{].*[}}]$') THEN length({text}) END AS DOUBLE)"
    )


def _elements(cell: str) -> str:
    return f"json_array_length(TRY_CAST({cell} AS JSON))"
