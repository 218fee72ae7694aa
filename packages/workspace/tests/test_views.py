"""Views in Chromium, behind the official `AppBridge`."""

import asyncio
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from mcp import Client
from playwright.sync_api import expect

from pegboard import Board, CandleChart, Card, Html, LineChart, Plugin, Table
from pegboard_host.server.app import App

pytestmark = pytest.mark.integration

MARKUP = '<img src=x onerror="document.body.remove()"></script>'
HOST = """
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
window.show = async ([page, result]) => {
  const frame = document.createElement("iframe");
  frame.sandbox = "allow-scripts";
  frame.style = "width: 640px; border: 0";
  document.body.append(frame);
  const bridge = new AppBridge(null, { name: "test", version: "1" }, {});
  bridge.oninitialized = () =>
    bridge.sendToolInput({ arguments: {} }).then(() => bridge.sendToolResult(result));
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = page;
};
"""
ROWS = [
    {
        "time": f"2026-10-0{day}",
        "open": o,
        "high": max(o, c) + 1,
        "low": min(o, c) - 1,
        "close": str(c),
        "note": MARKUP,
    }
    for day, (o, c) in enumerate([(10, 12), (12, 11), (11, 15), (15, 14)], 1)
]
VIEWS = {
    "table": Table("rows"),
    "line": LineChart("rows", x="time", y=["close", "low"]),
    "candles": CandleChart("rows"),
    "card": Card("name", ["name"]),
    "html": Html(
        "<p></p><script>render = (d) => (document.querySelector('p').innerText = d.name)</script>"
    ),
}


@pytest.fixture(scope="module")
def served():
    """The page and the result of each view, as an MCP client gets them."""
    plugin = Plugin("demo")
    for name, view in VIEWS.items():
        plugin.tool(name=name, view=view)(lambda: {"name": MARKUP, "rows": ROWS})

    async def fetch():
        async with Board([plugin], config={}) as board, Client(App(board).server) as client:
            found = {}
            for tool in (await client.list_tools()).tools:
                [page] = (await client.read_resource(tool.meta["ui"]["resourceUri"])).contents
                assert page.mime_type == "text/html;profile=mcp-app"
                result = await client.call_tool(tool.name)
                found[tool.name] = [page.text, result.model_dump(by_alias=True, exclude_none=True)]
            return found

    def in_own_loop():  # Playwright has this thread's
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, fetch()).result()

    return in_own_loop


@pytest.fixture(scope="module")
def bridge(servers):
    esbuild = Path(servers.program("esbuild"))
    modules = os.readlink(esbuild).removesuffix("/.bin/esbuild")
    return subprocess.check_output([esbuild, "--bundle"], input=HOST, text=True, cwd=modules)


@pytest.mark.parametrize("kind", VIEWS)
def test_each_view_renders_and_markup_stays_text(browser, bridge, served, kind, tmp_path):
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.add_script_tag(content=bridge)

    page.evaluate("show", served()[kind])

    view = page.frame_locator("iframe")
    view = view.frame_locator("iframe") if kind == "html" else view
    expect(view.get_by_text(MARKUP).first).to_be_visible()
    marks = {"table": ("tr", 5), "line": ("path", 2), "candles": (".candle", 4), "card": ("dd", 1)}
    selector, count = marks.get(kind, ("p", 1))
    expect(view.locator(selector)).to_have_count(count)
    assert (view.locator("img").count(), requests) == (0, [])
    page.locator("iframe").screenshot(path=tmp_path / f"{kind}.png")
    page.close()
