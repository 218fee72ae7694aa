"""Changing a TOML file while keeping its comments and layout."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomlkit
from filelock import FileLock

from pegboard import ConfigError
from pegboard.core.disk import write_atomically
from pegboard.runtime.config import default_config_path, read_config_text


def with_value(text: str, keys: Sequence[str], value: Any) -> str:
    """`text` with the value at `keys` set. The tables above it are made as needed."""
    document = tomlkit.parse(text.replace("\r\n", "\n"))
    table: Any = document
    for depth, key in enumerate(keys[:-1]):
        if key not in table:
            inline = isinstance(table, tomlkit.items.InlineTable)
            table[key] = tomlkit.inline_table() if inline else tomlkit.table(depth < len(keys) - 2)
        table = table[key]
    table[keys[-1]] = _inline(value)
    changed = tomlkit.dumps(document)
    return changed.replace("\n", "\r\n") if "\r\n" in text else changed


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({name: _inline(item) for name, item in value.items()})
    return table


def set_in_config(path: Path | None, keys: Sequence[str], value: Any) -> Path:
    path = path or default_config_path()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock"), timeout=10):
        text = read_config_text(path) if path.exists() else ""
        try:
            changed = with_value(text, keys, value)
        except ValueError as error:
            raise ConfigError(f"{path} is not valid TOML ({error}). Correct it first.") from None
        write_atomically(path, changed.encode(), mode=0o600)
    return path
