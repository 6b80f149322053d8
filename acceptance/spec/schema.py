"""The requirement file's JSON Schema, for completion and checking in editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from acceptance.spec.requirements import RequirementFile


class _ForEditors(GenerateJsonSchema):
    """Draft 7 is the one that every YAML editor reads. A key without a value is left out, never null."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        shown = isinstance(schema.get("default"), str | int | float) and schema["default"] != ""
        return super().default_schema(schema) if shown else self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def requirement_schema() -> dict[str, Any]:
    schema = RequirementFile.model_json_schema(
        schema_generator=_ForEditors, ref_template="#/definitions/{model}"
    )
    definitions = schema.pop("$defs")
    # A file may take its data sets and requirements from those that it includes.
    schema["anyOf"] = [{"required": schema.pop("required")}, {"required": ["include"]}]
    return {"$schema": "http://json-schema.org/draft-07/schema#", **schema, "definitions": definitions}
