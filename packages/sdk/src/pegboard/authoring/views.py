"""How a result is drawn, in a chat client or a terminal.

`rows` names the field of the result that holds a list, with dots for nesting. Leave it out when
the result is itself the list.
"""

from collections.abc import Sequence

from pegboard.core.manifest import Json


def Table(rows: str = "", columns: Sequence[str] = ()) -> Json:
    """A table of these fields, or of all of them."""
    return {"kind": "table", "rows": rows, "columns": list(columns)}


def LineChart(rows: str = "", *, x: str, y: Sequence[str]) -> Json:
    """One line for each field in `y`."""
    return {"kind": "line", "rows": rows, "x": x, "y": list(y)}


def CandleChart(rows: str = "") -> Json:
    """A chart of `Candle` values."""
    return {"kind": "candles", "rows": rows, "x": "time", "y": ["close"]}


def Card(title: str, fields: Sequence[str] = ()) -> Json:
    """One record, headed by its field `title`."""
    return {"kind": "card", "title": title, "fields": list(fields)}


def Html(page: str) -> Json:
    """The plugin's own self-contained page. It defines `function render(data)`."""
    return {"kind": "html", "html": page}
