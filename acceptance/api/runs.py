"""What every function that reads data does first."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from acceptance.api.arguments import Data, Hooks
from acceptance.checking.loading import Requirements, load
from acceptance.errors import InputError
from acceptance.spec.loaded import Spec
from acceptance.tables.run import Run, is_spark_frame
from acceptance.tables.session import input_files
from acceptance.words import listing

# Slow to import, and not needed until the rows have been counted.
_FOR_JUDGING = ("numpy.ma", "scipy.special", "acceptance.planning.settle")


def start(
    requirements: Requirements, data: Data, hooks: Hooks, **settings: Any
) -> tuple[Spec, Run, tuple[Path, ...]]:
    """The requirement file, the run, and the files that no output may overwrite."""
    spec = load(requirements)
    run = new_run(by_name(data, spec), hooks, **settings)
    inputs = tuple(path.absolute() for path in (*input_files(spec.data_sets, run), *spec.files))
    hooks.on_inputs(inputs)
    return spec, run, inputs


def by_name(data: Data, spec: Spec) -> Mapping[str, Any] | None:
    """Data that are given alone belong to the only data set that is not derived from another."""
    if data is None or isinstance(data, Mapping):
        return data
    names = [name for name, data_set in spec.file.data.items() if not data_set.origin]
    if len(names) > 1:
        raise InputError(
            f"{spec.document.name} has the data sets {listing(names)}, so data takes each by its name, as in "
            f'data={{"{names[0]}": frame}}.'
        )
    return {names[0]: data}


def new_run(
    data: Mapping[str, Any] | None,
    hooks: Hooks,
    *,
    memory: str | None,
    engine: str | None = None,
    master: str | None = None,
) -> Run:
    """The settings of a run. A caller that cannot run on Spark gives no `engine`."""
    if any(map(is_spark_frame, (data or {}).values())):
        if engine is None:
            raise InputError(
                "only check and verify run on Spark. Give this a path, or a DataFrame of pandas."
            )
        engine = "spark"  # nothing else can read a Spark DataFrame
    if engine not in (None, "duckdb", "spark"):
        raise InputError(f"no engine '{engine}'. The choices are: duckdb, spark.")
    return Run(
        dict(data or {}),
        engine or "duckdb",
        master,
        memory,
        progress=hooks.progress,
        later_imports=(*_FOR_JUDGING, *hooks.later_imports),
    )
