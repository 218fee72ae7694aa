"""One tool: a function, its declared options, and the types on its way in and out."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NotRequired, get_args, get_origin, get_type_hints

from pydantic import Field, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import PydanticSerializationError, from_json
from typing_extensions import TypedDict

from pegboard.core.errors import DefinitionError, InvalidArguments, InvalidOutput
from pegboard.core.manifest import Effect, Json
from pegboard.core.result import Media, Output, Reply


@dataclass(frozen=True)
class Situation:
    """What a tool's factory knows about the host."""

    sandboxed: bool
    config: Any


class ToolOptions(TypedDict, total=False):
    """The options of `@plugin.tool`.

    Attributes:
        name: The tool's name, if not the function's.
        effect: "read" (the default), "write" or "destructive".
        title: A label for people.
        keywords: Everyday words that should find it in a search.
        examples: Example arguments, for the catalogue and `doctor --live`.
        optional: Hidden until the user names it in `[tools]`.
        factory: Builds the callable from the `Situation`, or returns None to withdraw the tool.
        timeout: Seconds allowed; 30 by default.
        cache: Seconds for which a read's result may be reused.
        view: How to draw the result: `Table`, `LineChart`, `CandleChart`, `Card` or `Html`.
        suggest_allow: The allow rule that `connect` offers: True, or argument values.
    """

    name: str
    effect: Effect
    title: str
    keywords: Sequence[str]
    examples: Sequence[Json]
    optional: bool
    factory: Callable[[Situation], Callable[..., Any] | None]
    timeout: float
    cache: float
    view: Json
    suggest_allow: bool | Mapping[str, Sequence[Any]]


class Tool:
    """A typed function. Its validators are built on first use, so declaring one is cheap."""

    def __init__(self, function: Callable[..., Any], options: ToolOptions) -> None:
        self.function = function
        self.options = options
        self.name = options.get("name") or function.__name__
        self.effect: Effect = options.get("effect", "read")
        self.is_async = inspect.iscoroutinefunction(function)
        self._parameters = dict(inspect.signature(function).parameters)
        self.takes_context = self._parameters.pop("ctx", None) is not None

        if self.takes_context and not self.is_async:
            raise DefinitionError(f"{self.name} takes ctx, so it must be `async def`.")
        if self.effect not in get_args(Effect):
            raise DefinitionError(f"{self.name}: effect must be one of {get_args(Effect)}.")
        if self.effect != "read" and options.get("cache"):
            raise DefinitionError(f"{self.name} writes, so it cannot be cached. Remove `cache`.")
        self._check_parameters()

    def _check_parameters(self) -> None:
        for item in self._parameters.values():
            if item.kind not in (item.POSITIONAL_OR_KEYWORD, item.KEYWORD_ONLY):
                raise DefinitionError(
                    f"{self.name}: `{item}` cannot be passed by name. Use named parameters, or "
                    "plugin.add_tool with a JSON Schema."
                )

    @property
    def parameter_names(self) -> set[str]:
        return set(self._parameters)

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)

    @cached_property
    def input_type(self) -> TypeAdapter[Json]:
        # A TypedDict rather than a model, which would reserve names such as `schema` and `copy`.
        fields = {name: self._field(name) for name in self._parameters}
        return TypeAdapter(TypedDict(self.name, fields))  # type: ignore[operator]

    def _field(self, name: str) -> Any:
        hint, default = self._hints.get(name, Any), self._parameters[name].default
        notes = [item for item in getattr(hint, "__metadata__", ()) if isinstance(item, str)]
        if notes:
            hint = Annotated[hint, Field(description=notes[0])]
        if default is inspect.Parameter.empty:
            return hint
        info = default if isinstance(default, FieldInfo) else Field(default=default)
        hint = Annotated[hint, info]
        return hint if info.is_required() else NotRequired[hint]

    @cached_property
    def output_hint(self) -> Any:
        """The type of the result's data."""
        hint = self._hints.get("return", Any)
        if get_origin(hint) is Reply:
            return get_args(hint)[0]
        return Any if hint in (Reply, Media, list[Media]) else hint

    @cached_property
    def output_type(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.output_hint)

    def decode(self, arguments: Json) -> Json:
        """Turn checked JSON into the keyword arguments that the function expects."""
        try:
            typed: Json = self.input_type.validator.validate_python(arguments)
        except ValidationError as error:
            raise InvalidArguments(f"{explain(error)}. Correct it and call again.") from None
        return typed

    def encode(self, value: Any) -> Output:
        """Check what the function returned against its return type, and turn it into JSON."""
        text, media = None, ()
        if isinstance(value, Reply):
            text, value, media = value.content, value.data, tuple(value.media)
        elif isinstance(value, (Media, list)) and (found := _only_media(value)):
            return Output(None, "null", ", ".join(item.mime_type for item in found), found)
        try:
            adapter = self.output_type
            value = adapter.validator.validate_python(value)
            # A field that was set to the wrong type later is caught by the output schema.
            raw = adapter.serializer.to_json(value, by_alias=True, warnings=False)
        except (ValidationError, PydanticSerializationError) as error:
            problem = explain(error) if isinstance(error, ValidationError) else error
            raise InvalidOutput(
                f"{self.name} returned something that does not fit its return type ({problem}). "
                "Report this to the plugin's author."
            ) from None
        data = from_json(raw)
        if text is None and isinstance(data, str):
            text = data
        return Output(data, raw.decode(), text, media)


class RawTool(Tool):
    """A tool described by a JSON Schema. Its handler gets the arguments as keywords."""

    def __init__(
        self,
        handler: Callable[..., Any],
        options: ToolOptions,
        description: str,
        input_schema: Json,
        output_schema: Json | None,
    ) -> None:
        self.description = description
        self.input_schema = input_schema
        self.output_schema = output_schema
        super().__init__(handler, options)
        self.output_hint = Any

    def _check_parameters(self) -> None:
        if self.input_schema.get("type") != "object":
            raise DefinitionError(f'{self.name}: the input schema needs "type": "object".')

    @property
    def parameter_names(self) -> set[str]:
        return set(self.input_schema.get("properties", ()))

    def decode(self, arguments: Json) -> Json:
        return arguments


def _only_media(value: Media | list[Any]) -> list[Media]:
    items = value if isinstance(value, list) else [value]
    return items if all(isinstance(item, Media) for item in items) else []


def explain(error: ValidationError) -> str:
    """The first few problems on one line, without the values, which may be secret or huge."""
    problems = (
        ": ".join(filter(None, [".".join(map(str, item["loc"])), item["msg"].rstrip(".")]))
        for item in error.errors()[:4]
    )
    return "; ".join(problems)
