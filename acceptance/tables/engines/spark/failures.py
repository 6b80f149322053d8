"""Turns Spark's errors, which come with pages of Java, into one line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from acceptance.errors import InputError
from acceptance.tables.engines.protocol import Unreadable
from acceptance.words import shorten

_OF_FILES = re.compile(r"\[(FAILED_READ_FILE|CANNOT_READ_FILE_FOOTER|PARQUET_)")


@contextmanager
def explained(start: str) -> Iterator[None]:
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    try:
        yield
    except (Py4JError, PySparkException) as error:
        whole = str(error)
        if "OutOfMemoryError" in whole:
            raise InputError(
                "Spark ran out of memory. Raise --driver-memory or --executor-memory of spark-submit."
            ) from error
        kind = Unreadable if _OF_FILES.search(whole) else InputError
        raise kind(f"{start}: {_cause(whole)}.") from error


def _cause(message: str) -> str:
    """The first line that bears one of Spark's error names, or else the first that Java wrote."""
    named = re.search(r"\[[A-Z][A-Z_.]+\] .*", message)
    line = named[0] if named else re.sub(r"\AAn error occurred while calling .*\n: ", "", message)
    return shorten(line.partition("\n")[0].partition(" SQLSTATE")[0], 300).strip().rstrip(".")
