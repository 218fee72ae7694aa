"""Drawing a tool's `view`: in chat through MCP Apps, and in the terminal."""

from pathlib import Path

VIEW_URI = "ui://pegboard/view.html"
VIEW_MIME_TYPE = "text/html;profile=mcp-app"


def view_page() -> str:
    """One self-contained page that draws every kind of view."""
    page, style, script = (
        Path(__file__).with_name(f"view.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    return page.replace("/* style */", style).replace("/* script */", script)
