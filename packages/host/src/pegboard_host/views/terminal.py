"""A view as rows of text: a table, or a sparkline for each series."""

from typing import Any

from pegboard.core.manifest import Json

_BARS = "▁▂▃▄▅▆▇█"
_WIDTH = 60
Grid = tuple[list[str], list[list[str]]]


def grids(view: Json, data: Any) -> list[Grid]:
    """Headings and rows for each block to print. Empty where a terminal cannot draw the view."""
    if view["kind"] == "card":
        return [_facts(data, view["fields"] and [view["title"], *view["fields"]])]
    if view["kind"] == "html" or not (rows := _at(data, view["rows"])):
        return []
    top = view["rows"].partition(".")[0]
    beside = [_facts(data, [name for name in data if name != top])] if top and len(data) > 1 else []
    if view["kind"] == "table":
        columns = view["columns"] or list(rows[0])
        return [*beside, (columns, [[_text(_at(row, name)) for name in columns] for row in rows])]
    span = f"{_text(_at(rows[0], view['x']))} to {_text(_at(rows[-1], view['x']))}"
    lines = [_series(name, [_at(row, name) for row in rows]) for name in view["y"]]
    return [*beside, (["", span, "low", "high", "last"], lines)]


def _facts(data: Any, names: list[str]) -> Grid:
    values = ((name, _at(data, name)) for name in names or data)
    return ["", ""], [[name, _text(value)] for name, value in values if value not in (None, [])]


def _series(name: str, values: list[Any]) -> list[str]:
    if not (known := [value for value in values if value is not None]):
        return [name, "", "–", "–", "–"]
    low, high = min(known, key=float), max(known, key=float)
    count, spread = min(len(values), _WIDTH), float(high) - float(low) or 1
    samples = [values[place * (len(values) - 1) // max(count - 1, 1)] for place in range(count)]
    bars = (
        " " if v is None else _BARS[round((float(v) - float(low)) / spread * 7)] for v in samples
    )
    return [name, "".join(bars), str(low), str(high), _text(values[-1])]


def _at(value: Any, path: str) -> Any:
    for key in filter(None, path.split(".")):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    if isinstance(value, dict):
        return " ".join(_text(item) for item in value.values() if item is not None)
    return "–" if value is None else str(value)
