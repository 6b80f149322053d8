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

    on_inputs: Callable[[Sequence[Path]], None] = lambda _: None  # gets the files to be read, before any is
    progress: Callable[[str, float | None], None] | None = (
        None  # gets a data set's name and the fraction read
    )
    meanwhile: Callable[[], None] | None = None  # work for Python, which is idle while the engine reads


NO_HOOKS = Hooks()


def listed(names: object) -> list[str]:
    """One name, several or None. An id may be a number, and a generator can be read only once."""
    if names is None:
        return []
    return list(map(str, names if isinstance(names, Iterable) and not isinstance(names, str) else [names]))
