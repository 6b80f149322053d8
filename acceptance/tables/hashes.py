"""Hashes of the files that are read."""

import hashlib
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from acceptance.errors import InputError
from acceptance.tables.files import File
from acceptance.tables.frame_hashes import frame_sha256

_CHUNK = 1 << 20


class Digest(NamedTuple):
    sha256: str
    size: int
    lines: int  # up to the last one that holds anything; 0 unless the file is text


def digest(file: File) -> Digest:
    """One pass gives the hash and the number of lines, against which the rows read are checked."""
    if _is_text(file) and not file.zipped:
        sha = hashlib.sha256()
        lines = count_lines(file, sha)
    else:
        lines = count_lines(file) if _is_text(file) else 0
        try:
            with file.path.open("rb") as stored:
                sha = hashlib.file_digest(stored, "sha256")
        except OSError as error:
            raise InputError(f"{file.path}: {error.strerror}.") from None
    return Digest(sha.hexdigest(), file.path.stat().st_size, lines)


def _unhashed(file: File) -> Digest:
    return Digest("", file.path.stat().st_size, count_lines(file) if _is_text(file) else 0)


def _is_text(file: File) -> bool:
    return file.format in ("delimited", "json")


def count_lines(file: File, sha: Any = None) -> int:
    breaks = lines = 0
    with file.open() as stream:
        while chunk := stream.read(_CHUNK):
            if sha:
                sha.update(chunk)
            breaks += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
            if filled := len(chunk.rstrip(b"\r\n")):
                lines = breaks - chunk.count(b"\n", filled) + 1
    return lines


class Hasher:
    """Hashes each file once, beside the query that reads it."""

    def __init__(self, *, hashes: bool = True) -> None:
        """Without `hashes`, it only counts a file's lines and notices if the file changes."""
        self._digest = digest if hashes else _unhashed
        self._thread = ThreadPoolExecutor(1)
        self._digests: dict[Path, Future[Digest]] = {}
        self._versions: dict[Path, object] = {}

    def start(self, files: Sequence[File]) -> None:
        for file in files:
            if file.path not in self._digests:
                self._versions[file.path] = _version(file.path)
                self._digests[file.path] = self._thread.submit(self._digest, file)

    def of(self, file: File) -> Digest:
        self.start([file])
        return self._digests[file.path].result()

    def start_frame(self, columns: Mapping[str, Any]) -> Future[str]:
        return self._thread.submit(frame_sha256, columns)

    def close(self) -> None:
        """Refuses a file that changed during the run, since its hash would not be of the counted bytes."""
        self._thread.shutdown(cancel_futures=True)
        for path, version in self._versions.items():
            if _version(path) != version:  # this error replaces any that the change caused
                raise InputError(
                    f"{path} changed while it was being checked, so there is no verdict. Wait until it is "
                    "written, or check a copy."
                )


def _version(path: Path) -> object:
    """What changes when a file is written, replaced or deleted."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
