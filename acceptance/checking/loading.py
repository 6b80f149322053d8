"""Reads a requirement file, and reports all of its errors at once."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from acceptance.checking.goals import check_traces
from acceptance.checking.soundness import problems
from acceptance.errors import InputError
from acceptance.spec import limits
from acceptance.spec.document import Document, from_mapping, from_yaml
from acceptance.spec.loaded import Spec
from acceptance.spec.requirements import RequirementFile
from acceptance.spec.resolution import ResolvedRequirement, check_criterion_alone, resolve_entry
from acceptance.spec.slices import undeclared_conditions
from acceptance.spec.validation import validated_parts
from acceptance.words import shorten, suggestion

Requirements = str | os.PathLike[str] | Mapping[str, Any]


def load(source: Requirements, *, without_data: bool = False) -> Spec:
    """Read a requirement file, or the same as a Python mapping.

    `without_data` also reports the errors that are otherwise left until the data can help to explain them.
    """
    if isinstance(source, Mapping):
        document, path = from_mapping(source, "requirements"), None
        text = json.dumps(document.content).encode()
    else:
        path = Path(source)
        text = _read(path)
        document = from_yaml(text, str(path))
    file, requirements = interpret(document, without_data=without_data)
    return Spec(file, requirements, document, path, hashlib.sha256(text).hexdigest())


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            text = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"{path}: cannot read the requirement file: {error.strerror}. Check the path."
        ) from None
    if len(text) > limits.FILE_BYTES:
        raise InputError(
            f"{path}: a requirement file may hold {limits.FILE_BYTES // 10**6} MB at most. "
            "Is this a data file?"
        )
    return text


def interpret(
    document: Document, *, without_data: bool = False
) -> tuple[RequirementFile, tuple[ResolvedRequirement, ...]]:
    """Each data set and requirement is validated apart, so that an error in one hides none in another."""
    file, data_sets, entries = validated_parts(document)
    defaults = file or RequirementFile.model_construct(data={}, requirements=())
    sound = {name: data for name, data in data_sets.items() if data}
    requirements = []
    for n, stated in enumerate(entries):
        if not (stated and data_sets):
            check_criterion_alone(n, document)
        elif requirement := resolve_entry(stated, n, defaults, data_sets, document):
            requirements.append(requirement)
            for at, message in problems(requirement, sound):
                document.report(at, message if at[0] == "data" else f"{stated.id}: {message}")
    check_traces(defaults.goals, requirements, document)
    for requirement in requirements if without_data else ():
        _check_declared(requirement, document)
    document.raise_problems()
    assert file is not None
    return file, tuple(requirements)


def _check_declared(requirement: ResolvedRequirement, document: Document) -> None:
    for name in undeclared_conditions(requirement):
        known = requirement.side.data.conditions
        hint = f" {suggestion(name, known)}" if known else ""
        remedy = (
            f"Several go in brackets:  per: [{shorten(name)}]"
            if "," in name
            else f"Declare a column with its values:  conditions: {{{shorten(name)}: [A, B]}}"
        )
        document.report(
            (*requirement.where, "per"),
            f"{requirement.id}: '{requirement.side.name}' has no condition '{shorten(name)}'.{hint} {remedy}",
        )
