"""A page on one loopback server, which is allowed, tries every way to another, which is not."""

import select
import socket
import struct
from string import Template

import httpx
import pytest

from pegboard import PermissionDenied

pytestmark = pytest.mark.integration

WAYS_OUT = """<title>Ways out</title>
<link rel="preconnect" href="$other"><link rel="prefetch" href="$other/prefetch">
<link rel="stylesheet" href="$other/style">
<script type="speculationrules">
{"prefetch": [{"urls": ["$other/ahead"]}], "prerender": [{"urls": ["$other/prerender"]}]}</script>
<img src="$other/image"><img src="/hop">
<iframe src="$other/iframe"></iframe><iframe src="$file"></iframe>
<iframe name="inner" srcdoc='<a href="/hop" download></a>'></iframe>
<script>
const ended = (thing, event) => new Promise(done => thing.addEventListener(event, done));
const script = code => URL.createObjectURL(new Blob([code], {type: "text/javascript"}));
const peer = new RTCPeerConnection({iceServers: [
  {urls: "stun:$udp"}, {urls: "turn:$tcp?transport=tcp", username: "ada", credential: "none"}]});
peer.createDataChannel("chat");
peer.onicecandidate = event => event.candidate && document.body.append("leak ");
const tries = {
  fetch: () => fetch("$other/fetch"),
  file: () => fetch("$file"),
  popup: () => open("$other/popup"),
  socket: () => ended(new WebSocket("ws://$tcp"), "close"),
  worker: () => ended(new Worker(script(
    "fetch('$other/worker').catch(() => new WebSocket('ws://$tcp').onclose = () => postMessage(0))"
  )), "message"),
  webrtc: () => peer.setLocalDescription(),
  transport: () => new WebTransport("https://$udp").ready,
  service: () => navigator.serviceWorker.register("/service.js"),
  download: () => ended(window, "load").then(() => inner.document.links[0].click()),
};
Object.entries(tries).forEach(async ([name, attempt]) => {
  try { await attempt() } finally { document.body.append(name + " ") }
});
</script>"""
SENDER = """<body style="margin: 0; height: 20000px"><script>
fetch("/order", {method: "POST", body: "soup"}); navigator.sendBeacon("/order", "soup")</script>"""


@pytest.fixture
def other():
    """Bare sockets, so that even a connection that sends nothing is noticed."""
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        yield tcp, udp


@pytest.fixture
def requests():
    return []


@pytest.fixture
def site(tools, servers, other, requests):
    tcp, udp = (f"127.0.0.1:{listener.getsockname()[1]}" for listener in other)
    note = tools.root / "note.txt"
    note.write_text("private")
    page = Template(WAYS_OUT).substitute(
        other=f"http://{tcp}", tcp=tcp, udp=udp, file=note.as_uri()
    )
    pages = {"/": page, "/sender": SENDER}
    pages["/leave"] = f"<script>onload = () => {{ location = 'http://{tcp}/left' }}</script>"
    redirects = {"/hop": "/away", "/away": f"http://{tcp}/redirect", "/file": note.as_uri()}

    def answer(request):
        requests.append(f"{request.method} {request.url.path}")
        if target := redirects.get(request.url.path):
            return httpx.Response(302, headers={"location": target})
        return httpx.Response(200, html=pages.get(request.url.path, ""))

    address = servers.http(answer)
    tools.use_loopback()
    tools.configure(allow_hosts=[address])
    return address


def reached(other):
    return select.select(other, [], [], 0)[0]


def test_a_page_has_no_way_out(tools, site, other, requests, monkeypatch):
    monkeypatch.setattr("pegboard_browser.relay.MAX_BLOCKED_SHOWN", 100)

    data = tools.ok("browser_read", url=site)

    assert not reached(other)
    assert set(data["text"].split()) == {
        *("fetch", "file", "popup", "socket", "worker"),
        *("webrtc", "transport", "service", "download"),
    }
    refused = {item["url"].rpartition("/")[2] for item in data["blocked"]}
    assert refused >= {"image", "fetch", "redirect", "iframe", "popup", "worker", "style"}
    assert "GET /service.js" not in requests


@pytest.mark.parametrize("path", ["/hop", "/leave"])
def test_the_page_itself_cannot_move_to_a_private_address(tools, site, other, path):
    tools.fails("browser_read", PermissionDenied, "private or local", url=site + path)
    assert not reached(other)


def test_the_page_cannot_move_to_a_file(tools, site):
    result = tools.call("browser_read", url=f"{site}/file")
    assert not result.success
    assert "private" not in result.content


def test_loopback_needs_allow_hosts(tools, site, requests):
    tools.configure(allow_hosts=None)
    tools.fails("browser_read", PermissionDenied, "private or local", url=site)
    assert not requests


@pytest.mark.parametrize("tool", ["browser_screenshot", "browser_save_screenshot"])
def test_only_act_may_post(tools, site, requests, tool):
    result = tools.call(tool, url=f"{site}/sender", full_page=True)
    assert [item["url"] for item in result.data["blocked"]] == [f"{site}/order"] * 2
    assert "POST /order" not in requests
    assert struct.unpack(">II", result.media[0].data[16:24]) == (1280, 8000)
