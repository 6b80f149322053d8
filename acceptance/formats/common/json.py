"""JSON, as every command writes it, and the stored result read back."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from acceptance.errors import InputError
from acceptance.words import shorten

if TYPE_CHECKING:
    from acceptance.results.records import Result


def dumps(content: Any) -> str:
    """Unrounded and in ASCII, so that no console or editor changes it. A NaN raises."""
    return json.dumps(content, indent=2, allow_nan=False) + "\n"


def result_json(result: "Result") -> str:
    return result.model_dump_json(indent=2, ensure_ascii=True) + "\n"


def result_schema() -> dict[str, Any]:
    """The JSON Schema of a stored result."""
    from acceptance.results.records import Result

    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Result.model_json_schema()}


def read_result(path: str | os.PathLike[str]) -> "Result":
    from pydantic import ValidationError

    from acceptance.results.records import FORMAT, Result

    advice = "Give a file written by 'acceptance check --json'."
    try:
        content = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{path}: cannot read the result: {error.strerror}. Check the path.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path}: this is not JSON, or it is cut short. {advice}") from None
    if not isinstance(content, dict) or not {"format", "requirements"} <= content.keys():
        raise InputError(f"{path}: this is not a result. {advice}")
    if isinstance(content["format"], int) and content["format"] > FORMAT:
        found = shorten(str(content["format"]))
        raise InputError(f"{path}: this release reads format {FORMAT}, not {found}. Upgrade acceptance.")
    try:
        return Result.model_validate(content)
    except ValidationError as failure:
        first = failure.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"{path}: the result is damaged at {where}: {first['msg']}. {advice}") from None
