import pytest

from pegboard import NotConfigured, NotFound, UpstreamError
from pegboard.testing import FAKE_KEY


def film(number, title, date, **more):
    row = {"id": number, "media_type": "movie", "title": title, "release_date": date}
    return row | {"vote_average": 7.784, "vote_count": 900, "overview": "A desert world."} | more


def listing(*rows, pages=1):
    return {"page": 1, "results": list(rows), "total_pages": pages, "total_results": len(rows)}


DUNE = film(438631, "Dune", "2021-09-15")
OLD_DUNE = film(841, "Dune", "1984-12-14")
SEQUEL = film(693134, "Dune: Part Two", "2024-02-27")
SERIES = {"id": 841, "media_type": "tv", "name": "Dunes", "first_air_date": "", "vote_count": 0}
PERSON = {"id": 5, "media_type": "person", "name": "ada"}
DETAILS = {
    "genres": [{"id": 878, "name": "Science Fiction"}],
    "status": "Released",
    "credits": {
        "cast": [{"name": "Timothée Chalamet", "character": "Paul Atreides"}],
        "crew": [
            {"name": "Hans Zimmer", "job": "Original Music Composer"},
            {"name": "Denis Villeneuve", "job": "Director"},
        ],
    },
    "watch/providers": {"results": {"US": {"link": "", "flatrate": [{"provider_name": "Max"}]}}},
}


def test_search(tools):
    route = tools.http.get("/search/movie").respond(json=listing(DUNE, OLD_DUNE))

    data = tools.ok("movies_search", query="Dune", kind="movie")

    sent = dict(route.calls.last.request.url.params)
    assert sent == {"query": "Dune", "page": "1", "language": "en-US", "api_key": FAKE_KEY}
    assert (data["total"], data["next_cursor"]) == (2, None)
    assert data["items"][0] == {
        "id": "movie/438631",
        "kind": "movie",
        "title": "Dune",
        "released": "2021-09-15",
        "rating": 7.8,
        "votes": 900,
        "overview": "A desert world.",
    }


def test_people_are_left_out_and_blanks_are_unknown(tools):
    tools.http.get("/search/multi").respond(json=listing(PERSON, SERIES))
    [item] = tools.ok("movies_search", query="dunes")["items"]
    assert (item["id"], item["released"], item["rating"]) == ("tv/841", None, None)


@pytest.mark.parametrize(
    ("kind", "field"), [("movie", "primary_release_year"), ("tv", "first_air_date_year")]
)
def test_each_kind_has_its_own_year_filter(tools, kind, field):
    tools.http.get(f"/search/{kind}", params={field: 1984}).respond(json=listing(pages=0))
    assert tools.ok("movies_search", query="Dune", kind=kind, year=1984)["items"] == []
    tools.fails("movies_details", NotFound, "Dune", title="Dune", kind=kind, year=1984)


def test_details(tools):
    tools.http.get("/search/multi").respond(json=listing(OLD_DUNE, DUNE))
    tools.http.get(
        "/movie/438631", params={"append_to_response": "credits,watch/providers"}
    ).respond(json=DUNE | DETAILS | {"runtime": 155})

    data = tools.ok("movies_details", title="Dune", year=2021)

    assert (data["made_by"], data["runtime_minutes"]) == (["Denis Villeneuve"], 155)
    assert data["cast"] == [{"actor": "Timothée Chalamet", "character": "Paul Atreides"}]
    assert (data["country"], data["where_to_watch"]) == ("US", {"subscription": ["Max"]})


def test_an_exact_title_wins_and_its_rivals_are_listed(tools):
    tools.http.get("/search/multi").respond(json=listing(SEQUEL, DUNE, OLD_DUNE))
    tools.http.get("/movie/438631").respond(json=DUNE | DETAILS | {"runtime": 0})

    data = tools.ok("movies_details", title="dune")

    assert [item["id"] for item in data["other_matches"]] == ["movie/841", "movie/693134"]
    assert data["runtime_minutes"] is None


def test_a_series_by_its_link(tools):
    extra = {"created_by": [{"name": "ada"}], "number_of_seasons": 2}
    tools.http.get("/tv/841").respond(json=SERIES | DETAILS | extra)
    link = "https://www.themoviedb.org/tv/841-dunes"
    data = tools.ok("movies_details", title=link, country="gb")
    assert (data["made_by"], data["seasons"], data["where_to_watch"]) == (["ada"], 2, {})


def test_trending(tools):
    tools.http.get("/trending/movie/week").respond(json=listing(SEQUEL, DUNE, pages=1000))
    data = tools.ok("movies_trending", kind="movie", period="week")
    assert (data["items"][0]["title"], data["next_cursor"]) == ("Dune: Part Two", "2")


def test_paging_ends_where_the_service_stops_answering(tools):
    tools.http.get("/trending/all/day", params={"page": 500}).respond(json=listing(DUNE, pages=999))
    assert tools.ok("movies_trending", period="day", cursor="500")["next_cursor"] is None


def test_similar(tools):
    tools.http.get("/search/multi").respond(json=listing(DUNE))
    tools.http.get("/movie/438631/recommendations").respond(json=listing(SEQUEL))
    data = tools.ok("movies_similar", title="Dune", year=2021)
    assert (data["similar_to"], data["items"][0]["id"]) == ("movie/438631", "movie/693134")


@pytest.mark.parametrize(
    ("status", "error", "says"),
    [(401, NotConfigured, "login"), (404, NotFound, "404"), (422, UpstreamError, "The reason.")],
)
def test_errors(tools, status, error, says):
    body = {"success": False, "status_code": 7, "status_message": "The reason."}
    tools.http.get("/movie/1").respond(status, json=body)
    tools.fails("movies_details", error, says, title="movie/1")


def test_a_refused_page_keeps_its_reason(tools):
    body = {"success": False, "errors": ["page must be at most 500"]}
    tools.http.get("/trending/all/week").respond(422, json=body)
    tools.fails("movies_trending", UpstreamError, "at most 500", cursor="501")
