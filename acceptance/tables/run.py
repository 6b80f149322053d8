"""What a run brings besides its requirement file."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Progress = Callable[[str, float | None], None]


@dataclass(frozen=True)
class Run:
    # By data set: a path, a list of paths or a DataFrame.
    data: Mapping[str, Any] = field(default_factory=dict)
    engine: str = "duckdb"
    master: str | None = None
    memory: str | None = None
    in_memory: bool = False  # whether the work cannot spill to disk, and so takes what it needs by default
    hashes: bool = True  # whether its result names the files by their hashes
    progress: Progress | None = None  # gets a data set's name and the fraction read, from another thread
    later_imports: Sequence[str] = ()  # modules that will be needed, to import while the engine works


def is_spark_frame(value: Any) -> bool:
    """Whoever has one has imported Spark."""
    spark = sys.modules.get("pyspark.sql")
    return spark is not None and isinstance(value, spark.DataFrame)
