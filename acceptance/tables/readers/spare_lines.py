"""Proof that a CSV file can be read in place although some of its lines start no row.

Empty lines, rows of empty cells, the header again and line breaks in quoted cells are harmless, but a count
of lines cannot tell them from lost rows. Mixed line ends are harmless too, but the engine's strict reader
refuses them. A look at the bytes settles that in a fraction of the time that a tidy copy takes.
"""

import re
from array import array
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from acceptance.tables.files import File
from acceptance.tables.parts import Layout
from acceptance.tables.readers.headers import named_width

Places = NDArray[np.intp]
Mask = NDArray[np.bool]
_BLOCK = 1 << 19  # bytes that are looked at together, few enough to stay in the processor's cache
_LONGEST_ROW = 1 << 19
_FEED, _RETURN, _QUOTE = b'\n\r"'
_GLANCES, _GLANCE = 32, 2048  # places in a file, and bytes at each
_OPEN_CELL = re.compile(rb'(?:^|[,;\t|])"(?:[^"]|"")*$')  # a quoted cell that goes on in the next line


class SpareLines(NamedTuple):
    """The lines below a file's header that start no row."""

    numbers: Sequence[int]
    fillers: int  # how many of them the engine would take for rows: empty cells, or the header again
    headers: int  # how many of those are the header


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


def spare_lines(file: File, layout: Layout) -> SpareLines | None:
    """It is None unless every other line starts a row of the header's width, with each quote in its place."""
    width, named, delimiter = len(layout.header), named_width(layout.header), layout.delimiter.encode()
    if named < 2 or len(delimiter) > 1:
        return None
    numbers, before, fillers, headers = array("q"), layout.skip, 0, 0
    with file.open() as stream:
        top = list(islice(stream, layout.skip))
        if any(b"\r" in line.removesuffix(b"\r\n") for line in top):
            return None
        for text in _blocks(stream):
            lines = _Lines(text)
            if (starts := lines.start_rows(delimiter[0], width, named)) is None:
                return None
            is_header = starts & lines.repeat(top[-1])
            is_filler = is_header | (starts & lines.repeat(delimiter * (width - 1)))
            numbers.frombytes((np.flatnonzero(~starts | is_filler) + before + 1).astype(np.int64).tobytes())
            before += starts.size
            fillers, headers = fillers + int(is_filler.sum()), headers + int(is_header.sum())
    return SpareLines(numbers, fillers, headers)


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


class _Lines:
    """The lines of a block."""

    def __init__(self, text: NDArray[np.uint8]) -> None:
        self._text, self._ends = text, np.flatnonzero(text == _FEED)
        self._has_return = text[self._ends - 1] == _RETURN
        self._starts = np.append(0, self._ends + 1)[:-1]
        self._lengths = self._ends - self._starts - self._has_return  # without their ends

    def start_rows(self, delimiter: int, width: int, named: int) -> Mask | None:
        """Whether each line starts a row. It is None unless the block's rows and quotes are sound."""
        text, ends, is_filled = self._text, self._ends, self._lengths > 0
        if text[-1] != _FEED or np.count_nonzero(text == _RETURN) != np.count_nonzero(self._has_return):
            return None
        cuts_before, is_quote = _counter(text == delimiter), text == _QUOTE
        if not is_quote.any():
            cells = np.diff(cuts_before(ends), prepend=0) + 1
            return None if ((cells != width) & is_filled).any() else is_filled
        quotes = np.flatnonzero(is_quote)
        opens, closes = quotes[::2], quotes[1::2]  # a doubled quote closes and opens again
        neighbours = np.concatenate([text[opens - 1], text[closes + 1]]).tobytes()
        if quotes.size % 2 or neighbours.strip(bytes([delimiter, _FEED, _RETURN, _QUOTE])):
            return None
        quotes_before = _counter(is_quote)(ends)
        last = np.flatnonzero((quotes_before & 1) == 0)  # of each row, the line that ends outside quotes
        lines = np.diff(last, prepend=-1)
        in_quotes = np.append(0, np.cumsum(cuts_before(closes) - cuts_before(opens)))
        quoted = np.diff(in_quotes[quotes_before[last] >> 1], prepend=0)
        cells = np.diff(cuts_before(ends[last]), prepend=0) - quoted + 1
        # A cell of several lines with this many separators could be a row that a stray quote has taken in.
        if ((cells != width) & is_filled[last]).any() or ((lines > 1) & (quoted >= named - 1)).any():
            return None
        starts = np.zeros(ends.size, bool)
        starts[(last - lines + 1)[is_filled[last]]] = True
        return starts

    def repeat(self, line: bytes) -> Mask:
        """Whether each line is this one, with or without a byte order mark."""
        bare, is_same = line.removeprefix(BOM_UTF8).rstrip(b"\r\n"), np.zeros(self._ends.size, bool)
        for spelt in (bare, BOM_UTF8 + bare):
            alike = np.flatnonzero(self._lengths == len(spelt))
            for place, byte in enumerate(spelt):
                if not (alike := alike[self._text[self._starts[alike] + place] == byte]).size:
                    break
            is_same[alike] = True
        return is_same


def _counter(marks: Mask) -> Callable[[Places], Places]:
    """A function that tells how many marks lie before each position. It counts 64 at a time, as bits."""
    bits = np.packbits(marks, bitorder="little")
    words = np.append(bits, np.zeros(-bits.size % 8, np.uint8)).view("<u8")
    totals = np.cumsum(np.bitwise_count(words), dtype=np.intp)
    return lambda at: totals[at >> 6] - np.bitwise_count(words[at >> 6] >> (at & 63).astype(np.uint64))
