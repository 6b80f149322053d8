"""A small sound requirement file, to be varied one key at a time."""

import textwrap

import pytest

from acceptance.checking.loading import interpret
from acceptance.errors import InputError
from acceptance.spec.document import from_yaml

DATA_SET = {
    "path": "t.csv",
    "correlated_by": "none",
    "actual": "label == 1",
    "predicted": "score >= 0.5",
    "conditions": "{light: [day, night]}",
}


def _block(defaults, changes):
    """`key:` with no value takes the key out."""
    lines = changes.splitlines()
    changed = {line.partition(":")[0] for line in lines}
    kept = [f"{key}: {value}" for key, value in defaults.items() if key not in changed]
    return textwrap.indent("\n".join(kept + [line for line in lines if line[:-1] not in defaults]), "    ")


def file_with(data="", requirement="", top="", other=None):
    """`other` adds a second data set, called old."""
    second = "" if other is None else f"  old:\n{_block(DATA_SET, other)}\n"
    listed = _block({"id": "R1", "criterion": "miss_rate <= 1%"}, requirement)
    return f"data:\n  t:\n{_block(DATA_SET, data)}\n{second}requirements:\n  - {listed.lstrip()}\n{top}"


def read(text):
    """The file and its claims."""
    return interpret(from_yaml(text if isinstance(text, bytes) else text.encode(), "r.yaml"))


def claim_with(*args, **changes):
    return read(file_with(*args, **changes))[1][0]


def refusal(text):
    with pytest.raises(InputError) as caught:
        read(text)
    return str(caught.value)
