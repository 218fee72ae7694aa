"""JSON Schemas in the plain form that every model provider accepts."""

from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from pegboard.core.manifest import Json
from pegboard.core.schema import inline_references, rewrite


class _Plain(GenerateJsonSchema):
    def decimal_schema(self, schema: Any) -> Json:
        # Pydantic's own pattern for decimals has look-aheads, which OpenAI refuses.
        if self.mode == "serialization":
            return {"type": "string"}
        number = super().decimal_schema(schema)["anyOf"][0]
        return {"anyOf": [number, {"type": "string"}]}

    def sort(self, value: Json, parent_key: str | None = None) -> Json:
        return value  # the author's order means something to a reader


def input_schema(adapter: TypeAdapter[Any]) -> Json:
    """The schema of a tool's arguments, or of a plugin's settings."""
    schema = _tidy(adapter.json_schema(schema_generator=_Plain), _for_input)
    schema.pop("description", None)
    return {"type": "object", "properties": {}, **schema}


def output_schema(adapter: TypeAdapter[Any]) -> Json:
    schema = adapter.json_schema(mode="serialization", schema_generator=_Plain)
    return _tidy(schema, _for_output)


def _tidy(schema: Json, finish: Callable[[Json], Json]) -> Json:
    return rewrite(inline_references(schema), lambda node: finish(_simplify(node)))


def _simplify(node: Json) -> Json:
    node.pop("title", None)
    node.pop("discriminator", None)  # it points at definitions that were inlined
    if "oneOf" in node:
        node["anyOf"] = node.pop("oneOf")
    if "const" in node:
        node["enum"] = [node.pop("const")]
    if "prefixItems" in node:
        members = node.pop("prefixItems")
        kinds = [kind for index, kind in enumerate(members) if kind not in members[:index]]
        node["items"] = kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
    if node.get("default", ...) is None:
        del node["default"]
    return node


def _for_input(node: Json) -> Json:
    node.pop("uniqueItems", None)  # a set drops repeats by itself
    if "properties" in node:
        node.setdefault("additionalProperties", False)  # so that a misspelt name is an error
        for name, field in node["properties"].items():
            if name not in node.get("required", ()):
                node["properties"][name] = _without_null(field)
    return node


def _without_null(field: Json) -> Json:
    if "anyOf" not in field:
        return field
    options = [option for option in field.pop("anyOf") if option.get("type") != "null"]
    return (options[0] if len(options) == 1 else {"anyOf": options}) | field


def _for_output(node: Json) -> Json:
    node.pop("default", None)
    # Clients assert formats, and would refuse a local time as a "date-time".
    node.pop("format", None)
    return node
