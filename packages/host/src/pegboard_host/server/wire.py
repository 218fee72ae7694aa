"""Tools and results in MCP's shapes. Plain dicts, since the SDK validates them again anyway."""

from pegboard import Manifest, Result, ToolSpec
from pegboard.core.manifest import Json
from pegboard.core.schema import plain_root
from pegboard_host.views import VIEW_URI

_LARGEST_VIEW_DATA = 2_000_000


def tool_listing(spec: ToolSpec, manifest: Manifest | None = None) -> Json:
    listing: Json = {
        "name": spec.name,
        "title": spec.title,
        "description": spec.description,
        "inputSchema": plain_root(spec.input_schema),
        "annotations": {
            "readOnlyHint": spec.effect == "read",
            "destructiveHint": spec.effect == "destructive",
            "openWorldHint": not manifest or _reaches_out(manifest),
        },
    }
    if schema := spec.output_schema:
        listing["outputSchema"] = schema if _is_object(spec) else _wrapped(schema)
    if spec.view:
        listing["_meta"] = {"ui": {"resourceUri": VIEW_URI}}
    return listing


def _reaches_out(manifest: Manifest) -> bool:
    wants = manifest.permissions
    return any([manifest.base_url, wants.network, wants.sockets, wants.processes, wants.uses])


def _is_object(spec: ToolSpec) -> bool:
    return bool(spec.output_schema and spec.output_schema.get("type") == "object")


def _wrapped(schema: Json) -> Json:
    """In revision 2025-11-25, one output schema that is not an object fails the whole listing."""
    inner = {key: value for key, value in schema.items() if key != "$defs"}
    wrapper = {"type": "object", "properties": {"result": inner}, "required": ["result"]}
    return wrapper | ({"$defs": schema["$defs"]} if "$defs" in schema else {})


def tool_result(result: Result, spec: ToolSpec | None, *, structured: bool = True) -> Json:
    """`structured` is off when the tool was reached through one that has no output schema."""
    content: list[Json] = [{"type": "text", "text": result.content}]
    for media in result.media:
        kind = media.mime_type.partition("/")[0]
        if kind in ("image", "audio"):
            content.append({"type": kind, "mimeType": media.mime_type, "data": media.base64})
    reply: Json = {"content": content, "isError": not result.success}
    if not (spec and result.success):
        return reply
    if structured and spec.output_schema:
        data = result.bounded_data
        reply["structuredContent"] = data if _is_object(spec) else {"result": data}
    if spec.view:
        small = not result.truncated or len(str(result.data)) < _LARGEST_VIEW_DATA
        data = result.data if small else result.bounded_data
        # Clients keep `_meta` from the model, so the view can have the whole of the data.
        reply["_meta"] = {"pegboard/view": {**spec.view, "heading": spec.title, "data": data}}
    return reply
