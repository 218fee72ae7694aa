"""An unpacked wheel that has not been agreed to yet. Nothing in it is believed or run."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from importlib.metadata import Distribution, distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from pydantic import TypeAdapter, ValidationError

from pegboard import Manifest, PluginError
from pegboard.authoring.plugin import HOST_PATTERN, ID_PATTERN
from pegboard.authoring.tool import explain
from pegboard.core.manifest import ENTRY_POINT_GROUP, FILE_NAME
from pegboard.core.units import parse_rate, parse_size
from pegboard.runtime.arguments import Checker
from pegboard.runtime.settings import settings_of
from pegboard_host.installing.fetching import Fetched
from pegboard_host.installing.uv import pin, unpack
from pegboard_host.validation.declaration import LONGEST_ID, TOOL_NAME

_MAX_MANIFEST_BYTES = 2_000_000
_LONGEST_TIMEOUT = 600


@dataclass(frozen=True)
class Candidate:
    fetched: Fetched
    environment: Path
    distribution: str
    version: str
    target: str
    manifest: Manifest
    requirements: list[Requirement]

    @classmethod
    def unpack(cls, fetched: Fetched, environment: Path, work: Path) -> Candidate:
        unpack(fetched.pinned, environment / "plugin", work, fetched.index)
        try:
            [found] = distributions(path=[str(environment / "plugin")])
            target, manifest = _read_plugin(found, environment / "plugin")
            _check(manifest)
            if fetched.listed and Manifest.from_json(fetched.listed) != manifest:
                raise ValueError("its manifest is not the one in the registry")
            needs = [Requirement(text) for text in found.requires or ()]
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            reason = explain(error) if isinstance(error, ValidationError) else error
            raise PluginError(
                f"This is not a usable plugin: {reason}. Its author should run `pegboard validate`."
            ) from None
        wanted = [need for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
        name = canonicalize_name(found.name)
        return cls(fetched, environment, name, found.version, target, manifest, wanted)

    def pin_libraries(self, work: Path) -> str:
        """Its dependencies, less Pegboard's own packages, which the host supplies."""
        ours = {
            n.name for n in self.requirements if canonicalize_name(n.name).startswith("pegboard")
        }
        if not (others := [str(need) for need in self.requirements if need.name not in ours]):
            return ""
        if linked := next((need for need in self.requirements if need.url), None):
            raise PluginError(
                f"It needs {linked.name} from an address, not an index. Not installed."
            )
        without = {"pegboard", "pegboard-sdk", "pegboard-host", *ours}
        return pin(others, work, self.fetched.index, without=without)


def _read_plugin(found: Distribution, folder: Path) -> tuple[str, Manifest]:
    points = list(found.entry_points.select(group=ENTRY_POINT_GROUP))
    if len(points) != 1 or not re.fullmatch(r"\w+(\.\w+)*:\w+", points[0].value):
        raise ValueError(f"it needs exactly one entry point in {ENTRY_POINT_GROUP}")
    path = folder / points[0].module.partition(".")[0] / FILE_NAME
    if not path.is_file() or path.stat().st_size > _MAX_MANIFEST_BYTES:
        raise ValueError(f"its {FILE_NAME} is missing, or over 2 MB")
    Manifest.read(path)  # for its plain words about a later format
    return points[0].value, TypeAdapter(Manifest).validate_json(path.read_bytes(), strict=True)


def _check(manifest: Manifest) -> None:
    """What `Plugin(...)` would have checked, had the manifest not been written by hand."""
    if not re.fullmatch(ID_PATTERN, manifest.id) or len(manifest.id) > LONGEST_ID:
        raise ValueError("its id is malformed")
    for rate in (manifest.rate_limit, *manifest.pace.values()):
        parse_rate(rate)
    parse_size(manifest.permissions.storage or "0B")
    names = [spec.name for spec in manifest.tools]
    if len(set(names)) < len(names) or not all(map(TOOL_NAME.fullmatch, names)):
        raise ValueError("a tool's name is malformed or repeated")
    if not all(re.fullmatch(HOST_PATTERN, host) for host in manifest.permissions.network):
        raise ValueError("a host in its network is malformed")
    flows = [auth.oauth for auth in manifest.auth if auth.oauth]
    urls = [manifest.base_url, *(auth.url for auth in manifest.auth)]
    urls += [flow[key] for flow in flows for key in ("token_url", "authorize_url")]
    # Strict, so that the host that the user is shown is the host that is reached.
    address = r"(https?://([a-z0-9.-]|\{\w+\})+(:\d+)?|\{\w+\})(/[!-~]*)?"
    if not all(re.fullmatch(address, url) for url in urls if url):
        raise ValueError("one of its addresses is malformed")
    named = re.findall(r"\{(\w+)\}", json.dumps([urls, manifest.permissions.network]))
    if {*named} - {*manifest.config_schema.get("properties", ())}:
        raise ValueError("an address names a setting that it does not have")
    if {*manifest.needs_one_of} - {*settings_of(manifest)}:
        raise ValueError("it needs a setting that it does not have")
    for spec in (*manifest.tools, *filter(None, [manifest.login])):
        if not 0 < spec.timeout <= _LONGEST_TIMEOUT or (spec.cache and spec.effect != "read"):
            raise ValueError(
                f"{spec.name} has a timeout over {_LONGEST_TIMEOUT} s, or caches a write"
            )
        if spec.input_schema.get("type") != "object":
            raise ValueError(f"{spec.name} does not take an object")
        Checker(spec.input_schema)
        Checker(spec.output_schema or {})
