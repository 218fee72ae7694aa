import json

import pytest

from pegboard import InvalidArguments, NotFound, PermissionDenied, UpstreamError
from pegboard.testing import FAKE_KEY

ID = "0123456789abcdef" * 2
RECORDS = f"/zones/{ID}/dns_records"
ZONE = {
    "id": ID,
    "name": "example.org",
    "status": "active",
    "paused": False,
    "name_servers": ["ns1.example.net", "ns2.example.net"],
}
WWW = {"zone": "example.org", "name": "www"}


def reply(result, pages=1):
    info = {"total_pages": pages, "total_count": len(result)}
    return {"success": True, "errors": [], "result": result, "result_info": info}


def record(content="192.0.2.10", kind="A", id="r1"):
    return {"id": id, "name": "www.example.org", "type": kind, "content": content, "ttl": 300}


def sent(route):
    return json.loads(route.calls.last.request.content)


@pytest.fixture(autouse=True)
def zones(tools):
    return tools.http.get("/zones").respond(json=reply([ZONE]))


@pytest.fixture
def existing(tools):
    return lambda *rows: tools.http.get(RECORDS).respond(json=reply(rows))


def test_zones_are_paged(tools, zones):
    assert tools.ok("cloudflare_zones") == {"items": [ZONE], "next_cursor": None, "total": 1}
    assert zones.calls.last.request.headers["authorization"] == f"Bearer {FAKE_KEY}"

    zones.respond(json=reply([ZONE], pages=3))
    assert tools.ok("cloudflare_zones", cursor="2")["next_cursor"] == "3"
    assert zones.calls.last.request.url.params["page"] == "2"


@pytest.mark.parametrize(
    ("name", "full"),
    [
        ("www", "www.example.org"),
        ("@", "example.org"),
        ("WWW.example.org.", "www.example.org"),
        ("myexample.org", "myexample.org.example.org"),
    ],
)
def test_records(tools, existing, name, full):
    route = existing(record())
    data = tools.ok("cloudflare_records", zone="example.org", name=name)
    assert route.calls.last.request.url.params["name"] == full
    assert (data["items"][0]["content"], data["items"][0]["priority"]) == ("192.0.2.10", None)


def test_a_zone_is_never_guessed(tools, zones, existing):
    tools.fails("cloudflare_records", NotFound, "cloudflare_zones", zone="example")
    zones.respond(json=reply([ZONE, ZONE | {"id": "other", "status": "pending"}]))
    tools.fails("cloudflare_records", InvalidArguments, ID, zone="example.org")

    tools.http.get(f"/zones/{ID}").respond(json=reply(ZONE))
    existing()
    assert tools.ok("cloudflare_records", zone=ID)["items"] == []


def test_the_only_address_is_replaced_and_its_settings_are_kept(tools, existing):
    existing(record() | {"proxied": True})
    route = tools.http.patch(f"{RECORDS}/r1").respond(json=reply(record("192.0.2.20")))

    data = tools.ok("cloudflare_set_record", **WWW, type="A", content="192.0.2.20")

    assert sent(route) == {
        "name": "www.example.org",
        "type": "A",
        "content": "192.0.2.20",
        "ttl": 300,
    }
    assert (data["before"]["content"], data["after"]["content"]) == ("192.0.2.10", "192.0.2.20")


def test_a_text_record_is_never_overwritten_unasked(tools, existing):
    existing(record('"v=spf1 -all"', "TXT"))
    created = tools.http.post(RECORDS).respond(json=reply(record("token", "TXT", "r2")))
    changed = tools.http.patch(f"{RECORDS}/r1").respond(json=reply(record("token", "TXT")))
    arguments = {**WWW, "type": "TXT", "content": "token"}

    tools.fails("cloudflare_set_record", InvalidArguments, "v=spf1", **arguments)
    tools.fails("cloudflare_set_record", NotFound, **arguments, replaces="v=spf2")
    assert tools.ok("cloudflare_set_record", **arguments, add=True)["before"] is None
    assert (sent(created)["ttl"], changed.call_count) == (1, 0)

    tools.ok("cloudflare_set_record", **arguments, replaces="v=spf1 -all")
    assert (created.call_count, sent(changed)["content"]) == (1, "token")


def test_of_several_addresses_only_the_same_one_is_changed(tools, existing):
    existing(record(), record("192.0.2.11", id="r2"))
    route = tools.http.patch(f"{RECORDS}/r2").respond(json=reply(record("192.0.2.11", id="r2")))
    tools.fails(
        "cloudflare_set_record", InvalidArguments, "r2", **WWW, type="A", content="192.0.2.9"
    )
    tools.ok("cloudflare_set_record", **WWW, type="A", content="192.0.2.11", proxied=False)
    assert sent(route)["proxied"] is False


def test_a_new_mail_server_needs_a_priority(tools, existing):
    existing()
    tools.fails(
        "cloudflare_set_record", InvalidArguments, "priority", **WWW, type="MX", content="m"
    )


def test_delete(tools, existing):
    route = tools.http.delete(f"{RECORDS}/r1").respond(json=reply({"id": "r1"}))
    existing(record(), record("192.0.2.11", id="r2"))
    tools.fails("cloudflare_delete_record", InvalidArguments, "several", **WWW, type="A")

    existing(record())
    data = tools.ok("cloudflare_delete_record", **WWW, type="A")
    assert (data["before"]["content"], data["after"], route.call_count) == ("192.0.2.10", None, 1)


def test_purge(tools):
    route = tools.http.post(f"/zones/{ID}/purge_cache").respond(json=reply({"id": ID}))
    urls = ["https://example.org/app.css"]

    assert tools.ok("cloudflare_purge", zone="example.org", urls=urls)["urls"] == urls
    assert sent(route) == {"files": urls}
    tools.ok("cloudflare_purge", zone="example.org", everything=True)
    assert sent(route) == {"purge_everything": True}


@pytest.mark.parametrize("urls", [[], ["/app.css"], ["https://myexample.org/app.css"]])
def test_a_purge_needs_addresses_in_the_zone(tools, urls):
    tools.fails("cloudflare_purge", InvalidArguments, zone="example.org", urls=urls)


@pytest.mark.parametrize(("status", "error"), [(200, UpstreamError), (403, PermissionDenied)])
def test_the_services_explanation_is_kept(tools, zones, status, error):
    errors = [{"code": 10000, "message": "Authentication error"}]
    zones.respond(status, json={"success": False, "errors": errors, "result": None})
    tools.fails("cloudflare_zones", error, "Authentication error")


def test_a_wildcard_is_not_reported_as_purged(tools):
    urls = ["https://example.org/images/*"]
    tools.fails("cloudflare_purge", InvalidArguments, "wildcard", zone="example.org", urls=urls)
