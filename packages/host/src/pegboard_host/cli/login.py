"""`login`: keys into the keyring, and references to them into the config."""

import asyncio
import getpass
import hashlib
import json
import os
import sys
import webbrowser
from pathlib import Path
from typing import Any

from pegboard import ConfigError, NotConfigured, did_you_mean, in_thread
from pegboard.core.manifest import AuthSpec, Json
from pegboard.runtime.account import Account
from pegboard.runtime.arguments import repair
from pegboard.runtime.config import default_config_path
from pegboard.runtime.login import run_login_step
from pegboard.runtime.secrets import is_reference
from pegboard.runtime.settings import Setting, client_settings
from pegboard_host.cli.options import ConfigFile, FromFolder, open_board
from pegboard_host.cli.output import ask, can_ask, confirm, tell
from pegboard_host.credentials import KeyringCredentials, system_keyring
from pegboard_host.editing import set_in_config
from pegboard_host.oauth.sign_in import DEFAULT_PORT, redirect_address, sign_in


def login(
    plugin: str,
    /,
    *settings: str,
    port: int = DEFAULT_PORT,
    config: ConfigFile = None,
    source: FromFolder = None,
) -> None:
    """Ask for what a plugin needs. Secrets go into the system's keyring, never into a file.

    Args:
        plugin: The plugin, or a second account of one.
        settings: Ask for these only, such as one optional key of several.
        port: Where an OAuth sign-in comes back to, on 127.0.0.1.
    """
    Login(plugin, config, source, port).run(settings)


class Login:
    def __init__(
        self, name: str, config: Path | None, source: Path | None = None, port: int = DEFAULT_PORT
    ) -> None:
        self._name, self._config, self._source, self._port = name, config, source, port
        self._credentials = KeyringCredentials()

    def _account(self) -> Account:
        """Read anew each time, since each step adds to the config."""
        caller = open_board([self._name], config=self._config, source=self._source).caller
        if self._name not in caller.accounts:
            raise NotConfigured(caller.problems[self._name])
        return caller.accounts[self._name]

    def run(self, named: tuple[str, ...] = ()) -> None:
        account = self._account()
        known = account.settings.known
        if unknown := set(named) - known.keys():
            name = min(unknown)
            hint = did_you_mean(name, known) or f" Known: {', '.join(known) or 'none'}."
            raise ConfigError(f"{self._name} has no setting {name}.{hint}")
        wanted = [known[name] for name in named] or self._usual_settings(account)
        if not wanted and not account.manifest.login:
            tell(f"{self._name} needs no login.")
            return
        flows = [a for a in account.manifest.auth if a.oauth and known[a.setting] in wanted]
        typed = [known[name] for auth in flows for name in client_settings(auth)]
        typed += [setting for setting in wanted if not setting.by_login and setting not in typed]

        if not system_keyring():
            self._insist_on_another_home(account, wanted)
            typed = [setting for setting in typed if not setting.secret]
        if any(auth.oauth and auth.oauth["authorize_url"] for auth in flows):
            tell(f"Your app's redirect address must be {redirect_address(self._port)}")
        for setting in typed:
            self._ask_for(account, setting)
        asyncio.run(self._finish(flows))
        if problem := self._account().problem:
            raise NotConfigured(problem)
        tell(f"{self._name} is set up.")

    def _usual_settings(self, account: Account) -> list[Setting]:
        """What is required or, where nothing is, each optional key that the person picks."""
        known = account.settings.known
        flows = {auth.setting: auth for auth in account.manifest.auth if auth.oauth}
        parts = {name for auth in flows.values() for name in client_settings(auth)}
        own = [setting for name, setting in known.items() if name not in parts]
        if required := [
            s for s in own if s.required or (s.by_login and not flows[s.name].optional)
        ]:
            return required
        keys = [s for s in own if s.secret or s.name in account.manifest.needs_one_of]
        if len(keys) < 2:
            return keys
        if not can_ask():
            names = ", ".join(setting.name for setting in keys)
            raise ConfigError(f"Name the key to set: `pegboard login {self._name} KEY` ({names}).")
        return [setting for setting in keys if confirm(f"Set up {setting.name}?")]

    def _insist_on_another_home(self, account: Account, wanted: list[Setting]) -> None:
        """With no keyring, say so before a person goes to fetch a key."""
        signs_in = {
            a.setting for a in account.manifest.auth if a.oauth and a.oauth["authorize_url"]
        }
        known, given = account.settings.known, account.settings.given
        for setting in wanted:
            if setting.by_login and setting.name not in signs_in:
                auth = next(auth for auth in account.manifest.auth if auth.setting == setting.name)
                setting = known[client_settings(auth)[1]]
            value = given.get(setting.name)
            housed = _can_save(value) if setting.name in signs_in else bool(value)
            if setting.secret and not housed:
                raise NotConfigured(without_keyring(account, setting))

    def _ask_for(self, account: Account, setting: Setting) -> None:
        current = account.settings.given.get(setting.name)
        from_variable = current == {"env": setting.env}
        keep = f" (Enter takes it from {setting.env})" if from_variable else " (Enter keeps it)"
        hint = keep if current else "" if setting.required else " (Enter skips)"
        if setting.help:
            tell(f"{setting.name}: {setting.help}")
        question = f"{account.manifest.title} {setting.name}{hint}:"
        hidden = setting.secret and can_ask()
        value = getpass.getpass(f"{question} ").strip() if hidden else ask(question)
        if value:
            self.store(setting, value)
        elif from_variable:
            self.store_from_variable(setting)
        elif setting.required and not current:
            raise NotConfigured(account.problem or f"{setting.name} is required.")

    def store_from_variable(self, setting: Setting) -> None:
        self.store(setting, os.environ[setting.env or ""].strip())

    def store(self, setting: Setting, value: str, place: Json | None = None) -> None:
        if not setting.secret:
            self._set(setting.name, repair(value, setting.schema))
        elif setting.schema.get("type") == "object":  # several secrets, each under a name
            name = ask("A short name for it:") or "default"
            self._set(setting.name, self._in_keyring(f"{setting.name}/{name}", value), name)
        elif place and "save" in place:
            self._credentials.save(place, value)
        else:
            reference = self._in_keyring(setting.name, value)
            self._set(setting.name, [reference] if "items" in setting.schema else reference)

    def _in_keyring(self, setting: str, secret: str) -> Json:
        # The same account name in another config file is another account.
        path = (self._config or default_config_path()).resolve()
        reference = {"keyring": f"{self._name}/{setting}/{_short_hash(path)}"}
        self._credentials.save(reference, secret)
        return reference

    def _set(self, setting: str, value: Any, *inner: str) -> None:
        set_in_config(self._config, ["plugins", self._name, setting, *inner], value)

    async def _finish(self, flows: list[AuthSpec]) -> None:
        for auth in flows:
            await self._sign_in(self._account(), auth)
        account = self._account()
        if account.manifest.login and not account.problem:
            try:
                result = await run_login_step(account, lambda done, total, text: tell(text or ""))
            finally:
                await account.caller.shared.aclose()
            for name, value in result.unwrap().items():
                if setting := account.settings.known.get(name):
                    self.store(setting, value if isinstance(value, str) else json.dumps(value))

    async def _sign_in(self, account: Account, auth: AuthSpec) -> None:
        assert auth.oauth
        try:
            values = await account.resolve_settings()
            if not values.get(client_id := client_settings(auth)[0]):
                raise NotConfigured(f"{client_id} is needed to sign in. See {auth.help}")
            app = account.oauth_account(auth, values)
            if not auth.oauth["authorize_url"]:  # nothing to keep; just see that the app works
                await self._credentials.token_source(app)(None)
                return
            tokens = await sign_in(app, self._port, _present)
        finally:
            await account.caller.shared.aclose()
        place = app.tokens if _can_save(app.tokens) else None
        self.store(account.settings.known[auth.setting], tokens.dumps(), place)


async def _present(address: str) -> str | None:
    tell(f"Sign in at:\n\n{address}\n")
    desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & {*os.environ}
    if desktop:
        await in_thread(webbrowser.open, address)
    tell("If your browser is on another machine, paste the address where it ends up:")
    # Not through sys.stdin, whose lock an abandoned read would still hold at exit.
    return (await in_thread(os.read, 0, 8192)).decode(errors="replace").strip()


def _can_save(value: Any) -> bool:
    return is_reference(value) and "save" in value


def _short_hash(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:6]


def without_keyring(account: Account, setting: Setting) -> str:
    name, path = setting.name, account.caller.config.path
    if setting.by_login:
        ways = [
            f'{name} = {{ command = ["pass", "show", "X"], save = ["pass", "insert", "-mf", "X"] }}'
        ]
    else:
        ways = [
            f'{name} = {{ file = "~/.secrets/{account.name}" }}',
            f'{name} = {{ command = ["pass", "show", "{account.name}"] }}',
            f'{name} = {{ env = "ANY_VARIABLE" }}',
        ]
    variable = f"Set {setting.env}, or add" if setting.env and account.settings.use_env else "Add"
    return (
        f"There is no keyring here to hold the {name} of {account.name}. {variable} a reference "
        f"under [plugins.{account.name}] in {path}, then run this again:\n  " + "\n  ".join(ways)
    )
