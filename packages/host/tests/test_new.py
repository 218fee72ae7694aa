import json
import subprocess
import sys
import tomllib

import httpx
import pytest


def passes_every_check(pegboard, *folders):
    for folder in folders:
        assert pegboard.json("validate", folder) == {"valid": True, "errors": [], "warnings": []}
        for tool in (["ruff", "check"], ["ruff", "format", "--check"], ["pytest", "-q"]):
            succeeds([sys.executable, "-m", *tool], folder)
    succeeds(
        [sys.executable, "-m", "mypy", "--strict", *(f / "src" for f in folders)], pegboard.folder
    )


def succeeds(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_standalone_plugin_passes_untouched_and_can_be_called(pegboard, servers):
    pegboard("new", "tides", "--category", "weather")
    pegboard("new", "my_shop", "--key", "--directory", "shop")
    folder = pegboard.folder / "pegboard-tides"
    edited = [path for path in folder.rglob("*") if path.suffix in (".py", ".toml", ".md")]
    assert len(edited) == 4
    assert (
        "path"
        in tomllib.loads((folder / "pyproject.toml").read_text())["tool"]["uv"]["sources"][
            "pegboard-sdk"
        ]
    )
    passes_every_check(pegboard, folder, pegboard.folder / "shop")

    url = servers.http(
        lambda request: httpx.Response(200, json={"items": [{"id": 1, "name": "a"}]})
    )
    pegboard.configure(plugins={"tides": {"base_url": url}})
    assert pegboard.json("call", "tides_search", "query=a", "--from", folder)["data"] == [
        {"id": "1", "name": "a"}
    ]


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["Bad-Name"], "cannot be an id"),
        (["weather"], "already"),
        (["tides", "--category", "wether"], "Did you mean weather"),
        (["tides", "--directory", "."], "not empty"),
        (["tides", "--openapi", "mine.txt"], "not an OpenAPI file"),
    ],
)
def test_refusals_leave_nothing_behind(pegboard, words, says):
    (pegboard.folder / "mine.txt").write_text("kept")
    assert says in pegboard("new", *words, status=2).stderr
    assert [path.name for path in pegboard.folder.iterdir()] == ["mine.txt"]


def test_text_from_a_spec_never_becomes_code(pegboard):
    trap = '"""\nopen("ran", "w")\n"""\\ \' \r \u2028 {0} $x'
    field = {"type": "string", "description": trap, "enum": [trap]}
    record = {"properties": dict.fromkeys((trap, "class", "model_id", "list"), field)}
    record["properties"]["again"] = {"$ref": "#/components/schemas/Record"}
    content = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Record"}}}}
    operation = {
        "operationId": trap,
        "summary": trap,
        "parameters": [
            {"name": n, "in": "query", "required": True, "schema": field} for n in (trap, "ctx")
        ],
        "requestBody": content,
        "responses": {"200": content},
    }
    spec = {
        "info": {"title": trap},
        "servers": [{"url": "https://api.example.com/v1"}],
        "security": [{"key": []}],
        "components": {
            "schemas": {"Record": record},
            "securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}},
        },
        "paths": {
            '/a"b/{id.__class__}': {"get": operation, "post": operation, "delete": operation}
        },
    }
    (pegboard.folder / "spec.json").write_text(json.dumps(spec))

    pegboard("new", "odd", "--openapi", "spec.json")

    passes_every_check(pegboard, folder := pegboard.folder / "pegboard-odd")
    assert not list(pegboard.folder.rglob("ran"))
    manifest = json.loads((folder / "src/pegboard_odd/pegboard.json").read_text("utf-8"))
    assert [tool["effect"] for tool in manifest["tools"]] == ["read", "write", "destructive"]
    assert (manifest["base_url"], manifest["auth"][0]["name"]) == (
        "https://api.example.com/v1",
        "X-Key",
    )


VENDOR_SPECS = {
    "general/frankfurter/spec-v2.json": "*",
    "general/deepl/spec.json": "/v2/*",
    "general/spotify/spec.yml": "/playlists/*",
    "general/strava/spec.json": "/activities*",
    "general/discord/spec.json": "/channels/{channel_id}/messages*",
    "crypto/coingecko/spec_demo-api.json": "/coins/*",
}


@pytest.mark.integration
def test_plugins_from_vendors_specs_pass_untouched(pegboard, recordings):
    for number, (spec, operations) in enumerate(VENDOR_SPECS.items()):
        pegboard(
            "new", f"api{number}", "--openapi", recordings.folder / spec, "--operation", operations
        )
    passes_every_check(pegboard, *pegboard.folder.glob("pegboard-api*"))
