"""The community registry: a folder of entries, also served as one JSON file."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from pegboard import ConfigError, NotFound, UpstreamError, did_you_mean
from pegboard.authoring.plugin import ID_PATTERN
from pegboard.authoring.tool import explain
from pegboard.core.disk import write_atomically
from pegboard.core.manifest import Json

OWNER_PATTERN = r"[a-z0-9][a-z0-9-]{0,38}"


class Entry(BaseModel, extra="forbid"):
    """One plugin's latest release. `index` is None for the installer's own default."""

    format: Literal[1] = 1
    owner: Annotated[str, Field(pattern=f"^{OWNER_PATTERN}$")]
    id: Annotated[str, Field(pattern=f"^{ID_PATTERN}$")]
    distribution: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]*$")]
    version: Annotated[str, Field(pattern=r"^[0-9][0-9a-z.!+]*$")]
    index: Annotated[str, Field(pattern=r"^https?://[^\s@]+$")] | None
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    manifest: Json

    @property
    def name(self) -> str:
        return f"{self.owner}/{self.id}"

    @property
    def pinned(self) -> str:
        return f"{self.distribution}=={self.version} --hash=sha256:{self.sha256}"

    def write(self, folder: Path) -> Path:
        path = folder / f"{self.name}.json"
        write_atomically(path, self.model_dump_json(indent=1).encode() + b"\n")
        return path


def read_folder(folder: Path) -> list[Entry]:
    return [
        Entry.model_validate_json(path.read_bytes()) for path in sorted(folder.glob("*/*.json"))
    ]


def look_up(name: str, place: str | None) -> Entry:
    if not (place := place or os.environ.get("PEGBOARD_REGISTRY")):
        raise ConfigError(
            "Say where the registry is, with --registry or PEGBOARD_REGISTRY: the address of the "
            "catalogue site's registry.json, or the repository's `registry` folder."
        )
    try:
        entries = {entry.name: entry for entry in _read(place)}
    except ValidationError as error:
        raise UpstreamError(f"{place} is not a registry ({explain(error)}). Check it.") from None
    if name not in entries:
        raise NotFound(f"The registry has no {name}.{did_you_mean(name, entries)}")
    return entries[name]


def _read(place: str) -> list[Entry]:
    if Path(place).is_dir():
        return read_folder(Path(place))
    if not place.startswith(("http://", "https://")):
        return TypeAdapter(list[Entry]).validate_json(Path(place).read_bytes())
    import httpx

    try:
        reply = httpx.get(place, follow_redirects=True, timeout=30).raise_for_status()
    except httpx.HTTPError as error:
        raise UpstreamError(f"Could not read the registry: {error}") from None
    return TypeAdapter(list[Entry]).validate_json(reply.content)


def as_json(entries: list[Entry]) -> str:
    return json.dumps([entry.model_dump() for entry in entries], ensure_ascii=False)
