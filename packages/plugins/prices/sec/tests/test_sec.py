import pytest

from pegboard import InvalidArguments, NotConfigured, NotFound, PermissionDenied

APPLE = "CIK0000320193"
CONTRACTS = "RevenueFromContractWithCustomerExcludingAssessedTax"


@pytest.fixture(autouse=True)
def tickers(tools):
    rows = [
        (320193, "AAPL", "Apple Inc."),
        (2, "BRK-B", "BERKSHIRE HATHAWAY INC"),
        (2, "BRK-A", "BERKSHIRE HATHAWAY INC"),
        (3, "F", "FORD MOTOR CO"),
        (4, "FORD", "Forward Industries"),
        (5, "MCD", "MCDONALDS CORP"),
        (6, "BAC", "BANK OF AMERICA CORP /DE/"),
        (7, "DE", "DEERE & CO"),
    ]
    body = {n: {"cik_str": c, "ticker": t, "title": name} for n, (c, t, name) in enumerate(rows)}
    return tools.http.get("https://www.sec.gov/files/company_tickers.json").respond(json=body)


def filings(*rows):
    return {
        "accessionNumber": [f"0000320193-{filed[2:4]}-000001" for _, filed in rows],
        "form": [form for form, _ in rows],
        "filingDate": [filed for _, filed in rows],
        "primaryDocument": ["report.htm"] * len(rows),
        **{name: [""] * len(rows) for name in ("reportDate", "primaryDocDescription", "items")},
    }


def serve_record(tools, cik=APPLE):
    office = {"street1": "1 PARK WAY", "street2": None, "city": "CUPERTINO", "zipCode": "95014"}
    record = {
        "name": "Apple Inc.",
        "tickers": ["AAPL"],
        "exchanges": ["Nasdaq"],
        "sicDescription": "Electronic Computers",
        "stateOfIncorporationDescription": "",
        "fiscalYearEnd": "0926",
        "addresses": {"business": office | {"stateOrCountryDescription": "CA"}},
        "formerNames": [{"name": "APPLE COMPUTER INC"}],
        "filings": {
            "recent": filings(
                ("4", "2026-11-05"), ("10-K/A", "2026-11-02"), ("10-K", "2025-10-31")
            ),
            "files": [{"name": f"{APPLE}-submissions-001.json", "filingTo": "2014-04-22"}],
        },
    }
    return tools.http.get(f"/submissions/{cik}.json").respond(json=record)


def fact(start, end, value, form, filed):
    dates = {"start": start, "end": end} if start else {"end": end}
    return dates | {"val": value, "form": form, "filed": filed, "accn": filed, "fy": 1999}


def year(number, value, filed, form="10-K"):
    return fact(f"{number}-01-01", f"{number}-12-31", value, form, filed)


def serve_facts(tools, **concepts):
    taxonomy = {
        name: {"units": rows if isinstance(rows, dict) else {"USD": rows}}
        for name, rows in concepts.items()
    }
    body = {"entityName": "Apple Inc.", "facts": {"us-gaap": taxonomy}}
    tools.http.get(f"/api/xbrl/companyfacts/{APPLE}.json").respond(json=body)


def figures(tools, **arguments):
    items = tools.ok("sec_facts", company="AAPL", **arguments)["items"]
    return [(item["end"], item["value"]) for item in items]


def test_every_request_names_the_users_contact(tools, tickers):
    record = serve_record(tools)

    data = tools.ok("sec_company", company="AAPL")

    for route in (tickers, record):
        assert route.calls.last.request.headers["User-Agent"] == "Pegboard ada@example.org"
    assert (data["cik"], data["fiscal_year_end"]) == ("0000320193", "09-26")
    assert (data["address"], data["incorporated_in"]) == ("1 PARK WAY, CUPERTINO, CA, 95014", None)


@pytest.mark.parametrize("contact", [None, "ada", "ada@example.org\r\nX: y"])
def test_nothing_is_sent_without_a_contact(tools, tickers, contact):
    tools.configure(contact=contact)
    tools.fails("sec_company", NotConfigured, "contact", company="AAPL")
    assert not tickers.called


def test_a_refusal_is_explained(tools, tickers):
    tickers.respond(403, html="<title>Undeclared tool</title>")
    tools.fails("sec_company", PermissionDenied, "real email address", company="AAPL")


@pytest.mark.parametrize(
    ("name", "cik", "rivals"),
    [
        ("Ford", 3, ["Forward Industries"]),
        ("FORD", 4, []),
        ("BRK.A", 2, []),
        ("berkshire", 2, []),
        ("McDonald's", 5, []),
        ("de", 7, []),
        ("aapl", 320193, []),
        ("77", 77, []),
    ],
)
def test_companies_as_people_name_them(tools, name, cik, rivals):
    serve_record(tools, f"CIK{cik:010}")
    assert [
        rival["name"] for rival in tools.ok("sec_company", company=name)["other_matches"]
    ] == rivals


@pytest.mark.parametrize("name", ["APPL", "?"])
def test_a_near_miss_is_not_another_company(tools, name):
    tools.fails("sec_company", NotFound, name, company=name)


def test_filings_include_amendments(tools):
    serve_record(tools)
    items = tools.ok("sec_filings", company="AAPL", forms=["10-K"])["items"]
    assert [item["form"] for item in items] == ["10-K/A", "10-K"]
    assert items[1]["url"] == (
        "https://www.sec.gov/Archives/edgar/data/320193/000032019325000001/report.htm"
    )


def test_paging_runs_on_into_older_filings(tools):
    serve_record(tools)
    older = filings(("10-K", "2013-10-30"))
    tools.http.get(f"/submissions/{APPLE}-submissions-001.json").respond(json=older)

    pages = [tools.ok("sec_filings", company="AAPL", limit=2)]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(tools.ok("sec_filings", company="AAPL", limit=2, cursor=cursor))

    filed = [item["filed"] for page in pages for item in page["items"]]
    assert filed == ["2026-11-05", "2026-11-02", "2025-10-31", "2013-10-30"]
    tools.fails("sec_filings", InvalidArguments, "cursor", company="AAPL", cursor="9:0")


def test_a_restated_year_appears_once_with_both_values(tools):
    rows = [
        year(2024, 380 * 10**9, "2026-02-01"),
        year(2024, 390 * 10**9, "2025-02-01"),
        year(2025, 410 * 10**9, "2026-02-01"),
        year(2025, 410, "2026-04-01", "DEF 14A"),
    ]
    serve_facts(tools, Revenues=rows)

    items = tools.ok("sec_facts", company="AAPL", metric="revenue")["items"]

    assert [(item["end"], item["value"], item["first_reported"]) for item in items] == [
        ("2025-12-31", "410000000000", None),
        ("2024-12-31", "380000000000", "390000000000"),
    ]


def test_overlapping_periods_are_left_out(tools):
    rows = [
        year(2025, 400, "2026-02-01"),
        fact("2026-01-01", "2026-03-31", 100, "10-Q", "2026-05-01"),
        fact("2026-01-02", "2026-03-31", 101, "10-Q/A", "2026-06-01"),
        fact("2026-04-01", "2026-06-30", 110, "10-Q", "2026-08-01"),
        fact("2026-01-01", "2026-06-30", 211, "10-Q", "2026-08-01"),
        fact("2025-07-01", "2026-06-30", 420, "10-Q", "2026-08-01"),
    ]
    serve_facts(tools, Revenues=rows)

    assert figures(tools) == [("2025-12-31", "400")]
    assert figures(tools, period="quarterly") == [("2026-06-30", "110"), ("2026-03-31", "101")]
    assert "missing" in tools.ok("sec_facts", company="AAPL", period="quarterly")["notes"][0]


def test_a_change_of_concept_is_followed_and_the_total_beats_its_part(tools):
    parts = [year(2024, 190, "2025-02-01"), year(2025, 300, "2026-02-01")]
    serve_facts(tools, Revenues=[year(2024, 200, "2025-02-01")], **{CONTRACTS: parts})
    assert figures(tools) == [("2025-12-31", "300"), ("2024-12-31", "200")]


def test_balances(tools):
    rows = [
        fact(None, "2025-06-30", 45, "10-K", "2026-02-01"),
        fact(None, "2025-12-31", 50, "10-K", "2026-02-01"),
        fact(None, "2025-12-31", 49, "10-Q", "2026-05-01"),
        fact(None, "2026-03-31", 55, "10-Q", "2026-05-01"),
    ]
    serve_facts(tools, Assets=rows)
    assert figures(tools, metric="assets") == [("2025-12-31", "49")]
    assert figures(tools, metric="Assets", period="quarterly", limit=1) == [("2026-03-31", "55")]


def test_currencies_are_not_mixed(tools):
    own = [year(2024, 700, "2026-02-01", "20-F"), year(2025, 770, "2026-02-01", "20-F")]
    serve_facts(tools, Revenues={"USD": [year(2025, 110, "2026-02-01", "20-F")], "CNY": own})
    data = tools.ok("sec_facts", company="AAPL")
    assert (data["unit"], [item["value"] for item in data["items"]]) == ("CNY", ["770", "700"])


def test_what_is_not_reported(tools):
    serve_facts(tools, Goodwill=[year(2025, 1, "2026-02-01")])
    tools.fails("sec_facts", NotFound, "Goodwill", company="AAPL", metric="Goodwil")
    arguments = {"company": "AAPL", "metric": "Goodwill", "period": "quarterly"}
    tools.fails("sec_facts", NotFound, "no quarterly", **arguments)
