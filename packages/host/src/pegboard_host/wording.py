"""A manifest in plain words, for `inspect`, install consent and the catalogue."""

import json
from urllib.parse import urlsplit

from pegboard.core.manifest import Json, Manifest, ToolSpec
from pegboard.core.schema import choices, subschemas


def permissions(manifest: Manifest) -> list[str]:
    """One sentence for each separate right, so that two versions can be compared."""
    wants = manifest.permissions
    services = [url for url in (manifest.base_url, *(auth.url for auth in manifest.auth)) if url]
    said = [f"Connects to {_host(host)}" for host in (*services, *wants.network)]
    for auth in manifest.auth:
        service = _host(auth.url or manifest.base_url or "")
        said.append(f"Has your {auth.setting} sent to {service}")
        if flow := auth.oauth:
            urls = filter(None, (flow["authorize_url"], flow["token_url"]))
            said += [f"Signs you in at {_host(url)}" for url in urls]
            said += [f"Asks for the scope {scope}" for scope in flow["scopes"]]
    flags = {
        "Reads files in the folders that you grant": wants.files,
        "Changes files in the folders that you grant": wants.files == "write",
        f"Stores up to {wants.storage} of its own data": wants.storage,
        "Starts programs": wants.processes,
        "Opens its own connections to the servers that you configure": wants.sockets,
        "Sees the wallet addresses that you grant to it": wants.wallet,
        "Returns your private data": wants.private,
    }
    said += [sentence for sentence, declared in flags.items() if declared]
    said += [f"Calls the tool {tool}" for tool in wants.uses]
    return list(dict.fromkeys(said))


def _host(address: str) -> str:
    if address == "*":
        return "any public website"
    if address.startswith("{"):
        return f"the server that you set as {address[1:].partition('}')[0]}"
    return urlsplit(address).netloc.rpartition("@")[2] if "://" in address else address


def type_name(schema: Json) -> str:
    """A schema as a compact type, such as `{name: str, tags?: [str]}`."""
    return " | ".join(dict.fromkeys(map(_one_type, choices(schema))))


def _one_type(schema: Json) -> str:
    if "enum" in schema:
        return " | ".join(json.dumps(value, ensure_ascii=False) for value in schema["enum"])
    if schema.get("type") == "array":
        return f"[{type_name(schema.get('items', {}))}]"
    if fields := schema.get("properties"):
        named = (f"{name}: {type_name(field)}" for name, field in fields.items())
        return f"{{{', '.join(named)}}}"
    if isinstance(values := schema.get("additionalProperties"), dict):
        return f"{{str: {type_name(values)}}}"
    if schema.get("format") in ("date", "date-time", "time"):
        return str(schema["format"])
    return PYTHON_TYPES.get(schema.get("type", ""), "Any")


PYTHON_TYPES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "null": "None",
    "object": "dict",
}


def parameters(schema: Json) -> list[tuple[str, str, str, str]]:
    """Name, type, default or "required", and description of each parameter."""
    required = schema.get("required", ())
    return [
        (
            name,
            type_name(field),
            "required" if name in required else _default(field),
            field.get("description", ""),
        )
        for name, field in schema.get("properties", {}).items()
    ]


def _default(field: Json) -> str:
    return json.dumps(field["default"], ensure_ascii=False) if "default" in field else "optional"


def signature(spec: ToolSpec) -> str:
    """A tool on one line, with the shape of what it returns."""
    written = {"required": "{}: {}", "optional": "{}?: {}"}
    inputs = (
        written.get(default, "{}: {} = {}").format(name, kind, default)
        for name, kind, default, _ in parameters(spec.input_schema)
    )
    output = type_name(spec.output_schema) if spec.output_schema else "str"
    return f"{spec.name}({', '.join(inputs)}) -> {output}"


def field_notes(schema: Json) -> list[str]:
    """What an output schema says of its fields, such as their units."""
    notes = (
        f"{name}: {field['description']}"
        for node in subschemas(schema)
        for name, field in node.get("properties", {}).items()
        if isinstance(field, dict) and "description" in field
    )
    return list(dict.fromkeys(notes))
