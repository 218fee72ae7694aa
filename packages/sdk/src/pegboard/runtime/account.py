"""An account: one plugin with one caller's settings."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from pegboard.core.errors import NotConfigured
from pegboard.core.manifest import AuthSpec, Json, ToolSpec
from pegboard.core.threads import in_thread
from pegboard.runtime.library import Source
from pegboard.runtime.runner import Loaded, Setup
from pegboard.runtime.secrets import OAuthAccount
from pegboard.runtime.settings import Settings, client_settings

if TYPE_CHECKING:
    from pegboard.capabilities.gateway import Gateway
    from pegboard.capabilities.keys import Key
    from pegboard.runtime.caller import Caller

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Account:
    def __init__(self, caller: Caller, name: str, source: Source, given: Json) -> None:
        self.caller = caller
        self.name = name
        self.source = source
        self.manifest = source.manifest
        self._own_settings = set(given)
        # The usual variable belongs to the operator's first account of a plugin that they trust.
        use_env = name == self.manifest.id and not caller.is_end_user and not source.environment
        self.settings = Settings(
            name,
            self.manifest,
            self._operators_addresses() | given,
            use_env=use_env,
            literal_only=caller.is_end_user,
        )
        self.loaded: Loaded | None = None
        self.cache_scope = object()  # replaced after each write, which retires what was cached
        self._values: Json = {}
        for secret in self.settings.secrets_at_hand():
            caller.redactor.add(secret)

    def _operators_addresses(self) -> Json:
        """An end user follows the operator to another server, and inherits nothing else."""
        operator = self.caller.operator
        theirs = operator.config.plugins.get(self.manifest.id, {}) if operator else {}
        schemas = self.manifest.config_schema.get("properties", {})
        named = _PLACEHOLDER.findall(" ".join(self.manifest.permissions.network))
        addresses = ["base_url", *(name for name in named if schemas[name].get("default"))]
        return {name: theirs[name] for name in addresses if isinstance(theirs.get(name), str)}

    def outline(self, spec: ToolSpec) -> ToolSpec:
        """A tool as this account offers it: `slack_send` becomes `slack_home_send`."""
        if self.name == self.manifest.id:
            return spec
        return replace(
            spec,
            name=f"{self.name}_{spec.name.removeprefix(f'{self.manifest.id}_')}",
            title=f"{spec.title} ({self.name})",
            description=f"{spec.description}\n\nUses the account {self.name}.",
        )

    @cached_property
    def problem(self) -> str | None:
        """Why this account is not offered, if it is not."""
        wants = self.manifest.permissions
        if (wants.sockets or wants.processes) and self.name not in self.caller.unguarded:
            return (
                f"{self.name} opens its own connections or programs, which cannot be kept to the "
                f"public web. To offer it to an end user, pass unguarded=[{self.name!r}]."
            )
        if self.source.environment and not self.caller.shared.has_seam("sandbox"):
            return f"{self.name} was installed to run in the sandbox. Install pegboard-host."
        return self.settings.problem()

    async def load(self) -> Loaded:
        """Resolve the settings and load the plugin, once however many calls are waiting."""
        self.loaded = await self.caller.shared.loading.get(self, self._load, 0)
        return self.loaded

    def unload(self) -> None:
        """Have the next call read the secrets again, which the user may just have renewed."""
        self.loaded = None

    async def _load(self) -> Loaded:
        self._values = values = await self.resolve_settings()
        self.__dict__.pop("gateway", None)
        declared = self.manifest.config_schema.get("properties", {})
        setup = Setup(
            account=self.name,
            config={n: values[n] for n in declared if n in values and n in self.settings.given},
            base_url=self._base_url(),
            keys=[auth.setting for auth in self.manifest.auth if self._has_key(auth)],
        )
        return await self.caller.shared.runner_for(self.source).load(self.source, setup)

    async def resolve_settings(self) -> Json:
        shared = self.caller.shared
        return await in_thread(
            self.settings.resolve,
            lambda reference: shared.credentials.resolve(reference),
            self.caller.redactor.add,
        )

    def _has_key(self, auth: AuthSpec) -> bool:
        needed = [auth.setting]
        if auth.oauth and not self.settings.has_plain_token(auth):
            client_id, client_secret = client_settings(auth)
            needed = [client_id, auth.setting if auth.oauth["authorize_url"] else client_secret]
        return all(self.settings.given.get(name) for name in needed)

    def _base_url(self) -> str | None:
        url = self._values.get("base_url") or self._fill(self.manifest.base_url or "")
        return self._web_address(url) if url else None

    def _web_address(self, url: str) -> str:
        return re.sub(r"(?<=[^:/])/+$", "", url if "://" in url else f"https://{url}")

    def _fill(self, template: str) -> str:
        """Put settings into "{name}/path". Gives "" if one of them is unset."""
        if not all(self._values.get(name) for name in _PLACEHOLDER.findall(template)):
            return ""
        return _PLACEHOLDER.sub(lambda found: str(self._values[found[1]]).rstrip("/"), template)

    def _set_by_end_user(self, template: str) -> bool:
        names = set(_PLACEHOLDER.findall(template))
        return self.caller.is_end_user and bool(names & self._own_settings)

    @cached_property
    def gateway(self) -> Gateway:
        import httpx

        from pegboard.capabilities.gateway import Gateway
        from pegboard.capabilities.hosts import HostRule

        manifest, shared = self.manifest, self.caller.shared
        base = (self._base_url(), f"{{base_url}}{manifest.base_url}")
        addresses = [base]
        addresses += [(self._service(auth), auth.url) for auth in manifest.auth if auth.url]
        for entry in manifest.permissions.network:
            value = self._values.get(entry[1:-1]) if entry.startswith("{") else entry
            values = value.values() if isinstance(value, dict) else value
            addresses += [(v, entry) for v in ([value] if isinstance(value, str) else values or ())]
        try:
            rules = [
                HostRule.parse(address, public_only=self._set_by_end_user(template))
                for address, template in addresses
                if address
            ]
            keys = [self._key(a) for a in manifest.auth if self._has_key(a) and self._service(a)]
        except (ValueError, httpx.InvalidURL) as error:
            raise NotConfigured(
                f"An address in [plugins.{self.name}] is not valid ({error}). Correct it."
            ) from None
        return Gateway(self.name, rules, keys, shared.transmit, shared.replies, shared.sleep)

    def _service(self, auth: AuthSpec) -> str | None:
        if not auth.url:
            return self._base_url()
        return (url := self._fill(auth.url)) and self._web_address(url)

    def _key(self, auth: AuthSpec) -> Key:
        import httpx

        from pegboard.capabilities.keys import Key, basic_token

        service = httpx.URL(self._service(auth) or "")
        user = self._values.get(client_settings(auth)[0], "") if auth.oauth else ""
        if auth.oauth and not self.settings.has_plain_token(auth):
            return Key(auth, service, self._token_source(auth), user)
        secret = str(self._values[auth.setting])
        if auth.kind == "basic":
            user = self._fill(auth.name)
            self.caller.redactor.add(basic_token(user, secret))
        elif not (secret.isascii() and secret.isprintable()):
            raise NotConfigured(
                f"The {auth.setting} of {self.name} holds a line break or another character that "
                f"no key has. Copy it again, and run `pegboard login {self.name}`."
            )

        async def fetch(rejected: str | None) -> str:
            return secret

        return Key(auth, service, fetch, user)

    def _token_source(self, auth: AuthSpec) -> Callable[[str | None], Awaitable[str]]:
        return self.caller.shared.credentials.token_source(self.oauth_account(auth, self._values))

    def oauth_account(self, auth: AuthSpec, values: Json) -> OAuthAccount:
        assert auth.oauth
        self._values, shared = values, self.caller.shared
        client_id, client_secret = client_settings(auth)
        urls = {
            name: self._web_address(self._fill(auth.oauth[name]))
            for name in ("token_url", "authorize_url")
            if auth.oauth[name]
        }
        rules = {"public_only": self._set_by_end_user(auth.oauth["token_url"]), "write": True}
        return OAuthAccount(
            name=self.name,
            flow=auth.oauth | urls,
            client_id=values[client_id],
            client_secret=values.get(client_secret),
            tokens=self.settings.given.get(auth.setting),
            store=shared.store,
            send=lambda request: shared.transmit(request, rules),
            hide=self.caller.redactor.add,
        )


@dataclass(slots=True)
class Entry:
    """One tool of one account."""

    account: Account
    declared: ToolSpec  # as the plugin knows it
    spec: ToolSpec  # as the caller sees it
