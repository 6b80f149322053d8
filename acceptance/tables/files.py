"""Finds a data set's files, and hashes them."""

import glob
import gzip
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal
from urllib.parse import unquote

from acceptance.errors import InputError
from acceptance.spec.data_sets import NamedDataSet
from acceptance.tables.run import Run
from acceptance.words import fold

Format = Literal["delimited", "json", "parquet", "workbook"]
_FORMATS: dict[str, Format] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv", ".txt", ".dat"), "delimited"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
    **dict.fromkeys((".parquet", ".parq", ".pq"), "parquet"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"), "workbook"),
}
_NOT_RESULTS = (".md", ".yaml", ".yml", ".html", ".pdf", ".png", ".jpg", ".log", ".crc", ".py", ".sh")
_WILDCARD = re.compile(r"[*?]|\[(?:[^]]*-[^]]+|[^]]{2,})]")  # a lone [1] is part of a name
_WRITERS_OWN = re.compile(r"_(SUCCESS|temporary|(common_|spark_)?metadata|(started|committed)_.*|_pycache__)")


@dataclass(frozen=True)
class File:
    path: Path
    folders: tuple[tuple[str, str | None], ...] = ()  # from folder names such as lighting=night

    @property
    def zipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    @property
    def format(self) -> Format:
        return _format(self.path) or "delimited"

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes of the table, after gzip. A failure to read them is an error that names the file."""
        try:
            with self.path.open("rb") as stored:
                yield gzip.GzipFile(fileobj=stored) if self.zipped else stored  # type: ignore[misc]
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(
                f"{self.path}: this is not a whole gzip file. Copy or compress it again."
            ) from None
        except OSError as error:
            raise InputError(f"{error.filename or self.path}: {error.strerror}.") from None


def _format(path: Path) -> Format | None:
    return _FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def given_paths(given: Any) -> list[str] | None:
    """The paths in a value of `Run.data`, or None if it is a DataFrame."""
    listed = given if isinstance(given, list | tuple) else [given]
    return (
        [os.fspath(path) for path in listed]
        if all(isinstance(p, str | os.PathLike) for p in listed)
        else None
    )


def is_address(path: str) -> bool:
    """Whether it is one for Spark to open, such as s3a://bucket/results."""
    return "://" in path


def patterns(data_set: NamedDataSet, run: Run) -> tuple[Sequence[str], Path]:
    """A data set's paths, and the folder that they start from."""
    if data_set.name in run.data:
        return given_paths(run.data[data_set.name]) or (), Path()
    return data_set.data.path or (), data_set.folder


def find(paths: Sequence[str], folder: Path) -> list[File]:
    files = [file for pattern in paths for file in matching(pattern, folder)]
    first: dict[tuple[int, int], File] = {}
    for file in files:
        status = file.path.stat()
        if (other := first.setdefault((status.st_dev, status.st_ino), file)) is not file:
            also = "" if other.path == file.path else f" (also as {other.path})"
            raise InputError(f"{file.path} is in the data set twice{also}. List each file once.")
    return files


def matching(pattern: str, folder: Path) -> list[File]:
    """A name that exists is taken as it stands, so `run[1].csv` is no glob."""
    if is_address(pattern):
        raise InputError(
            f"{pattern} is not a local path. Copy the data to this machine, or check it with  --engine spark"
        )
    pattern = os.path.expanduser(pattern)
    literal = os.path.lexists(folder / pattern) or not _WILDCARD.search(pattern)
    names = [pattern] if literal else sorted(glob.glob(pattern, root_dir=folder, recursive=True))
    if "**" in pattern:
        names = [name for name in names if not os.path.isdir(folder / name)] or names
    paths = [
        path for name in names for path in _within(folder / name) if literal or not _is_litter(path.name)
    ]
    if not paths:
        raise InputError(f"no table is at {folder / pattern}. Check the path.")
    return [File(path, folders_of(path)) for path in paths]


def _within(path: Path) -> Iterator[Path]:
    if not os.path.exists(path):
        raise InputError(f"there is no file {path}. Check the path.")
    if not path.is_dir():
        if not path.is_file():
            raise InputError(f"{path} is not a regular file. Save the table as a file first.")
        yield path
        return
    try:
        children = sorted(child for child in path.iterdir() if not _is_litter(child.name))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    for child in children:
        if child.name == "_delta_log":
            raise InputError(
                f"{path} is a Delta table, whose files hold old versions of its rows too. Export it as "
                "Parquet, or read it with Spark."
            )
        if _WRITERS_OWN.fullmatch(child.name):
            continue
        if child.is_dir() or not (child.suffix.lower() in _NOT_RESULTS or child.stem.upper() == "README"):
            yield from _within(child)


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in ("thumbs.db", "desktop.ini", "__macosx")


def folders_of(path: Path) -> tuple[tuple[str, str | None], ...]:
    pairs = (part.split("=", 1) for part in path.parent.parts if "=" in part)
    return tuple(
        {
            fold(unquote(k)): None if v == "__HIVE_DEFAULT_PARTITION__" else unquote(v) for k, v in pairs
        }.items()
    )
