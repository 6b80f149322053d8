"""`acceptance.check`: the verdict on a requirement file."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from acceptance.api.arguments import NO_HOOKS, Data, Destination, Hooks, Names, listed
from acceptance.api.result import CheckResult
from acceptance.api.runs import start
from acceptance.checking.evaluate import evaluate
from acceptance.checking.loading import Requirements
from acceptance.formats.check.failures import failures_csv
from acceptance.formats.common.files import save
from acceptance.results.records import FailingRow

if TYPE_CHECKING:
    from acceptance.api.plan import Plan


def check(
    requirements: Requirements,
    data: Data = None,
    *,
    only: Names = (),
    plan: "Destination | Mapping[str, Any] | Plan" = None,
    labels: Mapping[str, str] | None = None,
    failures: Destination | Callable[[Iterable[str]], None] = None,
    curves: bool | None = None,
    engine: str = "duckdb",
    master: str | None = None,
    memory: str | None = None,
    hooks: Hooks = NO_HOOKS,
) -> CheckResult:
    """Check test results against a requirement file, or against the same as a mapping.

    `data` gives data sets by name in place of their `path`: a DataFrame, a path or a list of paths.
    Where the file has one data set, that may be given alone.
    With a Spark DataFrame among them, the check runs on its session.
    `only` takes the ids to check, and makes the result partial. `failures` is a path for a CSV file of
    every failing row, or a function that takes its text in pieces.
    `plan` is what `acceptance.plan` gave for this file before the test, or the path of its JSON.
    `curves` says whether to record curves; by default they are where that costs little.
    Bad input raises `InputError`; thin evidence is a verdict.
    """
    spec, run, inputs = start(requirements, data, hooks, engine=engine, master=master, memory=memory)
    stored_plan = None
    if plan is not None:
        from acceptance.checking.against_plan import read_plan

        stored_plan = read_plan(plan if isinstance(plan, str | os.PathLike | Mapping) else plan.to_dict())
    if isinstance(plan, str | os.PathLike):
        inputs = (*inputs, Path(plan).absolute())

    def write(rows: Iterable[tuple[str, FailingRow]]) -> None:
        if callable(failures):
            failures(failures_csv(rows))
        elif failures is not None:
            save(failures, failures_csv(rows), inputs)

    on_failures = None if failures is None else write
    result = evaluate(
        spec, run, only=listed(only), labels=labels, on_failures=on_failures, curves=curves, plan=stored_plan
    )
    return CheckResult.of(result, inputs)
