"""Finds the files of a `boxes` data set, and pairs true ones with detected ones by name."""

import glob
import os
import re
from dataclasses import dataclass
from pathlib import Path

from acceptance.errors import InputError
from acceptance.spec.boxes import Boxes
from acceptance.words import listing

_MOT_STEMS = {"truth": "gt", "detections": "det"}
_CLASS_LIST = "labels.txt"


@dataclass(frozen=True)
class Pairs:
    """The images (KITTI's object layout) or sequences, each with its two files."""

    names: list[str]
    truth: list[Path]
    detections: list[Path]


def box_files(boxes: Boxes, folder: Path) -> list[Path]:
    """Every file that matching reads."""
    truth = find(boxes, "truth", folder)
    beside = [look(path) for path in truth for look in (sequence_info, class_list) if boxes.format == "mot"]
    others = [folder / name for name in (boxes.attributes, boxes.split) if name]
    return list(dict.fromkeys([*truth, *find(boxes, "detections", folder), *filter(None, beside), *others]))


def find(boxes: Boxes, key: str, folder: Path) -> list[Path]:
    """The files under `truth` or `detections`. A name that exists is never taken as a glob."""
    written = getattr(boxes, key)
    path = folder / written
    if boxes.format == "coco":
        return [path]
    globbed = [] if os.path.exists(path) else glob.glob(written, root_dir=folder, recursive=True)
    found = []
    for each in sorted(folder / name for name in globbed) or [path]:
        if os.path.isdir(each):
            nested = sorted(each.rglob(f"{_MOT_STEMS[key]}.txt")) if boxes.format == "mot" else []
            found += nested or sorted(p for p in each.glob("*.[tT][xX][tT]") if _holds_boxes(p))
        elif not globbed or _holds_boxes(each):
            found.append(each)
    return found


def _holds_boxes(path: Path) -> bool:
    return not path.name.startswith(".") and path.name != _CLASS_LIST


def class_list(truth: Path) -> Path | None:
    """CVAT names the classes of a MOT export in labels.txt, beside gt.txt."""
    path = truth.parent / _CLASS_LIST
    return path if path != truth and path.is_file() else None


def sequence_info(truth: Path) -> Path | None:
    """MOTChallenge keeps a sequence's length in SEQUENCE/seqinfo.ini, beside gt/gt.txt."""
    whole = Path(os.path.abspath(truth))
    path = whole.parent.parent / "seqinfo.ini"
    return path if whole.parts[-2:] == ("gt", "gt.txt") and path.is_file() else None


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not text in UTF-8. Unpack it, or save it as UTF-8.") from None


def refuse_shared_files(boxes: Boxes, folder: Path) -> None:
    """The truth matches itself perfectly, which would pass anything."""
    truth = {os.path.realpath(path) for path in find(boxes, "truth", folder)}
    for path in find(boxes, "detections", folder):
        if os.path.realpath(path) in truth:
            raise InputError(f"{path}: this is both 'truth' and 'detections'. Give each its own files.")


def pair_files(boxes: Boxes, folder: Path) -> Pairs:
    truth, detections = (_by_name(boxes, key, folder) for key in ("truth", "detections"))
    if len(truth) == len(detections) == 1 and not _siblings(*truth, *detections):
        detections = dict(zip(truth, detections.values(), strict=True))
    if boxes.split:
        wanted = _split(folder / boxes.split, truth)
        detections = {name: path for name, path in detections.items() if name in wanted}
        truth = {name: path for name, path in truth.items() if name in wanted}
    if unknown := [name for name in detections if name not in truth]:
        raise InputError(
            f"{boxes.detections}: there is no truth for {listing(unknown)}. Files are paired by name, "
            f"and the truth has {listing(truth, most=4)}."
        )
    if untested := [name for name in truth if name not in detections]:
        raise InputError(
            f"{boxes.detections}: there is no file for {listing(untested)}. Run the detector on them, and "
            "add an empty file where it detects nothing. If the test was planned for a part of the truth, "
            "name that part in a text file, under 'split'."
        )
    for name, path in truth.items():
        if boxes.format == "mot" and _is_copy(path, detections[name]):  # its flags would pass for scores
            raise InputError(f"{detections[name]}: this is a copy of {path}. Give the detector's output.")
    return Pairs(list(truth), list(truth.values()), [detections[name] for name in truth])


def _is_copy(one: Path, other: Path) -> bool:
    return 0 < one.stat().st_size == other.stat().st_size and read_text(one) == read_text(other)


def _by_name(boxes: Boxes, key: str, folder: Path) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for path in find(boxes, key, folder):
        if not os.path.exists(path):
            raise InputError(f"{path}: there is no such file or folder. Check '{key}'.")
        name = _name(path)
        if named.setdefault(name, path) != path:
            raise InputError(f"{named[name]} and {path} both hold the {key} of '{name}'. Keep one.")
    if not named:
        raise InputError(f"{folder / getattr(boxes, key)}: this folder has no .txt files. Check '{key}'.")
    return named


def _name(path: Path) -> str:
    """The file's stem, or for SEQUENCE/gt/gt.txt and its like, the sequence."""
    steps = (path.stem, *reversed(Path(os.path.abspath(path)).parts[:-1]))
    return next(step for step in steps if step not in _MOT_STEMS.values())


def _siblings(one: str, other: str) -> bool:
    """Two lone files belong together whatever their names, unless those are like 0013 and 0015."""
    return re.sub(r"\d", "0", one) == re.sub(r"\d", "0", other)


def _split(path: Path, truth: dict[str, Path]) -> set[str]:
    names = [line.strip().removesuffix(".txt") for line in read_text(path).splitlines() if line.strip()]
    if names[:1] == ["name"] and "name" not in truth:  # the header of MOTChallenge's sequence maps
        del names[0]
    if not names:
        raise InputError(f"{path}: this names nothing. List the images or sequences, one a line.")
    if unknown := [name for name in names if name not in truth]:
        raise InputError(
            f"{path}: there is no truth for {listing(unknown)}. It has {listing(truth, most=4)}."
        )
    return set(names)
