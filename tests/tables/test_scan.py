"""A plan hands out names, and the scan that follows it cannot change."""

from dataclasses import FrozenInstanceError

import pandas as pd
import pytest

from acceptance.errors import InternalError
from acceptance.spec.data_sets import DataSet, NamedDataSet
from acceptance.spec.expressions.parsing import parse_expression
from acceptance.tables.atoms import Term
from acceptance.tables.run import Run
from acceptance.tables.scan import scan
from acceptance.tables.session import open_session

HIGH, LOW = (Term(parse_expression(text), "truth") for text in ("x > 1", "x < 1"))


@pytest.fixture
def plan():
    with open_session([NamedDataSet("t", DataSet())], Run({"t": pd.DataFrame({"x": [0, 2, 3]})})) as session:
        yield session.plan("t")


def test_a_scan_knows_a_planned_atom_by_the_same_name(plan):
    name = plan.key(HIGH)
    scanned = scan(plan)
    assert (scanned.key(HIGH), scanned.count([name]), scanned.size) == (name, [2], 3)


def test_an_atom_that_is_planned_too_late_is_not_taken_for_scanned(plan):
    plan.key(HIGH)
    scanned = scan(plan)
    plan.key(LOW)
    with pytest.raises(InternalError, match="not asked for"):
        scanned.key(LOW)


def test_a_derived_scan_leaves_the_original_as_it_was(plan):
    name = plan.key(HIGH)
    scanned = scan(plan)
    derived = scanned.over(f"(SELECT * FROM {scanned.summary} WHERE NOT {name})")
    assert (derived.count(["TRUE"]), scanned.count(["TRUE"])) == ([1], [3])
    with pytest.raises(FrozenInstanceError):
        scanned.summary = derived.summary
