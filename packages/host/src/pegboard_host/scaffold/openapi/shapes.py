"""Python types for a spec's schemas, each with a sample value for the tests."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from pegboard.core.manifest import Json
from pegboard_host.scaffold.openapi.python import Names, literal
from pegboard_host.scaffold.openapi.spec import Spec

_SCALARS = {
    "string": ("str", "text"),
    "integer": ("int", 1),
    "number": ("float", 1.5),
    "boolean": ("bool", True),
}
_DEEPEST_MODEL = 2  # a field goes one deeper, and a list half of one
_MOST_CHOICES = 30
_IMPORTED = ("Any", "Literal", "BaseModel", "Field", "Context", "Plugin", "TypeAdapter", "Settings")
_IMPORTED_AUTH = ("Basic", "Bearer", "Header", "OAuth", "QueryKey")
_SHADOWING = ("str", "int", "float", "bool", "list", "dict", "l", *dir(BaseModel))


@dataclass(frozen=True)
class Shape:
    annotation: str
    sample: Any


class Shapes:
    def __init__(self, spec: Spec) -> None:
        self.models: dict[str, str] = {}  # each model's fields, and its name
        self._spec = spec
        self._names = Names([*_IMPORTED, *_IMPORTED_AUTH])

    def of_argument(self, schema: Json, depth: int = 0) -> Shape:
        kind = schema.get("type")
        if kind == "array" and depth < 2:
            item = self.of_argument(self._spec.schema(schema.get("items")), depth + 1)
            return Shape(f"list[{item.annotation}]", [item.sample])
        options = [self._spec.schema(o) for o in schema.get("oneOf") or schema.get("anyOf") or ()]
        if kind == "object" or any(option.get("type") == "object" for option in options):
            return Shape("dict[str, Any]", {"name": "text"})
        annotation, sample = _SCALARS.get(str(kind), _SCALARS["string"])
        values = [value for value in schema.get("enum") or () if value is not None]
        fitting = all(type(v) is type(sample) and 0 < len(str(v)) < 60 for v in values)
        if 0 < len(values) <= _MOST_CHOICES and fitting and annotation in ("str", "int"):
            return Shape(f"Literal[{', '.join(map(literal, dict.fromkeys(values)))}]", values[0])
        return Shape(annotation, sample)

    def of_result(self, schema: Json, name: str, depth: float = 0) -> Shape:
        kind = schema.get("type")
        if schema.get("oneOf") or schema.get("anyOf") or depth > _DEEPEST_MODEL + 2:
            return Shape("Any", {"name": "text"})
        if kind == "array":
            item = self.of_result(self._spec.schema(schema.get("items")), name, depth + 0.5)
            return Shape(f"list[{item.annotation}]", [item.sample])
        if kind == "object" and schema.get("properties") and depth < _DEEPEST_MODEL:
            return self._model(schema, name, depth)
        if kind == "object":
            return Shape("dict[str, Any]", {"name": "text"})
        return Shape(*_SCALARS.get(str(kind), ("Any", "text")))

    def _model(self, schema: Json, name: str, depth: float) -> Shape:
        names, lines, sample = Names(_SHADOWING), [], {}
        for key, node in schema["properties"].items():
            field, key = self._spec.schema(node), str(key)
            shape, attribute = self.of_result(field, key, depth + 1), names.snake(key)
            optional = key not in schema["required"]
            nullable = (optional or field.get("nullable")) and shape.annotation != "Any"
            settings = ["default=None"] * optional + [f"alias={literal(key)}"] * (attribute != key)
            value = f" = Field({', '.join(settings)})" if attribute != key else " = None" * optional
            lines.append(f"    {attribute}: {shape.annotation}{' | None' * bool(nullable)}{value}")
            sample[key] = shape.sample
        if (body := "\n".join(lines)) not in self.models:
            self.models[body] = self._names.camel(name)
        return Shape(self.models[body], sample)
