"""Fixtures that check one requirement on a small table. `conftest.py` makes them available everywhere."""

import re

import pytest

import acceptance

DETECTOR = {"correlated_by": "none", "actual": "label == 1", "predicted": "score >= 0.5"}


def expanded(text):
    """`3 × a,$N` is three lines, numbered in place of $N."""
    lines = []
    for line in text.splitlines(keepends=True):
        count, rest = re.fullmatch(r"(?:(\d+) × )?(.*)", line, re.S).groups()
        lines += [rest.replace("$N", str(len(lines) + n)) for n in range(int(count or 1))]
    return "".join(lines)


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else expanded(content).encode())

    return write


@pytest.fixture
def check(write):
    """Checks one requirement, by default a miss rate, on `t.csv` or a DataFrame. None removes a key."""

    def check(table=None, data=None, *, whole=False, **requirement):
        frames = {}
        if isinstance(table, str | bytes):
            write("t.csv", table)
        elif table is not None:
            frames["t"] = table
        requirement = {key.rstrip("_"): value for key, value in requirement.items()}
        spec = {
            "data": {"t": {"path": "t.csv", **DETECTOR, **(data or {})}},
            "requirements": [{"id": "R1", "criterion": "miss_rate <= 1%", **requirement}],
        }
        result = acceptance.check(spec, frames)
        return result if whole else result.requirements[0]

    return check


@pytest.fixture
def counts(check):
    """The events and the trials or exposure of each slice, by its values."""

    def counts(*args, **settings):
        slices = check(*args, **settings).slices
        found = {
            " ".join(s.slice.values()): (s.events, s.exposure if s.trials is None else s.trials)
            for s in slices
        }
        return found.get("", found)

    return counts


@pytest.fixture
def refusal(check):
    def refusal(*args, **settings):
        with pytest.raises(acceptance.InputError) as error:
            check(*args, **settings)
        return str(error.value)

    return refusal
