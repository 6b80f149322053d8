"""`acceptance check`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import click

from acceptance.cli import options


@click.command("check")
@options.file
@options.data
@options.only
@click.option(
    "--plan",
    type=options.PATH,
    metavar="PATH",
    help="Hold the test against what  plan FILE --json  wrote before it.",
)
@options.html
@options.json
@options.junit
@options.markdown
@options.every_slice
@options.output("failures", "every failing row as CSV")
@click.option(
    "--curves/--no-curves",
    default=None,
    help="Record ROC and precision-recall curves.  [default: for small tables, and with an auc criterion]",
)
@options.label
@options.memory
@options.engine
@options.master
def command(
    file: str,
    data: dict[str, list[str]],
    only: tuple[str, ...],
    plan: str | None,
    every_slice: bool,
    curves: bool | None,
    labels: dict[str, str],
    memory: str | None,
    engine: str,
    master: str | None,
    **paths: str | None,
) -> None:
    """Check test results against a requirement file.

    Exits with 0 for a pass, 1 for a fail and 3 for inconclusive; 2 is bad input. A slice under a waiver
    does not count towards the exit code.

    \b
    Examples:
      acceptance check release.yaml --html report.html
      acceptance check release.yaml --data objects=run7.parquet --only PED-1
      acceptance check release.yaml --plan plan.json
      acceptance check release.yaml --junit junit.xml --json result.json --label build=1234
    """
    from acceptance.api.check import check
    from acceptance.cli import stale
    from acceptance.cli.outputs import Outputs

    def on_inputs(inputs: Sequence[Path]) -> None:
        outputs.protect(inputs)
        if failures_path := paths["failures"]:
            stale.remove_if_it_starts_with(failures_path, stale.FAILURES)

    def write_failures(chunks: Iterable[str]) -> None:
        outputs.write("failures", lambda: chunks)

    with Outputs(inputs=[file, *filter(None, [plan])], **paths) as outputs:
        with outputs.hooks(*outputs.report_modules) as hooks:
            failures = write_failures if outputs.wants("failures") else None
            result = check(
                file,
                data,
                only=only,
                plan=plan,
                labels=labels,
                failures=failures,
                curves=curves,
                engine=engine,
                master=master,
                memory=memory,
                hooks=replace(hooks, on_inputs=on_inputs),
            )
        outputs.write_reports(result, every_slice=every_slice)
    raise SystemExit(result.exit_code)
