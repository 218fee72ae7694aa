"""What a call gives back."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pegboard.core.errors import ToolError

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Media:
    """An image or a sound, such as `Media(png_bytes, "image/png")`."""

    data: bytes = field(repr=False)
    mime_type: str

    @property
    def base64(self) -> str:
        return b64encode(self.data).decode()


@dataclass(frozen=True, slots=True)
class Reply(Generic[T]):
    """A tool's answer when the text for the model and the full data differ."""

    content: str
    data: T
    media: Sequence[Media] = ()


@dataclass(slots=True)
class Result:
    """The outcome of a call.

    Attributes:
        success: Whether the tool did its job.
        content: Text for the model, at most 40,000 characters.
        data: The whole JSON value.
        media: Images and sounds.
        truncated: Whether the model gets less than `data` holds.
        error: Why the call failed.
        bounded_data: `data` cut to the size that a model may see, still fitting the schema.
    """

    success: bool
    content: str
    data: Any = None
    media: Sequence[Media] = ()
    truncated: bool = False
    error: ToolError | None = None
    bounded_data: Any = field(default=None, repr=False, compare=False)

    @classmethod
    def failure(cls, error: ToolError) -> Result:
        return cls(False, f"{error.type}: {error.message}", error=error)

    def unwrap(self) -> Any:
        """Return `data`, or raise `error`."""
        if self.error:
            raise self.error
        return self.data

    def to_json(self) -> dict[str, Any]:
        return {
            "success": self.success,
            "content": self.content,
            "data": self.data,
            "media": [{"mime_type": item.mime_type, "data": item.base64} for item in self.media],
            "truncated": self.truncated,
            "error": self.error.to_json() if self.error else None,
        }


@dataclass(slots=True)
class Output:
    """A tool's return value as JSON, before it is checked, masked and bounded."""

    data: Any
    json: str
    text: str | None = None  # what the model reads, where that is not the JSON
    media: Sequence[Media] = ()
