"""How much memory the embedded engine may take, within what the machine allows this process."""

import sys
from contextlib import suppress

from acceptance.errors import InputError

_MEGABYTE = 10**6
_A_THREAD = 500 * _MEGABYTE
_LIBRARIES = 500 * _MEGABYTE  # the address space of Python and its libraries, before any data are read


def default_limit(threads: int, engines_own: str) -> str:
    """500 MB a thread, but no more than half of what the machine, the container or the Slurm job has.

    `engines_own` is DuckDB's default, such as `457.7 MiB`, which is 80% of that amount.
    """
    amount, unit = engines_own.split()
    available = float(amount) * 1024 ** "bKMGTP".index(unit[0]) / 0.8
    if (space := address_space()) is not None:
        available = min(available, space - _LIBRARIES)
    return f"{min(min(max(threads, 2), 16) * _A_THREAD, available / 2) / _MEGABYTE:.0f}MB"


def address_space() -> int | None:
    """The bytes that `ulimit -v` allows, if it sets a limit."""
    if sys.platform == "win32":
        return None
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return None if limit == resource.RLIM_INFINITY else limit


def fit_threads_into(space: int) -> int:
    """Keep threads from using up a limited address space, and return how many the engine may start.

    The GNU C library reserves 64 MB for each thread unless they share one arena. Once nothing is left,
    importing SciPy retries an allocation for ever.
    """
    import ctypes

    if space < _LIBRARIES + 100 * _MEGABYTE:
        raise InputError(
            f"this process may address only {space // _MEGABYTE:,} MB, and a check needs at least "
            f"{_LIBRARIES // _MEGABYTE + 100} MB. Raise  ulimit -v"
        )
    arena_max = -8  # M_ARENA_MAX in malloc.h
    with suppress(AttributeError):  # another C library
        ctypes.CDLL(None).mallopt(arena_max, 1)
    return max((space - _LIBRARIES) // _A_THREAD, 1)
