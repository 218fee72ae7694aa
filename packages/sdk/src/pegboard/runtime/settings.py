"""An account's settings: which exist, which are missing, and their values."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from pegboard.core.errors import NotConfigured
from pegboard.core.manifest import AuthSpec, Json, Manifest
from pegboard.core.schema import choices
from pegboard.core.text import did_you_mean
from pegboard.runtime.arguments import Checker, repair
from pegboard.runtime.secrets import is_reference

_SECRET = {"type": "string", "writeOnly": True}


@dataclass(frozen=True)
class Setting:
    """One name that a `[plugins.x]` table may hold."""

    name: str
    schema: Json = field(default_factory=lambda: {"type": "string"})
    required: bool = False
    env: str | None = None
    help: str = ""
    by_login: bool = False  # OAuth tokens, which nobody types

    @property
    def secret(self) -> bool:
        return _is_secret(self.schema)


def client_settings(auth: AuthSpec) -> tuple[str, str]:
    """The names of an OAuth app's id and secret."""
    prefix = "" if auth.setting == "token" else f"{auth.setting}_"
    return f"{prefix}client_id", f"{prefix}client_secret"


def settings_of(manifest: Manifest) -> dict[str, Setting]:
    required = manifest.config_schema.get("required", ())
    found = [
        Setting(name, schema, name in required, schema.get("env"), schema.get("description", ""))
        for name, schema in manifest.config_schema.get("properties", {}).items()
    ]
    for auth in manifest.auth:
        needed = not auth.optional
        if not auth.oauth:
            found.append(Setting(auth.setting, _SECRET, needed, auth.env, auth.help))
            continue
        client_id, client_secret = client_settings(auth)
        signs_in = bool(auth.oauth["authorize_url"])
        id_env, secret_env = (auth.env and f"{auth.env}_CLIENT_{x}" for x in ("ID", "SECRET"))
        found += [
            Setting(client_id, required=needed, env=id_env, help=auth.help),
            Setting(client_secret, _SECRET, needed and not signs_in, secret_env, auth.help),
            Setting(auth.setting, _SECRET, needed and signs_in, help=auth.help, by_login=True),
        ]
    if manifest.base_url:
        found.append(Setting("base_url", help="Points the plugin at another server."))
    return {setting.name: setting for setting in found}


class Settings:
    """What the user gave for one account, with references still unresolved."""

    def __init__(
        self, account: str, manifest: Manifest, given: Json, *, use_env: bool, literal_only: bool
    ) -> None:
        self.account = account
        self.manifest = manifest
        self.known = settings_of(manifest)
        self.use_env = use_env
        self._literal_only = literal_only
        from_env = {
            name: {"env": setting.env}
            for name, setting in self.known.items()
            if use_env and setting.env and os.environ.get(setting.env, "").strip()
        }
        self.given = from_env | given

    def missing(self) -> list[Setting]:
        """The required settings that have no value."""
        # An access token given outright needs no OAuth app.
        spared = {
            name
            for auth in self.manifest.auth
            if auth.oauth and self.has_plain_token(auth)
            for name in client_settings(auth)
        }
        lacking = [
            setting
            for name, setting in self.known.items()
            if setting.required and self.given.get(name) in (None, "") and name not in spared
        ]
        return lacking or [self.known[name] for name in self._unmet_choice()]

    def _unmet_choice(self) -> list[str]:
        choice = self.manifest.needs_one_of
        return [] if any(self.given.get(name) for name in choice) else choice

    def has_plain_token(self, auth: AuthSpec) -> bool:
        value: Any = self.given.get(auth.setting)
        return bool(value) and not (is_reference(value) and {"keyring", "save"} & {*value})

    def problem(self) -> str | None:
        """What keeps the account from working, as far as is known without resolving anything."""
        table = f"[plugins.{self.account}]"
        if unknown := self.given.keys() - self.known.keys():
            name = min(unknown)
            hint = did_you_mean(name, self.known) or f" Known: {', '.join(self.known) or 'none'}."
            return f"{table} has an unknown setting, {name!r}.{hint}"
        for reference in self.references():
            if self._literal_only:
                return f"{table} holds a reference. An end user's settings are plain values only."
            if "env" in reference and not os.environ.get(str(reference["env"]), "").strip():
                return f"{table} refers to the variable {reference['env']}, which is not set."
        if not (missing := self.missing()):
            return None
        joint = " and " if missing[0].required else " or "
        names = joint.join(setting.name for setting in missing)
        variables = [setting.env for setting in missing if setting.env and self.use_env]
        ways = f"set {joint.join(variables)}, " if len(variables) == len(missing) else ""
        helps = {item.help: f" {item.name}: {item.help}" for item in reversed(missing) if item.help}
        return (
            f"{self.account} needs {names}. Run `pegboard login {self.account}`, {ways}or add it "
            f"to {table} in the config.{''.join(reversed(helps.values()))}"
        )

    def references(self) -> Iterator[Json]:
        return (value for value, _ in self._leaves() if is_reference(value))

    def secrets_at_hand(self) -> Iterator[str]:
        """Secrets that can be had without asking anything, to be masked from the start."""
        for value, secret in self._leaves():
            if secret and isinstance(value, str):
                yield value.strip()
            elif secret and is_reference(value) and "env" in value and not self._literal_only:
                yield os.environ.get(str(value["env"]), "").strip()

    def _leaves(self) -> list[tuple[Any, bool]]:
        found: list[tuple[Any, bool]] = []
        for name in self.given.keys() & self.known.keys():
            _map_leaves(self.given[name], self.known[name].schema, lambda *leaf: found.append(leaf))
        return found

    def resolve(self, look_up: Callable[[Json], str], hide: Callable[[str], None]) -> Json:
        """Every value, checked, with defaults filled in. May block."""

        def value_of(value: Any, secret: bool) -> Any:
            value = look_up(value) if is_reference(value) else value
            if secret and isinstance(value, str):
                hide(value := value.strip())
            return value

        stored_tokens = {
            auth.setting
            for auth in self.manifest.auth
            if auth.oauth and not self.has_plain_token(auth)
        }
        values = {
            name: _map_leaves(value, self.known[name].schema, value_of)
            for name, value in self.given.items()
            if name not in stored_tokens
        }
        schema = {"type": "object", "properties": {n: s.schema for n, s in self.known.items()}}
        if definitions := self.manifest.config_schema.get("$defs"):
            schema["$defs"] = definitions
        if values:
            from pydantic_core import to_jsonable_python

            values = repair(to_jsonable_python(values), schema)
            if problems := Checker(schema).problems(values):
                raise NotConfigured(f"Correct [plugins.{self.account}] in the config. {problems}")
        defaults = {n: s.schema["default"] for n, s in self.known.items() if "default" in s.schema}
        return {n: v for n, v in defaults.items() if not self.known[n].secret} | values


def _is_secret(schema: Json) -> bool:
    return any(option.get("writeOnly") for option in (schema, *choices(schema)))


def _map_leaves(value: Any, schema: Json, change: Callable[[Any, bool], Any]) -> Any:
    """Apply `change(value, is_secret)` to each single value or reference inside a setting."""
    schema = schema if isinstance(schema, dict) else {}
    kinds = {option.get("type"): option for option in choices(schema)}
    if isinstance(value, list):
        items = kinds.get("array", {}).get("items", {})
        return [_map_leaves(item, items, change) for item in value]
    if isinstance(value, dict) and (table := kinds.get("object")):
        fields, others = table.get("properties", {}), table.get("additionalProperties", {})
        return {k: _map_leaves(v, fields.get(k, others), change) for k, v in value.items()}
    return change(value, _is_secret(schema))
