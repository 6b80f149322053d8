"""The JSON Schemas of requirement files and of results."""

from acceptance.formats.common.json import dumps, result_schema
from acceptance.spec.schema import requirement_schema


def schema(*, of_result: bool = False) -> str:
    return dumps(result_schema() if of_result else requirement_schema())
