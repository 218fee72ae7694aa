import json
import subprocess
import sys
from typing import Annotated

import pytest
from pydantic import BaseModel, Field

import pegboard
from pegboard import (
    Bearer,
    Board,
    Context,
    DefinitionError,
    InvalidArguments,
    InvalidOutput,
    Manifest,
    Media,
    Plugin,
    Reply,
    UnknownTool,
)
from pegboard.authoring.describe import describe
from pegboard.testing import Case


class Place(BaseModel):
    title: str


def test_schemas_come_from_the_signature_and_docstring():
    plugin = Plugin("maps")

    @plugin.tool
    def maps_near(
        at: tuple[float, float],
        place: Place | None = None,
        label: Annotated[str | None, "A label."] = None,
        count: int = Field(3, le=9),
    ) -> list[Place]:
        """Things nearby, on
        two lines.

        Args:
            at: Latitude and
                longitude.
        """
        return [Place(title="ordinary call")]

    [spec] = describe(plugin).tools
    place = {"type": "object", "properties": {"title": {"type": "string"}}, "required": ["title"]}
    pair = {"type": "array", "minItems": 2, "maxItems": 2, "items": {"type": "number"}}
    assert spec.description == "Things nearby, on two lines."
    assert spec.input_schema == {
        "type": "object",
        "properties": {
            "at": pair | {"description": "Latitude and longitude."},
            "place": place | {"additionalProperties": False},
            "label": {"type": "string", "description": "A label."},
            "count": {"type": "integer", "default": 3, "maximum": 9},
        },
        "required": ["at"],
        "additionalProperties": False,
    }
    assert spec.output_schema == {"type": "array", "items": place}
    assert maps_near((0, 0)) == [Place(title="ordinary call")]


def test_a_manifest_survives_a_round_trip(notes):
    manifest = describe(notes, {"version": "1.2.3", "description": "Notes."})
    assert Manifest.from_json(json.loads(manifest.dumps())) == manifest


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"rate_limit": "lots"}, "not a rate"),
        ({"rate_limit": "0/minute"}, "not a rate"),
        ({"storage": "big"}, "not a size"),
        ({"network": ["https://example.com"]}, "not a host"),
        ({"network": ["*example.com"]}, "not a host"),
        ({"auth": Bearer()}, "needs a service"),
        ({"base_url": "{server}"}, "not a field"),
    ],
)
def test_a_malformed_plugin_fails_at_definition(options, says):
    with pytest.raises(DefinitionError, match=says):
        Plugin("demo", **options)


def test_a_malformed_tool_fails_at_definition():
    def plain(ctx: Context): ...
    def fine(): ...

    with pytest.raises(DefinitionError, match="async def"):
        Plugin("demo").tool(plain)
    with pytest.raises(DefinitionError, match="state its effect"):
        Plugin("demo", sockets=True).tool(fine)
    with pytest.raises(DefinitionError, match="no tool option 'efect'"):
        Plugin("demo").tool(efect="write")(fine)
    with pytest.raises(DefinitionError, match="cannot be cached"):
        Plugin("demo").tool(effect="write", cache=5)(fine)


def test_each_kind_of_return_value(tools_for):
    plugin, picture = Plugin("demo"), Media(b"png", "image/png")

    @plugin.tool
    def text() -> str:
        return 'a "quote"\n'

    @plugin.tool
    def image() -> Media:
        return picture

    @plugin.tool
    def both() -> Reply[Place]:
        return Reply("one place", Place(title="Łódź"), [picture])

    tools = tools_for(plugin)
    assert tools.call("text").content == 'a "quote"\n'
    assert tools.call("image").media == [picture]
    result = tools.call("both")
    assert (result.content, result.data) == ("one place", {"title": "Łódź"})
    assert result.media == (picture,)


@pytest.mark.parametrize("value", [{"name": "x"}, None, Place.model_construct(title=5)])
def test_a_result_that_breaks_its_schema_is_withheld(tools_for, value):
    plugin = Plugin("demo")

    @plugin.tool
    def broken() -> Place:
        return value

    result = tools_for(plugin).call("broken")
    assert (result.error.type, result.data) == ("InvalidOutput", None)
    assert "author" in result.content


def test_not_a_number_is_not_passed_off_as_a_number(tools_for):
    plugin = Plugin("demo")

    @plugin.tool
    def ratio() -> float:
        return float("nan")

    tools_for(plugin).fails("ratio", InvalidOutput)


def test_raw_schema_tools_and_a_table_of_cases(tools_for):
    plugin = Plugin("demo")
    schema = {"type": "object", "properties": {"from": {"type": "integer"}}, "required": ["from"]}
    positive = {"type": "integer", "minimum": 0}
    plugin.add_tool("less", "One less.", schema, lambda **a: a["from"] - 1, output_schema=positive)
    tools = tools_for(plugin)

    tools.check(
        [
            Case("less", {"from": "3"}, data=2),
            Case("less", {}, error=InvalidArguments, says="from is required"),
            Case("less", {"from": 0}, error=InvalidOutput),
        ]
    )
    with pytest.raises(AssertionError, match="gave 2"):
        tools.check([Case("less", {"from": 3}, data=9)])


@pytest.mark.parametrize("greeting", ["hello", None])
def test_a_factory_builds_or_withdraws_its_tool(greeting):
    class Settings(BaseModel):
        greeting: str | None = None

    def build(situation):
        assert not situation.sandboxed
        return greeting and (lambda name: f"{situation.config.greeting} {name}")

    plugin = Plugin("demo", config=Settings)

    @plugin.tool(factory=build)
    def greet(name: str) -> str: ...

    with Board([plugin], config={"plugins": {"demo": {"greeting": greeting}}}) as board:
        result = board.call_sync("greet", {"name": "you"})
        assert len(board.tools) == bool(greeting)
    assert result.data == "hello you" if greeting else isinstance(result.error, UnknownTool)


def test_every_public_name_resolves():
    assert all(getattr(pegboard, name) is not None for name in pegboard.__all__)


def test_a_board_is_made_without_the_heavy_libraries():
    code = "import sys, pegboard; pegboard.Board().tools; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "httpx", "aiohttp", "sqlite3"} & set(loaded)
