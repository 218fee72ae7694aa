"""Input schemas in each provider's dialect. A rule that one lacks is still checked on the call."""

import json

from pegboard.core.manifest import Json
from pegboard.core.schema import choices, inline_references, plain_root, rewrite, subschemas

_EVERYWHERE = {
    *("type", "description", "enum", "anyOf", "properties", "required", "additionalProperties"),
    *("items", "minItems", "maxItems", "minimum", "maximum", "format", "$ref", "$defs"),
}
_FORMATS = ("date", "date-time", "time", "duration", "email", "uuid")


def portable(schema: Json) -> Json:
    """References written out, a plain object at the root, and no `$schema`."""
    plain = plain_root(inline_references(schema))
    return {"properties": {}} | {k: v for k, v in plain.items() if k not in ("$schema", "$id")}


def for_gemini(schema: Json) -> Json:
    return rewrite(portable(schema), _common_subset)


def for_openai(schema: Json) -> tuple[Json, bool]:
    """The schema, and whether it is strict. A free-form value turns that off for its tool alone."""
    plain = portable(schema)
    if not all(map(_can_be_strict, subschemas(plain))):
        return plain, False
    return rewrite(plain, lambda node: _all_required(_common_subset(node))), True


def _can_be_strict(node: Json) -> bool:
    if node.keys() & {"allOf", "not", "patternProperties", "prefixItems"}:
        return False
    kinds = {option.get("type") for option in choices(node)}
    if "object" in kinds and "anyOf" not in node:
        return node.get("additionalProperties") is False
    if "array" in kinds and "anyOf" not in node:
        return "items" in node
    return None not in kinds


def _common_subset(node: Json) -> Json:
    if "oneOf" in node:
        node["anyOf"] = node.pop("oneOf")
    if "const" in node:
        node["enum"] = [node["const"]]
    if "default" in node:
        default = json.dumps(node["default"], ensure_ascii=False)
        node["description"] = f"{node.get('description', '')} Default: {default}.".lstrip()
    if node.get("format") not in _FORMATS:
        node.pop("format", None)
    return {key: value for key, value in node.items() if key in _EVERYWHERE}


def _all_required(node: Json) -> Json:
    """Strict mode has no optional fields. Null stands in, and the call takes it as omitted."""
    if "properties" not in node:
        return node
    required = node.get("required", ())
    fields = {n: f if n in required else _nullable(f) for n, f in node["properties"].items()}
    return node | {"properties": fields, "required": list(fields)}


def _nullable(field: Json) -> Json:
    note = {"description": field.pop("description")} if "description" in field else {}
    return {"anyOf": [*field.get("anyOf", [field]), {"type": "null"}], **note}
