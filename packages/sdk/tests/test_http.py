import gzip
import time

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from pegboard import (
    Basic,
    Bearer,
    Context,
    Header,
    InvalidArguments,
    NotConfigured,
    NotFound,
    OutcomeUnknown,
    OutputTooLarge,
    PathKey,
    PermissionDenied,
    Plugin,
    QueryKey,
    RateLimitExceeded,
    UpstreamError,
)
from pegboard.capabilities.hosts import HostRule, find_rule, is_public
from pegboard.testing import FAKE_KEY

API = "https://api.example.com/v1"


def web_plugin(base_url=API, **options):
    plugin = Plugin("web", base_url=base_url, rate_limit="none", **options)

    async def send(ctx: Context, url: str, method: str = "GET", options: dict | None = None) -> str:
        return (await ctx.http.request(method, url, **options or {})).text

    plugin.tool(name="read")(send)
    plugin.tool(name="write", effect="write")(send)
    plugin.tool(name="hasty_write", effect="write", timeout=1)(send)

    @plugin.tool
    async def price(ctx: Context) -> float:
        return (await ctx.http.get("/price")).json()["price"]

    return plugin


def test_requests_are_built_safely(tools_for):
    tools = tools_for(web_plugin())
    route = tools.http.route().respond(text="ok")
    options = {"path": {"id": "a/b?c#d", "file": ["x y", "z"]}, "params": {"q": "&", "no": None}}

    tools.ok("read", url="/items/{id}/{file}?keep=1", options=options)

    request = route.calls.last.request
    assert request.url == f"{API}/items/a%2Fb%3Fc%23d/x%20y/z?keep=1&q=%26"
    assert request.headers["user-agent"].startswith("Pegboard/")
    tools.fails("read", InvalidArguments, url="/items/{id}", options={"path": {"id": ".."}})
    tools.fails("read", InvalidArguments, url="/", options={"headers": {"A": "1\r\nB: 2"}})
    tools.fails("read", InvalidArguments, "https://", url="file:///etc/hosts")
    assert route.call_count == 1


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://cdn.example.org/", True),
        ("https://a.b.example.org/", True),
        ("https://EXACT.example.net./", True),
        ("https://example.org/", False),
        ("https://evilexample.org/", False),
        ("https://sub.exact.example.net/", False),
        ("https://api.example.com@other.example/", False),
        ("https://api.example.com:8443/", False),
        ("http://api.example.com/", False),
    ],
)
def test_only_declared_hosts_are_reached(tools_for, url, allowed):
    tools = tools_for(web_plugin(network=["*.example.org", "exact.example.net"]))
    route = tools.http.route(host__regex=".*").respond(text="ok")
    result = tools.call("read", url=url)
    assert (result.success, route.called) == (allowed, allowed)
    assert allowed or "add the host to `network`" in result.content


def test_no_network_is_the_default(tools_for):
    tools_for(web_plugin(None)).fails("read", PermissionDenied, url=API)


def test_a_redirect_to_an_undeclared_host_is_not_followed(tools_for):
    tools = tools_for(web_plugin())
    tools.http.get("/a").respond(302, headers={"Location": "https://other.example/"})
    other = tools.http.get("https://other.example/").respond(text="no")
    tools.fails("read", PermissionDenied, "other.example", url="/a")
    assert not other.called


KEYS = [
    (Bearer(), f"Bearer {FAKE_KEY}"),
    (Header("X-Key", "Token {}"), f"Token {FAKE_KEY}"),
    (Basic("me"), "Basic bWU6ZmFrZS1rZXktZm9yLXRlc3Rz"),
    (QueryKey("key"), f"/v1/a?key={FAKE_KEY}"),
    (PathKey("/bot{}"), f"/v1/bot{FAKE_KEY}/a"),
]


@pytest.mark.parametrize(("auth", "sent"), KEYS)
def test_a_key_goes_to_its_service_and_never_across_a_redirect(tools_for, auth, sent):
    tools = tools_for(web_plugin(auth=auth, network=["cdn.example.org"]))

    def move(request):
        target = request.url.copy_with(host="cdn.example.org")
        return httpx.Response(302, headers={"Location": str(target)})

    own = tools.http.route(host="api.example.com").mock(side_effect=move)
    other = tools.http.route(host="cdn.example.org").respond(text="ok")

    tools.ok("read", url="/a", options={"headers": {"X-Custom": "mine"}})

    first, second = own.calls.last.request, other.calls.last.request
    assert sent in [first.url.raw_path.decode(), *first.headers.values()]
    assert second.url == "https://cdn.example.org/v1/a"
    assert set(second.headers) == {"host", "user-agent", "accept", "accept-encoding"}


@pytest.mark.parametrize(("auth", "sent"), KEYS)
def test_a_rejected_key_is_in_no_result_or_log(tools_for, auth, sent, caplog, pegboard_home):
    caplog.set_level("DEBUG")
    tools = tools_for(web_plugin(auth=auth, title="Example"))
    tools.http.route(host="api.example.com").respond(401, json={"error": f"bad key {sent}"})

    error = tools.fails("write", NotConfigured, url="/a", method="POST")

    assert "Example (api.example.com) answered HTTP 401: bad key" in error.message
    assert "pegboard login web" in error.message
    everything = error.message + caplog.text + (pegboard_home / "audit.jsonl").read_text()
    assert FAKE_KEY not in everything
    assert "bWU6ZmFrZS1rZXk" not in everything


def test_each_of_several_keys_has_its_own_service(tools_for):
    class Settings(BaseModel):
        other_url: str = "https://other.example"

    keys = [Bearer(), Bearer(setting="other", url="{other_url}", optional=True)]
    tools = tools_for(web_plugin(config=Settings, auth=keys))
    route = tools.http.get("https://other.example/").respond(text="ok")

    tools.ok("read", url="https://other.example/")
    tools.configure(other="the-other-key")
    tools.ok("read", url="https://other.example/")

    sent = [call.request.headers.get("authorization") for call in route.calls]
    assert sent == [None, "Bearer the-other-key"]


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE", "MKCOL", "post"])
def test_a_read_tool_cannot_write(tools_for, method):
    tools = tools_for(web_plugin())
    route = tools.http.route().respond(text="ok")
    tools.fails("read", PermissionDenied, "read_only=True", url="/a", method=method)
    assert not route.called
    assert tools.ok("read", url="/a", method=method, options={"read_only": True}) == "ok"


def test_reads_are_retried_as_the_service_asks(tools_for):
    tools = tools_for(web_plugin())
    busy = httpx.Response(429, headers={"Retry-After": "2"})
    tools.http.get("/a").mock(
        side_effect=[busy, httpx.ReadError("x"), httpx.Response(200, text="ok")]
    )
    tools.http.get("/b").respond(429, headers={"Retry-After": "120"})

    assert tools.ok("read", url="/a") == "ok"
    assert tools.fails("read", RateLimitExceeded, url="/b").retry_after == 120
    assert (tools.waits[0], len(tools.waits)) == (2, 2)


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (httpx.ReadTimeout("slow"), OutcomeUnknown),
        (httpx.Response(502), OutcomeUnknown),
        (httpx.Response(503), UpstreamError),
        (httpx.Response(429), RateLimitExceeded),
        (httpx.Response(301, headers={"Location": "/v1/b"}), UpstreamError),
        (httpx.ConnectError("refused"), UpstreamError),
    ],
)
def test_a_write_is_sent_once(tools_for, answer, error):
    tools = tools_for(web_plugin())
    route = tools.http.route().mock(side_effect=[answer, httpx.Response(200)])
    tools.fails("write", error, url="/a", method="POST")
    assert route.call_count == 1


@pytest.mark.parametrize("method", ["PUT", "DELETE", "POST"])
def test_a_dropped_connection_does_not_repeat_a_write(tools_for, servers, method):
    seen = []

    def answer(request):
        seen.append(request.url.path)
        return httpx.Response(200) if request.url.path == "/fine" else None

    tools = tools_for(web_plugin(servers.http(answer)))
    tools.use_loopback()
    tools.ok("write", url="/fine", method=method)
    tools.fails("write", OutcomeUnknown, url="/drop", method=method)
    assert seen == ["/fine", "/drop"]


def test_a_send_that_stalls_happens_once(tools_for, servers):
    seen = []
    tools = tools_for(web_plugin(servers.http(lambda request: seen.append(1) or time.sleep(2))))
    tools.use_loopback()
    tools.fails("hasty_write", OutcomeUnknown, "Check before", url="/a", method="POST")
    assert seen == [1]


@pytest.mark.parametrize(
    ("reply", "error", "says"),
    [
        ({"status_code": 404, "json": {"errors": [{"message": "no such coin"}]}}, NotFound, "coin"),
        ({"status_code": 403, "html": "<title>Blocked</title><p>x"}, PermissionDenied, "Blocked."),
        ({"status_code": 400, "text": "bad date"}, UpstreamError, "HTTP 400: bad date"),
        ({"status_code": 200, "json": {}}, UpstreamError, "could not read (KeyError: 'price')"),
        ({"status_code": 200, "html": "<p>Sign in"}, UpstreamError, "could not read"),
    ],
)
def test_failures_keep_the_services_explanation(tools_for, reply, error, says):
    tools = tools_for(web_plugin())
    tools.http.get("/price").respond(**reply)
    tools.fails("price", error, says)


def test_check_response_sees_errors_sent_as_success(tools_for):
    def check(response):
        raise NotFound(response.json()["error"])

    tools = tools_for(web_plugin(check_response=check))
    tools.http.get("/price").respond(json={"ok": False, "error": "channel_not_found"})
    tools.fails("price", NotFound, "channel_not_found")


def test_decompression_is_bounded(tools_for, servers):
    def answer(request):
        body = gzip.compress(gzip.compress(b"0" * int(request.url.path[1:])))
        return httpx.Response(
            200, headers={"Content-Encoding": "gzip, gzip"}, stream=httpx.ByteStream(body)
        )

    tools = tools_for(web_plugin(servers.http(answer)))
    tools.use_loopback()
    assert tools.ok("read", url="/3") == "000"
    tools.fails("read", OutputTooLarge, "over 20 MB", url="/21000000")


def test_identical_concurrent_reads_share_one_request(tools_for, servers):
    seen = []
    address = servers.http(lambda r: seen.append(time.sleep(0.2)) or httpx.Response(200, text="ok"))
    tools = tools_for(web_plugin(address))
    tools.use_loopback()

    results = tools.call_together([("read", {"url": "/a"})] * 100)

    assert ({result.data for result in results}, len(seen)) == ({"ok"}, 1)
    tools.ok("read", url="/a")
    assert len(seen) == 2


def test_a_write_retires_cached_replies(tools_for):
    tools = tools_for(web_plugin())
    route, cached = tools.http.get("/a").respond(text="ok"), {"url": "/a", "options": {"cache": 60}}
    tools.http.post("/a").respond()
    tools.ok("read", **cached)
    tools.ok("read", **cached)
    assert route.call_count == 1
    tools.ok("write", url="/a", method="POST")
    tools.ok("read", **cached)
    assert route.call_count == 2


def test_pacing_refuses_a_wait_longer_than_the_call(tools_for):
    tools = tools_for(web_plugin(pace="2/hour"))
    tools.use_pacing()
    route = tools.http.route().respond()
    results = tools.call_together(("read", {"url": f"/{n}"}) for n in range(3))
    assert (route.call_count, results[2].error.type) == (2, "RateLimitExceeded")


def test_the_public_web_excludes_this_machine(make_board, run, servers, monkeypatch):
    import socket

    seen = []
    port = servers.http(lambda request: seen.append(1) or httpx.Response(200)).rpartition(":")[2]
    real = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *a, **k: real("127.0.0.1", *a, **k))
    board = make_board(web_plugin(None, network=["*"]))

    for host in ("127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "points-home.example"):
        result = run(board.call("read", {"url": f"http://{host}:{port}/"}))
        assert result.error.type == "PermissionDenied", result.content
    assert not seen


def test_the_users_proxy_is_used(make_board, run, servers, monkeypatch):
    proxy = servers.http(lambda request: httpx.Response(200, text=str(request.url)))
    monkeypatch.setenv("http_proxy", proxy)
    monkeypatch.setenv("no_proxy", "")
    service = f"http://127.0.0.1:{servers.free_port()}"
    assert run(make_board(web_plugin(service)).call("read", {"url": "/a"})).data == f"{service}/a"


def test_the_address_classifier():
    private = """0.0.0.0 10.1.2.3 100.64.0.1 127.8.8.8 169.254.1.1 172.16.0.1 192.0.0.170
        192.168.1.1 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1
        64:ff9b::a00:1 2002:a00:1:: fc00::1 fe80::1 fec0::1 ff02::1"""
    public = "8.8.8.8 172.32.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808"
    assert [address for address in private.split() if is_public(address)] == []
    assert all(map(is_public, public.split()))


@given(st.lists(st.sampled_from(["a", "example", "org", "evilexample"]), min_size=1, max_size=4))
def test_a_wildcard_matches_exactly_the_subdomains(labels):
    found = find_rule([HostRule.parse("*.example.org")], ".".join(labels), 443)
    assert bool(found) == (len(labels) > 2 and labels[-2:] == ["example", "org"])


def test_the_kit_fails_a_request_that_has_no_route(tools_for):
    with pytest.raises(AssertionError, match=f"GET {API}/price"):
        tools_for(web_plugin()).call("price")


@pytest.mark.parametrize("host", ["xn--tba", "a..example.org", f"{'a' * 64}.example.org"])
def test_a_name_that_cannot_be_a_host_is_refused(tools_for, host):
    tools = tools_for(web_plugin(network=["*"]))
    tools.fails("read", InvalidArguments, "not a valid address", url=f"https://{host}/")
    tools.http.get(f"{API}/away").respond(302, headers={"location": f"https://{host}/"})
    tools.fails("read", UpstreamError, "broken address", url="/away")


def test_a_failure_after_an_accepted_write_says_so(tools_for):
    tools = tools_for(web_plugin())
    tools.http.post(f"{API}/orders").respond(303, headers={"location": "/v1/orders/7"})
    tools.http.get(f"{API}/orders/7").respond(503)
    tools.fails("write", UpstreamError, "earlier step took effect", url="/orders", method="POST")

    tools.http.post(f"{API}/orders").respond(400)
    assert "earlier" not in tools.call("write", url="/orders", method="POST").content


@pytest.mark.parametrize("status", [307, 308])
def test_a_write_that_was_only_sent_elsewhere_has_not_taken_effect(tools_for, status):
    tools = tools_for(web_plugin())
    tools.http.post(f"{API}/orders").respond(status, headers={"location": "/v1/moved"})
    tools.http.post(f"{API}/moved").respond(429)
    result = tools.call("write", url="/orders", method="POST")
    assert result.error.type == "RateLimitExceeded"
    assert "earlier" not in result.content
