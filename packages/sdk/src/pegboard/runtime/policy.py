"""Whether a tool runs, asks or is refused."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any, TypeVar

from pegboard.core.errors import ConfigError
from pegboard.core.manifest import Json, ToolSpec
from pegboard.runtime.config import Config

T = TypeVar("T")
Rule = str | Json
_STRICTNESS = {"allow": 0, "ask": 2, "deny": 3}  # a rule with conditions comes between


def most_specific(rules: Mapping[str, T], name: str) -> T | None:
    """The rule for this exact name, or else that of the glob that spells out most of it."""
    if name in rules:
        return rules[name]

    def rank(glob: str) -> tuple[int, int]:
        return len(glob) - glob.count("*") - glob.count("?"), _STRICTNESS.get(str(rules[glob]), 1)

    matching = [glob for glob in rules if fnmatchcase(name, glob)]
    return rules[max(matching, key=rank)] if matching else None


class Policy:
    """The `[tools]` rules. They follow the file, so `allow` and `deny` reach a running server."""

    def __init__(self, config: Config, operator: Policy | None = None) -> None:
        self._rules = config.tools
        self._path = config.path
        self._operator = operator  # an end user's rules cannot lift what the operator denies
        self._found: dict[str, Rule | None] = {}
        self._version = self._file_version()
        self._next_look = time.monotonic() + 1

    def rule(self, name: str) -> Rule | None:
        if name not in self._found:
            self._found[name] = most_specific(self._rules, name)
        own = self._found[name]
        if not self._operator:
            return own
        inherited = self._operator.rule(name)
        return inherited if inherited == "deny" or own is None else own

    def enables(self, name: str) -> bool:
        """Whether an optional tool is switched on. No glob and no end user can do that."""
        return self._operator.enables(name) if self._operator else name in self._rules

    def trusts(self, name: str) -> bool:
        """Whether this very tool is allowed by name, which no glob can stand in for."""
        return self.enables(name) and self.rule(name) == "allow"

    def must_ask(self, spec: ToolSpec, arguments: Json) -> bool:
        rule = self.rule(spec.name)
        if rule is None:
            return spec.effect != "read"
        if isinstance(rule, str):
            return rule != "allow"
        parameters = spec.input_schema.get("properties", {})
        return not all(
            _is_among(arguments.get(name, parameters.get(name, {}).get("default")), allowed)
            for name, allowed in rule["allow"].items()
        )

    def refresh(self, *, now: bool) -> None:
        """Take up changes to the file: at once, or else at most once a second."""
        if self._operator:
            self._operator.refresh(now=now)
        if not self._path or not (now or time.monotonic() > self._next_look):
            return
        self._next_look = time.monotonic() + 1
        if (version := self._file_version()) != self._version:
            self._version = version
            try:
                self._rules, self._found = Config.load(self._path).tools, {}
            except ConfigError as error:
                logging.getLogger("pegboard").warning("Keeping the old rules. %s", error)

    def _file_version(self) -> tuple[int, int, int] | None:
        try:
            status = os.stat(self._path or "")
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size


def _is_among(value: Any, allowed: list[Any]) -> bool:
    if isinstance(value, list):
        return bool(value) and all(item in allowed for item in value)
    return value in allowed
