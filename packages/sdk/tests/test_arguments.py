import datetime
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from pegboard import InvalidArguments, Plugin
from pegboard.authoring.describe import describe
from pegboard.runtime.arguments import Checker

plugin = Plugin("demo")


class Point(BaseModel):
    x: int
    y: int = 0


@plugin.tool
async def demo_echo(
    tags: list[str] | None = None,
    text: str = "default",
    either: str | list[str] = "",
    limit: Annotated[int, Field(ge=1)] = 10,
    days: Literal[1, 3, 7] = 1,
    units: Literal["metric", "imperial"] = "metric",
    reply_to: int | None = None,
    point: Point | None = None,
    day: datetime.date | None = None,
    price: Decimal | None = None,
    loud: bool = False,
    config: str = "",
    args: str = "",
    schema: str = "",
) -> dict:
    return locals()


@pytest.mark.parametrize(
    ("name", "sent", "received"),
    [
        ("tags", '["a"]', ["a"]),
        ("tags", "btc", ["btc"]),
        ("tags", "[draft] notes", ["[draft] notes"]),
        ("tags", 5, ["5"]),
        ("text", '["a"]', '["a"]'),
        ("either", '["a"]', '["a"]'),
        ("text", "", ""),
        ("text", None, "default"),
        ("text", 12345678901234567890, "12345678901234567890"),
        ("limit", "7", 7),
        ("limit", 7.0, 7),
        ("limit", None, 10),
        ("days", "3", 3),
        ("units", "Metric", "metric"),
        ("units", "", "metric"),
        ("reply_to", "", None),
        ("point", '{"x": "1", "y": null}', {"x": 1, "y": 0}),
        ("day", "", None),
        ("day", datetime.date(2027, 5, 4), "2027-05-04"),
        ("price", "0.10000000000000000001", "0.10000000000000000001"),
        ("price", "", None),
        ("loud", "True", True),
        ("config", "a", "a"),
        ("args", "b", "b"),
        ("schema", "c", "c"),
    ],
)
def test_repair(tools_for, name, sent, received):
    assert tools_for(plugin).ok("demo_echo", **{name: sent})[name] == received


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"limt": 3}, "Did you mean limit?"),
        ({"limt": None}, "Did you mean limit?"),
        ({"point": {"x": 1, "yy": 2}}, "point.yy"),
        ({"point": {}}, "point.x is required"),
        ({"limit": "7.5"}, "limit"),
        ({"limit": True}, "limit"),
        ({"limit": 0}, "minimum of 1"),
        ({"limit": float("nan")}, "limit"),
        ({"days": 2}, "[1, 3, 7]"),
        ({"tags": "['a', 'b']"}, "tags"),
        ({"day": "soon"}, "day"),
        ({"text": "\ud800"}, "not JSON"),
        ({"text": "x" * 16_000_001}, "over 16 MB"),
        ({"tags": "[" * 100 + "]" * 100}, "64 deep"),
    ],
)
def test_what_cannot_be_repaired_is_named(tools_for, arguments, says):
    tools_for(plugin).fails("demo_echo", InvalidArguments, says, **arguments)


def test_arguments_that_are_not_an_object(make_board, run):
    assert run(make_board(plugin).call("demo_echo", [1])).error.type == "InvalidArguments"


CHECKER = Checker(describe(plugin).tools[0].input_schema)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from(list(CHECKER.schema["properties"])), ANY_JSON, max_size=2))
def test_repair_gives_valid_arguments_that_need_no_second_repair(arguments):
    try:
        repaired = CHECKER.arguments(arguments)
    except InvalidArguments:
        return
    assert CHECKER.fits(repaired)
    assert CHECKER.arguments(repaired) == repaired


@given(st.text())
def test_text_is_never_changed(text):
    assert CHECKER.arguments({"text": text, "either": text}) == {"text": text, "either": text}
