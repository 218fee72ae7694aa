"""Walking JSON Schemas."""

from collections.abc import Callable, Iterator

from pegboard.core.manifest import Json

_ONE = ("items", "additionalProperties", "propertyNames", "not")
_LIST = ("anyOf", "oneOf", "allOf", "prefixItems")
_NAMED = ("properties", "patternProperties", "$defs")


def rewrite(schema: Json, change: Callable[[Json], Json]) -> Json:
    """A copy of `schema` with `change` applied to each subschema, innermost first."""
    if not isinstance(schema, dict):  # `true` and `false` are schemas too
        return schema
    node = dict(schema)
    for key in node.keys() & _ONE:
        node[key] = rewrite(node[key], change)
    for key in node.keys() & _LIST:
        node[key] = [rewrite(child, change) for child in node[key]]
    for key in node.keys() & _NAMED:
        node[key] = {name: rewrite(child, change) for name, child in node[key].items()}
    return change(node)


def subschemas(schema: Json) -> Iterator[Json]:
    """`schema` and every schema inside it."""
    found: list[Json] = []
    rewrite(schema, lambda node: found.append(node) or node)  # type: ignore[func-returns-value]
    return reversed(found)


def choices(schema: Json) -> list[Json]:
    """The alternatives that a schema allows, each with at most one type."""
    if not isinstance(schema, dict):
        return [{}]
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return [choice for option in options for choice in choices(option)]
    if isinstance(schema.get("type"), list):
        return [schema | {"type": kind} for kind in schema["type"]]
    return [schema]
