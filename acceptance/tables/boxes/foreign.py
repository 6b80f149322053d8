"""Names the annotation formats that are not read, once a reader has failed on one."""

import re
from contextlib import suppress
from pathlib import Path

from acceptance.errors import InputError
from acceptance.spec.boxes import WAYS_IN, Boxes

_SIGNS = {
    "Pascal VOC": rb"(?s)\A[^{\[]*<annotation[\s>]",
    "BDD100K": rb'(?s)\A(?!.*"bbox").*"(labels|objects)"\s*:\s*\[.*"(box2d|poly2d)"\s*:',
}
_TOP = 20_000  # bytes


def refuse_foreign(boxes: Boxes, folder: Path) -> None:
    for written in (boxes.truth, boxes.detections):
        with suppress(OSError, ValueError, NotImplementedError, StopIteration):
            path = folder / written
            pattern = written if not path.exists() else None
            candidates = folder.glob(pattern) if pattern else path.rglob("*") if path.is_dir() else [path]
            file = next(each for each in candidates if each.suffix.lower() in (".xml", ".json"))
            with file.open("rb") as stream:
                top = stream.read(_TOP)
            name = next(name for name, sign in _SIGNS.items() if re.match(sign, top))
            break
    else:
        return
    if not (name == "BDD100K" and boxes.format == "table" and boxes.columns):
        raise InputError(f"{file}: this is {name}, not the format '{boxes.format}'. {WAYS_IN[name]}")
