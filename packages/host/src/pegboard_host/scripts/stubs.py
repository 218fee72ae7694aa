"""What the type checker is told about the tools that a script names."""

import keyword
from collections.abc import Iterable

from pegboard import ToolSpec
from pegboard.core.errors import ERROR_TYPES
from pegboard.core.manifest import Json
from pegboard.core.schema import choices
from pegboard_host.wording import PYTHON_TYPES


def stubs_for(specs: Iterable[ToolSpec]) -> str:
    writer = _Writer()
    functions = [writer.function(spec) for spec in specs]
    return "\n".join(
        [
            "import asyncio as asyncio",
            "from typing import Any, TypedDict",
            "class ToolError(Exception): ...",
            *(f"class {name}(ToolError): ..." for name in ERROR_TYPES),
            *writer.records,
            *functions,
        ]
    )


class _Writer:
    def __init__(self) -> None:
        self.records: list[str] = []

    def function(self, spec: ToolSpec) -> str:
        fields = spec.input_schema.get("properties", {})
        required = spec.input_schema.get("required", ())
        parameters = [
            f"{name}: {self._argument(fields[name])}" + " | None = ..." * (name not in required)
            for name in positional_names(spec)
        ]
        if len(parameters) < len(fields) or spec.input_schema.get("additionalProperties", True):
            parameters.append("**others: Any")
        result = self._result(spec.output_schema or {})
        return f"async def {spec.name}({', '.join(parameters)}) -> {result}: ..."

    def _argument(self, schema: Json) -> str:
        """Loose on purpose: a value built in a loop is a `str`, not one of its literals."""
        kinds = (option.get("type", "") for option in choices(schema))
        return " | ".join(PYTHON_TYPES.get(kind, "list" if kind else "Any") for kind in kinds)

    def _result(self, schema: Json) -> str:
        return " | ".join(map(self._one_result, choices(schema)))

    def _one_result(self, schema: Json) -> str:
        if schema.get("type") == "array":
            return f"list[{self._result(schema.get('items', {}))}]"
        if fields := schema.get("properties"):
            members = ", ".join(f"{n!r}: {self._result(field)}" for n, field in fields.items())
            name = f"Record{len(self.records)}"
            self.records.append(f"{name} = TypedDict({name!r}, {{{members}}})")
            return name
        if schema.get("type") == "object":
            return f"dict[str, {self._result(schema.get('additionalProperties', {}))}]"
        return PYTHON_TYPES.get(schema.get("type", ""), "Any")


def positional_names(spec: ToolSpec) -> list[str]:
    """The parameters that Python can name, in the order that a script may pass them."""
    required = spec.input_schema.get("required", ())
    names = spec.input_schema.get("properties", {})
    usable = (name for name in names if name.isidentifier() and not keyword.iskeyword(name))
    return sorted(usable, key=lambda name: name not in required)
