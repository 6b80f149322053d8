"""The hash of a DataFrame, which covers the columns that were read, with their rows in order."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np


def frame_sha256(columns: Mapping[str, Any]) -> str:
    """Each column is a Series of pandas or an array of Arrow. How it is laid out in memory does not count."""
    sha = hashlib.sha256()
    for name, column in sorted(columns.items()):
        sha.update(json.dumps([name, len(column)]).encode())
        for part in _encoded(column):
            sha.update(part)
    return sha.hexdigest()


def _encoded(column: Any) -> Iterator[Any]:
    """Numbers as they are. Any other column as its distinct values, and which of them each row has."""
    import pandas as pd

    if not isinstance(column, pd.Series):
        column = _as_series(column)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufmM":
        values = np.ascontiguousarray(column.to_numpy(), column.dtype.newbyteorder("<"))
        if values.dtype.kind == "f" and (gaps := np.isnan(values)).any():  # a NaN has many forms
            values = np.where(gaps, values.dtype.type(np.nan), values)
        yield values.dtype.str.encode()
        yield values.view(np.uint8)
    else:
        codes, distinct = pd.factorize(column)
        yield json.dumps(distinct.tolist(), default=str).encode()
        yield codes.astype("<i1" if len(distinct) < 128 else "<i8").view(np.uint8)


def _as_series(array: Any) -> Any:
    import pandas as pd
    import pyarrow as pa

    if pa.types.is_nested(array.type):
        return pd.Series([json.dumps(cell, default=str) for cell in array.to_pylist()], dtype=object)
    if pa.types.is_integer(array.type) and array.null_count:  # as floats, large ones would be rounded
        return array.to_pandas(types_mapper=pd.ArrowDtype)
    return array.to_pandas()
