"""`acceptance.diff` and `acceptance.history`: results of several releases, compared."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from acceptance.api.arguments import Destination
from acceptance.api.result import CheckResult, read_result
from acceptance.errors import InputError
from acceptance.formats.common.files import saved
from acceptance.formats.diff import diff_json, diff_text
from acceptance.formats.history import history_html, history_json, history_text
from acceptance.results.stored import recorded_inputs
from acceptance.sign_off.archive import Altered, is_zip
from acceptance.sign_off.comparison import Diff, compare
from acceptance.sign_off.history import History, Release, history_of
from acceptance.sign_off.packs import open_pack

Stored = CheckResult | str | os.PathLike[str]


@dataclass(frozen=True)
class DiffResult(Diff):
    """True if no verdict got worse and nothing became laxer."""

    inputs: tuple[Path, ...] = ()

    def to_json(self, path: Destination = None) -> str:
        return saved(diff_json(self), path, self.inputs)

    def __bool__(self) -> bool:
        return self.exit_code == 0

    def __str__(self) -> str:
        return diff_text(self)

    __repr__ = __str__


@dataclass(frozen=True)
class HistoryResult(History):
    inputs: tuple[Path, ...] = ()

    def to_html(self, path: Destination = None) -> str:
        return saved(history_html(self), path, self.inputs)

    def to_json(self, path: Destination = None) -> str:
        return saved(history_json(self), path, self.inputs)

    def __str__(self) -> str:
        return history_text(self)

    __repr__ = __str__


def diff(old: Stored, new: Stored) -> DiffResult:
    """Compare two results, or the JSON files or packs that hold them. See `.worse` and `.laxer`."""
    before, after = _result(old), _result(new)
    return DiffResult(**vars(compare(before, after)), inputs=(*before.inputs, *after.inputs))


def history(results: Iterable[Stored], *, as_given: bool = False) -> HistoryResult:
    """Follow each slice over several results, in the order in which they were checked or else `as_given`."""
    given: list[Stored] = [results] if isinstance(results, CheckResult | str | os.PathLike) else list(results)
    if not given:
        raise InputError("give at least one result.")
    read = list(map(_result, given))
    releases = [Release(*pair) for pair in zip(_names(given), read, strict=True)]
    if not as_given:
        releases.sort(key=lambda release: release.result.provenance.created)
    return HistoryResult(**vars(history_of(releases)), inputs=tuple(p for each in read for p in each.inputs))


def _result(stored: Stored) -> CheckResult:
    if isinstance(stored, CheckResult):
        return stored
    if not is_zip(stored):
        return read_result(stored)
    try:
        result = open_pack(stored).result
    except Altered as error:
        raise InputError(f"{stored}: the pack is altered. {error}") from None
    return CheckResult.of(result, [Path(stored), *recorded_inputs(result, stored)])


def _names(given: list[Stored]) -> list[str]:
    """A file's name or, where the files have one name in several folders, its path."""
    paths = [
        Path(f"result {n}" if isinstance(each, CheckResult) else each) for n, each in enumerate(given, 1)
    ]
    names = [path.name.removesuffix(".json").removesuffix(".zip") for path in paths]
    return names if len(set(names)) == len(names) else [path.as_posix() for path in paths]
