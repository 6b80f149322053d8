"""Recomputes a stored result from its inputs, and says exactly what differs."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from acceptance.checking.evaluate import evaluate
from acceptance.checking.goals import goal_results
from acceptance.checking.loading import load
from acceptance.checking.waivers import apply_waivers
from acceptance.errors import InputError
from acceptance.results.provenance import today
from acceptance.results.records import Result, WaiverResult, gate_of
from acceptance.results.stored import files_of, lapsed_waivers, sha256_of
from acceptance.spec.loaded import Spec
from acceptance.tables.files import is_address
from acceptance.tables.run import Run

TOLERANCE = 1e-9  # relative: sums of floats depend on their order, and libraries on the machine
ABSENT, PRESENT = "(absent)", "(present)"
_NAMED_BY = {"requirements": "id", "goals": "id", "slices": "slice", "data": "name", "files": "path"}
# What explains a result or advises on it, and what another release may therefore put differently.
_COMMENTARY = {"claim", "assumptions", "warnings", "rule", "settle", "failing_rows", "points"}
_REPLACED = {"worst-cluster", "burst", "fay-feuer", "mover-paired", "prevalence-worst-cluster"}


@dataclass(frozen=True)
class Difference:
    where: str
    stored: Any
    now: Any
    in_commentary: bool = field(default=False, repr=False)  # or a field that the stored result lacks


@dataclass(frozen=True)
class Verification:
    stored: Result
    requirement_file: str
    inputs: list[Path]  # every file that was read, then or now
    differences: list[Difference]
    lapsed: list[WaiverResult] = field(default_factory=list)  # applied then, and expired since
    obstacle: str | None = None  # why the changed inputs give no result
    versions: list[Difference] = field(default_factory=list)  # these may differ
    restated: list[Difference] = field(default_factory=list)  # and these, if another release stored it

    @property
    def changed_bounds(self) -> dict[str, str]:
        """The stored methods that a later release has replaced, each with its successor."""
        changes = (d for d in self.differences if d.where.endswith(".method") and d.stored in _REPLACED)
        return {d.stored: d.now for d in changes if any(v.where == "acceptance" for v in self.versions)}

    @property
    def agrees(self) -> bool:
        return not self.differences and not self.lapsed

    def __bool__(self) -> bool:
        return self.agrees


def _stored_run(stored: Result, folder: Path, run: Run) -> Run:
    """The run with the data that were given to the stored one, unless it has its own."""
    given = {
        data.name: [path if is_address(path) else str(folder / path) for path in data.given]
        for data in stored.data
        if data.given
    }
    return replace(run, data=given | dict(run.data))


def verify(stored: Result, source: Path | Mapping[str, Any], run: Run) -> Verification:
    """`run.data` says where data sets lie now, if they have moved."""
    name = str(source) if isinstance(source, Path) else "requirements"
    folder = source.parent if isinstance(source, Path) else Path()
    inputs = [Path(name), *files_of(stored, folder)]
    try:
        spec = load(source)
        only = [requirement.id for requirement in stored.requirements] if stored.partial else ()
        curves = {d.name: d.curves.left_out for d in stored.data if d.curves and run.engine == "duckdb"}
        fresh = evaluate(spec, _stored_run(stored, folder, run), only=only, curves=curves, plan=stored.plan)
    except InputError as error:
        changed = list(_changed_inputs(stored, source, folder, set(run.data)))
        if not changed:
            raise
        return Verification(stored, name, inputs, changed, obstacle=str(error))
    unasked = {"no_curves", *(() if curves else ("curves",))}
    then = _content(stored, unasked, moved=bool(run.data), as_read=_release(stored) != _release(fresh))
    now = _content(_as_then(fresh, spec, stored), unasked, moved=bool(run.data))
    versions = _differences(stored.provenance.versions, fresh.provenance.versions, "")
    inputs += files_of(fresh, folder)
    found = list(_differences(then, now, ""))
    # The same release says the same, so there a warning that is gone was taken out.
    differences = [d for d in found if _release(stored) == _release(fresh) or not d.in_commentary]
    restated = [d for d in found if d.in_commentary] if len(differences) < len(found) else []
    lapsed = lapsed_waivers(stored)
    return Verification(stored, name, inputs, differences, lapsed, versions=list(versions), restated=restated)


def _release(result: Result) -> str | None:
    return result.provenance.versions.get("acceptance")


def _as_then(fresh: Result, spec: Spec, stored: Result) -> Result:
    """With the waivers as they stood, so that one that has expired since hides no other difference."""
    day = min([today(), *(waiver.expires for waiver in stored.waivers if waiver.status != "expired")])
    requirements, waivers = apply_waivers(spec.file.waivers, fresh.requirements, fresh.not_checked, on=day)
    goals = goal_results(spec, requirements)
    as_then = {"requirements": requirements, "waivers": waivers, "goals": goals}
    return fresh.model_copy(update=as_then | {"gate": gate_of(requirements, goals)})


def _content(result: Result, unasked: set[str], *, moved: bool, as_read: bool = False) -> dict[str, Any]:
    """What must agree, the inputs first. Files that have moved are known by their hash alone.

    `as_read` leaves out the defaults of fields that were added after the result was stored.
    """
    left_out: dict[str, Any] = {"provenance": True, "data": {"__all__": unasked}}
    content = result.model_dump(mode="json", exclude=left_out, exclude_unset=as_read)
    if moved:
        for data in content["data"]:
            data.pop("given", None)
            data["files"] = [file | {"path": file["sha256"]} for file in data["files"]]
        for row in (row for requirement in content["requirements"] for row in requirement["failing_rows"]):
            del row["file"]
    included = {f"included file {f.path}": {"sha256": f.sha256} for f in result.provenance.included or ()}
    return {
        "requirement file": {"sha256": result.provenance.sha256},
        **included,
        "data": content.pop("data"),
        **content,
    }


def _differences(then: Any, now: Any, where: str, commentary: bool = False) -> Iterator[Difference]:
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then | now:
            at = f"{where}{key}" if key.startswith("[") or not where else f"{where}.{key}"
            is_new_field = key not in then and not key.startswith("[")
            aside = commentary or key in _COMMENTARY or is_new_field
            if key in then and key in now:
                yield from _differences(_keyed(key, then[key]), _keyed(key, now[key]), at, aside)
            else:
                yield Difference(at, _brief(then.get(key, ABSENT)), _brief(now.get(key, ABSENT)), aside)
    elif then != now and not _close(then, now):
        yield Difference(where, then, now, commentary)


def _keyed(key: str, value: Any) -> Any:
    """A list by its items' names, so that one more item does not shift the rest."""
    if not isinstance(value, list):
        return value
    keyed: dict[str, Any] = {}
    for n, item in enumerate(value):
        name = item.get(_NAMED_BY.get(key), n) if isinstance(item, dict) else n
        if isinstance(name, dict):
            name = ", ".join(f"{condition}={own}" for condition, own in name.items())
        keyed[f"[{name}]" if f"[{name}]" not in keyed else f"[{name} #{n}]"] = item
    return keyed


def _brief(value: Any) -> Any:
    return PRESENT if isinstance(value, dict | list) else value


def _close(then: Any, now: Any) -> bool:
    """Counts must be equal."""
    return isinstance(then, float) and isinstance(now, float) and math.isclose(then, now, rel_tol=TOLERANCE)


def _changed_inputs(
    stored: Result, source: Path | Mapping[str, Any], folder: Path, moved: set[str]
) -> Iterator[Difference]:
    hashes = [("requirement file", stored.provenance.sha256, source)] if isinstance(source, Path) else []
    hashes += [
        (f"included file {f.path}", f.sha256, folder / f.path) for f in stored.provenance.included or ()
    ]
    for data in stored.data:
        if data.name not in moved:
            hashes += [(f"data[{data.name}].files[{f.path}]", f.sha256, folder / f.path) for f in data.files]
    for where, then, path in hashes:
        if (now := sha256_of(path) or ABSENT) != then:
            yield Difference(f"{where}.sha256", then, now)
