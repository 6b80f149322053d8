"""Arguments that several functions of the API share."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Destination = str | os.PathLike[str] | None  # where to write a text as well as returning it
Data = Any  # data sets by name, or the only one alone. Each is a DataFrame, a path or a list of paths
Names = str | Iterable[str] | None


@dataclass(frozen=True)
class Hooks:
    """How a front end, such as the command line, follows a run."""

    # It is given the files to be read, before any of them is.
    on_inputs: Callable[[Sequence[Path]], None] = lambda _: None
    # It is given a data set's name and the fraction that has been read.
    progress: Callable[[str, float | None], None] | None = None
    # These are modules that it will need for its outputs. They are imported while the engine works.
    later_imports: Sequence[str] = ()


NO_HOOKS = Hooks()


def listed(names: object) -> list[str]:
    """One name, several or None, as a list of texts. An id may be given as a number."""
    if names is None:
        return []
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [str(names)]
    return [str(name) for name in names]
