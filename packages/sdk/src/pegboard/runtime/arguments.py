"""Arguments as models really send them: repaired where the meaning is plain, then checked."""

from __future__ import annotations

import json
import math
import re
from typing import TYPE_CHECKING, Any

from pegboard.core.errors import InvalidArguments
from pegboard.core.manifest import Json
from pegboard.core.schema import choices
from pegboard.core.text import did_you_mean, shorten

if TYPE_CHECKING:
    import jsonschema_rs

MAX_ARGUMENT_BYTES = 16_000_000
MAX_DEPTH = 64
_NUMBER = re.compile(r"[+-]?([0-9]{1,100}(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?")
_TYPE_NAMES = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
}


class Checker:
    """A compiled JSON Schema."""

    def __init__(self, schema: Json) -> None:
        import jsonschema_rs

        self.schema = schema
        # Offline, so that a `$ref` in someone's manifest never becomes a request.
        self._validator = jsonschema_rs.validator_for(schema, validate_formats=False, offline=True)
        self.fits = self._validator.is_valid
        self._scalars_only = schema.get("additionalProperties") is False and all(
            _is_flat(field) for field in schema.get("properties", {}).values()
        )

    def problems(self, value: Any) -> str:
        errors = zip(range(4), self._validator.iter_errors(value), strict=False)
        return " ".join(_describe(error, self.schema) for _, error in errors)

    def arguments(self, given: Any) -> Json:
        """A repaired private copy of `given`, or `InvalidArguments`."""
        if self._scalars_only and _is_small_and_plain(given) and self.fits(given):
            return dict(given)
        repaired: Json = repair(_as_json(given), self.schema)
        if not self.fits(repaired):
            raise InvalidArguments(self.problems(repaired))
        return repaired


def _is_flat(schema: Json) -> bool:
    return all(choice.get("type") not in (None, "object") for choice in choices(schema))


def _is_small_and_plain(given: Any) -> bool:
    """Most calls pass a few scalars, which need no copying, measuring or repair."""
    if type(given) is not dict:
        return False
    for value in given.values():
        kind = type(value)
        short_text = kind is str and 0 < len(value) < 10_000 and value.isascii()
        if not (short_text or kind is int or kind is bool):
            return False
    return True


def _as_json(given: Any) -> Any:
    from pydantic_core import to_json

    try:
        raw = to_json(given, inf_nan_mode="strings")
    except ValueError as error:
        raise InvalidArguments(
            f"The arguments are not JSON ({error}). Send plain values."
        ) from None
    if len(raw) > MAX_ARGUMENT_BYTES:
        limit = MAX_ARGUMENT_BYTES // 10**6
        raise InvalidArguments(f"The arguments are over {limit} MB. Send less at a time.")
    return _shallow(json.loads(raw))


def _shallow(value: Any) -> Any:
    level = [value]
    for _ in range(MAX_DEPTH):
        groups = (item.values() if type(item) is dict else item for item in level)
        nested = (group for group in groups if not isinstance(group, str | int | float | None))
        if not (
            level := [item for group in nested for item in group if type(item) in (dict, list)]
        ):
            return value
    raise InvalidArguments(f"The arguments nest more than {MAX_DEPTH} deep. Flatten them.")


def repair(value: Any, schema: Json) -> Any:
    """Bring `value` to the declared type where that takes no guessing. Valid values stay."""
    options = choices(schema)
    kind = _TYPE_NAMES[type(value)]
    fitting = [option for option in options if _allows(option, kind)]
    if not fitting:
        for option in options:
            if (converted := _convert(value, option)) is not None:
                return repair(converted, option)
        return value
    if isinstance(value, str):
        return _match_choice(value, fitting)
    if len(fitting) > 1:  # which of the alternatives is meant is not ours to guess
        return value
    [option] = fitting
    if isinstance(value, list) and "prefixItems" not in option:
        return [repair(item, option.get("items", {})) for item in value]
    if isinstance(value, dict):
        fields, required = option.get("properties", {}), option.get("required", ())
        return {
            name: repair(item, fields.get(name, option.get("additionalProperties", {})))
            for name, item in value.items()
            if name in required or name not in fields or not _means_omitted(item, fields[name])
        }
    return value


def _allows(option: Json, kind: str) -> bool:
    return option.get("type") in (None, kind) or (kind, option["type"]) == ("integer", "number")


def _means_omitted(value: Any, schema: Json) -> bool:
    options = choices(schema)
    if value is None:
        return not any(_allows(option, "null") for option in options)
    if value != "":
        return False
    texts = [option for option in options if _allows(option, "string")]
    number_as_text = any(option.get("type") == "number" for option in options)  # a decimal
    return number_as_text or not any(map(_takes_blank, texts))


def _takes_blank(option: Json) -> bool:
    constrained = option.get("format") or option.get("minLength")
    matches = re.search(option.get("pattern", ""), "") if "\\p" not in str(option) else None
    return not constrained and bool(matches) and "" in option.get("enum", [""])


def _convert(value: Any, option: Json) -> Any:
    """`value` as the option's type, or None."""
    text = value.strip() if isinstance(value, str) else ""
    match option.get("type"):
        case "integer" | "number" if _NUMBER.fullmatch(text):
            if text.lstrip("+-").isdigit():
                return int(text)
            return float(text) if math.isfinite(float(text)) else None
        case "boolean":
            return {"true": True, "false": False}.get(text.lower())
        case "string" if type(value) is int:  # an id sent as a number
            return str(value)
        case "object" if text.startswith("{"):
            return _decode(text)
        case "array" if text.startswith("[") and (decoded := _decode(text)) is not None:
            return decoded
        case "array" if value is not None and not (text.startswith("[") and text.endswith("]")):
            return [value]
    return None


def _decode(text: str) -> Any:
    try:
        decoded = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return _shallow(decoded)


def _match_choice(text: str, options: list[Json]) -> Any:
    if not all("enum" in option for option in options):
        return text
    allowed = [choice for option in options for choice in option["enum"]]
    alike = [choice for choice in allowed if str(choice).lower() == text.strip().lower()]
    return alike[0] if len(alike) == 1 and text not in allowed else text


def _describe(error: jsonschema_rs.ValidationError, schema: Json) -> str:
    path = [str(part) for part in error.instance_path]
    facts: Any = error.kind.as_dict()
    if error.kind.name == "required":
        return f"{'.'.join([*path, facts['property']])} is required."
    if error.kind.name == "additionalProperties":
        node: Any = schema
        for part in error.schema_path[:-1]:
            node = node.get(part, {}) if isinstance(node, dict) else node[part]
        known, name = list(node.get("properties", ())), facts["unexpected"][0]
        hint = did_you_mean(name, known) or f" Known: {', '.join(known) or 'none'}."
        return f"There is no {shorten('.'.join([*path, name]), 100)}.{hint}"
    if error.kind.name == "enum":
        return f"{'.'.join(path)} must be one of {shorten(json.dumps(facts['options']), 600)}."
    # A long value is left out whole, since half of a secret could not be masked.
    message = error.message if len(error.message) < 200 else f"it breaks the {error.kind.name} rule"
    return f"{'.'.join(path) or 'The value'}: {message}."
