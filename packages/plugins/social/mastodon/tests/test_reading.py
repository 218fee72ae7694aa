import pytest

from pegboard import InvalidArguments, NotFound
from pegboard.testing import FAKE_KEY

ADA = {
    "id": "7",
    "acct": "ada@example.org",
    "display_name": "Ada",
    "url": "https://example.org/@ada",
    "note": "<p>Birds &amp; engines.</p>",
    "fields": [{"name": "Site", "value": '<a href="https://example.org">example.org</a>'}],
    "followers_count": 120,
    "following_count": 80,
    "statuses_count": 431,
    "created_at": "2022-11-05T00:00:00.000Z",
    "bot": False,
}
STATUS = {
    "id": "101",
    "url": "https://example.org/@ada/101",
    "account": ADA,
    "reblog": None,
    "created_at": "2026-05-02T06:30:00.000Z",
    "visibility": "public",
    "spoiler_text": "",
    "content": '<p>Swifts! <a href="https://example.org/tags/birds">#<span>birds</span></a></p>',
    "media_attachments": [
        {"type": "image", "url": "https://example.org/1.jpg", "description": "Two swifts"}
    ],
    "in_reply_to_id": None,
    "replies_count": 1,
    "reblogs_count": 4,
    "favourites_count": 9,
}
NOTHING = {"statuses": [], "accounts": [], "hashtags": []}


def test_a_hashtags_timeline_is_paged_by_its_link(tools):
    link = '<https://social.example.org/api/v1/timelines/tag/birds?limit=2&max_id=99>; rel="next"'
    route = tools.http.get("/v1/timelines/tag/birds").respond(json=[STATUS], headers={"link": link})

    data = tools.ok("mastodon_timeline", timeline="#birds", limit=2)
    route.respond(json=[])
    rest = tools.ok("mastodon_timeline", timeline="#birds", cursor=data["next_cursor"])

    assert route.calls.last.request.url.params["max_id"] == "99"
    assert route.calls.last.request.headers["authorization"] == f"Bearer {FAKE_KEY}"
    [post] = data["items"]
    assert (post["text"], post["author"], post["boosts"]) == ("Swifts! #birds", ADA["acct"], 4)
    assert post["attachments"][0]["description"] == "Two swifts"
    assert (rest["items"], rest["next_cursor"]) == ([], None)


def test_a_boost_shows_the_original(tools):
    boost = {"id": "102", "account": {"acct": "grace"}, "content": "", "reblog": STATUS}
    tools.http.get("/v1/timelines/public", params={"local": "true"}).respond(json=[boost])
    [post] = tools.ok("mastodon_timeline", timeline="Local")["items"]
    assert (post["id"], post["author"], post["boosted_by"]) == ("101", ADA["acct"], "grace")


def test_an_accounts_timeline(tools):
    tools.http.get("/v1/accounts/lookup", params={"acct": "ada"}).respond(json=ADA)
    tools.http.get("/v1/accounts/7/statuses").respond(json=[STATUS])
    assert tools.ok("mastodon_timeline", timeline="@ada")["items"][0]["id"] == "101"
    tools.fails("mastodon_timeline", InvalidArguments, '"@ada"', timeline="ada")


@pytest.mark.parametrize(
    "account",
    ["@ada@example.org", "https://example.org/@ada", "https://example.com/@ada@example.org"],
)
def test_profile(tools, account):
    tools.http.get("/v1/accounts/lookup", params={"acct": "ada@example.org"}).respond(json=ADA)
    data = tools.ok("mastodon_profile", account=account)
    assert (data["bio"], data["fields"]) == ("Birds & engines.", {"Site": "example.org"})
    assert (data["followers"], data["joined"]) == (120, "2022-11-05")


def test_an_unknown_account(tools):
    tools.http.get("/v1/accounts/lookup").respond(404, json={"error": "Record not found"})
    tools.fails("mastodon_profile", NotFound, "mastodon_search", account="nobody")


def test_search(tools):
    params = {"q": "birdwatching", "type": "statuses", "resolve": "true"}
    tools.http.get("/v2/search", params=params).respond(json=NOTHING | {"statuses": [STATUS]})
    data = tools.ok("mastodon_search", query="birdwatching")
    assert (data["posts"][0]["url"], data["next_cursor"]) == (STATUS["url"], None)


def test_search_is_paged(tools):
    tools.http.get("/v2/search", params={"type": "hashtags", "offset": 3}).respond(
        json=NOTHING | {"hashtags": [{"name": "birds"}]}
    )
    data = tools.ok("mastodon_search", query="bird", kind="hashtags", limit=1, cursor="3")
    assert (data["hashtags"], data["next_cursor"]) == (["birds"], "4")
