import httpx
import pytest

from pegboard import NotFound, PermissionDenied

SITE = "https://example.org/"
FEED = "https://example.org/feed.xml"
RSS = """<rss version="2.0"><channel><title>Garden notes</title>
<item><title>Seed list</title></item>
<item><title>Pruning apples</title><link>https://example.org/apples</link>
  <pubDate>Mon, 02 Mar 2026 09:00:00 GMT</pubDate>
  <enclosure url="https://example.org/apples.mp3" type="audio/mpeg" length="1"/></item>
<item><title>Peas &amp; beans</title><link>/peas</link><author>ada</author>
  <pubDate>Tue, 03 Mar 2026 09:00:00 +0200</pubDate>
  <description><![CDATA[<p>Sow them <b>now</b>.</p><script>track()</script>]]></description></item>
</channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Releases</title>
<entry><title>Vec&lt;T&gt; is faster</title><updated>2026-03-01T12:00:00Z</updated>
<link href="v2"/><content type="html">&lt;p&gt;Twice as fast.&lt;/p&gt;</content></entry></feed>"""
HOME = """<html><head>
<link rel="alternate" type="application/rss+xml" title="Garden notes" href="/feed.xml">
<link rel="alternate" type="application/atom+xml" title="Comments" href="comments.atom">
<link rel="alternate" hreflang="de" href="/de/"></head><body>Welcome</body></html>"""


def test_entries_come_newest_first_and_are_paged(tools):
    route = tools.http.get(FEED).respond(text=RSS, content_type="application/rss+xml")

    first = tools.ok("feeds_read", url=FEED, limit=2)
    rest = tools.ok("feeds_read", url=FEED, cursor=first["next_cursor"])

    assert (first["feed"], route.call_count) == ({"title": "Garden notes", "url": FEED}, 1)
    assert first["items"][0] == {
        "title": "Peas & beans",
        "url": "https://example.org/peas",
        "author": "ada",
        "published": "2026-03-03T07:00:00Z",
        "summary": "Sow them now.",
        "attachment": None,
    }
    assert first["items"][1]["attachment"] == "https://example.org/apples.mp3"
    assert [(entry["title"], entry["published"]) for entry in rest["items"]] == [
        ("Seed list", None)
    ]


def test_since_keeps_undated_entries(tools):
    tools.http.get(FEED).respond(text=RSS)
    entries = tools.ok("feeds_read", url=FEED, since="2026-03-03")["items"]
    assert [entry["title"] for entry in entries] == ["Peas & beans", "Seed list"]


def test_atom_keeps_plain_text_whole(tools):
    tools.http.get(FEED).respond(text=ATOM)
    [entry] = tools.ok("feeds_read", url="feed://example.org/feed.xml")["items"]
    assert (entry["title"], entry["summary"]) == ("Vec<T> is faster", "Twice as fast.")
    assert (entry["url"], entry["published"]) == ("https://example.org/v2", "2026-03-01T12:00:00Z")


@pytest.mark.parametrize(
    ("prologue", "content_type"),
    [
        ('<?xml version="1.0" encoding="windows-1251"?>', "text/xml"),
        ("", "text/xml; charset=cp1251"),
    ],
)
def test_an_empty_feed_in_another_charset(tools, prologue, content_type):
    body = f'{prologue}<rss version="2.0"><channel><title>Новости</title></channel></rss>'
    tools.http.get(FEED).respond(content=body.encode("cp1251"), content_type=content_type)
    data = tools.ok("feeds_read", url=FEED)
    assert (data["feed"]["title"], data["items"]) == ("Новости", [])


def test_discover(tools):
    tools.http.get(SITE).respond(html=HOME)
    assert tools.ok("feeds_discover", url="example.org")["feeds"] == [
        {"title": "Garden notes", "url": FEED},
        {"title": "Comments", "url": "https://example.org/comments.atom"},
    ]


def test_a_site_is_read_through_its_first_feed(tools):
    tools.http.get(FEED).respond(text=RSS)
    tools.http.get(SITE).respond(html=HOME)
    data = tools.ok("feeds_read", url=SITE)
    assert (data["feed"]["url"], data["other_feeds"][0]["title"]) == (FEED, "Comments")


def test_the_usual_places_are_tried(tools):
    tools.http.get(FEED).respond(text=RSS)
    tools.http.get(f"{SITE}feed").respond(301, headers={"location": FEED})
    tools.http.get(f"{SITE}rss").respond(404)
    tools.http.get(host="example.org").respond(html="<p>Welcome</p>")
    expected = {"feeds": [{"title": "Garden notes", "url": FEED}]}
    assert tools.ok("feeds_discover", url=SITE) == tools.ok("feeds_discover", url=FEED) == expected


def test_a_reply_is_never_opened_as_a_file_or_an_address(tools, servers):
    reached = []
    server = servers.http(lambda request: reached.append(request) or httpx.Response(200, text=RSS))
    file = tools.root / "private.xml"
    file.write_text(RSS)
    for number, body in enumerate([str(file), file.as_uri(), server]):
        tools.http.get(host=f"site{number}.example.org").respond(text=body)
        tools.fails("feeds_read", NotFound, "No RSS or Atom", url=f"site{number}.example.org")
    assert not reached


def test_external_entities_are_not_loaded(tools):
    file = tools.root / "note.txt"
    file.write_text("private")
    doctype = f'<?xml version="1.0"?>\n<!DOCTYPE rss [\n<!ENTITY note SYSTEM "{file.as_uri()}">\n]>'
    tools.http.get(FEED).respond(text=doctype + RSS.replace("Garden notes", "&note;"))
    data = tools.ok("feeds_read", url=FEED)
    assert data["total"] == 3
    assert "private" not in str(data)


def test_a_private_feed_needs_allow_hosts(tools):
    tools.http.get(SITE).respond(html=HOME.replace("/feed.xml", "http://10.0.0.5/feed.xml"))
    tools.http.get("http://10.0.0.5/feed.xml").respond(text=RSS)
    tools.fails("feeds_read", PermissionDenied, url=SITE)

    tools.configure(allow_hosts=["10.0.0.5"])

    assert tools.ok("feeds_read", url=SITE)["total"] == 3


def test_the_year_one_is_no_date(tools):
    undated = RSS.replace("Mon, 02 Mar 2026 09:00:00 GMT", "Mon, 01 Jan 0001 00:00:00 +0000")
    tools.http.get(FEED).respond(text=undated)
    last = tools.ok("feeds_read", url=FEED, since="2026-03-03")["items"][-1]
    assert (last["title"], last["published"]) == ("Pruning apples", None)


def test_a_bare_address_may_hold_another(tools):
    tools.http.get("https://example.net/feed", params={"site": SITE}).respond(text=RSS)
    assert tools.ok("feeds_read", url=f"example.net/feed?site={SITE}")["total"] == 3
