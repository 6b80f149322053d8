"""Reads a requirement file and those under its `include`, and makes one document of them."""

import hashlib
import io
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from acceptance.errors import InputError
from acceptance.spec import limits
from acceptance.spec.document import Document, Where, from_yaml
from acceptance.spec.fields import listed
from acceptance.spec.parameters import fill_in, refers_to_another
from acceptance.spec.units import parse_confidence
from acceptance.spec.validation import check_format
from acceptance.words import shorten, suggestion

Packed = Mapping[str, bytes] | None  # the files of a pack, by absolute path, to read in place of the disk
_NAMED = {"data": "data set", "goals": "goal"}  # mappings that several files add to
_LISTS = ("requirements", "signers")  # lists that several files add to
_NOT_INHERITED = ("format", "title", "about", "waivers")  # they speak of one release
# What a file says of all of its requirements, each with a measure of how strict a value is.
_SETTINGS: dict[str, Any] = {
    "confidence": parse_confidence,
    "sides": int,
    "simultaneous": lambda text: text.lower() in ("true", "yes", "on", "1"),
}


class IncludedFile(NamedTuple):
    path: Path
    sha256: str
    bytes: int


class _Parameter(NamedTuple):
    value: Any
    place: str
    overrides: bool  # whether its file includes others
    rival: "_Parameter | None" = None  # another value, from a file that is included beside its own


@dataclass
class _File:
    document: Document
    included: list["_File"] = field(default_factory=list)

    def parameters(self, known: dict[int, dict[str, _Parameter]]) -> dict[str, _Parameter]:
        """A file's own values win over those of the files that it includes."""
        if id(self) not in known:
            inherited: dict[str, _Parameter] = {}
            for file in self.included:
                for name, new in file.parameters(known).items():
                    old = inherited.setdefault(name, new)
                    if old.value != new.value or new.rival:
                        inherited[name] = _Parameter(old.value, old.place, old.overrides, new.rival or new)
            known[id(self)] = inherited | _own_parameters(self)
        return known[id(self)]


def read_bytes(path: Path, packed: Packed = None) -> bytes:
    if packed is not None and os.path.abspath(path) not in packed:
        raise InputError(f"{path}: the pack does not hold this file.")
    try:
        with path.open("rb") if packed is None else io.BytesIO(packed[os.path.abspath(path)]) as file:
            text = file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"{path}: cannot read the requirement file: {reason}. Check the path.") from None
    if len(text) > limits.FILE_BYTES:
        raise InputError(
            f"{path}: a requirement file may hold {limits.FILE_BYTES // 10**6} MB at most. "
            "Is this a data file?"
        )
    return text


def assemble(
    top: Document, path: Path | None, packed: Packed = None
) -> tuple[Document, tuple[IncludedFile, ...]]:
    """The whole document with its parameters filled in, and the files that were included in it."""
    if not isinstance(top.content, dict):
        return top, ()
    reader = _Reader(top, packed)
    root = reader.file(top, path.parent if path else Path(), (os.path.realpath(path),) if path else ())
    parameters = root.parameters({})
    for name, parameter in parameters.items():
        if parameter.rival:
            raise InputError(
                f"{parameter.rival.place}: the parameter '{shorten(name)}' has another value at "
                f"{parameter.place}. Choose one under 'parameters' of the file that includes both."
            )
    files = [*reader.files.values(), root]
    values = {name: parameter.value for name, parameter in parameters.items()}
    used: set[str] = set()
    for file in files:
        content = file.document.content
        file.document.content = {k: v for k, v in content.items() if k not in ("include", "parameters")}
        file.document.size = top.size
        used |= fill_in(file.document, values)
    for name, parameter in parameters.items():
        if parameter.overrides and name not in used:  # a slip here would leave a laxer value in force
            hint = (
                suggestion(name, sorted(used)) if used else f"Use it as ${{{shorten(name)}}}, or remove it."
            )
            raise InputError(f"{parameter.place}: nothing uses the parameter '{shorten(name)}'. {hint}")
    return (_merged(root, files) if root.included else top), tuple(reader.records)


class _Reader:
    """A file that is included twice is read once. The limits on size hold for all files together."""

    def __init__(self, top: Document, packed: Packed) -> None:
        self._top, self._packed = top, packed
        self.files: dict[str, _File] = {}  # by real path, each after those that it includes
        self.records: list[IncludedFile] = []

    def file(self, document: Document, folder: Path, chain: tuple[str, ...]) -> _File:
        """`chain` holds the files that lead to this one, and itself."""
        check_format(document.content, document)
        file = _File(document)
        for n, written in enumerate(listed(document.content.get("include") or [])):
            place = f"{document.place(('include', n))}: include"
            if not isinstance(written, str) or not written.strip() or "\0" in written:
                raise InputError(f"{place}: name the files, as in  include: [odd.yaml, base.yaml]")
            path = folder / written.strip().replace("\\", "/")
            if (real := os.path.realpath(path)) in chain:
                raise InputError(
                    f"{place}: {shorten(written)} would include itself. Remove it from the list."
                )
            if real not in self.files:
                self.files[real] = self.file(self._read(path, place, len(chain)), path.parent, (*chain, real))
            file.included.append(self.files[real])
        return file

    def _read(self, path: Path, place: str, depth: int) -> Document:
        if len(self.records) >= limits.INCLUDED_FILES or depth > limits.INCLUDE_DEPTH:
            raise InputError(
                f"{place}: at most {limits.INCLUDED_FILES} files may be included, "
                f"{limits.INCLUDE_DEPTH} deep. Merge some of them."
            )
        if self._packed is None and not path.is_file():
            raise InputError(f"{place}: there is no file {path}. Its path starts from the including file.")
        text = read_bytes(path, self._packed)
        self.records.append(IncludedFile(path, hashlib.sha256(text).hexdigest(), len(text)))
        if sum(record.bytes for record in self.records) > limits.FILE_BYTES:
            raise InputError(f"{place}: the included files may hold {limits.FILE_BYTES // 10**6} MB in all.")
        document = from_yaml(text, str(path), self._top.size)
        if not isinstance(document.content, dict):
            raise InputError(f"{place}: {path} has no keys such as 'requirements'. Is this the right file?")
        return document


def _own_parameters(file: _File) -> dict[str, _Parameter]:
    document = file.document
    stated = document.content.get("parameters") or {}
    if not isinstance(stated, dict):
        raise InputError(
            f"{document.place(('parameters',))}: parameters: expected a mapping here, as in  "
            "parameters: {limit: 2%}"
        )
    places = {name: document.place(("parameters", name)) for name in stated}
    for name, value in stated.items():
        if refers_to_another(value):
            raise InputError(
                f"{places[name]}: the parameter '{shorten(name)}' cannot use another. Write it out."
            )
    return {name: _Parameter(value, places[name], bool(file.included)) for name, value in stated.items()}


def _merged(root: _File, files: list[_File]) -> Document:
    top = root.document
    whole = Document(top.name, {}, {(): top.line(())})
    settings = _settings(root)
    for file in files:
        document = file.document
        whole.problems |= document.problems
        moves: dict[Where, Where] = {}
        for key, value in document.content.items():
            if key in _NAMED or key in _LISTS:
                moves |= _add_entries(whole, document, key)
            elif file is root or key not in (*_NOT_INHERITED, *_SETTINGS):
                whole.content[key] = value
                moves[(key,)] = (key,)
        if file is not root:  # its requirements keep the settings that hold for it
            requirements = whole.content.get("requirements")
            for position in [to[1] for to in moves.values() if to[0] == "requirements"]:
                if isinstance(requirements[position], dict):
                    requirements[position] = settings[id(file)] | requirements[position]
        whole.adopt(document, moves)
    return whole


def _add_entries(whole: Document, document: Document, key: str) -> dict[Where, Where]:
    """Add a file's data sets or requirements, say, to the whole. The result says where each has gone."""
    entries = document.content[key] or ([] if key in _LISTS else {})
    entries = listed(entries) if key == "signers" else entries
    if not isinstance(entries, list if key in _LISTS else dict):
        shape = "a list" if key in _LISTS else "a mapping"
        raise InputError(f"{document.place((key,))}: {key}: expected {shape} here.")
    gathered = whole.content.setdefault(key, type(entries)())
    if isinstance(entries, list):
        new = [n for n, entry in enumerate(entries) if key != "signers" or entry not in gathered]
        gathered += [entries[n] for n in new]
        return {(key, n): (key, to) for to, n in enumerate(new, len(gathered) - len(new))}
    for name in entries:
        if name in gathered:
            raise InputError(
                f"{document.place((key, name))}: the {_NAMED[key]} '{shorten(name)}' is declared at "
                f"{whole.place((key, name))} too. Keep one, and make what differs a parameter."
            )
    gathered |= entries
    return {(key, name): (key, name) for name in entries}


def _settings(root: _File) -> dict[int, dict[str, str]]:
    """For each file, the strictest settings that it, or any file that includes it, states."""
    strictest: dict[int, dict[str, str]] = {}

    def visit(file: _File, inherited: dict[str, str]) -> None:
        before, now = strictest.get(id(file)), dict[str, str]()
        for key, strictness in _SETTINGS.items():
            stated = [each[key] for each in (file.document.content, inherited, before or {}) if key in each]
            try:
                if stated:
                    now[key] = max(stated, key=strictness)
            except (InputError, ValueError, TypeError, AttributeError):
                raise InputError(
                    f"{file.document.place((key,))}: cannot read '{key}'. Write it like  confidence: 95%,  "
                    "sides: 2  or  simultaneous: true"
                ) from None
        if now != before:
            strictest[id(file)] = now
            for other in file.included:
                visit(other, now)

    visit(root, {})
    return strictest
