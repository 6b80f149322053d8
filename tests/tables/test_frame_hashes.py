import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import acceptance

DATA = {"correlated_by": "none", "actual": "true", "predicted": "score >= 0.5", "conditions": {"sky": "seen"}}
FILE = {"data": {"t": DATA}, "requirements": [{"id": "R1", "criterion": "miss_rate <= 50%", "per": "sky"}]}


def table(**changes):
    columns = {"score": [0.9, 0.8, 0.7, 0.1], "sky": ["fog", "fog", "clear", "clear"], "note": list("abcd")}
    return pd.DataFrame(columns | changes)


def identity(frame):
    return acceptance.check(FILE, {"t": frame}).data[0].identified_by


@pytest.mark.parametrize(
    "same",
    [
        table(note=list("wxyz")),
        table()[["note", "sky", "score"]],
        table().set_index(np.arange(4) + 10),
        table().astype({"sky": "category"}),
        table().astype({"sky": object}),
        pa.Table.from_pandas(table()),
        pa.concat_tables([pa.Table.from_pandas(table()[:1]), pa.Table.from_pandas(table()[1:])]),
    ],
    ids=range(7),
)
def test_the_hash_covers_only_the_values_of_the_columns_that_were_read(same):
    assert "(score, sky) have the SHA-256 " in identity(same)
    assert identity(same) == identity(table())


@pytest.mark.parametrize("form", [pd.DataFrame, pa.Table.from_pandas])
@pytest.mark.parametrize(
    "changes", [{"score": [0.9, 0.8, np.nextafter(0.7, 1), 0.1]}, {"sky": ["clear", "fog", "fog", "clear"]}]
)
def test_a_changed_cell_that_changes_no_count_fails_to_verify(tmp_path, changes, form):
    stored = tmp_path / "r.json"
    acceptance.check(FILE, {"t": form(table())}).to_json(stored)
    assert acceptance.verify(stored, FILE, {"t": form(table())}).agrees
    differences = acceptance.verify(stored, FILE, {"t": form(table(**changes))}).differences
    assert "data[t].identified_by" in [each.where for each in differences]
