import pytest

from pegboard import NotFound, UpstreamError

RECORDS = "/zones/457dd20dded351b97830cb528f507819/dns_records"
RECORD_ID = "ad62b0bd67faa6453de57bdf781cea26"
CHALLENGE = {"zone": "example.org", "name": "_acme-challenge.noop", "type": "TXT"}


@pytest.fixture
def replay(tools, recordings):
    def route(method, path, name):
        reply = recordings.response(f"general/cloudflare/{name}.json")
        tools.http.request(method, path).mock(return_value=reply)

    route("GET", "/zones", "zones")
    return route


@pytest.mark.usefixtures("replay")
def test_zones(tools):
    data = tools.ok("cloudflare_zones")
    assert [zone["name"] for zone in data["items"][:2]] == ["example.org", "example.net"]
    assert (data["total"], data["next_cursor"]) == (3, None)


def test_list_update_and_delete(tools, replay):
    replay("GET", RECORDS, "records_list")
    replay("PATCH", f"{RECORDS}/{RECORD_ID}", "record_update")
    replay("DELETE", f"{RECORDS}/{RECORD_ID}", "record_delete")

    [record] = tools.ok("cloudflare_records", **CHALLENGE)["items"]
    assert (record["id"], record["content"], record["ttl"]) == (RECORD_ID, "challengetoken", 3600)
    changed = tools.ok("cloudflare_set_record", **CHALLENGE, content="challengetoken")
    assert changed["after"]["name"] == "updated.test.example.org"
    assert tools.ok("cloudflare_delete_record", **CHALLENGE)["before"] == record


def test_create(tools, replay):
    replay("GET", RECORDS, "records_empty")
    replay("POST", RECORDS, "record_create")
    arguments = {"zone": "example.org", "name": "localhost", "type": "A"}

    data = tools.ok("cloudflare_set_record", **arguments, content="127.0.0.1")
    assert (data["before"], data["after"]["id"]) == (None, "56dd4e5c3024bcc3ac04b64c97cda3e3")
    tools.fails("cloudflare_delete_record", NotFound, "none", **arguments)


def test_a_duplicate(tools, replay):
    replay("GET", RECORDS, "records_empty")
    replay("POST", RECORDS, "error_duplicate_record")
    tools.fails(
        "cloudflare_set_record", UpstreamError, "identical record", **CHALLENGE, content="a"
    )
