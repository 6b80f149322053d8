"""What every record of a stored result is built from."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


def optional() -> Any:
    """A field that is left out of the JSON where it does not apply."""
    return Field(default=None, exclude_if=lambda value: value is None)


class Record(BaseModel):
    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )
