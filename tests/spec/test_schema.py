import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from click.testing import CliRunner
from requirement_files import file_with

from acceptance.cli import commands

ROOT = Path(__file__).parents[2]
FILES = [*sorted((ROOT / "requirements").glob("*.yaml")), Path(__file__).with_name("format-1.yaml")]


def printed(*args):
    return json.loads(CliRunner().invoke(commands, [str(arg) for arg in args]).stdout)


@pytest.fixture(scope="module")
def schema():
    return printed("schema")


def complaints(schema, text):
    """An editor gives scalars their types, and takes a date for text."""
    content = json.loads(json.dumps(yaml.safe_load(text), default=str))
    return [error.message for error in jsonschema.Draft7Validator(schema).iter_errors(content)]


def test_the_schema_is_valid(schema):
    jsonschema.validators.validator_for(schema, default=None).check_schema(schema)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_the_schema_accepts_sound_files(schema, path):
    assert complaints(schema, path.read_text(encoding="utf-8")) == []


@pytest.mark.parametrize(
    "changes",
    [
        {"requirement": "pre: light"},
        {"requirement": "criterion:"},
        {"requirement": "method: exact"},
        {"requirement": "sides: 3"},
        {"requirement": "except: [{light: day}]"},
        {"data": "conditions: {d: {bins: [0, 1]}}"},
        {"data": "metrics: {m: {trials: n}}"},
        {"data": "read: {decimal: dot}"},
        {"top": "format: 2"},
    ],
    ids=str,
)
def test_the_schema_marks_mistakes(schema, changes):
    assert complaints(schema, file_with(**changes))


def test_every_key_is_explained_in_the_editor_and_in_the_reference(schema):
    reference = "".join(
        (ROOT / "docs" / page).read_text("utf-8") for page in ("requirement-file.md", "boxes.md")
    )
    keys = [
        pair for model in (schema, *schema["definitions"].values()) for pair in model["properties"].items()
    ]
    assert [key for key, about in keys if not about.get("description")] == []
    assert [key for key, _ in keys if f"`{key}`" not in reference] == []


def test_the_schema_of_results_accepts_a_result():
    result = printed("check", ROOT / "requirements" / "waymo-crashes.yaml", "--json", "-")
    validator = jsonschema.Draft202012Validator(printed("schema", "--result"))
    assert validator.is_valid(result)
    assert not validator.is_valid(result | {"verdict": "fine"})
