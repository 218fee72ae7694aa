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


def inline_references(schema: Json) -> Json:
    """Write each local `$ref` out. A recursive one cannot be, so it stays with the definitions."""
    holders = {key: schema[key] for key in ("$defs", "definitions") if key in schema}
    targets = {f"#/{key}/{name}": holders[key][name] for key in holders for name in holders[key]}
    recursive: set[str] = set()

    def inline(node: Json, parents: tuple[str, ...]) -> Json:
        def expand(child: Json) -> Json:
            if (reference := child.get("$ref")) in parents:
                recursive.add(reference)
            elif reference in targets:
                siblings = {key: value for key, value in child.items() if key != "$ref"}
                return inline(targets[reference], (*parents, reference)) | siblings
            return child

        return rewrite(node, expand)

    result = inline({key: value for key, value in schema.items() if key not in holders}, ())
    return result | holders if recursive else result


def plain_root(schema: Json) -> Json:
    """Providers refuse a choice at the root, so offer every field. The call still checks it."""
    if not (combined := schema.keys() & {"anyOf", "oneOf", "allOf", "not"}):
        return schema
    options = [option for key in sorted(combined - {"not"}) for option in schema[key]]
    fields = {
        name: field for option in options for name, field in option.get("properties", {}).items()
    }
    plain = {key: value for key, value in schema.items() if key not in combined}
    return plain | {"properties": fields | schema.get("properties", {})}
