"""Settings for the whole process, which suit a short-lived command. The Python API makes none of them."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader
from types import ModuleType

# Importing `scipy.special` touches every part of NumPy. These are half of its time, and it uses none of them.
_RARELY_USED = {f"numpy.{part}" for part in ("char", "ctypeslib", "f2py", "polynomial", "testing")}


class _LoadedOnFirstUse:
    """An import hook that puts off running a module until something is taken from it."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _RARELY_USED else None
        if spec and spec.loader:
            spec.loader = LazyLoader(spec.loader)
        return spec


def _leave_memory_to_the_system() -> None:
    """Python would free the libraries' objects one by one, unless a frozen cycle still refers to them."""
    libraries = (each for name, each in list(sys.modules.items()) if name != "__main__")
    kept: list[object] = [vars(each).copy() for each in libraries if type(each) is ModuleType]
    kept.append(kept)
    gc.freeze()


def tune_for_one_command() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # no command does linear algebra
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # the search for them opens every package
    gc.set_threshold(200_000)
    atexit.register(_leave_memory_to_the_system)
    sys.setswitchinterval(0.0003)  # the threads that query and hash need Python often, but only briefly
    sys.meta_path.insert(0, _LoadedOnFirstUse())
