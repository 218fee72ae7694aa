"""The user's configuration file."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pegboard.core.disk import config_dir
from pegboard.core.errors import ConfigError
from pegboard.core.manifest import Json
from pegboard.core.text import did_you_mean
from pegboard.core.units import parse_rate

ConfigSource = str | os.PathLike[str] | Mapping[str, Any] | None

_EXAMPLES = {
    "roots": 'roots = ["~/notes"]',
    "wallets": 'wallets = { main = "0x..." }',
    "tools": '[tools] files_edit = "allow"  (or "ask", "deny", or { allow = { chat = ["me"] } })',
    "rate_limits": '[rate_limits] "*" = "60/minute"',
    "plugins": '[plugins.slack] token = { env = "SLACK_TOKEN" }',
    "grants": '[grants.portfolio] wallets = ["main"]',
    "store": 'store = "redis://127.0.0.1:6379"',
    "callers": '[callers] laptop = { env = "LAPTOP_TOKEN" }',
}


def default_config_path() -> Path:
    return config_dir() / "config.toml"


@dataclass(frozen=True)
class Config:
    roots: list[str] = field(default_factory=list)
    wallets: dict[str, str] = field(default_factory=dict)
    tools: dict[str, str | Json] = field(default_factory=dict)
    rate_limits: dict[str, str] = field(default_factory=dict)
    plugins: dict[str, Json] = field(default_factory=dict)
    grants: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    store: str | Json | None = None
    callers: dict[str, str | Json] = field(default_factory=dict)
    path: Path | None = None

    @classmethod
    def load(cls, source: ConfigSource = None) -> Config:
        """Read a file, or a dict of the same shape. Only the default file may be missing."""
        if isinstance(source, Mapping):
            return cls._checked(source, None)
        path = Path(source).expanduser().absolute() if source else default_config_path()
        if not source and not path.exists():
            return cls(path=path)
        try:
            return cls._checked(tomllib.loads(read_config_text(path)), path)
        except OSError as error:
            raise ConfigError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        except tomllib.TOMLDecodeError as error:
            raise ConfigError(
                f"{path} is not valid TOML: {error}. Text needs quotes, and a Windows path single "
                "ones."
            ) from None

    @classmethod
    def _checked(cls, data: Mapping[str, Any], path: Path | None) -> Config:
        where = path or "The config"
        for key, value in data.items():
            if key not in _EXAMPLES:
                hint = did_you_mean(key, _EXAMPLES) or f" Known: {', '.join(_EXAMPLES)}."
                raise ConfigError(f"{where} has an unknown key, {key!r}.{hint}")
            if (wrong := _wrong_part(key, value)) is not None:
                raise ConfigError(
                    f"{where}: {key}{wrong} is not valid. Write it like {_EXAMPLES[key]}"
                )
        for name, grant in data.get("grants", {}).items():
            if unknown := set(grant.get("wallets", ())) - set(data.get("wallets", ())):
                raise ConfigError(
                    f"{where}: grants.{name} names {min(unknown)!r}. Add that to `wallets`."
                )
        # A relative root must not change with the folder that a client starts the server in.
        base = path.parent if path else Path.cwd()
        roots = [str(base / Path(root).expanduser()) for root in data.get("roots", ())]
        return cls(**{**data, "roots": roots}, path=path)


def read_config_text(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8. Save it again with that encoding.") from None


def _wrong_part(key: str, value: Any) -> str | None:
    """Where a section is malformed: "" for the whole of it, or ".name" for one entry."""
    if key == "roots":
        paths = isinstance(value, list) and all(isinstance(v, str | Path) and v for v in value)
        return None if paths else ""
    if key == "store":
        return None if isinstance(value, str | dict) else ""
    if not isinstance(value, Mapping):
        return ""
    return next((f".{name}" for name, entry in value.items() if not _fits(key, entry)), None)


def _fits(section: str, entry: Any) -> bool:
    match section, entry:
        case ("tools", "allow" | "ask" | "deny") | ("wallets", str()) | ("plugins", dict()):
            return True
        case "callers", str() | dict():
            return True
        case "tools", {"allow": dict(conditions), **rest}:
            lists = all(isinstance(values, list) for values in conditions.values())
            return bool(conditions) and lists and not rest
        case "grants", {"wallets": list(names), **rest}:
            return all(isinstance(name, str) for name in names) and not rest
        case "rate_limits", str():
            try:
                parse_rate(entry)
            except ValueError:
                return False
            return True
    return False
