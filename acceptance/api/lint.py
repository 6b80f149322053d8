"""Checks requirement files without their data."""

from dataclasses import asdict, dataclass

from acceptance.checking.lint import Linted, lint_files
from acceptance.formats.common.json import dumps
from acceptance.formats.lint import lint_text


@dataclass(frozen=True)
class LintResult:
    files: list[Linted]

    def to_json(self) -> str:
        return dumps({"format": 1, "files": [asdict(file) for file in self.files]})

    def __str__(self) -> str:
        return lint_text(self.files)


def lint(*paths: str) -> LintResult:
    """Restate each requirement, with the least evidence that could pass it. Errors raise `InputError`."""
    return LintResult(lint_files(paths))
