"""How a column writes its numbers and dates. The cells decide; where they cannot, nothing is guessed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

_GAPS = " '’\u00a0\u202f\u2009"  # thousands marks that are never decimal marks
_SIGN = "[-+−]?"
_DAY_AND_MONTH = re.compile(r"([0-9]{1,2})[/-]([0-9]{1,2})[/-][0-9]{4}\b")


def thousands_marks(decimal: str | None) -> str:
    return _GAPS + {".": ",", ",": ".", None: ""}[decimal]


def grouped_number(decimal: str | None) -> str:
    """The pattern of a number with thousands marks."""
    marks = thousands_marks(decimal)
    fraction = f"([{decimal}][0-9]*)?" if decimal else ""
    return f"{_SIGN}[1-9][0-9]{{0,2}}([{marks}][0-9]{{3}})+{fraction}"


_READABLE = {
    mark: re.compile(f"{_SIGN}([0-9]+[{mark}][0-9]*|[{mark}][0-9]+)([eE][-+]?[0-9]+)?|{grouped_number(mark)}")
    for mark in ".,"
}


@dataclass
class Survey:
    """The notations that some cell of a column could only be written in."""

    decimals: set[str] = field(default_factory=set)
    orders: set[str] = field(default_factory=set)
    either: bool = False  # whether some number could be read both ways
    knows_decimal: bool = False  # whether the decimal mark is settled, which leaves only dates to look at

    def add(self, cells: Iterable[str]) -> None:
        if self.knows_decimal:
            cells = (cell for cell in cells if "/" in cell or "-" in cell[1:])
        for cell in {cell.strip() for cell in cells}:
            if "." in cell or "," in cell:
                marks = {mark for mark, pattern in _READABLE.items() if pattern.fullmatch(cell)}
                if len(marks) == 1:
                    self.decimals |= marks
                self.either |= len(marks) == 2
            if match := _DAY_AND_MONTH.match(cell):
                if int(match[1]) > 12:
                    self.orders.add("day-first")
                if int(match[2]) > 12:
                    self.orders.add("month-first")

    @property
    def decimal(self) -> str | None:
        return next(iter(self.decimals)) if len(self.decimals) == 1 else None

    @property
    def dates(self) -> str | None:
        return next(iter(self.orders)) if len(self.orders) == 1 else None
