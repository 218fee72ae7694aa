"""The source of a plugin's tools, models and tests."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin, urlsplit

from pegboard.core.manifest import Json
from pegboard_host.scaffold.openapi.python import Names, literal, prose
from pegboard_host.scaffold.openapi.shapes import Shape, Shapes
from pegboard_host.scaffold.openapi.spec import Operation, Parameter, Spec
from pegboard_host.scaffold.project import title_of

_EFFECTS = {"get": None, "delete": "destructive"}
_OPTIONS = {"path": "path", "query": "params", "header": "headers", "form": "data", "json": "json"}
_IN_A_TOOL = ("ctx", "reply", "map", "str", "without_none", "l")
_IMPORTS = """\
from typing import Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from pegboard import Basic, Bearer, Context, Header, OAuth, Plugin, QueryKey, without_none
"""


@dataclass(frozen=True)
class Argument:
    name: str
    source: Parameter
    shape: Shape

    @property
    def is_joined(self) -> bool:
        flat = self.source.comma_separated or self.source.place in ("path", "header")
        return flat and self.shape.annotation.startswith("list")

    @property
    def expression(self) -> str:
        if self.is_joined:
            joined = f"','.join(map(str, {self.name}))"
            return joined if self.source.required else f"{joined} if {self.name} else None"
        needs_text = self.source.place == "header" and self.shape.annotation != "str"
        return f"str({self.name})" if needs_text else self.name

    @property
    def as_sent(self) -> str:
        """The sample as it stands in an address or a form."""
        sample = self.shape.sample[0] if isinstance(self.shape.sample, list) else self.shape.sample
        lower = isinstance(sample, bool) and self.source.place != "path" and not self.is_joined
        return str(sample).lower() if lower else str(sample)


class Writer:
    def __init__(self, id: str, category: str, spec: Spec, operations: list[Operation]) -> None:
        self._id, self._category, self._spec, self._operations = id, category, spec, operations
        self._base_url = spec.server(operations[0])
        self._shapes = Shapes(spec)
        self._tool_names = Names()
        self._security = spec.security(operations)
        self.auth = self._auth(*self._security) if self._security else None

    def files(self) -> dict[str, str]:
        tools, tests = zip(*map(self._write, self._operations), strict=True)
        models = [f"class {name}(BaseModel):\n{body}" for body, name in self._shapes.models.items()]
        package, title = f"pegboard_{self._id}", title_of(self._id)
        names = ", ".join(self._shapes.models.values())
        head = f'"""Tools for the {title} API."""\n\n{_IMPORTS}'
        head += f"from {package}.models import {names}\n" * bool(models)
        test_head = "import json\nfrom urllib.parse import parse_qsl\n\nimport pytest\n"
        files = {
            f"src/{package}/__init__.py": "\n\n".join([head, self._plugin(), *tools]),
            f"tests/test_{self._id}.py": "\n\n".join([test_head, *self._fixtures(), *tests]),
        }
        if models:
            head = f'"""What {title} sends back."""\n\n{_IMPORTS}'
            files[f"src/{package}/models.py"] = "\n\n".join([head, *models])
        return files

    @property
    def _is_basic(self) -> bool:
        return bool(self.auth and self.auth.startswith("Basic"))

    def _plugin(self) -> str:
        hosts = {urlsplit(self._spec.server(operation)).hostname for operation in self._operations}
        others = sorted(filter(None, hosts - {urlsplit(self._base_url).hostname}))
        plain = {"title": title_of(self._id), "category": self._category, "icon": "🧩"}
        plain |= {"evidence": "vendor spec", "base_url": self._base_url}
        options = [f"{name}={literal(value)}" for name, value in plain.items()]
        options += [f"network={literal(others)}"] * bool(others)
        options += [f"auth={self.auth}"] * bool(self.auth) + ["config=Settings"] * self._is_basic
        settings = (
            "class Settings(BaseModel):\n    user: str = Field(description='Your user name.')\n"
        )
        return (
            settings * self._is_basic
            + f"plugin = Plugin({literal(self._id)}, {', '.join(options)},)"
        )

    def _fixtures(self) -> list[str]:
        fixture = (
            "@pytest.fixture(autouse=True)\ndef _user(tools):\n    tools.configure(user='ada')"
        )
        return [fixture] * self._is_basic

    def _auth(self, scheme: Json, scopes: list[str], optional: bool) -> str | None:
        kind, rest = scheme.get("type"), ", optional=True" * optional
        key = f"env={literal(f'{self._id.upper()}_TOKEN')}{rest}"
        if kind == "apiKey" and scheme.get("in") in ("header", "query"):
            maker = "Header" if scheme["in"] == "header" else "QueryKey"
            return f"{maker}({literal(str(scheme['name']))}, {key})"
        if kind == "basic" or str(scheme.get("scheme")).lower() == "basic":
            return f"Basic('{{user}}', {key})"
        flows = scheme.get("flows", {})
        flow = flows.get("authorizationCode") or flows.get("clientCredentials") or scheme
        if kind != "oauth2" or not flow.get("tokenUrl"):
            return f"Bearer({key})"
        urls = {"token_url": flow["tokenUrl"], "authorize_url": flow.get("authorizationUrl")}
        options = [f"{n}={literal(urljoin(self._base_url, str(u)))}" for n, u in urls.items() if u]
        options += [f"scopes={literal(scopes)}", f"env={literal(self._id.upper())}"]
        return f"OAuth({', '.join(options)}{rest})"

    def _arguments(self, operation: Operation) -> list[Argument]:
        names = Names(_IN_A_TOOL)
        by_the_host = {"authorization", "accept", "content-type", "user-agent"}
        key = str(self._security[0].get("name", "")).lower() if self._security else ""
        found = [
            Argument(names.snake(item.name), item, self._shapes.of_argument(item.schema))
            for item in self._spec.parameters(operation)
            if not (item.place == "header" and item.name.lower() in by_the_host)
            and not (item.place in ("header", "query") and item.name.lower() == key)
        ]
        return sorted(found, key=lambda argument: not argument.source.required)

    def _write(self, operation: Operation) -> tuple[str, str]:
        name = self._tool_names.snake(f"{self._id} {operation.name}", 40)
        arguments = self._arguments(operation)
        schema = self._spec.result(operation)
        result = None if schema is None else self._shapes.of_result(schema, operation.name)
        tool = self._tool(name, operation, arguments, result)
        return tool, self._test(name, operation, arguments, result)

    def _address(self, operation: Operation, values: dict[str, str]) -> str:
        """The operation's URL, with each `{parameter}` replaced and no other braces left."""
        server = self._spec.server(operation)
        parts = re.split(r"\{([^{}]+)\}", re.split("[?#]", operation.path)[0])
        parts[::2] = [re.sub(r"[^\w./~:@,=$!-]", "", part, flags=re.ASCII) for part in parts[::2]]
        parts[1::2] = [values[name] for name in parts[1::2]]
        return server * (server != self._base_url) + "".join(parts)

    def _tool(
        self, name: str, operation: Operation, arguments: list[Argument], result: Shape | None
    ) -> str:
        effect = _EFFECTS.get(operation.method, "write")
        options = [f"effect={literal(effect)}"] * bool(effect)
        options += [f"examples={literal([_example(arguments)])}"]
        signature = ["ctx: Context"] + [
            f"{a.name}: {a.shape.annotation}" + " | None = None" * (not a.source.required)
            for a in arguments
        ]
        in_path = {a.source.name: f"{{{a.name}}}" for a in arguments if a.source.place == "path"}
        sending = [literal(self._address(operation, in_path))]
        for place, option in _OPTIONS.items():
            if group := [a for a in arguments if a.source.place == place]:
                keys = (a.name if place == "path" else a.source.name for a in group)
                pairs = (f"{literal(k)}: {a.expression}" for k, a in zip(keys, group, strict=True))
                values = f"{{{', '.join(pairs)}}}"
                sending += [f"{option}={f'without_none({values})' if place == 'json' else values}"]
        sending += [f"json={a.name}" for a in arguments if a.source.place == "body"]
        returns = result.annotation if result else "str"
        return "\n".join(
            [
                f"@plugin.tool({', '.join(options)})",
                f"async def {name}({', '.join(signature)}) -> {returns}:",
                _docstring(operation, arguments),
                f"    reply = await ctx.http.{operation.method}({', '.join(sending)})",
                f"    return {self._reading(result)}",
            ]
        )

    def _reading(self, result: Shape | None) -> str:
        if not result:
            return "reply.text or 'Done.'"
        if result.annotation in self._shapes.models.values():
            return f"{result.annotation}.model_validate_json(reply.content)"
        if result.annotation == "Any":
            return "reply.json()"
        return f"TypeAdapter({result.annotation}).validate_json(reply.content)"

    def _test(
        self, name: str, operation: Operation, arguments: list[Argument], result: Shape | None
    ) -> str:
        def sent(place: str) -> dict[str, Any]:
            group = (a for a in arguments if a.source.place == place and a.source.required)
            return {a.source.name: a.shape.sample if place == "json" else a.as_sent for a in group}

        address = literal(self._address(operation, sent("path")))
        call = [literal(name), *(f"{key}={literal(v)}" for key, v in _example(arguments).items())]
        checks = [f"dict(request.url.params).items() >= {literal(sent('query'))}.items()"]
        checks = checks * bool(sent("query")) or [
            f"request.method == {literal(operation.method.upper())}"
        ]
        if sent("form"):
            checks += [f"dict(parse_qsl(request.content.decode())) == {literal(sent('form'))}"]
        whole = [a.shape.sample for a in arguments if a.source.place == "body"]
        for body in whole or [sent("json")] * bool(sent("json")):
            checks += [f"json.loads(request.content) == {literal(body)}"]
        lines = [
            f"def test_{name.removeprefix(f'{self._id}_')}(tools):",
            f"reply = {literal(result.sample if result else 'Accepted.')}",
            f"route = tools.http.{operation.method}({address})"
            f".respond({'json' if result else 'text'}=reply)\n",
            f"data = tools.ok({', '.join(call)})\n",
            "request = route.calls.last.request",
            *(f"assert {check}" for check in (*checks, "data == reply")),
        ]
        return "\n    ".join(lines)


def _example(arguments: list[Argument]) -> Json:
    return {a.name: a.shape.sample for a in arguments if a.source.required}


def _docstring(operation: Operation, arguments: list[Argument]) -> str:
    texts = (str(operation.node.get(key) or "") for key in ("summary", "description"))
    candidates = [prose(text, 7).lstrip() for text in texts]
    fallback = prose(f"Send {operation.method.upper()} to {operation.path}", 7).lstrip()
    summary = next((text for text in candidates if len(text.split()) >= 3), fallback)
    notes = [
        prose(a.source.description.strip() or f"The {a.source.name}", 8, first=f"{a.name}: ")
        for a in arguments
    ]
    # A summary that ends a line with a colon would read as the start of a section.
    summary = re.sub(r"\n +", "\n    ", summary.replace(":\n", "\n"))
    if not notes and "\n" not in summary:
        return f'    """{summary}"""'
    return "\n".join([f'    """{summary}', *["", "    Args:"] * bool(notes), *notes, '    """'])
