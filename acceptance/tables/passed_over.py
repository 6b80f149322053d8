"""Files that a path would take but for their letter case or a further ending, and runs that lack one."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from acceptance.doubts import Doubt
from acceptance.errors import InputError
from acceptance.tables.files import File, identity, is_literal, is_litter
from acceptance.tables.parts import Wanted, heading
from acceptance.words import counted, listing

_TOP = 1 << 16  # bytes, in which to look for the names of the columns


def passed_over(paths: Sequence[str], folder: Path, taken: Sequence[File], wanted: Wanted) -> list[Doubt]:
    return [*_nearly_taken(paths, folder, taken, wanted), *_runs_without_results(paths, folder, taken)]


def _runs_without_results(paths: Sequence[str], folder: Path, taken: Sequence[File]) -> list[Doubt]:
    """`runs/*/results.csv` passes in silence over a run that crashed before it wrote its file."""
    levels = [level for pattern in paths for level in _wild_folders(os.path.expanduser(pattern), folder)]
    with_results = {parent for file in taken for parent in file.path.parents} if levels else set()
    lacking = sorted({run for level in levels for run in _like_the_others(level, with_results)})
    if not lacking:
        return []
    return [
        Doubt(
            "missing-results",
            f"'path' finds no file in {counted(len(lacking), 'folder')} beside those with results, as when "
            f"a run crashed: {listing(lacking, 3)}. Supply the results, or narrow 'path' if it is no run.",
        )
    ]


def _wild_folders(pattern: str, folder: Path) -> Iterator[list[Path]]:
    """For each wildcard among the folders, those that it matches.

    `**` reaches folders of every kind, and a name such as `night_*.csv` need not be in each.
    """
    parts = Path(pattern).parts
    if is_literal(pattern, folder) or (glob.has_magic(parts[-1]) and parts[-1].partition(".")[0] != "*"):
        return
    for depth, part in enumerate(takewhile(lambda part: part != "**", parts[:-1]), 1):
        if glob.has_magic(part):
            names = glob.glob(os.path.join(*parts[:depth], ""), root_dir=folder)
            yield [folder / name for name in names if not is_litter(Path(name).name)]


def _like_the_others(folders: Sequence[Path], with_results: set[Path]) -> list[Path]:
    """A folder of plots is no run. One that is empty, is numbered like a run or shares its files may be."""
    runs = [each for each in folders if each in with_results]
    if len(runs) in (0, len(folders)):
        return []
    names, contents = set(map(_unnumbered, runs)), {name for run in runs for name in _contents(run)}
    others = {each: _contents(each) for each in folders if each not in with_results}
    return [
        each for each, held in others.items() if not held or held & contents or _unnumbered(each) in names
    ]


def _unnumbered(folder: Path) -> str:
    return re.sub(r"[0-9]+", "0", folder.name)


def _contents(folder: Path) -> set[str]:
    return {name for name in glob.glob("*", root_dir=folder) if not is_litter(name)}


def _nearly_taken(paths: Sequence[str], folder: Path, taken: Sequence[File], wanted: Wanted) -> list[Doubt]:
    read = {identity(file.path) for file in taken}
    near = dict.fromkeys(path for pattern in paths for path in _near(os.path.expanduser(pattern), folder))
    others = [path for path in near if path.is_file() and identity(path) not in read]
    missed = [path for path in others if not is_litter(path.name) and _may_hold_results(File(path), wanted)]
    if not missed:
        return []
    return [
        Doubt(
            "missing-results",
            f"'path' leaves out {counted(len(missed), 'file')} only for letter case or a further ending: "
            f"{listing(missed, 3)}. Widen 'path' or rename what holds results, and move the rest away.",
        )
    ]


def _near(pattern: str, folder: Path) -> Iterator[Path]:
    """Whoever names one file does not mean its backup, but may not know of its numbered sequel."""
    literal = is_literal(pattern, folder)
    parts = Path(glob.escape(pattern) if literal else pattern).parts
    fixed = next((n for n, part in enumerate(parts) if not literal and glob.has_magic(part)), len(parts) - 1)
    if fixed < 0 or parts[-1] == "**":
        return
    any_case = os.path.join(*parts[:fixed], *map(_in_any_case, parts[fixed:]))
    for ending in ("", ".[0-9]", ".[0-9].gz") if literal else ("", ".*"):
        yield from (
            folder / name for name in sorted(glob.glob(any_case + ending, root_dir=folder, recursive=True))
        )


def _in_any_case(part: str) -> str:
    return re.sub(r"\[[^]]+]|([^\W\d_])", lambda m: f"[{m[1].lower()}{m[1].upper()}]" if m[1] else m[0], part)


def _may_hold_results(file: File, wanted: Wanted) -> bool:
    """A checksum or a note beside a table is text that does not name the table's columns."""
    try:
        with file.open() as stream:
            top = stream.read(_TOP)
    except InputError:
        return True
    is_part = file.path.suffix[1:].isdigit()  # of a table that was split, so it may have no header
    text = heading(top.decode(errors="replace"))
    named = [heading(column.key).rpartition(".")[2] in text for column in wanted.required]
    return is_part or b"\0" in top or any(named) or not named
