"""The peers, written as a careful user would: one shared httpx client, and logging turned down.

Usage: peers.py mcp|fastmcp TOOLS [PORT SERVICE]
"""

import importlib
import os
import sys
from typing import Any

from pegboard_workspace.bench.workload import Fetched, lookup_tool


def make_server(peer: str, tools: int) -> Any:
    os.environ.update(FASTMCP_CHECK_FOR_UPDATES="off", FASTMCP_TELEMETRY_MODE="off")
    server: Any
    if peer == "mcp":
        from mcp.server.mcpserver import MCPServer

        server = MCPServer("bench", log_level="ERROR")
    else:
        server = importlib.import_module("fastmcp").FastMCP("bench")
    for number in range(tools):
        server.add_tool(lookup_tool(number))
    return server


def serve_http(peer: str, server: Any, port: int, service: str) -> None:
    import httpx
    import uvicorn

    client = httpx.AsyncClient(base_url=service)

    async def bench_fetch(name: str) -> Fetched:
        """Fetch one value from the service."""
        reply = await client.get("/value", params={"name": name})
        return Fetched(name=name, value=reply.raise_for_status().json()["value"])

    server.add_tool(bench_fetch)
    app = (server.streamable_http_app if peer == "mcp" else server.http_app)(json_response=True)
    uvicorn.run(app, host="127.0.0.1", port=port, log_level="error", access_log=False)


if __name__ == "__main__":
    name, count, *http = sys.argv[1:]
    made = make_server(name, int(count))
    if http:
        serve_http(name, made, int(http[0]), http[1])
    else:
        made.run(**({"show_banner": False, "log_level": "ERROR"} if name == "fastmcp" else {}))
