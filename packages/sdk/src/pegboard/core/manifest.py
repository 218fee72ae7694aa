"""`pegboard.json`: all that can be known about a plugin without importing it."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, TypeVar

FORMAT = 1
FILE_NAME = "pegboard.json"
ENTRY_POINT_GROUP = "pegboard.plugins"
SDK_VERSION = "0.1.0"

Json = dict[str, Any]
Effect = Literal["read", "write", "destructive"]
Evidence = Literal["real server", "recorded replies", "vendor spec", "docs only", "local"]
T = TypeVar("T")

CATEGORIES = (
    *("weather", "prices", "defi", "messaging", "social", "files", "developer", "research"),
    *("productivity", "media", "lifestyle", "commerce", "other"),
)


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """One tool's outline."""

    name: str
    description: str
    input_schema: Json
    output_schema: Json | None = None
    effect: Effect = "read"
    title: str = ""
    keywords: list[str] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)
    examples: list[Json] = field(default_factory=list)
    optional: bool = False
    factory: bool = False
    timeout: float = 30
    cache: float = 0
    view: Json | None = None
    suggest_allow: bool | dict[str, list[Any]] = False

    @property
    def summary(self) -> str:
        """The first paragraph of the description, on one line."""
        return " ".join(self.description.split("\n\n")[0].split())


@dataclass(frozen=True, slots=True)
class Permissions:
    """What a plugin may reach. Everything is off unless it is declared."""

    network: list[str] = field(default_factory=list)
    files: Literal["read", "write"] | None = None
    storage: str | None = None
    processes: bool = False
    sockets: bool = False
    wallet: bool = False
    private: bool = False
    uses: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class AuthSpec:
    """Where one credential comes from, and how the host sends it."""

    kind: Literal["bearer", "basic", "header", "query", "path", "oauth"]
    setting: str = "token"
    env: str | None = None
    help: str = ""
    optional: bool = False
    url: str | None = None  # the service that gets it; the plugin's base URL if None
    name: str = ""  # of the header or query parameter; for "basic", the user name
    template: str = "{}"
    oauth: Json | None = None


@dataclass(frozen=True, slots=True)
class Agent:
    """A named preset of instructions and tools. `tools` may hold globs."""

    name: str
    description: str
    instructions: str
    tools: list[str]


@dataclass(frozen=True, slots=True)
class Skill:
    """A `SKILL.md`, with the fields of its front matter."""

    name: str
    description: str
    text: str


@dataclass(frozen=True, slots=True)
class Manifest:
    id: str
    format: int = FORMAT
    version: str = "0.0.0"
    requires_sdk: str = f">={SDK_VERSION}"
    title: str = ""
    summary: str = ""
    author: str = ""
    category: str = "other"
    icon: str = ""
    keywords: list[str] = field(default_factory=list)
    evidence: Evidence = "docs only"
    base_url: str | None = None
    auth: list[AuthSpec] = field(default_factory=list)
    permissions: Permissions = field(default_factory=Permissions)
    pace: dict[str, str] = field(default_factory=dict)
    rate_limit: str = "60/minute"
    on_startup: bool = False
    config_schema: Json = field(default_factory=dict)
    needs_one_of: list[str] = field(default_factory=list)
    instructions: str = ""
    agents: list[Agent] = field(default_factory=list)
    skills: list[Skill] = field(default_factory=list)
    login: ToolSpec | None = None
    tools: list[ToolSpec] = field(default_factory=list)

    @property
    def needs_key(self) -> bool:
        settings = self.config_schema.get("properties", {})
        required = self.config_schema.get("required", [])
        secret = {auth.setting for auth in self.auth}
        secret |= {name for name, schema in settings.items() if schema.get("writeOnly")}
        return any(not auth.optional for auth in self.auth) or any(
            name in secret for name in (*required, *self.needs_one_of)
        )

    def to_json(self) -> Json:
        return asdict(self)

    def dumps(self) -> str:
        return json.dumps(self.to_json(), indent=1, ensure_ascii=False) + "\n"

    @classmethod
    def read(cls, path: Path) -> Manifest:
        return cls.from_json(json.loads(path.read_bytes()))

    @classmethod
    def from_json(cls, data: Json) -> Manifest:
        if data["format"] != FORMAT:
            raise ValueError(f"its manifest has format {data['format']}; upgrade Pegboard")
        if _release(data["requires_sdk"].removeprefix(">=")) > _release(SDK_VERSION):
            raise ValueError(f"it needs pegboard-sdk{data['requires_sdk']}; upgrade Pegboard")
        nested = {
            "auth": [AuthSpec(**auth) for auth in data["auth"]],
            # Strict on purpose: a permission that this release cannot enforce must not be ignored.
            "permissions": Permissions(**data["permissions"]),
            "agents": [_known(Agent, agent) for agent in data["agents"]],
            "skills": [_known(Skill, skill) for skill in data["skills"]],
            "login": data["login"] and _known(ToolSpec, data["login"]),
            "tools": [_known(ToolSpec, tool) for tool in data["tools"]],
        }
        return _known(cls, data | nested)


def _release(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def _known(cls: type[T], data: Json) -> T:
    """Build a dataclass, passing over descriptive fields that a later release added."""
    names = (item.name for item in fields(cls))  # type: ignore[arg-type]
    return cls(**{name: data[name] for name in names if name in data})
