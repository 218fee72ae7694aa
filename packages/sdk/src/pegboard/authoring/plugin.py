"""`Plugin`: a set of tools and everything that they may reach."""

from __future__ import annotations

import re
import sys
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Unpack, overload
from urllib.parse import urlsplit

from pegboard.authoring.tool import RawTool, Tool, ToolOptions
from pegboard.core.errors import DefinitionError
from pegboard.core.manifest import Agent, AuthSpec, Evidence, Json, Permissions
from pegboard.core.units import parse_rate, parse_size

if TYPE_CHECKING:
    import httpx
    from pydantic import BaseModel

F = TypeVar("F", bound=Callable[..., Any])
LoginStep = TypeVar("LoginStep", bound=Callable[..., Awaitable[Json]])

ID_PATTERN = r"[a-z][a-z0-9]*(_[a-z0-9]+)*"
HOST_PATTERN = r"\*|\{\w+\}|(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)*"


class Plugin:
    """A set of tools. It can reach only what it declares here.

    Args:
        id: Lower-case name; also the prefix of its tools.
        title: A name for people.
        category: Its shelf in the catalogue.
        icon: One emoji.
        keywords: Everyday words that should find its tools in a search.
        evidence: The strongest thing that its tests run against.
        config: A pydantic model of its settings. `SecretStr` fields are secrets.
        needs_one_of: Optional settings or keys, of which the plugin needs at least one.
        base_url: The service. Its host is allowed, and the user may point it elsewhere. It may
            hold settings, as in "{homeserver}/_matrix".
        auth: How the service takes its key, or several of those.
        pace: The service's own request rate, such as "1/second", or a rate for each host.
        check_response: Sees every reply first, and raises for errors in the service's own shape.
        private: Its reads return the user's own data.
        network: Further hosts: exact, "*.example.com" (subdomains only), "{a_setting}", or "*"
            for the public web.
        files: Access to the folders that the user granted.
        storage: A key-value quota, such as "1MB".
        processes: It starts programs.
        sockets: It opens connections other than HTTP to servers that the user configured.
        wallet: It reads the wallet addresses that the user granted to it.
        uses: Other plugins' tools that `ctx.call` may reach.
        rate_limit: Calls allowed for each tool and caller, in a sliding window.
        instructions: Guidance for the model. Generated if omitted.
        agents: Named presets of instructions and tools.
        skills: Folders that hold a `SKILL.md`, relative to the plugin's package.
        on_startup: Load when the host starts instead of on the first call.
    """

    def __init__(
        self,
        id: str,
        *,
        title: str = "",
        category: str = "other",
        icon: str = "",
        keywords: Sequence[str] = (),
        evidence: Evidence | None = None,
        config: type[BaseModel] | None = None,
        needs_one_of: Sequence[str] = (),
        base_url: str | None = None,
        auth: AuthSpec | Sequence[AuthSpec] = (),
        pace: str | Mapping[str, str] | None = None,
        check_response: Callable[[httpx.Response], None] | None = None,
        private: bool = False,
        network: Sequence[str] = (),
        files: Literal["read", "write"] | None = None,
        storage: str | None = None,
        processes: bool = False,
        sockets: bool = False,
        wallet: bool = False,
        uses: Sequence[str] = (),
        rate_limit: str = "60/minute",
        instructions: str = "",
        agents: Sequence[Agent] = (),
        skills: Sequence[str] = (),
        on_startup: bool = False,
    ) -> None:
        self.id = id
        self.title = title or id.replace("_", " ").capitalize()
        self.category = category
        self.icon = icon
        self.keywords = list(keywords)
        self.evidence = evidence or ("docs only" if base_url or network or sockets else "local")
        self.config = config
        self.needs_one_of = _listed(needs_one_of)
        self.base_url = base_url and base_url.rstrip("/")
        self.auth = [auth] if isinstance(auth, AuthSpec) else list(auth)
        self.pace = {"*": pace} if isinstance(pace, str) else dict(pace or {})
        self.check_response = check_response
        self.permissions = Permissions(
            _listed(network), files, storage, processes, sockets, wallet, private, _listed(uses)
        )
        self.rate_limit = rate_limit
        self.instructions = instructions
        self.agents = list(agents)
        self.skills = _listed(skills)
        self.on_startup = on_startup
        self.tools: dict[str, Tool] = {}
        self.login: Tool | None = None
        self.folder = Path(sys._getframe(1).f_globals.get("__file__", "script")).parent
        try:
            self._check()
        except ValueError as error:
            raise DefinitionError(f"Plugin {id!r}: {error}") from None

    def _check(self) -> None:
        if not re.fullmatch(ID_PATTERN, self.id):
            raise ValueError("an id is lower-case letters, digits and single underscores.")
        for rate in (self.rate_limit, *self.pace.values()):
            parse_rate(rate)
        if self.permissions.storage is not None:
            parse_size(self.permissions.storage)
        if self.permissions.files not in (None, "read", "write"):
            raise ValueError('files is "read" or "write".')
        for host in self.permissions.network:
            if not re.fullmatch(HOST_PATTERN, host):
                raise ValueError(
                    f'{host!r} is not a host. Write "api.example.com", "*.example.com", '
                    '"{a_setting}" or "*".'
                )
        if not all(auth.url or self.base_url for auth in self.auth):
            raise ValueError("a key needs a service. Give base_url, or url= in the auth.")
        settings = self.config.model_fields if self.config else {}
        if unknown := set(self.needs_one_of) - {*settings, *(auth.setting for auth in self.auth)}:
            raise ValueError(f"needs_one_of names {min(unknown)!r}, which is not a setting.")
        urls = [url for url in (self.base_url, *(auth.url for auth in self.auth)) if url]
        for url in urls:
            if not url.startswith("{") and urlsplit(url).scheme not in ("http", "https"):
                raise ValueError(f"{url!r} must start with https://.")
        for name in re.findall(r"\{(\w+)\}", " ".join(urls + self.permissions.network)):
            if name not in settings:
                raise ValueError(f"{{{name}}} is not a field of its config model.")

    @overload
    def tool(self, function: F, /) -> F: ...
    @overload
    def tool(self, /, **options: Unpack[ToolOptions]) -> Callable[[F], F]: ...
    def tool(self, function: Any = None, /, **options: Unpack[ToolOptions]) -> Any:
        """Offer a function as a tool. It stays an ordinary callable.

        The schemas come from its signature, and the descriptions from its docstring.
        """

        def register(function: F) -> F:
            self._add(Tool(function, options))
            return function

        return register(function) if function else register

    def add_tool(
        self,
        name: str,
        description: str,
        input_schema: Json,
        handler: Callable[..., Any],
        *,
        output_schema: Json | None = None,
        **options: Any,
    ) -> None:
        """Offer a tool from a JSON Schema. `handler` gets the arguments as keywords."""
        named: Any = {**options, "name": name}
        self._add(RawTool(handler, named, description, input_schema, output_schema))

    def after_login(self, function: LoginStep) -> LoginStep:
        """Run `async def step(ctx)` once `pegboard login` has the key.

        It returns settings to save, and talks to the person through `ctx.progress`.
        """
        self.login = Tool(function, {"name": f"{self.id}.login", "timeout": 180})
        return function

    def _add(self, tool: Tool) -> None:
        if unknown := tool.options.keys() - ToolOptions.__optional_keys__:
            raise DefinitionError(f"{tool.name}: there is no tool option {min(unknown)!r}.")
        if tool.name in self.tools:
            raise DefinitionError(f"{self.id} already has a tool called {tool.name}. Rename one.")
        unguarded = self.permissions.sockets or self.permissions.processes
        if unguarded and "effect" not in tool.options:
            raise DefinitionError(
                f"{tool.name} must state its effect, because the host cannot see what sockets "
                'and processes do. Add effect="read", "write" or "destructive".'
            )
        self.tools[tool.name] = tool


def _listed(values: Sequence[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)
