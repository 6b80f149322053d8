"""JSON, as every command writes it, and the stored result read back."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from acceptance.errors import InputError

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
    from acceptance.results.stored import parse_result

    try:
        return parse_result(Path(path).read_bytes(), path)
    except OSError as error:
        raise InputError(f"{path}: cannot read the result: {error.strerror}. Check the path.") from None
