"""The reports that `check` and `report` both write."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from acceptance.cli import options

if TYPE_CHECKING:
    from acceptance.api.result import CheckResult
    from acceptance.cli.outputs import Outputs

_F = TypeVar("_F", bound=Callable[..., Any])


def report_options(command: _F) -> _F:
    every_slice = click.option(
        "--all", "every_slice", is_flag=True, help="Print every slice, not just the worst."
    )
    return options.html(options.json(options.junit(options.markdown(every_slice(command)))))


def named(paths: dict[str, str | None]) -> dict[str, str | None]:
    """The `NAME_path` arguments, as `Outputs` takes them."""
    return {name.removesuffix("_path"): path for name, path in paths.items()}


def write_reports(outputs: "Outputs", result: "CheckResult", *, every_slice: bool) -> None:
    outputs.write("html", result.to_html)
    outputs.write("json", result.to_json)
    outputs.write("junit", result.to_junit)
    outputs.write("markdown", result.to_markdown)
    outputs.show(lambda: result.to_text(every_slice=every_slice, plain=False))
