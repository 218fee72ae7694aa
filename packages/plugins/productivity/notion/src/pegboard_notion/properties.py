"""Page properties as plain values."""

from typing import Any

from pegboard import InvalidArguments, only_match, shorten
from pegboard_notion.blocks import Json, runs

Given = bool | int | float | str | list[str]


def plain_text(rich_text: list[Json]) -> str:
    return "".join(run["plain_text"] for run in rich_text)


def title_of(item: Json) -> str:
    """A page's title is whichever property has that type."""
    if item["object"] != "page":
        return plain_text(item["title"])
    return "".join(plain_text(p["title"]) for p in item["properties"].values() if "title" in p)


def read_all(page: Json, longest: int) -> dict[str, Any]:
    values = {name: read(item) for name, item in page["properties"].items() if "title" not in item}
    return {
        name: shorten(value, longest) if isinstance(value, str) else value
        for name, value in values.items()
    }


def read(item: Json) -> Any:
    kind = item["type"]
    if (value := item.get(kind)) is None:
        return None
    match kind:
        case "title" | "rich_text":
            return plain_text(value)
        case "select" | "status" | "created_by" | "last_edited_by":
            return label(value)
        case "multi_select" | "people" | "files" | "relation":
            return [label(entry) for entry in value] + ["…"] * item.get("has_more", False)
        case "date":
            return "/".join(filter(None, (value["start"], value["end"])))
        case "unique_id":
            return value["number"] and "-".join(
                filter(None, (value["prefix"], str(value["number"])))
            )
        case "formula" | "rollup":
            return read(value)
        case "array":
            return [read(entry) for entry in value]
        case "button" | "unsupported":
            return None
    return value


def label(entry: Json) -> str:
    """A related page has no name here, nor has a person whom the connection may not see."""
    return str(entry.get("name") or entry["id"])


def write_all(given: dict[str, Given], columns: Json) -> Json:
    written = {}
    for name, value in given.items():
        if name not in columns:
            name = only_match(name, columns, lambda known: [known], what="property")
        kind = columns[name]["type"]
        written[name] = {kind: write(name, kind, value)}
    return written


def write(name: str, kind: str, value: Given) -> Any:
    match kind, value:
        case ("checkbox", bool()) | ("url" | "email" | "phone_number", str()):
            return value
        case "number", int() | float() if not isinstance(value, bool):
            return value
        case "rich_text", str(text):
            return runs(text)
        case "select" | "status", str():
            return {"name": value}
        case "multi_select" | "relation", str() | list():
            key = "id" if kind == "relation" else "name"
            return [{key: entry} for entry in (value if isinstance(value, list) else [value])]
        case "date", str(text):
            start, _, end = text.partition("/")
            return {"start": start, "end": end or None}
    raise InvalidArguments(
        f"{name} is a {kind} property, which cannot be set to {shorten(repr(value), 60)}. Give a "
        "value of its type, or leave it out."
    )
