"""Copies of text files that hold only some of their rows.

The engine has to parse a whole text file, on one thread, to find a row by its number. Passing over lines
takes a fraction of that time.
"""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from acceptance.tables.parts import Part, Piece
from acceptance.tables.row_queries import RowQueries, is_lines


def can_be_thinned(part: Part) -> bool:
    """Whether each of its lines is one row, which needs no other line to be understood."""
    has_spare_lines = any(len(piece.spare_lines) for piece in part.pieces)
    return is_lines(part) and not (has_spare_lines or part.layout.explode or part.layout.joins)


def thinned(files: RowQueries, part: Part, numbers: NDArray[np.int64]) -> Part:
    """The part with only the rows of these rising numbers, which count from 1 on through its files."""
    layout = replace(part.layout, skip=0, zipped=False)

    def copies() -> Iterator[Piece]:
        before = 0
        for piece in part.pieces:
            rows, copy = files.source.lines_of_rows(piece), files.wanted.scratch / os.urandom(8).hex()
            kept = numbers[slice(*np.searchsorted(numbers, [before, before + rows], "right"))] - before
            gaps = np.diff(kept, prepend=-part.layout.skip) - 1
            with piece.text.open() as lines:
                copy.write_bytes(b"".join(next(islice(lines, gap, None), b"") for gap in gaps.tolist()))
            yield replace(piece, location=str(copy), layout=layout)
            before += rows

    return Part(layout, tuple(copies()))
