"""The seam for credentials, and the references that work with the SDK alone."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from pegboard.core.errors import NotConfigured
from pegboard.core.manifest import Json
from pegboard.core.store import Store

if TYPE_CHECKING:
    import httpx

_KINDS = ("env", "file", "command", "keyring")


def is_reference(value: Any) -> bool:
    """Whether a setting says where its value is, such as `{ env = "NAME" }`."""
    return (
        isinstance(value, dict) and len(rest := value.keys() - {"save"}) == 1 and rest <= {*_KINDS}
    )


@dataclass(frozen=True)
class OAuthAccount:
    """All that is needed to keep one account signed in."""

    name: str
    flow: Json  # the manifest's, with its addresses filled in
    client_id: str
    client_secret: str | None = field(repr=False)
    tokens: Json | None  # a reference to where they are kept; None for client credentials
    store: Store
    send: Callable[[httpx.Request], Awaitable[httpx.Response]]
    hide: Callable[[str], None]


class Credentials(Protocol):
    def resolve(self, reference: Json) -> str:
        """The secret that a reference names. May block. Raises `NotConfigured`."""

    def token_source(self, account: OAuthAccount) -> Callable[[str | None], Awaitable[str]]:
        """A function that gives a current access token, other than the rejected one passed."""


class References:
    """Secrets from variables, files and commands."""

    def resolve(self, reference: Json) -> str:
        match reference:
            case {"env": str(name)}:
                value, source = os.environ.get(name, ""), f"The variable {name}"
            case {"file": str(name)}:
                value, source = _read_file(name), name
            case {"command": [str(program), *_] as command}:
                value, source = run_secret_command(command), f"The output of {program}"
            case {"keyring": _}:
                raise NotConfigured("The keyring needs pegboard-host. Install it, or use env.")
            case _:
                raise NotConfigured(
                    'A reference is { env = "NAME" }, { file = "PATH" } or { command = ["..."] }.'
                )
        if not value.strip():
            raise NotConfigured(f"{source} is empty. Put the secret there.")
        return value.strip()

    def token_source(self, account: OAuthAccount) -> Callable[[str | None], Awaitable[str]]:
        raise NotConfigured("OAuth needs pegboard-host. Install it, or give an access token.")


def _read_file(name: str) -> str:
    try:
        return Path(name).expanduser().read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", "it is not UTF-8")
        raise NotConfigured(f"Cannot read {name}: {reason}. Check the file.") from None


def run_secret_command(command: list[str], stdin: str = "") -> str:
    import subprocess

    try:
        done = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", timeout=60, check=True
        )
    except (OSError, ValueError, TypeError, subprocess.SubprocessError) as error:
        # Its output and arguments are left out, since either may hold the secret.
        raise NotConfigured(
            f"The command {command[0]} failed ({type(error).__name__}). Run it by hand to see why."
        ) from None
    return done.stdout
