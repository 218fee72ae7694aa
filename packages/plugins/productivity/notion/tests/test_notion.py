import json

import httpx
import pytest

from pegboard import InvalidArguments, NotFound, RateLimitExceeded, UpstreamError, utf16_length
from pegboard.testing import FAKE_KEY

PAGE, SOURCE, DATABASE, ROW = (digit * 32 for digit in "abcd")


def rich(text):
    return [{"plain_text": text}]


def typed(kind, value):
    return {"type": kind, kind: value}


def page(title="Roadmap", id=PAGE, **properties):
    return {
        "object": "page",
        "id": id,
        "last_edited_time": "2026-09-03T10:00:00.000Z",
        "in_trash": False,
        "url": f"https://app.notion.com/p/{id}",
        "properties": {"Name": typed("title", rich(title)), **properties},
    }


TASKS = page(id=SOURCE) | {
    "object": "data_source",
    "title": rich("Tasks"),
    "properties": {
        "Name": typed("title", {}),
        "Status": typed("status", {"options": [{"name": "Doing"}, {"name": "Done"}]}),
        "Due": typed("date", {}),
        "Tags": typed("multi_select", {"options": []}),
        "Hours": typed("number", {"format": "number"}),
        "Notes": typed("rich_text", {}),
    },
}


def listing(*results, cursor=None):
    return {"results": results, "next_cursor": cursor, "has_more": bool(cursor)}


def sent(route):
    return json.loads(route.calls.last.request.content)


def text_of(block):
    return "".join(run["text"]["content"] for run in block[block["type"]].get("rich_text", ()))


def flattened(blocks, depth=0):
    """Every block in reading order, having checked it against Notion's limits."""
    assert len(blocks) <= 100
    for block in blocks:
        body = block[block["type"]]
        assert depth <= 2
        assert len(body.get("rich_text", ())) <= 100
        assert all(
            utf16_length(run["text"]["content"]) <= 2000 for run in body.get("rich_text", ())
        )
        yield block
        yield from flattened(body.get("children", ()), depth + 1)


@pytest.fixture
def search(tools):
    return tools.http.post("/search").respond(json=listing(page(), TASKS))


@pytest.fixture
def children(tools, search):
    return tools.http.patch(f"/blocks/{PAGE}/children").respond(json=listing())


@pytest.fixture
def append(tools, children):
    """Writes to the page, and returns the blocks that arrive."""

    def write(text, **more):
        tools.ok("notion_append", page="Roadmap", text=text, **more)
        arrived = []
        for call in children.calls:
            blocks = list(flattened(json.loads(call.request.content)["children"]))
            assert len(blocks) <= 1000
            assert len(call.request.content) <= 500_000
            arrived += blocks
        return arrived

    return write


def test_search(tools, search):
    search.respond(json=listing(page(), TASKS, {"object": "page", "id": ROW}, cursor="next"))

    data = tools.ok("notion_search", query="roadmap")

    assert [(row["title"], row["kind"]) for row in data["items"]] == [
        ("Roadmap", "page"),
        ("Tasks", "database"),
    ]
    assert sent(search) == {"query": "roadmap", "page_size": 10}
    headers = search.calls.last.request.headers
    assert (headers["notion-version"], headers["authorization"]) == (
        "2025-09-03",
        f"Bearer {FAKE_KEY}",
    )

    tools.ok("notion_search", kind="database", cursor=data["next_cursor"])
    assert (sent(search)["start_cursor"], sent(search)["filter"]["value"]) == (
        "next",
        "data_source",
    )


def test_a_page_by_its_title_names_its_rivals(tools, search):
    search.respond(json=listing(page("Roadmap 2026", ROW), page(), page(id=DATABASE)))
    content = {"markdown": "## Spring\n- Ship it", "truncated": False, "unknown_block_ids": []}
    tools.http.get(f"/pages/{PAGE}/markdown").respond(json=content)

    data = tools.ok("notion_page", page="Roadmap")

    assert (data["markdown"], data["incomplete"]) == (content["markdown"], False)
    assert DATABASE in [row["id"] for row in data["other_matches"]]


@pytest.mark.parametrize(
    "name",
    [
        PAGE,
        f"https://www.notion.so/team/Roadmap-{PAGE}?pvs=4#{ROW}",
        f"https://www.notion.so/{DATABASE}?v={ROW}&p={PAGE}",
    ],
)
def test_a_long_page_by_its_address(tools, name):
    content = {"markdown": "line\n" * 3000, "truncated": True, "unknown_block_ids": [ROW]}
    tools.http.get(f"/pages/{PAGE}").respond(json=page())
    tools.http.get(f"/pages/{PAGE}/markdown").respond(json=content)

    first = tools.ok("notion_page", page=name)
    second = tools.ok("notion_page", page=name, cursor=first["next_cursor"])

    assert first["markdown"] + second["markdown"] == content["markdown"]
    assert first["incomplete"]


def test_what_is_missing_may_not_be_shared(tools, search):
    search.respond(json=listing())
    tools.http.get(f"/pages/{PAGE}").respond(404, json={"code": "object_not_found"})
    for name in ("Roadmap", PAGE):
        tools.fails("notion_page", NotFound, "shared", page=name)


def test_query(tools, search):
    search.respond(json=listing(TASKS))
    row = page(
        "Write the guide",
        ROW,
        Status=typed("status", {"name": "Doing"}),
        Due=typed("date", {"start": "2027-05-04", "end": None}),
        Hours=typed("number", 0),
        Owner=typed("people", [{"id": "u1", "name": "ada"}, {"id": "u2"}]),
        Key=typed("unique_id", {"prefix": "T", "number": 7}),
        Late=typed("formula", typed("boolean", False)),
        Areas=typed("rollup", typed("array", [typed("select", None)])),
    )
    route = tools.http.post(f"/data_sources/{SOURCE}/query").respond(json=listing(row))
    doing = {"property": "Status", "status": {"equals": "Doing"}}

    data = tools.ok("notion_query", database="Tasks", filter=doing)

    assert sent(route) == {"filter": doing, "page_size": 10}
    assert data["columns"][1] == {"name": "Status", "type": "status", "options": ["Doing", "Done"]}
    assert data["items"][0]["properties"] == {
        "Status": "Doing",
        "Due": "2027-05-04",
        "Hours": 0,
        "Owner": ["ada", "u2"],
        "Key": "T-7",
        "Late": False,
        "Areas": [None],
    }

    route.respond(400, json={"code": "validation_error", "message": "No property Deu."})
    tools.fails("notion_query", UpstreamError, "Deu", database="Tasks", sort=["-Deu"], cursor="c")
    assert sent(route)["sorts"] == [{"property": "Deu", "direction": "descending"}]
    assert sent(route)["start_cursor"] == "c"


def test_one_of_several_data_sources_is_never_guessed(tools):
    sources = [{"id": SOURCE, "name": "Tasks"}, {"id": ROW, "name": "Bugs"}]
    tools.http.get(f"/data_sources/{DATABASE}").respond(404)
    tools.http.get(f"/databases/{DATABASE}").respond(json={"data_sources": sources})
    tools.fails("notion_query", InvalidArguments, f"Bugs ({ROW})", database=DATABASE)


def test_create_a_row(tools, search):
    route = tools.http.post("/pages").respond(json=page("Write the guide", ROW))
    row = {"parent": "Tasks", "title": "Write the guide"}

    assert tools.ok("notion_create_page", **row, properties={"Status": "Doing"})["id"] == ROW
    assert sent(route)["parent"] == {"data_source_id": SOURCE}

    values = {"due": "2027-05-04/2027-05-07", "Tags": "docs", "Hours": 1.5, "Notes": "🌧" * 1500}
    tools.ok("notion_create_page", **row, properties=values)
    assert sent(route)["properties"] == {
        "title": {"title": [{"text": {"content": "Write the guide"}}]},
        "Due": {"date": {"start": "2027-05-04", "end": "2027-05-07"}},
        "Tags": {"multi_select": [{"name": "docs"}]},
        "Hours": {"number": 1.5},
        "Notes": {"rich_text": [{"text": {"content": "🌧" * count}} for count in (1000, 500)]},
    }

    tools.fails("notion_create_page", NotFound, "Status", **row, properties={"Statsu": "Done"})
    tools.fails("notion_create_page", InvalidArguments, "number", **row, properties={"Hours": "x"})
    assert route.call_count == 2


def test_a_write_never_guesses_its_page(tools, search):
    tools.fails("notion_append", NotFound, page="Road", text="Hi")
    search.respond(json=listing(page(), page(id=ROW)))
    tools.fails("notion_append", InvalidArguments, ROW, page="Roadmap", text="Hi")
    search.respond(json=listing(page(), cursor="more"))
    tools.fails("notion_append", InvalidArguments, "address", page="Roadmap", text="Hi")


def test_append(append):
    assert append("- [ ] Write the guide") == [
        typed("to_do", {"rich_text": [{"text": {"content": "Write the guide"}}], "checked": False})
    ]


def test_markdown_becomes_blocks(append):
    blocks = append(
        "# Plan\n\n**Ship** [it](https://example.org)\n\n1. One\n   - Two\n\n> Quote\n\n---\n\n"
        "```python\n  a = '**'\n```\n\n2027. A year"
    )
    assert [(block["type"], text_of(block)) for block in blocks] == [
        ("heading_1", "Plan"),
        ("paragraph", "Ship it"),
        ("numbered_list_item", "One"),
        ("bulleted_list_item", "Two"),
        ("quote", "Quote"),
        ("divider", ""),
        ("code", "  a = '**'"),
        ("paragraph", "2027. A year"),
    ]
    bold, _, link = blocks[1]["paragraph"]["rich_text"]
    assert (bold["annotations"], link["text"]["link"]) == (
        {"bold": True},
        {"url": "https://example.org"},
    )


@pytest.mark.parametrize(
    "text",
    [
        "Ana <ana@example.org> says 2 < 3 & more &amp; @everyone <b>Łódź 東京 🌧</b>",
        "| a | b |\n| - | - |\n| 1 | 2 |",
        "[notes](./notes.md) in C:\\Users\\ada, snake_case_name",
        "[1]: https://example.org",
        "a" + "🌧" * 5000,
    ],
    ids=["markup", "table", "paths", "reference", "emoji"],
)
def test_what_is_not_formatting_arrives_intact(append, text):
    assert [text_of(block) for block in append(text)] == [text]


def test_the_longest_plain_text_arrives_whole(append):
    text = ("  # **東京** 🌧\r\n\n" * 9000)[:100_000]
    assert "".join(map(text_of, append(text, markdown=False))) == text


def test_a_paragraph_of_many_runs_loses_nothing(append):
    assert "".join(map(text_of, append("*a* b " * 300))) == ("a b " * 300).strip()


@pytest.mark.parametrize("indent", [lambda n: 0, lambda n: n % 6, lambda n: min(n, 1)])
def test_long_and_deep_lists_keep_their_order(append, indent):
    text = "".join(f"{'  ' * indent(n)}- {n}\n" for n in range(1500))
    assert [text_of(block) for block in append(text)] == [str(n) for n in range(1500)]


@pytest.mark.parametrize(
    "text", [">" * 120 + " Deep", "*" * 2000 + "Deep" + "*" * 2000], ids=["quotes", "emphasis"]
)
def test_markdown_that_is_nested_too_deeply_stays_text(append, text):
    assert "".join(map(text_of, append(text))) == text


def test_a_failure_partway_says_what_was_written(tools, children):
    tools.http.post("/pages").respond(json=page())
    children.side_effect = [httpx.Response(200, json=listing()), httpx.Response(429)]
    arguments = {"parent": "Roadmap", "title": "Long", "text": "Line\n\n" * 250}
    says = f"first 200 of 250 blocks are on https://app.notion.com/p/{PAGE}"
    tools.fails("notion_create_page", RateLimitExceeded, says, **arguments)
