"""Replies recorded from real services, kept outside the project."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import httpx


@dataclass(frozen=True)
class Recordings:
    """A folder of `GROUP/SERVICE/FILE`, where each service has an `index.json` of its files."""

    folder: Path

    def json(self, name: str) -> Any:
        """A recording's body."""
        return json.loads((self.folder / name).read_bytes())

    def entry(self, name: str) -> dict[str, Any]:
        """What the index says of a recording: its `url`, `method`, `status` and source."""
        path = self.folder / name
        index = json.loads(path.with_name("index.json").read_bytes())
        return next(dict(entry) for entry in index if entry["file"] == path.name)

    def response(self, name: str) -> httpx.Response:
        """A recording with its status and headers, for `route.mock(return_value=...)`."""
        import httpx

        entry = self.entry(name)
        headers = {
            header: value
            for header, value in entry.get("response_headers", {}).items()
            if header.lower() not in ("content-encoding", "content-length")
        }
        body = (self.folder / name).read_bytes()
        return httpx.Response(entry["status"] or 200, headers=headers, content=body)
