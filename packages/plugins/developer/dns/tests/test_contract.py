import pytest

from pegboard import NotFound

VERISIGN = "https://rdap.verisign.com/com/v1/domain/google.com"


@pytest.fixture
def whois(tools, recordings):
    bootstrap = recordings.response("general/rdap/iana_bootstrap_dns.json")
    tools.http.route(url="https://data.iana.org/rdap/dns.json").mock(return_value=bootstrap)

    def replay(url, name):
        tools.http.route(url=url).mock(
            return_value=recordings.response(f"general/rdap/{name}.json")
        )
        return tools.ok("dns_whois", domain=url.rpartition("/")[2])

    return replay


def test_a_registry(whois):
    data = whois(VERISIGN, "domain_registry_verisign")
    assert (data["registrar"], data["expires"]) == ("MarkMonitor Inc.", "2028-09-14T04:00:00Z")
    assert (data["name_servers"][0], data["dnssec"]) == ("ns1.google.com", False)


def test_a_registrars_own_spelling_of_names_and_dates(whois):
    data = whois(VERISIGN, "domain_registrar_markmonitor")
    assert (data["registrar"], data["registrant"]) == ("MarkMonitor Inc.", "Google LLC")
    assert data["changed"] == "2019-09-09T15:39:04Z"


def test_a_registry_that_gives_no_expiry_or_status(whois):
    data = whois("https://rdap.norid.no/domain/norway.no", "domain_norid")
    assert (data["registrar"], data["registered"]) == ("Domeneshop AS", "2017-01-24T12:09:23Z")
    assert (data["expires"], data["status"], data["dnssec"]) == (None, None, None)


@pytest.mark.usefixtures("whois")
def test_an_ending_without_a_server(tools):
    tools.fails("dns_whois", NotFound, "no RDAP server for .de", domain="example.de")
