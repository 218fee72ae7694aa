import pytest

from pegboard import NotFound

API = "https://en.wikipedia.org/w/api.php"


@pytest.fixture
def replay(tools, recordings):
    def route(name, **params):
        reply = recordings.response(f"general/wikipedia/{name}_old.json")
        return tools.http.get(API, params=params).mock(return_value=reply)

    return route


def test_search(tools, replay):
    replay("search", srsearch="chess set")
    data = tools.ok("wikipedia_search", query="chess set", limit=3)
    assert data["items"][1]["url"] == "https://en.wikipedia.org/wiki/Staunton_chess_set"
    assert (data["next_cursor"], data["total"]) == ("3", 6667)


def test_empty_search(tools, replay):
    replay("search_empty", srsearch="gobbilygook")
    assert tools.ok("wikipedia_search", query="gobbilygook")["items"] == []


def test_article(tools, recordings):
    # The two properties were recorded apart; the plugin asks for both at once.
    reply = recordings.json("general/wikipedia/page_info_old.json")
    extract = recordings.json("general/wikipedia/extract_old.json")
    reply["query"]["pages"]["5134"] |= extract["query"]["pages"]["5134"]
    tools.http.get(API, params={"titles": "Chess"}).respond(json=reply)

    data = tools.ok("wikipedia_article", title="Chess")

    assert data["url"] == "https://en.wikipedia.org/wiki/Chess"
    assert data["text"].startswith("Chess is a two-player strategy board game")


def test_a_disambiguation_page_leads_to_a_search(tools, replay):
    replay("page_disambiguation", titles="Bush")
    search = replay("search_empty", srsearch="Bush")
    tools.fails("wikipedia_article", NotFound, title="Bush")
    assert search.called
