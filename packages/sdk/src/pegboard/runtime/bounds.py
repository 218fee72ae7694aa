"""Cutting a result to what a model should be sent, and saying what was left out."""

from collections.abc import Callable
from typing import Any

from pegboard.core.errors import OutputTooLarge
from pegboard.core.result import Output, Result
from pegboard.runtime.redaction import compact_json

MAX_CHARACTERS = 40_000
MAX_MEDIA_BYTES = 20_000_000
_ROOM = MAX_CHARACTERS - 1_000  # the rest is for the note
_SHORTEST_CUT = 200  # anything shorter is an id, a date or an amount, which must stay whole
_ADVICE = "To get the rest, ask for less at a time: a smaller limit, a range or a narrower query."


def bounded(output: Output, fits_schema: Callable[[Any], bool] | None) -> Result:
    content = output.json if output.text is None else output.text
    if output.media and sum(len(item.data) for item in output.media) > MAX_MEDIA_BYTES:
        content = f"[The media is over {MAX_MEDIA_BYTES // 10**6} MB, and is left out.]\n{content}"
        result = bounded(Output(output.data, output.json, content), fits_schema)
        result.truncated = True
        return result
    if len(content) <= MAX_CHARACTERS and (
        len(output.json) <= MAX_CHARACTERS or content == output.data
    ):
        return Result(True, content, output.data, output.media, False, None, output.data)

    notes: list[str] = []
    shown = _shrink(output.data, _ROOM, "the result", notes)
    text = compact_json(shown)
    if len(text) > _ROOM or (fits_schema and not fits_schema(shown)):
        raise OutputTooLarge(
            f"The result has {len(output.json):,} characters and cannot be cut to "
            f"{MAX_CHARACTERS:,} within its schema. Ask for less at a time."
        )
    if output.text is None:
        content = f"{text}\n[Cut to fit: {'; '.join(notes[:5])[:700]}. {_ADVICE}]"
    elif len(content) > MAX_CHARACTERS:
        left_out = f"the first {_ROOM:,} of {len(content):,} characters"
        content = f"{content[:_ROOM]}\n[Cut to fit: these are {left_out}. {_ADVICE}]"
    return Result(True, content, output.data, output.media, True, None, shown)


def _shrink(value: Any, room: int, name: str, notes: list[str]) -> Any:
    if _size(value) <= room:
        return value
    if isinstance(value, str):
        return _shrink_text(value, room, name, notes)
    if isinstance(value, list) and value:
        return _shrink_list(value, room, name, notes)
    if isinstance(value, dict):
        return _shrink_fields(value, room, notes)
    return value


def _shrink_text(text: str, room: int, name: str, notes: list[str]) -> str:
    keep = min(len(text), room)
    while keep > _SHORTEST_CUT and (size := _size(text[:keep] + "…")) > room:
        keep = keep * room // size  # escapes make JSON longer than the text
    if (keep := max(keep, _SHORTEST_CUT)) >= len(text):
        return text
    notes.append(f"{name} has the first {keep:,} of {len(text):,} characters")
    return text[:keep] + "…"


def _shrink_list(items: list[Any], room: int, name: str, notes: list[str]) -> list[Any]:
    kept, left = [], room - 2
    for item in items:
        if (left := left - _size(item) - 1) < 0:
            break
        kept.append(item)
    kept = kept or [_shrink(items[0], room - 2, f"the first item of {name}", notes)]
    if len(kept) < len(items):
        notes.append(f"{name} has the first {len(kept):,} of {len(items):,} items")
    return kept


def _shrink_fields(fields: dict[str, Any], room: int, notes: list[str]) -> dict[str, Any]:
    """Small fields stay whole, and the large ones share what is left."""
    left = room - 2 - sum(_size(name) + 2 for name in fields)
    cut = {}
    for place, name in enumerate(sorted(fields, key=lambda name: _size(fields[name]))):
        cut[name] = _shrink(fields[name], left // (len(fields) - place), name, notes)
        left -= _size(cut[name])
    if cut.get("next_cursor") and cut.get("items") is not fields.get("items"):
        cut["next_cursor"] = None  # following it would skip the items that were cut
    return {name: cut[name] for name in fields}


def _size(value: Any) -> int:
    return len(compact_json(value))


def bounded_text(text: str) -> Result:
    return bounded(Output(text, compact_json(text), text), None)
