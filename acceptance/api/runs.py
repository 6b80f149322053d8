"""What every function that reads data does first."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from acceptance.api.arguments import Hooks
from acceptance.checking.loading import Requirements, load
from acceptance.errors import InputError
from acceptance.spec.loaded import Spec
from acceptance.tables.run import Run, is_spark_frame
from acceptance.tables.session import input_files


def start(
    requirements: Requirements, data: Mapping[str, Any] | None, hooks: Hooks, **settings: Any
) -> tuple[Spec, Run, tuple[Path, ...]]:
    """The requirement file, the run, and the files that no output may overwrite."""
    spec, run = load(requirements), new_run(data, hooks, **settings)
    inputs = tuple(path.absolute() for path in (*input_files(spec.data_sets, run), *spec.files))
    hooks.on_inputs(inputs)
    return spec, run, inputs


def new_run(
    data: Mapping[str, Any] | None,
    hooks: Hooks,
    *,
    memory: str | None,
    engine: str | None = None,
    master: str | None = None,
) -> Run:
    """A function that does not run on Spark gives no `engine`.

    A Spark DataFrame can only be read by Spark.
    """
    if data is not None and not isinstance(data, Mapping):
        raise InputError('data takes each data set by its name, as in data={"objects": frame}.')
    if any(map(is_spark_frame, (data or {}).values())):
        if engine is None:
            raise InputError(
                "only check and verify run on Spark. Give this a path, or a DataFrame of pandas."
            )
        engine = "spark"
    if engine not in (None, "duckdb", "spark"):
        raise InputError(f"no engine '{engine}'. The choices are: duckdb, spark.")
    return Run(
        dict(data or {}),
        engine or "duckdb",
        master,
        memory,
        progress=hooks.progress,
        meanwhile=hooks.meanwhile,
    )
