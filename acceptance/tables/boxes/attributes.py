"""Joins a table of attributes, such as lighting and weather, to the images."""

import csv
import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from acceptance.errors import InputError
from acceptance.spec.data_sets import Read
from acceptance.spec.expressions.tree import Column
from acceptance.spec.slices import plain
from acceptance.tables.boxes.files import read_text
from acceptance.tables.boxes.names import SPELLINGS, alike, look_up, missing
from acceptance.tables.boxes.scene import Indices, Scene, encode, texts
from acceptance.tables.files import File
from acceptance.tables.notation import GAPS, Survey, grouped_number
from acceptance.tables.parts import Wanted
from acceptance.tables.readers import delimited
from acceptance.words import fold, listing, shorten

_Key = tuple[str, ...]
_Table = dict[str, list[str]]
_KEYS: Sequence[_Key] = (  # the finest first
    ("image",),
    ("file_name",),
    ("image_id",),
    ("sequence", "frame"),
    ("sequence",),
    ("folder",),
)
_COMMA_NUMBER = re.compile(f"[-+]?[0-9]+(,[0-9]+)?|{grouped_number(',')}")


def with_attributes(scene: Scene, path: Path) -> Scene:
    """Every image needs exactly one row. Rows for other images are nobody's business."""
    key, table = _read(path, [key for key in _KEYS if set(key) <= scene.images.keys()])
    rows = _rows(path, scene, table, key)
    there = set(map(fold, scene.images))
    added = {name: cells for name, cells in table.items() if not (name in there and _identifies(name))}
    if twice := [name for name in added if name in there]:
        raise InputError(f"{path}: the images have '{shorten(twice[0])}' already. Rename this column.")
    columns = {name: texts(cell or None for cell in cells)[rows] for name, cells in added.items()}
    return replace(scene, images=scene.images | columns)


def _identifies(name: str) -> bool:
    return any(name in key for key in _KEYS)


def _read(path: Path, keys: list[_Key]) -> tuple[_Key, _Table]:
    file = File(path)
    if file.format != "delimited" or file.zipped:
        raise InputError(f"{path}: 'attributes' must be a plain CSV file. Save it as one.")
    read_text(path)  # for its message: the table reader's would point to `read`, which does not apply here
    with tempfile.TemporaryDirectory() as scratch:
        key, header = _header(file, keys, Path(scratch))
        others = tuple(Column(name) for name in header if fold(name) not in key)
        wanted = Wanted(tuple(map(Column, key)), others, Read(), Path(scratch))
        (piece,) = delimited.with_care(file, wanted)
        with open(piece.location, encoding="utf-8", newline="") as tidy:
            rows = list(csv.reader(tidy))
    table = {}
    for n, (name, field) in enumerate(piece.layout.fields, 1):
        cells = [row[n].strip() for row in rows]
        table[name] = cells if _identifies(name) else _with_points(path, name, cells, field.decimal)
    return key, table


def _header(file: File, keys: list[_Key], scratch: Path) -> tuple[_Key, list[str]]:
    for key in keys:
        try:
            top = delimited.head(file, Wanted(tuple(map(Column, key)), (), Read(), scratch))
        except InputError:
            continue
        return key, [name.strip() for name in top.header if name.strip()]
    choices = listing(" with ".join(key) for key in keys)
    raise InputError(
        f"{file.path}: no header names the images. Start the file with one that has one of: {choices}."
    )


def _with_points(path: Path, name: str, cells: list[str], decimal: str | None) -> list[str]:
    if decimal == ",":
        return [
            re.sub(f"[.{GAPS}]", "", c).replace(",", ".") if _COMMA_NUMBER.fullmatch(c) else c for c in cells
        ]
    survey = Survey()
    survey.add(cells)
    if decimal is None and survey.either:
        raise InputError(
            f"{path}: the numbers in '{name}' could have a decimal point or a decimal comma. "
            "Save the file with commas between the cells."
        )
    return cells


def _rows(path: Path, scene: Scene, table: _Table, key: _Key) -> Indices:
    """Each image's row. A spreadsheet drops the zeros of 0013, so a number is also tried without them."""
    known = ["/".join(map(plain, cells)) for cells in zip(*(table[name] for name in key), strict=True)]
    own = zip(*(scene.images[name].tolist() for name in key), strict=True)
    codes, wanted = encode(["/".join(str(cell).removesuffix(".0") for cell in cells) for cells in own])
    spellings = [*(SPELLINGS if key[0] in ("image", "file_name") else [str]), _without_zeros]
    found = look_up(wanted, known, spellings)
    if found is not None:
        return np.array(found, dtype=np.int64)[codes]
    what = " and ".join(key)
    lost = set(missing(wanted, known, spellings)).intersection(missing(wanted, known, spellings[:-1]))
    if lost:
        raise InputError(
            f"{path}: there is no row for the {what} {listing(n for n in wanted if n in lost)}. Add one."
        )
    twice = listing(_repeated(known) or alike(known, wanted))
    raise InputError(f"{path}: the {what} {twice} fits more than one row. Keep one for each.")


def _repeated(names: list[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def _without_zeros(name: str) -> str:
    return re.sub(r"\b0+(?=[0-9])", "", fold(name))
