"""Where each client keeps its servers, and in what shape."""

import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from pegboard import ConfigError
from pegboard.core.disk import write_atomically
from pegboard.core.manifest import Json
from pegboard.runtime.config import read_config_text
from pegboard_host import editing
from pegboard_host.connecting import jsonc

ENTRY_NAME = "pegboard"


@dataclass(frozen=True)
class Client:
    title: str
    path: Callable[[], Path]
    section: str = "mcpServers"
    fixed: Json = field(default_factory=dict)
    is_toml: bool = False

    def with_entry(self, text: str, entry: Json) -> str:
        """`text` with our entry set. What the user added to that entry stays."""
        whole = tomllib.loads(text) if self.is_toml else jsonc.loads(text)
        old = whole.get(self.section, {}).get(ENTRY_NAME, {})
        merged = old | self.fixed | entry
        if variables := old.get("env", {}) | entry.get("env", {}):
            merged["env"] = variables
        if not self.is_toml:
            return jsonc.with_value(text, [self.section, ENTRY_NAME], merged)
        for name, value in merged.items():
            if old.get(name) != value:
                text = editing.with_value(text, [self.section, ENTRY_NAME, name], value)
        return text

    def changed_file(self, path: Path, entry: Json) -> str:
        try:
            return self.with_entry(read_config_text(path) if path.exists() else "", entry)
        except (ValueError, AttributeError, TypeError) as error:
            raise ConfigError(
                f"{path} cannot be read as {self.title}'s settings ({error}), so it was left as it "
                "is. Correct it, or use --print and add the entry yourself."
            ) from None

    def write(self, path: Path, entry: Json) -> None:
        write_atomically(path, self.changed_file(path, entry).encode(), mode=0o600)


def _app_data(name: str) -> Path:
    return platformdirs.user_config_path(name, appauthor=False, roaming=True)


def _home(variable: str, default: str = "") -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


_STDIO = {"type": "stdio"}
CLIENTS = {
    "claude-desktop": Client(
        "Claude Desktop", lambda: _app_data("Claude") / "claude_desktop_config.json"
    ),
    "claude-code": Client(
        "Claude Code", lambda: _home("CLAUDE_CONFIG_DIR") / ".claude.json", fixed=_STDIO
    ),
    "cursor": Client("Cursor", lambda: Path.home() / ".cursor" / "mcp.json", fixed=_STDIO),
    "vscode": Client("VS Code", lambda: _app_data("Code") / "User" / "mcp.json", "servers", _STDIO),
    "codex": Client(
        "Codex", lambda: _home("CODEX_HOME", ".codex") / "config.toml", "mcp_servers", is_toml=True
    ),
    "gemini-cli": Client(
        "Gemini CLI", lambda: _home("GEMINI_CLI_HOME") / ".gemini" / "settings.json"
    ),
}
