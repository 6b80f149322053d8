"""What can be told of a stored result without recomputing it."""

import hashlib
import os
from pathlib import Path

from acceptance.errors import InputError
from acceptance.results.provenance import today
from acceptance.results.records import RequirementResult, Result, WaiverResult, gate_of, overall_verdict
from acceptance.verdict import worst


def check_coherent(stored: Result, name: str | os.PathLike[str]) -> None:
    """Refuse to render a verdict that its own slices contradict."""
    requirements = stored.requirements
    applied = [(w.requirement, w.slice) for w in stored.waivers if w.status == "applied"]

    def coherent(requirement: RequirementResult) -> bool:
        excused = all((requirement.id, s.slice) in applied for s in requirement.slices if s.waived)
        return excused and requirement.verdict is worst(s.verdict for s in requirement.slices)

    if not (
        all(map(coherent, requirements))
        and stored.verdict is overall_verdict(requirements, stored.goals)
        and stored.gate == gate_of(requirements, stored.goals)
        and stored.partial == bool(stored.not_checked)
    ):
        raise InputError(
            f"{name}: its verdicts contradict each other, so it was changed after the check. "
            "'acceptance verify' says what differs."
        )


def lapsed_waivers(stored: Result) -> list[WaiverResult]:
    return [waiver for waiver in stored.waivers if waiver.status == "applied" and waiver.expires < today()]


def find_requirement_file(stored: Result, result_path: Path) -> Path:
    """The recorded path is as seen from where the check ran, which is usually at or above the result."""
    if stored.provenance.requirement_file is None:
        raise InputError(
            f"{result_path}: its requirements were written in Python. Pass them to acceptance.verify()."
        )
    recorded, folder = Path(stored.provenance.requirement_file), result_path.absolute().parent
    beside = folder / recorded.name
    places = [*(above / recorded for above in (folder, *folder.parents)), recorded, beside]
    if recorded.is_absolute() and sha256_of(beside) == stored.provenance.sha256:
        return beside  # the result and its inputs were copied together
    for place in places:
        if place.is_file():
            return place
    raise InputError(
        f"{result_path}: cannot find its requirement file, {recorded}. Give it with --requirements."
    )


def files_of(result: Result, folder: Path) -> list[Path]:
    """The data files and the included requirement files, given the requirement file's folder."""
    files = [*(file for data in result.data for file in data.files), *(result.provenance.included or ())]
    return [folder / file.path for file in files]


def recorded_inputs(stored: Result, result_path: str | os.PathLike[str]) -> list[Path]:
    """The files that the result was made from, as far as they can be found."""
    try:
        file = find_requirement_file(stored, Path(result_path))
    except InputError:
        return []
    return [file, *files_of(stored, file.parent)]


def sha256_of(path: Path) -> str | None:
    """The file's hash, or None if it is no file or cannot be read."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
