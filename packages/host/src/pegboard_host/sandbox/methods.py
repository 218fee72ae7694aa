"""The methods of `ctx.files` and `ctx.storage`, as their arguments cross to the host and back."""

import inspect
import json
from dataclasses import dataclass
from functools import cache
from typing import Any, get_type_hints

import msgspec
from pydantic_core import to_json

from pegboard.capabilities.files import Files
from pegboard.capabilities.storage import Storage

_CAPABILITIES = {"files": Files, "storage": Storage}


@dataclass(frozen=True)
class Signature:
    parameters: inspect.Signature
    hints: dict[str, Any]

    def bind(self, *values: Any, **named: Any) -> dict[str, Any]:
        bound = self.parameters.bind(None, *values, **named).arguments
        return {name: value for name, value in bound.items() if name != "self"}

    def pack(self, values: dict[str, Any]) -> dict[str, Any]:
        return {n: to_json(value) if self._is_json(n) else value for n, value in values.items()}

    def unpack(self, values: dict[str, Any]) -> dict[str, Any]:
        """Each value as its declared type. Raises if one is anything else."""
        return {
            name: json.loads(value)
            if self._is_json(name)
            else msgspec.convert(value, self.hints[name])
            for name, value in values.items()
        }

    def _is_json(self, name: str) -> bool:
        """Free-form values go as JSON, which unlike MessagePack has integers of any size."""
        return self.hints[name] in (Any, dict[str, Any])


@cache
def signature_of(capability: str, name: str) -> Signature:
    method = getattr(_CAPABILITIES[capability], name)
    if name.startswith("_") or not inspect.iscoroutinefunction(method):
        raise AttributeError(name)
    return Signature(inspect.signature(method), get_type_hints(method))
