"""Proof that a CSV file can be read in place although some of its lines start no row.

Empty lines, line breaks in quoted cells and mixed line ends are harmless, but the engine's strict reader
refuses the last, and the count of lines cannot tell the first two from lost rows. A look at the bytes
settles that in a fraction of the time that a tidy copy takes.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import IO

import numpy as np
from numpy.typing import NDArray

from acceptance.tables.files import File
from acceptance.tables.parts import Layout
from acceptance.tables.readers.headers import named_width

Lines = NDArray[np.intp]
_BLOCK = 1 << 19  # bytes that are looked at together, few enough to stay in the processor's cache
_LONGEST_ROW = 1 << 19
_FEED, _RETURN, _QUOTE = b'\n\r"'
_GLANCES, _GLANCE = 32, 2048  # places in a file, and bytes at each
_OPEN_CELL = re.compile(rb'(?:^|[,;\t|])"(?:[^"]|"")*$')  # a quoted cell that goes on in the next line


def looks_untidy(file: File) -> bool:
    """Whether a glance at some lines within a large file finds spare lines or mixed line ends."""
    size, lines = file.path.stat().st_size, list[bytes]()
    if file.zipped or size < _GLANCES * _BLOCK:
        return False
    with file.open() as stream:
        for place in np.linspace(0, size, _GLANCES + 2, dtype=int)[1:-1]:
            stream.seek(place)
            lines += stream.read(_GLANCE).split(b"\n")[1:-1]
    mixes_ends = len({line.endswith(b"\r") for line in lines}) > 1
    return mixes_ends or any(line in (b"", b"\r") or _OPEN_CELL.search(line) for line in lines)


def spare_lines(file: File, layout: Layout) -> Lines | None:
    """The numbers of the lines below the header that are empty or go on with a quoted cell.

    It is None unless every other line starts a row of the header's width, and every quote is in its place.
    """
    width, delimiter = len(layout.header), layout.delimiter.encode()
    if named_width(list(layout.header)) < 2 or len(delimiter) > 1:
        return None
    spare, before = [np.empty(0, np.intp)], layout.skip
    with file.open() as stream:
        if any(b"\r" in line.removesuffix(b"\r\n") for line in islice(stream, layout.skip)):
            return None
        for block in _blocks(stream):
            starts = _starts_a_row(block, delimiter[0], width, named_width(list(layout.header)))
            if starts is None:
                return None
            spare.append(np.flatnonzero(~starts) + before + 1)
            before += starts.size
    return np.concatenate(spare)


def _blocks(stream: IO[bytes]) -> Iterator[NDArray[np.uint8]]:
    """Whole lines, which end outside quotes unless a quote stays open for too long."""
    while block := bytearray(stream.read(_BLOCK) + stream.readline(_LONGEST_ROW)):
        quotes = np.count_nonzero(np.frombuffer(block, np.uint8) == _QUOTE) if _QUOTE in block else 0
        while quotes % 2 and len(block) < _BLOCK + _LONGEST_ROW and (line := stream.readline(_LONGEST_ROW)):
            block += line
            quotes += line.count(_QUOTE)
        if block[-1] != _FEED and len(block) < _BLOCK + _LONGEST_ROW:  # the last line of the file
            block.append(_FEED)
        yield np.frombuffer(block, np.uint8)


def _starts_a_row(text: NDArray[np.uint8], delimiter: int, width: int, named: int) -> NDArray[np.bool] | None:
    """Whether each line of a block starts a row. It is None unless the block's rows and quotes are sound."""
    ends, is_quote = np.flatnonzero(text == _FEED), text == _QUOTE
    quotes, has_return = np.flatnonzero(is_quote), text[ends - 1] == _RETURN
    if text[-1] != _FEED or quotes.size % 2 or np.count_nonzero(text == _RETURN) != has_return.sum():
        return None
    is_empty = np.diff(ends, prepend=-1) <= 1 + has_return
    cuts_before = _counter(text == delimiter)
    if not quotes.size:
        cells = np.diff(cuts_before(ends), prepend=0) + 1
        return None if ((cells != width) & ~is_empty).any() else ~is_empty
    opens, closes = quotes[::2], quotes[1::2]  # a doubled quote closes and opens again
    neighbours = np.concatenate([text[opens - 1], text[closes + 1]])
    if neighbours.tobytes().translate(None, bytes([delimiter, _FEED, _RETURN, _QUOTE])):  # any other is left
        return None
    quotes_before = _counter(is_quote)(ends)
    last = np.flatnonzero((quotes_before & 1) == 0)  # of each row, the line that ends outside quotes
    lines = np.diff(last, prepend=-1)
    in_quotes = np.append(0, np.cumsum(cuts_before(closes) - cuts_before(opens)))
    quoted = np.diff(in_quotes[quotes_before[last] >> 1], prepend=0)
    cells = np.diff(cuts_before(ends[last]), prepend=0) - quoted + 1
    is_row = ~is_empty[last]
    # A cell of several lines with this many separators could be a row that a stray quote has taken in.
    if ((cells != width) & is_row).any() or ((lines > 1) & (quoted >= named - 1)).any():
        return None
    starts = np.zeros(ends.size, bool)
    starts[(last - lines + 1)[is_row]] = True
    return starts


def _counter(marks: NDArray[np.bool]) -> Callable[[Lines], Lines]:
    """A function that tells how many marks lie before each position. It counts 64 at a time, as bits."""
    bits = np.packbits(marks, bitorder="little")
    words = np.append(bits, np.zeros(-bits.size % 8, np.uint8)).view("<u8")
    totals = np.cumsum(np.bitwise_count(words), dtype=np.intp)
    return lambda at: totals[at >> 6] - np.bitwise_count(words[at >> 6] >> (at & 63).astype(np.uint64))
