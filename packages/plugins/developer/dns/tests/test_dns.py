import base64

import dns.flags
import dns.message
import dns.rcode
import dns.rrset
import httpx
import pytest

from pegboard import InvalidArguments, NotFound, UpstreamError


@pytest.fixture
def resolver(tools):
    """Answers from lines of a zone file, and returns the list of questions asked."""

    def serve(*lines, rcode="NOERROR", flags=0):
        asked = []

        def answer(request):
            assert request.headers["accept"] == "application/dns-message"
            query = dns.message.from_wire(
                base64.urlsafe_b64decode(request.url.params["dns"] + "==")
            )
            asked.append(query.question[0].to_text())
            reply = dns.message.make_response(query)
            reply.set_rcode(dns.rcode.from_text(rcode))
            reply.flags |= flags & query.flags
            for name, kind, value in (line.split(maxsplit=2) for line in lines):
                if kind in ("CNAME", query.question[0].rdtype.name):
                    reply.answer.append(dns.rrset.from_text(name, 300, "IN", kind, value))
            return httpx.Response(200, content=reply.to_wire())

        tools.http.get(url__startswith="https://cloudflare-dns.com/dns-query?").mock(
            side_effect=answer
        )
        return asked

    return serve


@pytest.fixture
def registry(tools):
    services = [[["org"], ["http://rdap.example/", "https://rdap.example/v1/"]]]
    tools.http.route(host="data.iana.org").respond(json={"services": services})
    return tools.http.route(url="https://rdap.example/v1/domain/example.org")


def test_lookup(tools, resolver):
    lines = ("example.org. A 192.0.2.10", "example.org. MX 10 mail.example.org.")
    asked = resolver(*lines, flags=dns.flags.AD)

    data = tools.ok("dns_lookup", name="example.org", types=["A", "MX"])

    assert sorted(asked) == ["example.org. IN A", "example.org. IN MX"]
    assert (data["exists"], data["dnssec_validated"]) == (True, True)
    assert data["records"] == [
        {"name": "example.org", "type": "A", "value": "192.0.2.10", "ttl_seconds": 300},
        {"name": "example.org", "type": "MX", "value": "10 mail.example.org.", "ttl_seconds": 300},
    ]


def test_an_alias_is_listed_once_and_a_long_text_is_joined(tools, resolver):
    resolver("www.example.org. CNAME example.org.", r'example.org. TXT "v=spf1 " "\"a\" -all"')
    data = tools.ok("dns_lookup", name="www.example.org")
    assert [row["value"] for row in data["records"]] == ["example.org.", 'v=spf1 "a" -all']
    assert not data["dnssec_validated"]


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("https://Example.org:8443/a@b?c", "example.org"),
        ("ada@example.org", "example.org"),
        ("_dmarc.example.org.", "_dmarc.example.org"),
        ("straße.example", "xn--strae-oqa.example"),
    ],
)
def test_names_as_people_give_them(tools, resolver, given, name):
    asked = resolver()
    assert tools.ok("dns_lookup", name=given, types=["TXT"])["name"] == name
    assert asked == [f"{name}. IN TXT"]


@pytest.mark.parametrize("name", ["", "a..b", "two words", "192.0.2.10", "x" * 70 + ".org"])
def test_what_is_not_a_name(tools, name):
    tools.fails("dns_lookup", InvalidArguments, "not a domain name", name=name)


@pytest.mark.parametrize(("rcode", "exists"), [("NXDOMAIN", False), ("NOERROR", True)])
def test_no_such_name_differs_from_no_such_record(tools, resolver, rcode, exists):
    resolver(rcode=rcode)
    data = tools.ok("dns_lookup", name="example.org")
    assert (data["exists"], data["records"]) == (exists, [])


def test_a_failure_is_not_an_empty_answer(tools, resolver):
    resolver(rcode="SERVFAIL")
    tools.fails("dns_lookup", UpstreamError, "SERVFAIL", name="example.org")


def test_a_reply_that_is_not_dns(tools):
    tools.http.route().respond(html="<html>Sign in to the Wi-Fi</html>")
    tools.fails("dns_lookup", UpstreamError, "DNS message", name="example.org")


def test_reverse(tools, resolver):
    asked = resolver("10.2.0.192.in-addr.arpa. PTR mail.example.org.")
    assert tools.ok("dns_reverse", address="192.0.2.10")["names"] == ["mail.example.org"]
    assert asked == ["10.2.0.192.in-addr.arpa. IN PTR"]
    tools.fails("dns_reverse", InvalidArguments, "dns_lookup", address="example.org")


def test_reverse_without_a_name(tools, resolver):
    asked = resolver(rcode="NXDOMAIN")
    assert tools.ok("dns_reverse", address="[2001:DB8::1]") == {
        "address": "2001:db8::1",
        "names": [],
    }
    assert asked[0].endswith(".8.b.d.0.1.0.0.2.ip6.arpa. IN PTR")


@pytest.mark.parametrize("domain", ["example.org", "https://www.example.org/about"])
def test_whois(tools, registry, domain):
    card = ["vcard", [["fn", {}, "text", "Example Registrar"]]]
    registry.respond(
        json={
            "ldhName": "EXAMPLE.ORG",
            "status": ["active"],
            "entities": [{"roles": ["registrar"], "vcardArray": card}, {"roles": ["registrant"]}],
            "events": [{"eventAction": "expiration", "eventDate": "2028-08-30T04:00:00Z"}],
            "nameservers": [{"ldhName": "NS1.EXAMPLE.NET"}],
        }
    )
    data = tools.ok("dns_whois", domain=domain)
    assert (data["registrar"], data["expires"]) == ("Example Registrar", "2028-08-30T04:00:00Z")
    assert (data["registrant"], data["dnssec"]) == (None, None)


def test_a_missing_registration_is_not_called_available(tools, registry):
    registry.respond(404)
    tools.fails("dns_whois", NotFound, "free or reserved", domain="example.org")
    tools.fails("dns_whois", NotFound, "may well be registered", domain="example.de")
