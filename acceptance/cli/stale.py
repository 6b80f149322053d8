"""Removes an earlier run's reports before this run starts, so that none can be taken for this run's.

It works on the bare arguments, since it has to work when they are wrong too. At that point nobody knows
which files are inputs, so a file goes only if it is plainly one that this tool wrote for that option.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from acceptance.errors import InputError, OverwritesInput
from acceptance.formats.common.files import same_file
from acceptance.spec.limits import FILE_BYTES

_REQUIREMENT_FILE_KEYS = rb"title|confidence|sides|simultaneous|data|requirements|waivers"
FAILURES = rb"requirement,file,line,slice"
_STARTS = {
    "--html": rb'<!DOCTYPE html>.*<meta name="generator" content="acceptance ',
    "--json": rb'\{\r?\n  "format": \d+,\r?\n  "(?!(?:' + _REQUIREMENT_FILE_KEYS + rb')")',
    "--junit": rb"<\?xml[^>]*>\s*<!-- Written by acceptance ",
    "--markdown": rb"<!-- Written by acceptance ",
    "--failures": FAILURES + rb"\n\Z",  # one with rows could be a data set, so it waits until those are known
}
_RESULT = rb'\{\s*"format": \d+,\s*"verdict"'
_READ_RESULTS = {"report", "verify", "diff", "history", "pack"}


@contextmanager
def earlier_reports_removed(args: Sequence[str]) -> Iterator[None]:
    """Around a command. Failing rows go once the inputs are known, or when the run ends before that."""
    if {"-h", "--help", "--version"} & set(args):
        yield
        return
    _remove_at_start(args)
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        if not isinstance(error, OverwritesInput):
            _remove_failing_rows(list(_named(args)))
        raise


def _remove_failing_rows(named: Sequence[tuple[str, str]]) -> None:
    """Unless another argument or the requirement file mentions the file, which may then be an input."""
    others = [value for option, value in named if option not in _STARTS]
    mentions = list(others)
    for value in (value for value in others if os.path.isfile(value)):
        with suppress(OSError), open(value, errors="replace", encoding="utf-8") as file:
            mentions.append(file.read(FILE_BYTES))
    for path in (path for option, path in named if option == "--failures"):
        if not re.search(rf"(?<![\w.-]){re.escape(Path(path).name)}", "\n".join(mentions)):
            remove_if_it_starts_with(path, FAILURES)


def _remove_at_start(args: Sequence[str]) -> None:
    named = list(_named(args))
    others = [value for option, value in named if option not in _STARTS]
    for option, path in named:
        if option not in _STARTS or any(same_file(path, other) for other in others):
            continue
        if not (args[0] in _READ_RESULTS and _starts_with(path, _RESULT)):
            remove_if_it_starts_with(path, _STARTS[option])


def remove_if_it_starts_with(path: str, pattern: bytes) -> None:
    if not _starts_with(path, pattern):
        return
    try:
        os.unlink(os.path.realpath(path))
    except OSError as error:
        raise InputError(
            f"{path}: this is an earlier run's output, and cannot be removed: {error.strerror}."
        ) from None


def _starts_with(path: str, pattern: bytes) -> bool:
    if path in ("-", "/dev/stdout") or not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            return bool(re.match(pattern, file.read(512), re.DOTALL))
    except OSError:
        return False


def _named(args: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each argument with the word before it, which is its option if it has one."""
    for before, arg in zip(["", *args], args, strict=False):
        option, equals, value = arg.partition("=")
        yield (option, value) if equals and option.startswith("--") else (before, arg)
