"""The host's side of the `Credentials` seam: the system's keyring, and OAuth."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from pegboard import NotConfigured
from pegboard.core.manifest import Json
from pegboard.runtime.secrets import OAuthAccount, References, run_secret_command

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

SERVICE = "pegboard"


class KeyringCredentials(References):
    def resolve(self, reference: Json) -> str:
        if "keyring" not in reference:
            return super().resolve(reference)
        name = str(reference["keyring"])
        if not (secret := _with_keyring(lambda ring: ring.get_password(SERVICE, name))):
            account = name.partition("/")[0]
            raise NotConfigured(f"The keyring has no {name}. Run `pegboard login {account}`.")
        return secret

    def save(self, reference: Json, secret: str) -> None:
        """Put a secret where a reference points. There is no fallback to a file."""
        if "save" in reference:
            run_secret_command(reference["save"], stdin=secret)
        else:
            _with_keyring(lambda ring: ring.set_password(SERVICE, reference["keyring"], secret))

    def token_source(self, account: OAuthAccount) -> Callable[[str | None], Awaitable[str]]:
        from pegboard_host.oauth.tokens import TokenSource

        return TokenSource(account, self).current


def system_keyring() -> KeyringBackend | None:
    """A keyring that protects what it holds, or the one that the user chose."""
    import keyring

    chosen = keyring.get_keyring()
    named = "PYTHON_KEYRING_BACKEND" in os.environ
    rings: list[KeyringBackend] = getattr(chosen, "backends", [chosen])
    for ring in rings:
        if ring.priority > 0 and (named or not type(ring).__module__.startswith("keyrings.alt")):
            return ring
    return None


def _with_keyring(use: Callable[[KeyringBackend], str | None]) -> str | None:
    try:
        if ring := system_keyring():
            return use(ring)
        reason = "there is none in this session"
    except Exception as error:  # each platform's backend has errors of its own
        reason = type(error).__name__
    raise NotConfigured(
        f"The system's keyring cannot be used ({reason}). Unlock it, or give the secret as "
        '{ env = "NAME" }, { file = "PATH" } or { command = ["..."] } in the config.'
    )
