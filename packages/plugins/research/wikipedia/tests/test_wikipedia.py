import pytest

from pegboard import InvalidArguments, NotFound, RateLimitExceeded, UpstreamError

API = "https://en.wikipedia.org/w/api.php"
MISSING = {"query": {"pages": {"-1": {"ns": 0, "title": "Zzq", "missing": ""}}}}


def article(title, extract="Text.", **more):
    url = f"https://en.wikipedia.org/wiki/{title}"
    page = {"pageid": 7, "title": title, "fullurl": url, "extract": extract, **more}
    return {"query": {"pages": {"7": page}}}


def found(*titles):
    return {"query": {"search": [{"title": title, "snippet": ""} for title in titles]}}


def test_search(tools):
    rows = [
        {"title": "Jeddah Light", "snippet": 'A <span class="searchmatch">lighthouse</span>'},
        {"title": "Île Vierge", "snippet": "The &quot;tallest&quot; one built of stone"},
    ]
    route = tools.http.get(API).respond(
        json={
            "continue": {"sroffset": 2, "continue": "-||"},
            "query": {"searchinfo": {"totalhits": 912}, "search": rows},
        }
    )

    data = tools.ok("wikipedia_search", query="tallest lighthouse", limit=2)

    params = route.calls.last.request.url.params
    assert (params["srsearch"], params["srlimit"]) == ("tallest lighthouse", "2")
    assert (data["next_cursor"], data["total"]) == ("2", 912)
    assert data["items"][0]["snippet"] == "A lighthouse"
    assert data["items"][1] == {
        "title": "Île Vierge",
        "snippet": 'The "tallest" one built of stone',
        "url": "https://en.wikipedia.org/wiki/%C3%8Ele_Vierge",
    }


def test_the_last_page_with_the_users_settings(tools):
    tools.configure(language="de", contact="ada@example.org")
    route = tools.http.get(API.replace("en.", "de."), params={"sroffset": 2}).respond(json=found())

    data = tools.ok("wikipedia_search", query="Leuchtturm", cursor="2")

    assert route.calls.last.request.headers["user-agent"] == "Pegboard (ada@example.org)"
    assert (data["items"], data["next_cursor"]) == ([], None)


def test_article(tools):
    text = "A lighthouse is a tower whose lamp guides ships.\n\n== History ==\nFires came first."
    tools.http.get(API, params={"titles": "Lighthouse", "redirects": 1}).respond(
        json=article("Lighthouse", text)
    )
    assert tools.ok("wikipedia_article", title="Lighthouse") == {
        "title": "Lighthouse",
        "url": "https://en.wikipedia.org/wiki/Lighthouse",
        "other_matches": [],
        "text": text,
        "next_cursor": None,
    }


def test_a_long_article_by_its_address(tools):
    text = "Un phare guide les navires.\n" * 300
    route = tools.http.get(API.replace("en.", "fr."), params={"titles": "Île Vierge"})
    route.respond(json=article("Île Vierge", text))
    url = "https://fr.m.wikipedia.org/wiki/%C3%8Ele_Vierge#Histoire"

    first = tools.ok("wikipedia_article", title=url)
    second = tools.ok("wikipedia_article", title=url, cursor=first["next_cursor"])

    assert (first["text"] + second["text"], route.call_count) == (text, 1)


def test_an_unclear_title_gives_the_best_match_and_its_rivals(tools):
    meanings = article("Mercury", pageprops={"disambiguation": ""})
    tools.http.get(API, params={"titles": "Mercury"}).respond(json=meanings)
    tools.http.get(API, params={"srsearch": "Mercury"}).respond(
        json=found("Mercury", "Mercury (planet)", "Mercury (element)")
    )
    tools.http.get(API, params={"titles": "Mercury (planet)"}).respond(
        json=article("Mercury (planet)")
    )
    data = tools.ok("wikipedia_article", title="Mercury")
    assert (data["title"], data["other_matches"]) == ("Mercury (planet)", ["Mercury (element)"])


@pytest.mark.parametrize("reply", [MISSING, {"query": {"interwiki": [{"iw": "fr"}]}}])
def test_no_such_article(tools, reply):
    tools.http.get(API, params={"titles": "Zzq Other"}).respond(json=reply)
    tools.http.get(API, params={"list": "search"}).respond(json=found())
    tools.fails("wikipedia_article", NotFound, "no article", title="Zzq|Other")


@pytest.mark.parametrize(
    ("status", "error", "says"),
    [(200, UpstreamError, "Search is too busy."), (429, RateLimitExceeded, "contact")],
)
def test_errors(tools, status, error, says):
    body = {"error": {"code": "busy", "info": "Search is too busy."}}
    tools.http.get(API).respond(status, json=body)
    tools.fails("wikipedia_search", error, says, query="lighthouse")


def test_a_language_cannot_name_another_host(tools):
    tools.fails("wikipedia_search", InvalidArguments, query="a", language="example.org/")
