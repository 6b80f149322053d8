"""The result as Python users hold it: the stored record, with a method for each format."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

from pydantic import PrivateAttr

from acceptance.api.arguments import Destination
from acceptance.formats.common.files import saved
from acceptance.formats.common.json import result_json
from acceptance.results.coherence import check_coherent
from acceptance.results.fields import Record
from acceptance.results.records import RequirementResult, Result
from acceptance.results.stored import lapsed_waivers, load_result, recorded_inputs
from acceptance.words import fold, suggestion

if TYPE_CHECKING:
    import pandas as pd


class WithInputs(Record):
    """A record that knows the files which it was made from, so that no output overwrites them."""

    _inputs: tuple[Path, ...] = PrivateAttr(default=())

    @classmethod
    def of(cls, record: Record, inputs: Iterable[Path]) -> Self:
        made = cls.model_construct(**dict(record))
        made._inputs = tuple(path.absolute() for path in inputs)
        return cast(Self, made)

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self._inputs


class CheckResult(Result, WithInputs):
    """The verdict on a requirement file. Each `to_` method returns text, and writes it if given a path.

    A format is imported when it is first used, which keeps a check quick to start.
    """

    def __getitem__(self, requirement_id: str) -> RequirementResult:
        """A requirement's result, as in `result["PED-1"]`."""
        for requirement in self.requirements:
            if fold(requirement.id) == fold(str(requirement_id)):
                return requirement
        ids = [requirement.id for requirement in self.requirements]
        raise KeyError(f"no requirement {requirement_id} was checked. {suggestion(str(requirement_id), ids)}")

    def __contains__(self, requirement_id: object) -> bool:
        return any(fold(requirement.id) == fold(str(requirement_id)) for requirement in self.requirements)

    def to_frame(self) -> "pd.DataFrame":
        """One row a slice, with unrounded numbers."""
        from acceptance.formats.check.frame import result_frame

        return result_frame(self)

    def to_html(self, path: Destination = None) -> str:
        from acceptance.formats.check.html import result_html

        return saved(result_html(self), path, self._inputs)

    def to_json(self, path: Destination = None) -> str:
        return saved(result_json(self), path, self._inputs)

    def to_junit(self, path: Destination = None) -> str:
        from acceptance.formats.check.junit import result_junit

        return saved(result_junit(self), path, self._inputs)

    def to_markdown(self, path: Destination = None) -> str:
        from acceptance.formats.check.markdown import result_markdown

        return saved(result_markdown(self), path, self._inputs)

    def __bool__(self) -> bool:
        """Whether the gate is open, so that `assert check(...)` cannot pass a blocked release."""
        return self.gate == "open"

    def to_text(self, *, every_slice: bool = False, plain: bool = True) -> str:
        """The terminal's view. Unless it is `plain`, it has colours where standard output is a terminal."""
        from acceptance.formats.check.terminal import result_text

        return result_text(self, every_slice=every_slice, plain=plain)

    def __str__(self) -> str:
        return self.to_text()

    def expired_since(self) -> list[str]:
        """A sentence for each waiver that was applied and has expired since."""
        from acceptance.formats.check.summary import lapse_sentence

        return [lapse_sentence(waiver) for waiver in lapsed_waivers(self)]

    def __repr__(self) -> str:
        from acceptance.formats.check.summary import Summary

        summary = Summary(self)
        return f"<{summary.headline}. {summary.why}>"

    def _repr_html_(self) -> str:
        from acceptance.formats.check.html import notebook_html

        return notebook_html(self)


def read_result(path: str | os.PathLike[str]) -> CheckResult:
    """Read a stored result, and check that its verdicts follow from its figures.

    Parameters
    ----------
    path
        The file that `check --json` or `CheckResult.to_json` wrote.

    Examples
    --------
    On the example that `acceptance init` writes:

    >>> text = acceptance.check("example.yaml").to_json("result.json")
    >>> acceptance.read_result("result.json").gate
    'open'
    """
    stored = load_result(path)
    check_coherent(stored, path)
    return CheckResult.of(stored, [Path(path), *recorded_inputs(stored, path)])
