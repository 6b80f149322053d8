"""Fills in `${name}` from a requirement file's `parameters`."""

import re
from collections.abc import Mapping
from typing import Any

from acceptance.errors import InputError
from acceptance.spec.document import Document, Where
from acceptance.words import shorten, suggestion

_REFERENCE = re.compile(r"\$(?P<escape>\$)?\{\s*(?P<name>[^{}]{1,100}?)\s*\}")


def fill_in(document: Document, parameters: Mapping[str, Any]) -> set[str]:
    """Replace every reference in the document, and return the names of the parameters that were used.

    A reference that stands alone takes the parameter's value whole, so that may be a list or a mapping.
    """
    used: set[str] = set()

    def value_of(reference: re.Match[str], where: Where) -> Any:
        name = reference["name"]
        if reference["escape"]:
            return reference[0][1:] if parameters else reference[0]
        if name in parameters:
            used.add(name)
            document.count(parameters[name], len(where))
            return parameters[name]
        # In a file without parameters, a title or a column's name may hold such text as it stands.
        if parameters or where[-1] == "criterion":
            hint = f"{suggestion(name, parameters)} " if parameters else ""
            remedy = f"Give it a value at the top of the file, as in  parameters: {{{shorten(name)}: VALUE}}"
            document.report(where, f"no parameter '{shorten(name)}'. {hint}{remedy}")
            missing.add(name)
        return reference[0]

    def in_text(text: str, where: Where) -> str:
        def as_text(reference: re.Match[str]) -> str:
            if not isinstance(value := value_of(reference, where), str):
                raise InputError(
                    f"{document.place(where)}: the parameter '{reference['name']}' is a list or a mapping, "
                    "so it cannot be part of a text. Let it stand alone."
                )
            return value

        return _REFERENCE.sub(as_text, text)

    def filled(value: Any, where: Where) -> Any:
        if isinstance(value, list):
            return [filled(item, (*where, n)) for n, item in enumerate(value)]
        if isinstance(value, dict):
            items = {in_text(key, (*where, key)): filled(item, (*where, key)) for key, item in value.items()}
            if len(items) < len(value):
                document.report(where, "with its parameters filled in, a key is given twice. Keep one.")
            return items
        alone = _REFERENCE.fullmatch(value)
        return value_of(alone, where) if alone else in_text(value, where)

    missing: set[str] = set()
    document.content = filled(document.content, ())
    if missing:  # any other error would only echo these
        document.raise_problems()
    return used


def refers_to_another(value: Any) -> bool:
    if isinstance(value, str):
        return bool(_REFERENCE.search(value))
    return any(map(refers_to_another, [*value, *value.values()] if isinstance(value, dict) else value))
