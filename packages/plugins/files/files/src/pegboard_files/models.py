"""What the tools return."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from pegboard import FileInfo


class Entry(BaseModel):
    path: str
    kind: Literal["file", "folder", "link", "other"]
    bytes: int | None
    modified: datetime

    @classmethod
    def of(cls, info: FileInfo) -> "Entry":
        size = info.size if info.kind == "file" else None
        return cls(path=info.path, kind=info.kind, bytes=size, modified=info.modified)


class Content(BaseModel):
    path: str
    bytes: int = Field(description="The size of the whole file.")
    text: str | None = Field(default=None, description="None for an image.")
    encoding: str | None = None
    first_line: int | None = None
    next_cursor: str | None = None


class Hit(BaseModel):
    path: str
    line: int
    text: str


class Hits(BaseModel):
    matches: list[Hit]
    next_cursor: str | None
    skipped: list[str] = Field(description="Files that were unreadable or too large; at most 20.")


class Edited(BaseModel):
    path: str
    encoding: str
    replacements: int
    lines: list[int] = Field(description="Where the first 100 replaced pieces began.")


class PatchedFile(BaseModel):
    path: str
    encoding: str
    created: bool
    lines_added: int
    lines_removed: int


class Patched(BaseModel):
    files: list[PatchedFile]


class Deleted(BaseModel):
    moved_to_trash: str
