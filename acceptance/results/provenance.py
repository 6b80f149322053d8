"""What a result records about the run that made it."""

import os
import platform
import sys
from collections.abc import Mapping
from datetime import UTC, date, datetime
from importlib import metadata
from pathlib import Path

from acceptance.errors import InputError
from acceptance.results.data_sets import FileRecord
from acceptance.results.records import Provenance
from acceptance.spec.loaded import Spec
from acceptance.version import __version__
from acceptance.words import shorten


def provenance(spec: Spec, engine: str, labels: Mapping[str, str]) -> Provenance:
    return Provenance(
        requirement_file=_portable(spec.path) if spec.path else None,
        sha256=spec.sha256,
        included=[
            FileRecord(
                path=Path(os.path.relpath(f.path, spec.folder)).as_posix(), sha256=f.sha256, bytes=f.bytes
            )
            for f in spec.included
        ]
        or None,
        created=timestamp(),
        engine=engine,
        versions=versions(engine),
        labels={str(name): str(value) for name, value in labels.items()},
    )


def versions(engine: str) -> dict[str, str]:
    """Of all that a verdict depends on."""
    libraries = ("pyspark" if engine == "spark" else "duckdb", "numpy", "scipy", "sqlglot")
    by_library = {name: _version(name) for name in libraries}
    return {"acceptance": __version__, "python": platform.python_version(), **by_library}


def _version(library: str) -> str:
    """A library that this run has not needed is not imported for it."""
    return str(sys.modules[library].__version__) if library in sys.modules else metadata.version(library)


def timestamp() -> str:
    return _now().strftime("%Y-%m-%dT%H:%M:%SZ")


def _portable(path: Path) -> str:
    """Relative to the working directory where it can be, so that another checkout gives the same bytes."""
    here = Path.cwd()
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


def _now() -> datetime:
    epoch = os.environ.get("SOURCE_DATE_EPOCH", "").strip()
    try:
        return datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"SOURCE_DATE_EPOCH is '{shorten(epoch)}'. Set it to whole seconds since 1970, or unset it."
        ) from None


def today() -> date:
    """The real date in UTC. SOURCE_DATE_EPOCH must not keep a waiver alive."""
    return datetime.now(UTC).date()
