"""Made-up pools and weighted tables in the working directory."""

import hashlib
from pathlib import Path

import pandas as pd
import pytest
import yaml

import acceptance

SAMPLE = {"flagged": "odd", "one_in": 5, "seed": "a"}
LOST = {"correlated_by": "none", "metrics": {"lost": {"events": "miss"}}}


def write_file(data, criterion="lost <= 1%", more=None, **requirement):
    """A requirement file r.yaml for t.csv. A key of `data` that is None is left out."""
    stated = {key: value for key, value in {"path": "t.csv", **LOST, **data}.items() if value is not None}
    content = {
        "data": {"t": stated, **(more or {})},
        "requirements": [{"id": "R1", "criterion": criterion, **requirement}],
    }
    Path("r.yaml").write_text(yaml.safe_dump(content))
    return "r.yaml"


def write_rows(header, *blocks):
    """Each block is a number of times and the rows to repeat, in which $N is the number of the repetition."""
    repeated = [rows for times, rows in blocks for _ in range(times)]
    lines = [row.replace("$N", str(n)) for n, rows in enumerate(repeated) for row in rows.split()]
    Path("t.csv").write_text("\n".join([header, *lines]) + "\n")


def pool_of(rows=3000):
    """Its first 1% are flagged, and its first three rows are misses."""
    return pd.DataFrame({"id": range(rows)}).eval(f"odd = id < {rows // 100}\nmiss = id < 3").astype(int)


def is_drawn(unit, seed="a", one_in=5):
    """As the manual states it."""
    digest = hashlib.md5(f"{seed}\x1f{unit}".lower().encode()).hexdigest()
    return int(digest, 16) * one_in < 2**128


def first_slice(*arguments, **settings):
    return acceptance.check(*arguments, **settings).requirements[0].slices[0]


def open_doubts(*arguments):
    return [doubt.id for doubt in acceptance.check(*arguments).requirements[0].doubts if not doubt.accepted]


def refused(*arguments, call=acceptance.check):
    with pytest.raises(acceptance.InputError) as caught:
        call(*arguments)
    return str(caught.value)
