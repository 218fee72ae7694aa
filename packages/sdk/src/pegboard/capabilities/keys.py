"""Attaching a credential to a request, for its own service only."""

from __future__ import annotations

import base64
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from urllib.parse import quote

import httpx

from pegboard.core.manifest import AuthSpec

Origin = tuple[str, str, int]


def origin(url: httpx.URL) -> Origin:
    return url.scheme, url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)


@dataclass(frozen=True)
class Key:
    """One configured credential."""

    spec: AuthSpec
    service: httpx.URL
    # Gives the secret. Its argument is a value that the service just rejected, or None.
    fetch: Callable[[str | None], Awaitable[str]] = field(repr=False)
    user: str = ""  # for Basic, the user name; for OAuth, the client id

    def attach(self, secret: str, url: httpx.URL, headers: httpx.Headers) -> httpx.URL:
        spec = self.spec
        match spec.kind:
            case "bearer":
                headers["Authorization"] = f"Bearer {secret}"
            case "basic":
                headers["Authorization"] = f"Basic {basic_token(self.user, secret)}"
            case "header" | "oauth":
                headers[spec.name] = spec.template.replace("{}", secret)
                if spec.oauth and spec.oauth["client_id_header"]:
                    headers[spec.oauth["client_id_header"]] = self.user
            case "query":
                return url.copy_set_param(spec.name, secret)
            case "path":
                base = self.service.raw_path.rstrip(b"/")
                rest = url.raw_path.removeprefix(base)
                return url.copy_with(raw_path=base + self._segment(secret) + rest)
        return url

    def detach(self, secret: str, url: httpx.URL) -> httpx.URL:
        """Take the key out of a redirect's target, which often repeats the request's address."""
        if self.spec.kind == "query" and self.spec.name in url.params:
            return url.copy_remove_param(self.spec.name)
        if self.spec.kind == "path":
            return url.copy_with(raw_path=url.raw_path.replace(self._segment(secret), b"") or b"/")
        return url

    def _segment(self, secret: str) -> bytes:
        return self.spec.template.replace("{}", quote(secret, safe=":")).encode()


def basic_token(user: str, password: str) -> str:
    return base64.b64encode(f"{user}:{password}".encode()).decode()


def choose_key(keys: list[Key], url: httpx.URL, wanted: str | bool) -> Key | None:
    """The key for this address: the one named, or else that of the closest service."""
    fitting = [
        key
        for key in keys
        if origin(key.service) == origin(url) and wanted in (True, key.spec.setting)
    ]

    def closeness(key: Key) -> int:
        return len(key.service.path) if url.path.startswith(key.service.path) else 0

    return max(fitting, key=closeness, default=None)
