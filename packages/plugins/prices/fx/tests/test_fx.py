import pytest

from pegboard import InvalidArguments, NotFound, UpstreamError


def row(quote, rate, date="2026-09-03"):
    return {"date": date, "base": "EUR", "quote": quote, "rate": rate}


def test_convert(tools):
    route = tools.http.get("/rates").respond(json=[row("USD", 1.25)])

    data = tools.ok("fx_convert", amount=100, source="EUR", target="USD")

    assert dict(route.calls.last.request.url.params) == {"base": "EUR", "quotes": "USD"}
    assert data == {
        "amount": "100",
        "source": "EUR",
        "target": "USD",
        "converted": "125",
        "rate": "1.25",
        "date": "2026-09-03",
    }


@pytest.mark.parametrize(
    ("amount", "converted"),
    [("12345678901234567.89", "13580246791358024.68"), (0.001, "0.0011"), (0, "0")],
)
def test_amounts_never_pass_through_a_float(tools, amount, converted):
    tools.http.get("/rates").respond(json=[row("USD", 1.1)])
    data = tools.ok("fx_convert", amount=amount, source="euros", target="$")
    assert data["converted"] == converted


def test_a_full_name_is_looked_up_and_a_shared_sign_is_not_guessed(tools):
    tools.http.get("/currencies").respond(
        json=[
            {"iso_code": "NOK", "name": "Norwegian Krone", "symbol": "kr"},
            {"iso_code": "SEK", "name": "Swedish Krona", "symbol": "kr"},
        ]
    )
    tools.http.get("/rates", params={"quotes": "SEK"}).respond(json=[row("SEK", 11)])

    assert tools.ok("fx_convert", amount=2, source="eur", target="swedish krona")["target"] == "SEK"
    tools.fails("fx_convert", InvalidArguments, "NOK", amount=2, source="EUR", target="kr")


@pytest.mark.parametrize(("status", "body"), [(200, []), (404, {"message": "not found"})])
def test_unknown_currency(tools, status, body):
    tools.http.get("/rates").respond(status, json=body)
    tools.fails("fx_convert", NotFound, "XBT", amount=1, source="XBT", target="USD")


def test_a_future_date_is_refused(tools):
    arguments = {"amount": 1, "source": "EUR", "target": "USD", "date": "2999-01-01"}
    tools.fails("fx_convert", InvalidArguments, "future", **arguments)


def test_the_services_explanation_is_kept(tools):
    tools.http.get("/rates").respond(503, json={"message": "deadline exceeded"})
    tools.fails("fx_rates", UpstreamError, "deadline exceeded")


def test_rates_name_what_the_service_left_out(tools):
    tools.http.get("/rates", params={"quotes": "USD,GBP"}).respond(json=[row("USD", 1.25)])
    assert tools.ok("fx_rates", base="EUR", currencies=["USD", "GBP"]) == {
        "base": "EUR",
        "rates": [{"currency": "USD", "rate": "1.25", "date": "2026-09-03"}],
        "unavailable": ["GBP"],
    }


def test_history_is_oldest_first(tools):
    tools.http.get("/rates", params={"from": "2026-09-01", "to": "2026-09-03"}).respond(
        json=[row("USD", 1.32), row("USD", 1.2, "2026-09-01"), row("USD", 1.26, "2026-09-02")]
    )
    data = tools.ok("fx_history", source="EUR", target="USD", start="2026-09-01", end="2026-09-03")
    assert [point["rate"] for point in data["points"]] == ["1.2", "1.26", "1.32"]
    assert (data["interval"], data["change_percent"]) == ("day", 10.0)


@pytest.mark.parametrize(("start", "group"), [("3y", "week"), ("20y", "month")])
def test_long_histories_are_thinned(tools, start, group):
    tools.http.get("/rates", params={"group": group}).respond(json=[row("USD", 1.2)])
    assert tools.ok("fx_history", source="EUR", target="USD", start=start)["interval"] == group


def test_a_reply_that_is_no_list_is_not_an_unknown_currency(tools):
    tools.http.get("/rates").respond(json={})
    tools.fails("fx_convert", UpstreamError, amount=1, source="EUR", target="USD")
