import pytest

from pegboard import NotConfigured, UpstreamError

PAGE = "393abc1e-edcd-81f5-ae94-ec2d55fe98ed"
DATABASE = "e234cdc84ad24371a97e999a238bf8f5"


@pytest.fixture
def replay(tools, recordings):
    def route(method, path, name):
        tools.http.request(method, path).mock(recordings.response(f"general/notion/{name}.json"))

    return route


def test_page(tools, replay):
    replay("GET", f"/pages/{PAGE}", "pages_retrieve")
    replay("GET", f"/pages/{PAGE}/markdown", "page_markdown")
    data = tools.ok("notion_page", page=PAGE)
    assert (data["title"], data["markdown"]) == ("Test 2026-07-04 11:08:14.736683", "")
    assert (data["edited"], data["incomplete"]) == ("2026-07-04T09:08:00Z", False)


def test_a_databases_address_leads_to_its_data_source(tools, replay):
    tools.http.get(f"/data_sources/{DATABASE}").respond(404)
    replay("GET", f"/databases/{DATABASE}", "database")
    replay("GET", "/data_sources/b71e1213-3d03-46cb-b9c2-db9856a9f42d", "data_source")
    query = "/data_sources/393abc1e-edcd-8179-9372-000bd163e729/query"
    replay("POST", query, "data_source_query_empty")

    data = tools.ok("notion_query", database=f"https://app.notion.com/p/{DATABASE}")

    assert data["columns"] == [{"name": "Name", "type": "title", "options": None}]
    assert (data["items"], data["next_cursor"]) == ([], None)


def test_empty_search(tools, replay):
    replay("POST", "/search", "search_empty")
    assert tools.ok("notion_search", query="nothing")["items"] == []


def test_writes(tools, replay):
    replay("GET", f"/pages/{PAGE}", "pages_retrieve")
    replay("POST", "/pages", "pages_create")
    replay("PATCH", f"/blocks/{PAGE}/children", "blocks_append")

    made = tools.ok("notion_create_page", parent=PAGE, title="Test Page")
    assert made["id"] == "393abc1e-edcd-8181-8d59-e30a27148c69"
    assert tools.ok("notion_append", page=PAGE, text="One paragraph.")["blocks"] == 1


@pytest.mark.parametrize(
    ("name", "error", "says"),
    [
        ("error_400", UpstreamError, "Invalid request URL"),
        ("error_400_b", UpstreamError, "Invalid request URL"),
        ("error_401", NotConfigured, "API token is invalid"),
    ],
)
def test_errors(tools, replay, name, error, says):
    replay("POST", "/search", name)
    tools.fails("notion_search", error, says)
