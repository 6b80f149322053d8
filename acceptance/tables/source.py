"""Where a data set's rows come from: files, matched boxes or a DataFrame."""

import os
from bisect import bisect_right
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from acceptance.doubts import Doubt
from acceptance.errors import InputError
from acceptance.results.data_sets import FileRecord
from acceptance.spec.data_sets import NamedDataSet
from acceptance.tables.engines.protocol import Engine
from acceptance.tables.files import File, find, given_paths, is_address, patterns
from acceptance.tables.hashes import Hasher
from acceptance.tables.parts import Piece, Wanted
from acceptance.tables.passed_over import passed_over
from acceptance.tables.pieces import pieces_of
from acceptance.tables.readers import frames, headers
from acceptance.tables.readers.spare_lines import SpareLines, spare_lines
from acceptance.tables.run import Run
from acceptance.words import listing

if TYPE_CHECKING:
    from acceptance.tables.boxes import Matched


class PieceReader(Protocol):
    def __call__(self, wanted: Wanted, *, careful: bool) -> list[Piece]: ...


class Addition(Protocol):
    """Columns that come from another table. `joins.JoinedTable` is the one kind."""

    source: "Source"

    def pieces(self, read: PieceReader, wanted: Wanted, *, careful: bool) -> list[Piece]: ...


class Source:
    def __init__(self, data_set: NamedDataSet, run: Run, engine: Engine, hasher: Hasher) -> None:
        self.name, self.data, self.engine = data_set.name, data_set.data, engine
        self.matched: Matched | None = None
        self.frame: Any = None
        self._frame_hash: tuple[list[str], Future[str]] | None = None  # with the columns that it covers
        self.given = given_paths(run.data[self.name]) if self.name in run.data else None
        self._folder, self._hasher = data_set.home or data_set.folder, hasher
        self._origins: dict[str, File] = {}
        self._spare_lines: dict[str, SpareLines] = {}
        self._absolute = False
        self.joins: list[Addition] = []
        self.needed_care = False  # whether its files have had to be read with care
        self._patterns = patterns(data_set, run)
        self._doubts_of_readers: list[Doubt] = []
        self.files = self._find(data_set, run)
        self.record = data_set.record  # of the draw, for a data set with `sample`
        self._recorded = [File(self.record)] if self.record and self.record.is_file() else []
        hasher.start([*self.files, *self._recorded])

    def _find(self, data_set: NamedDataSet, run: Run) -> list[File]:
        name = self.name
        paths, start = self._patterns
        self._absolute = any(os.path.isabs(os.path.expanduser(path)) for path in paths)
        if paths:
            return find(paths, start)
        if run.data.get(name) is not None and self.given is None:
            self.frame = run.data[name]
            return []
        if self.data.table:
            raise InputError(
                f"{data_set.place}: '{name}' is a catalog table, which only "
                f"Spark reads. Check it with  --engine spark,  or give a file with  --data {name}=PATH"
            )
        raise InputError(
            f"{data_set.place}: the data set '{name}' has no 'path'. Add one, "
            f"or give it with  --data {name}=PATH"
        )

    def pieces(self, wanted: Wanted, *, careful: bool) -> list[Piece]:
        """Its files, sheets or DataFrame, with the columns of the tables that are joined to it."""
        self.needed_care |= careful
        read: PieceReader = self.own_pieces
        for join in self.joins:
            read = partial(join.pieces, read)
        return read(wanted, careful=careful)

    def own_pieces(self, wanted: Wanted, *, careful: bool) -> list[Piece]:
        if self.frame is not None:
            name = f"{'the matched boxes' if self.matched else 'the DataFrame'} '{self.name}'"
            piece, columns = frames.frame(name, self.frame, wanted, self.engine)
            if columns and not (self.matched or self._frame_hash):  # a later look may take more columns
                self._frame_hash = sorted(columns), self._hasher.start_frame(columns)
            return [piece]
        read = list(pieces_of(self.files, wanted, self.engine, careful=careful))
        self._origins |= {piece.name: file for file, piece in read}
        pieces = [self._with_spare_lines(piece) for _, piece in read]
        if not wanted.whole_rows:
            unread = passed_over(*self._patterns, self.files, wanted)
            self._doubts_of_readers = [*unread, *(doubt for piece in pieces for doubt in piece.doubts)]
        return pieces

    @property
    def doubts(self) -> Sequence[Doubt]:
        """What is in doubt about the data set as a whole."""
        return self.matched.doubts if self.matched else self._doubts_of_readers

    def lines_of_rows(self, piece: Piece) -> int:
        """How many rows a text file has if each line below its header is one, but for the spare lines."""
        lines = self._hasher.of(piece.text).lines
        return max(lines - piece.layout.skip - bisect_right(piece.spare_lines, lines), 0)

    def find_spare_lines(self, piece: Piece) -> bool:
        """Records the lines that start no row, and tells whether the file can then be read in place."""
        if (lines := spare_lines(piece.text, piece.layout)) is not None:
            self._spare_lines[piece.name] = lines
        return lines is not None

    def _with_spare_lines(self, piece: Piece) -> Piece:
        if piece.layout.checked or (spare := self._spare_lines.get(piece.name)) is None:
            return piece
        has_fillers = any(each.fillers for each in self._spare_lines.values())  # all files are read alike
        layout = replace(piece.layout, is_even=True, has_fillers=has_fillers)
        notes = headers.repetitions(Path(piece.name), spare.headers)
        return replace(piece, layout=layout, spare_lines=spare.numbers, notes=notes)

    def portable(self, path: str | Path) -> str:
        """The path from the requirement file's folder, so that another checkout gives the same result."""
        if is_address(str(path)):
            return str(path)
        whole = Path(os.path.realpath(os.path.dirname(os.path.abspath(path)))) / os.path.basename(path)
        base = Path(os.path.realpath(self._folder))
        if whole.anchor != base.anchor or (self._absolute and not whole.is_relative_to(base)):
            return Path(os.path.abspath(path)).as_posix()
        return Path(os.path.relpath(whole, base)).as_posix()

    def shown(self, piece: Piece) -> str:
        file = self._origins.get(piece.name)
        return self.portable(file.path) + piece.name.removeprefix(str(file.path)) if file else piece.name

    def identified_by(self, rows: int) -> str | None:
        """What stands for the data where there is no file to hash."""
        if self.files:
            return None
        if not self._frame_hash:
            return f"a DataFrame of {rows:,} rows, which is not hashed"
        names, sha256 = listing(self._frame_hash[0]), self._frame_hash[1].result()
        return f"a DataFrame of {rows:,} rows. The columns that were read ({names}) have the SHA-256 {sha256}"

    def records(self) -> list[FileRecord]:
        digests = ((file, self._hasher.of(file)) for file in (*self.files, *self._recorded))
        records = [FileRecord(path=self.portable(f.path), sha256=d.sha256, bytes=d.size) for f, d in digests]
        return records + [record for join in self.joins for record in join.source.records()]
