"""Reading operations, hosts and keys out of a spec. Nothing outside the one file is followed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import yaml

from pegboard import ConfigError, did_you_mean, shorten
from pegboard.core.manifest import Json

MOST_UNCHOSEN = 20
_MAX_BYTES = 50_000_000
_FORM = "application/x-www-form-urlencoded"


@dataclass(frozen=True)
class Parameter:
    name: str
    place: str  # path, query, header, json, form; or "body" for a whole body that has no fields
    schema: Json
    required: bool
    description: str
    comma_separated: bool = False


@dataclass(frozen=True)
class Operation:
    name: str
    method: str
    path: str
    node: Json
    shared: Json  # what all the methods of its path have in common


class Spec:
    def __init__(self, document: Json, base_url: str | None) -> None:
        self.document = document
        self._base_url = base_url

    @classmethod
    def read(cls, path: Path, base_url: str | None) -> Spec:
        try:
            if path.stat().st_size > _MAX_BYTES:
                raise ConfigError(f"{path} is over 50 MB. Cut it down to the paths that you need.")
            data = path.read_bytes()
            loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
            document = json.loads(data) if path.suffix == ".json" else yaml.load(data, loader)
        except (OSError, ValueError, yaml.YAMLError, RecursionError) as error:
            raise ConfigError(f"Cannot read {path}: {error}. Give a JSON or YAML file.") from None
        if not isinstance(document, dict) or not document.get("paths"):
            raise ConfigError(f"{path} has no `paths`, so it is not an OpenAPI file. Check it.")
        return cls(document, base_url)

    def resolve(self, node: Any) -> Json:
        """Follow `$ref`s within the file. Any other stands for a value of any shape."""
        for _ in range(20):
            if not isinstance(node, dict):
                return {}
            if not isinstance(reference := node.get("$ref"), str):
                return node
            target: Any = self.document if reference.startswith("#/") else None
            for part in unquote(reference).split("/")[1:]:
                key = part.replace("~1", "/").replace("~0", "~")
                target = target.get(key) if isinstance(target, dict) else None
            siblings = {key: value for key, value in node.items() if key != "$ref"}
            node = (target if isinstance(target, dict) else {}) | siblings
        return {}

    def schema(self, node: Any, depth: int = 0) -> Json:
        """A schema with `allOf` merged, one type, and `nullable` set if it may be null."""
        schema = dict(self.resolve(node))
        for key in ("oneOf", "anyOf"):
            options = [self.resolve(option) for option in schema.get(key, ())]
            if len(real := [option for option in options if option.get("type") != "null"]) == 1:
                schema = {**schema, "allOf": real, key: (), "nullable": len(options) > 1}
        for part in schema.pop("allOf", ()) if depth < 6 else ():
            inner = self.schema(part, depth + 1)
            fields = inner.get("properties", {}) | schema.get("properties", {})
            required = [*_names(inner.get("required")), *_names(schema.get("required"))]
            schema = inner | schema | {"properties": fields, "required": required}
        if isinstance(kinds := schema.get("type"), list):
            real = [kind for kind in kinds if kind != "null"]
            schema |= {"type": real[0] if len(real) == 1 else None, "nullable": "null" in kinds}
        if schema.get("properties") and not schema.get("type"):
            schema["type"] = "object"
        return schema | {"required": _names(schema.get("required"))}

    def choose(self, wanted: Sequence[str]) -> list[Operation]:
        every = list(self._operations())
        usable = [operation for operation in every if self._body(operation) is not None]
        if not wanted:
            current = [operation for operation in usable if not operation.node.get("deprecated")]
            if 0 < len(current) <= MOST_UNCHOSEN:
                return current
            names = shorten(", ".join(operation.name for operation in current), 3000)
            raise ConfigError(
                f"It has {len(current)} operations. Pick a few with --operation, from: {names}"
            )
        chosen: list[Operation] = []
        for glob in wanted:
            matches = [
                o for o in every if any(glob == t or fnmatchcase(t, glob) for t in (o.name, o.path))
            ]
            if not matches:
                hint = did_you_mean(glob, (operation.name for operation in every))
                raise ConfigError(f"No operation matches {glob}.{hint}")
            if not any(operation in usable for operation in matches):
                raise ConfigError(f"{glob} sends a file, not JSON or a form. Write it by hand.")
            chosen += [o for o in matches if o in usable and o not in chosen]
        return chosen

    def _operations(self) -> Iterator[Operation]:
        for path, item in self.document["paths"].items():
            shared = self.resolve(item)
            for method in ("get", "post", "put", "patch", "delete"):
                if isinstance(node := shared.get(method), dict) and str(path).startswith("/"):
                    name = str(node.get("operationId") or f"{method} {path}")
                    yield Operation(name, method, path, node, shared)

    def server(self, operation: Operation) -> str:
        document = self.document
        url = self._base_url or ""
        servers = operation.node.get("servers") or operation.shared.get("servers")
        if not url and (servers := servers or document.get("servers")):
            url = servers[0]["url"]
            for name, variable in servers[0].get("variables", {}).items():
                url = url.replace(f"{{{name}}}", str(variable["default"]))
        elif not url and "host" in document:
            url = f"https://{document['host']}{document.get('basePath', '')}"
        if not re.fullmatch(r"https?://[a-zA-Z0-9.-]+(:\d+)?(/[\w./~%-]*)?", url, re.ASCII):
            raise ConfigError(
                "The spec gives no usable address. Pass --base-url https://HOST/PATH."
            )
        return url.rstrip("/")

    def parameters(self, operation: Operation) -> list[Parameter]:
        found = []
        for node in self._declared(operation):
            place, required = node["in"], node.get("required") is True
            if place in ("path", "query") or (place == "header" and required):
                schema = self.schema(node.get("schema", node))
                commas = node.get("explode") is False or (
                    "swagger" in self.document and node.get("collectionFormat") != "multi"
                )
                note = node.get("description") or schema.get("description") or ""
                name, needed = str(node["name"]), required or place == "path"
                found.append(Parameter(name, place, schema, needed, str(note), commas))
        in_path = re.findall(r"\{([^{}]+)\}", operation.path)
        found = [item for item in found if item.place != "path" or item.name in in_path]
        declared = {item.name for item in found if item.place == "path"}
        found += [Parameter(name, "path", {}, True, "") for name in in_path if name not in declared]
        return found + (self._body(operation) or [])

    def _declared(self, operation: Operation) -> list[Json]:
        nodes = [*operation.shared.get("parameters", ()), *operation.node.get("parameters", ())]
        named = (node for node in map(self.resolve, nodes) if "name" in node)
        return list({(node["name"], node["in"]): node for node in named}.values())

    def _body(self, operation: Operation) -> list[Parameter] | None:
        """The body's fields, or None if it is of a kind that is not written."""
        declared = self._declared(operation)
        body = self.resolve(operation.node.get("requestBody"))
        content = body.get("content", {})
        if fields := [node for node in declared if node["in"] == "formData"]:
            required = [node["name"] for node in fields if node.get("required")]
            form = {"properties": {node["name"]: node for node in fields}, "required": required}
            content = {_FORM: {"schema": form}}
            if any(node.get("type") == "file" for node in fields):
                return None
        content = next(({"json": node} for node in declared if node["in"] == "body"), content)
        if not content or operation.method == "get":
            return []
        kinds = [kind for kind in content if "json" in kind] or [k for k in content if k == _FORM]
        if not kinds:
            return None
        schema = self.schema(content[kinds[0]].get("schema"))
        if not schema.get("properties"):
            whole = schema if schema.get("type") else {"type": "object"}
            note = str(body.get("description") or "The request's JSON body.")
            return None if kinds[0] == _FORM else [Parameter("body", "body", whole, True, note)]
        place = "form" if kinds[0] == _FORM else "json"
        inner = {str(name): self.schema(field) for name, field in schema["properties"].items()}
        return [
            Parameter(
                name, place, field, name in schema["required"], str(field.get("description", ""))
            )
            for name, field in inner.items()
            if not field.get("readOnly")
        ]

    def result(self, operation: Operation) -> Json | None:
        """The schema of a successful JSON reply, or None if the reply is not JSON."""
        replies = {str(status): r for status, r in operation.node.get("responses", {}).items()}
        reply = self.resolve(next((replies[s] for s in sorted(replies) if s[0] == "2"), None))
        bodies = [
            body for kind, body in reply.get("content", {}).items() if "json" in kind or "*" in kind
        ]
        bodies += [reply] * ("schema" in reply)
        return self.schema((bodies[0] or {}).get("schema")) if bodies else None

    def security(self, operations: Sequence[Operation]) -> tuple[Json, list[str], bool] | None:
        """The scheme that most of the operations take, its scopes, and whether it is optional."""
        document = self.document
        schemes = document.get("components", {}).get("securitySchemes", {})
        schemes = schemes or document.get("securityDefinitions", {})
        demands = [o.node.get("security", document.get("security")) or [{}] for o in operations]
        named = [name for options in demands for option in options for name in option]
        if not (known := [name for name in named if name in schemes]):
            return None
        name = max(known, key=known.count)
        scopes = [s for options in demands for option in options for s in option.get(name) or ()]
        optional = any({} in options for options in demands)
        return self.resolve(schemes[name]), sorted(set(map(str, scopes))), optional


def _names(required: Any) -> list[str]:
    return list(map(str, required)) if isinstance(required, list) else []
