"""One run's engine and temporary files, and the plans for the data sets that it reads."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from acceptance.errors import InputError
from acceptance.spec.data_sets import DataSet, NamedDataSet
from acceptance.spec.reading import Join
from acceptance.tables.engines.duck import DuckDB
from acceptance.tables.engines.protocol import Engine
from acceptance.tables.files import matching, patterns
from acceptance.tables.groups import GroupedSource
from acceptance.tables.hashes import Hasher
from acceptance.tables.joins import JoinedTable, joins_of
from acceptance.tables.run import Run
from acceptance.tables.scan_plan import ScanPlan
from acceptance.tables.source import Source


@dataclass(frozen=True)
class Session:
    engine: Engine
    scratch: Path
    _data_sets: Mapping[str, NamedDataSet]
    _run: Run
    _hasher: Hasher
    plans: dict[str, ScanPlan] = field(default_factory=dict)  # by data set

    def plan(self, name: str) -> ScanPlan:
        """The one plan for a data set, which all who read it share."""
        if name not in self.plans:
            source = self._source(self._data_sets[name])
            plan = self.plans[name] = ScanPlan(source, f"d{len(self.plans)}", self.scratch)
            for join in joins_of(source):
                join.ask(plan)
        return self.plans[name]

    def _source(self, data_set: NamedDataSet) -> Source:
        """A derived data set comes after its origin in `plans`, and so is scanned after it."""
        data, of_tables = data_set.data, _source_type(self.engine)
        files_only = replace(self._run, data={})

        def joined_table(join: Join) -> Source:
            return of_tables(_joined(data_set, join), files_only, self.engine, self._hasher)

        if data.boxes and of_tables is Source:
            from acceptance.tables.box_source import BoxSource

            boxes = BoxSource(data_set, self._run, self.engine, self._hasher)
            boxes.match(data_set.folder, joined_table, self.scratch)
            return boxes
        source = (
            GroupedSource(data_set, self._run, self.plan(data.origin), self._hasher)
            if data.origin
            else of_tables(data_set, self._run, self.engine, self._hasher)
        )
        for join in data.join:
            source.joins.append(JoinedTable(join, joined_table(join), source, self.scratch))
        return source


def _joined(data_set: NamedDataSet, join: Join) -> NamedDataSet:
    """A joined table, as a data set of its own."""
    keys = {"path": join.path, "table": join.table, "read": join.read, "accept": data_set.data.accept}
    data = DataSet().model_copy(update=keys)
    return replace(data_set, name=join.table or f"{data_set.name}.join", data=data, record=None)


@contextmanager
def open_session(data_sets: Iterable[NamedDataSet], run: Run) -> Iterator[Session]:
    with (
        tempfile.TemporaryDirectory(prefix="acceptance-") as folder,
        closing(start_engine(run, Path(folder))) as engine,
        closing(Hasher(hashes=run.hashes)) as hasher,
    ):
        yield Session(engine, Path(folder), {each.name: each for each in data_sets}, run, hasher)


def start_engine(run: Run, scratch: Path) -> Engine:
    if run.engine == "spark":
        from acceptance.tables.engines.spark.engine import Spark

        return Spark(run, scratch)
    if run.master:
        raise InputError("--master names a Spark cluster. Add  --engine spark,  or leave it out.")
    return DuckDB(run, scratch)


def _source_type(engine: Engine) -> type[Source]:
    if engine.name != "spark":
        return Source
    from acceptance.tables.spark_source import SparkSource

    return SparkSource


def input_files(data_sets: Iterable[NamedDataSet], run: Run) -> list[Path]:
    """The data files that a run would read, as far as they exist."""
    files: list[Path] = []
    for data_set in data_sets:
        with suppress(InputError):
            if data_set.data.boxes:
                from acceptance.tables.boxes import box_files

                files += box_files(data_set.data.boxes, data_set.folder)
        if data_set.record:
            files.append(data_set.record)
        stated = [path for join in data_set.data.all_joins for path in join.path or ()]
        stated += data_set.data.path or ()
        for paths, folder in ((stated, data_set.folder), patterns(data_set, run)):
            for pattern in paths:
                with suppress(InputError):
                    files += [file.path for file in matching(pattern, folder)]
    return list(dict.fromkeys(files))
