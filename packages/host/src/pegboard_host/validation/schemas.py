"""Rules about schemas. One that a provider refuses fails every request of a conversation."""

import re
from collections.abc import Iterator

from pegboard import Manifest, ToolSpec
from pegboard.core.manifest import Json
from pegboard.core.schema import choices, inline_references, subschemas
from pegboard.runtime.arguments import Checker
from pegboard_host.validation.problem import Problem, error

_PARAMETER_NAME = re.compile(r"[a-zA-Z0-9_.-]{1,64}")
_DEEPEST = 10


def problems(manifest: Manifest) -> Iterator[Problem]:
    for spec in manifest.tools:
        try:
            checker = Checker(spec.input_schema)
            Checker(spec.output_schema or {})
        except ValueError as cause:
            message = f"{spec.name} has an invalid JSON Schema: {str(cause).splitlines()[0]}"
            yield error("schema", message, "Correct it.")
            continue
        for what, fix in dict(_refusals(inline_references(spec.input_schema))).items():
            yield error("schema", f"{spec.name} {what}.", fix)
        for example in spec.examples:
            if found := checker.problems(example):
                message = f"An example of {spec.name} does not fit its schema. {found}"
                yield error("example", message, "Correct the example.")
        yield from _view(spec)


def _refusals(schema: Json) -> Iterator[tuple[str, str]]:
    if schema.keys() & {"anyOf", "oneOf", "allOf", "not", "enum"}:
        fix = "Make the fields optional, and check the choice in the tool."
        yield "has a choice at its root, which OpenAI and Anthropic refuse", fix
    if _depth(schema) > _DEEPEST:
        yield f"nests over {_DEEPEST} levels deep, which OpenAI refuses", "Flatten it."
    for node in subschemas(schema):
        if "$ref" in node:
            fix = "Use a flat list in which each item names its parent."
            yield "takes a recursive type, which Gemini refuses", fix
        if node.get("type") == "array" and "items" not in node:
            yield "has an array with no `items`, which OpenAI and Gemini refuse", "Add `items`."
        if re.search(r"\(\?<?[=!]", node.get("pattern", "")):
            yield "has a pattern with a look-around, which OpenAI refuses", "Check it in the tool."
        for name in node.get("properties", {}):
            if not _PARAMETER_NAME.fullmatch(name):
                fix = "Use at most 64 ASCII letters, digits and underscores."
                yield f"has a parameter called {name!r}, which Anthropic refuses", fix


def _depth(schema: Json) -> int:
    inner = [
        child
        for option in choices(schema)
        for child in (*option.get("properties", {}).values(), option.get("items"))
        if child
    ]
    return 1 + max(map(_depth, inner)) if inner else 0


def _view(spec: ToolSpec) -> Iterator[Problem]:
    if not (view := spec.view) or not spec.output_schema or view["kind"] == "html":
        return
    rows = view.get("rows", "")
    named = [*view.get("columns", ()), *view.get("fields", ()), *view.get("y", ())]
    named += [view[key] for key in ("x", "title") if key in view]
    for path in [rows, *(f"{rows}.{name}" for name in named)]:
        if not _has_field(spec.output_schema, path):
            message = f"The view of {spec.name} names {path.strip('.')}, which it does not return."
            yield error("view", message, "Name a field of its result.")


def _has_field(schema: Json, path: str) -> bool:
    name, _, rest = path.strip(".").partition(".")
    records = [
        record for option in choices(schema) for record in choices(option.get("items", option))
    ]
    return not name or any(
        _has_field(record["properties"][name], rest)
        if name in record.get("properties", {})
        else bool(record.get("additionalProperties")) or not record
        for record in records
    )
