"""What must hold with every shipped plugin installed."""

import asyncio
import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client

from pegboard import Board, Plugin
from pegboard.adapters import anthropic, gemini, openai
from pegboard.core.schema import subschemas
from pegboard.runtime.arguments import Checker
from pegboard_host.scripts.running import Scripts
from pegboard_host.server.app import App


def test_the_default_listing_is_small(everything_ready):
    async def size(board):
        async with Client(App(board).server) as client:
            listing = (await client.list_tools()).model_dump_json(by_alias=True, exclude_none=True)
            return len(listing) + len(client.instructions)

    sizes = [asyncio.run(size(board)) for board in (everything_ready, Board(config={}))]
    print(sizes)
    assert max(sizes) < 6000


def test_every_schema_converts_for_every_provider(everything_ready):
    from agents.strict_schema import ensure_strict_json_schema
    from google.genai import types

    board = everything_ready
    types.Tool.model_validate(gemini.tools(board)[0])
    for spec, for_openai, for_anthropic in zip(
        board.tools, openai.response_tools(board), anthropic.tools(board), strict=True
    ):
        schema = for_openai["parameters"]
        assert "$ref" not in json.dumps([schema, for_anthropic])
        assert Checker(for_anthropic["input_schema"]).fits(spec.examples[0])
        if for_openai["strict"]:
            assert ensure_strict_json_schema(json.loads(json.dumps(schema))) == schema
            assert not any("default" in node for node in subschemas(schema))
    loose = [tool["name"] for tool in openai.response_tools(board) if not tool["strict"]]
    print(loose)
    assert len(loose) < len(board.tools) / 15


def test_every_example_type_checks_in_code_mode(everything_ready):
    calls = (f"    await {spec.name}(**{spec.examples[0]!r})" for spec in everything_ready.tools)
    code = "async def never():\n" + "\n".join(calls) + "\n'checked'"

    async def run():
        scripts = Scripts()
        result = await scripts.run(everything_ready, code)
        await scripts.aclose()
        return result

    assert asyncio.run(run()).content == "checked"


@pytest.mark.parametrize("file", ["everyday_requests.json", "unseen_requests.json"])
def test_everyday_requests_find_their_tool(everything_ready, file):
    """Both are model-written and model-labelled. Tune the phrases on the first alone."""
    requests = json.loads(Path(__file__).with_name(file).read_bytes())
    missed = [
        request
        for request, right in requests.items()
        if not {spec.name for spec in everything_ready.search(request, 5)} & {*right}
    ]
    print(f"{1 - len(missed) / len(requests):.1%} of {len(requests)}")
    assert len(missed) <= len(requests) / 10, missed


def test_search_on_the_metatool_benchmark(recordings):
    if not (folder := recordings.folder.with_name("retrieval")).exists():
        pytest.skip("there is no retrieval folder beside the recordings")
    plugin = Plugin("meta")
    for name, description in json.loads((folder / "tools.json").read_bytes()).items():
        plugin.add_tool(name, description, {"type": "object"}, print)
    board = Board([plugin])
    _, *rows = csv.reader((folder / "queries.csv").read_text("utf-8").splitlines(keepends=True))
    hits = sum([spec.name for spec in board.search(query, 1)] == [tool] for query, tool in rows)
    print(f"{hits / len(rows):.1%} of {len(rows)}")
    assert hits / len(rows) >= 0.43


@pytest.mark.parametrize("query", ['"', "a OR", "NEAR(", "*", "", "東京 🌧", "x" * 100_000])
def test_a_query_is_never_syntax(query):
    assert len(Board(["time"]).search(query, 2)) <= 2


@pytest.mark.integration
@pytest.mark.parametrize("expose", ["all", "auto"])
def test_the_inspectors_strict_check(everything_ready, servers, expose):
    port = servers.free_port()
    serve = ["serve", "--http", port, "--no-auth", "--expose", expose]
    servers.start([sys.executable, "-m", "pegboard_host", *serve], port)
    check = ["--cli", f"http://127.0.0.1:{port}/mcp", "--method", "tools/list", "--strict"]
    done = subprocess.run(
        [servers.program("mcp-inspector"), *check], capture_output=True, text=True
    )
    print(done.stderr[-1500:])
    assert done.returncode == 0
    assert len(json.loads(done.stdout)["tools"]) == (
        len(everything_ready.tools) if expose == "all" else 6
    )
