"""A progress bar for long reads, on a terminal only."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from acceptance.formats.common.text import one_line

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 0.5  # a quick read shows no bar


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float | None], None] | None]:
    """What to call with a data set's name and the fraction read; None where nobody is watching."""
    if sys.stderr is None or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield None
        return
    bar, lock, start, running = _bar(), threading.Lock(), time.monotonic(), True
    task = bar.add_task("", total=None)

    def advance(name: str, fraction: float | None) -> None:
        with lock:
            if running and time.monotonic() - start >= QUIET_SECONDS:
                total = None if fraction is None else 1
                bar.update(task, description=f"Reading {one_line(name)}", total=total, completed=fraction)
                bar.start()

    try:
        yield advance
    finally:
        with lock:
            running = False
            if bar.live.is_started:
                bar.stop()


def _bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True, color_system=None if os.environ.get("NO_COLOR") else "auto"),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
