"""Where a command's outputs go: files that appear whole and together, or standard output."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import combinations
from types import TracebackType
from typing import TYPE_CHECKING, Self

import click

from acceptance.api.arguments import Hooks
from acceptance.cli.progress import progress_bar
from acceptance.cli.streams import STANDARD_OUTPUT
from acceptance.errors import InputError
from acceptance.formats.common.files import Draft, same_file

if TYPE_CHECKING:
    from acceptance.api.result import CheckResult

Content = Callable[[], str | Iterable[str]]


class Outputs:
    """A command's outputs, named as their options are. No file appears if the block raises an error.

    with Outputs(json=json, html=html, inputs=[file]) as outputs:
        with outputs.hooks() as hooks:
            result = check(file, hooks=hooks)
        outputs.write("json", result.to_json)
        outputs.show(result.to_text)
    """

    def __init__(self, *, inputs: Iterable[str | os.PathLike[str]] = (), **paths: str | None) -> None:
        given = {name: path for name, path in paths.items() if path is not None}
        self._piped = [name for name, path in given.items() if path in STANDARD_OUTPUT]
        if len(self._piped) > 1:
            raise InputError(f"--{' and --'.join(self._piped)} cannot share standard output. Name a file.")
        self._drafts = {name: Draft(path) for name, path in given.items() if name not in self._piped}
        for (name, draft), (other, second) in combinations(self._drafts.items(), 2):
            if same_file(draft.path, second.path) and draft.name != os.devnull:
                raise InputError(f"{draft.name}: --{name} and --{other} name one file. Give each its own.")
        self._written: list[Draft] = []
        self._view = ""
        self.protect(inputs)

    def protect(self, inputs: Iterable[str | os.PathLike[str]]) -> None:
        """Refuse to go on if an output would overwrite one of these files."""
        files = list(inputs)
        for draft in self._drafts.values():
            draft.refuse_over(files)

    @contextmanager
    def hooks(self, *later_imports: str) -> Iterator[Hooks]:
        """For a call of the API: they protect its inputs, and show its progress on a terminal."""
        with progress_bar() as progress:
            yield Hooks(self.protect, progress, later_imports)

    def wants(self, name: str) -> bool:
        return name in self._drafts or name in self._piped

    def write(self, name: str, content: Content) -> None:
        """Make and write an output, if it was asked for. The content is text, or a stream of text."""
        if not self.wants(name):
            return
        made = content()
        chunks = [made] if isinstance(made, str) else made
        if name in self._drafts:
            self._written.append(self._drafts[name])
            self._drafts[name].write(chunks)
        else:
            _to_standard_output(chunk.encode(errors="backslashreplace") for chunk in chunks)

    def show(self, view: Callable[[], str]) -> None:
        """Print the view for people at the end, unless standard output holds something else."""
        if not self._piped:
            self._view += view()

    @property
    def report_modules(self) -> list[str]:
        """The modules that `write_reports` will import, as far as they are slow to load."""
        is_needed = {"terminal": not self._piped, "html": self.wants("html")}
        return [f"acceptance.formats.check.{name}" for name, needed in is_needed.items() if needed]

    def write_reports(self, result: "CheckResult", *, every_slice: bool) -> None:
        """Write and show all that `check` and `report` were asked for."""
        self.write("html", result.to_html)
        self.write("json", result.to_json)
        self.write("junit", result.to_junit)
        self.write("markdown", result.to_markdown)
        self.show(lambda: result.to_text(every_slice=every_slice, plain=False))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            if error is None:
                for draft in self._written:
                    draft.publish()
                _to_standard_output([self._view])
        finally:
            for draft in self._written:
                draft.discard()


def _to_standard_output(chunks: Iterable[str | bytes]) -> None:
    """A reader that has seen enough, such as `head`, does not change the exit code."""
    try:
        for chunk in chunks:
            click.echo(chunk, file=sys.stdout, nl=False)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again as it exits
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"cannot write to standard output: {error.strerror}.") from None
