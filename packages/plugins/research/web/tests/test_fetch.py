import gzip

import httpx
import pytest

from pegboard import InvalidArguments, NotFound, OutputTooLarge, PermissionDenied
from pegboard.testing import FAKE_KEY

URL = "https://example.org/sourdough"
ARTICLE = """<html><head><title>Sourdough basics</title></head><body>
<nav><a href="/">Home</a> <a href="https://shop.example.org/">Shop</a></nav>
<article><h1>Sourdough basics</h1>
<p>A starter is flour and water in which wild yeast has settled. Feed it <b>once a day</b> with
equal weights of both, and keep it somewhere warm until it doubles within a few hours.</p>
<h2>Baking</h2>
<p>Mix the dough in the evening and let it rise overnight. Bake it in a covered pot, as
<a href="/ovens">the oven guide</a> explains, then let it cool before you cut it.</p>
</article><footer>All rights reserved</footer></body></html>"""
RUSSIAN = "Съешь ещё этих мягких французских булок, да выпей чаю."


def test_the_main_text_comes_as_markdown(tools):
    tools.http.get(URL).respond(html=ARTICLE)

    page = tools.ok("web_fetch", url=URL)

    assert (page["url"], page["title"], page["next_cursor"]) == (URL, "Sourdough basics", None)
    for wanted in ("## Baking", "**once a day**", "[the oven guide](https://example.org/ovens)"):
        assert wanted in page["text"]
    assert "Shop" not in page["text"]


def test_the_whole_page_keeps_its_menu(tools):
    tools.http.get(URL).respond(html=ARTICLE)
    page = tools.ok("web_fetch", url="example.org/sourdough", whole_page=True)
    assert "Shop (https://shop.example.org/)" in page["text"]


@pytest.mark.parametrize(
    ("content_type", "meta", "encoding"),
    [
        ("text/html", '<meta charset="windows-1251">', "cp1251"),
        (
            "text/html",
            '<meta http-equiv="Content-Type" content="text/html; charset=windows-1251">',
            "cp1251",
        ),
        ("text/html; charset=windows-1251", "", "cp1251"),
        ("text/html; charset=utf-8", '<meta charset="windows-1251">', "utf-8"),
        ("text/html", "", "utf-8"),
    ],
)
def test_charsets(tools, content_type, meta, encoding):
    html = f"<html><head>{meta}<title>Булки</title></head><body><p>{RUSSIAN}</p></body></html>"
    tools.http.get(URL).respond(content=html.encode(encoding), content_type=content_type)
    page = tools.ok("web_fetch", url=URL)
    assert (page["title"], page["text"]) == ("Булки", RUSSIAN)


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("text/plain", "if a <b:\n    print('Łódź')\n"),
        ("application/json", '{"price": 0.10, "tag": "<b>"}'),
        ("application/ld+json", "[]"),
    ],
)
def test_text_and_json_come_as_they_are(tools, kind, body):
    tools.http.get(URL).respond(content=body.encode(), content_type=kind)
    page = tools.ok("web_fetch", url=URL)
    assert (page["text"], page["media_type"]) == (body, kind)


def test_a_long_page_is_paged_from_one_copy(tools):
    paragraphs = [f"Step {n} is to fold the dough over itself once more." for n in range(600)]
    html = "<html><body><article><p>" + "</p><p>".join(paragraphs) + "</p></article></body></html>"
    route = tools.http.get(URL).respond(html=html)

    parts = [tools.ok("web_fetch", url=URL)]
    while cursor := parts[-1]["next_cursor"]:
        parts.append(tools.ok("web_fetch", url=URL, cursor=cursor))

    assert (len(parts), route.call_count) == (3, 1)
    assert "".join(part["text"] for part in parts) == "\n\n".join(paragraphs)


@pytest.mark.parametrize(
    ("reply", "error", "says"),
    [
        (
            httpx.Response(200, content=b"%PDF", headers={"content-type": "application/pdf"}),
            InvalidArguments,
            "application/pdf",
        ),
        (httpx.Response(200, html="<script>draw()</script>"), NotFound, "browser_read"),
        (httpx.Response(404, html="<title>No such page</title>"), NotFound, "No such page"),
        (httpx.Response(401), PermissionDenied, "HTTP 401"),
    ],
)
def test_pages_that_cannot_be_read(tools, reply, error, says):
    tools.http.get(URL).mock(return_value=reply)
    tools.fails("web_fetch", error, says, url=URL)


def test_a_search_key_is_never_sent_by_fetch(tools):
    tools.configure(tavily_key=FAKE_KEY)
    route = tools.http.get("https://api.tavily.com/usage").respond(json={})
    tools.ok("web_fetch", url="https://api.tavily.com/usage")
    assert "authorization" not in route.calls.last.request.headers


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::1]", "10.0.0.5", "192.168.1.1"])
def test_private_addresses_are_refused_also_after_a_redirect(tools, host):
    private = tools.http.get(f"http://{host}/").respond(text="private")
    tools.http.get(URL).respond(302, headers={"location": f"http://{host}/"})

    tools.fails("web_fetch", PermissionDenied, "private or local", url=f"http://{host}/")
    tools.fails("web_fetch", PermissionDenied, "private or local", url=URL)

    assert not private.called


def test_a_file_is_not_a_page(tools):
    (tools.root / "note.txt").write_text("private")
    url = (tools.root / "note.txt").as_uri()
    tools.fails("web_fetch", InvalidArguments, "not a web address", url=url)


def test_a_reply_that_unpacks_past_the_limit_is_refused(tools):
    packed = httpx.ByteStream(gzip.compress(b" " * 10_000_001))
    headers = {"content-encoding": "gzip", "content-type": "text/plain"}
    tools.http.get(URL).mock(return_value=httpx.Response(200, headers=headers, stream=packed))
    tools.fails("web_fetch", OutputTooLarge, "over 10 MB", url=URL)


def test_only_the_allowed_intranet_host_is_dialled(tools, servers):
    reached = []
    other = servers.http(lambda request: reached.append(request) or httpx.Response(200))
    intranet = servers.http(
        lambda request: (
            httpx.Response(302, headers={"location": other})
            if request.url.path == "/away"
            else httpx.Response(200, text="Lunch is at noon.")
        )
    )
    tools.use_loopback()
    tools.fails("web_fetch", PermissionDenied, url=intranet)

    tools.configure(allow_hosts=[intranet.removeprefix("http://")])

    assert tools.ok("web_fetch", url=intranet)["text"] == "Lunch is at noon."
    tools.fails("web_fetch", PermissionDenied, url=f"{intranet}/away")
    tools.fails("web_fetch", PermissionDenied, url=other)
    assert not reached


def test_a_bare_address_may_hold_another(tools):
    tools.http.get(host="archive.example.org").respond(text="A copy")
    url = f"archive.example.org/2020/{URL}"
    assert tools.ok("web_fetch", url=url)["url"] == f"https://{url}"
