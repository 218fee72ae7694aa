def test_latest_rates(tools, recordings):
    reply = recordings.response("general/frankfurter/v2_rates_latest.json")
    tools.http.get("/rates").mock(return_value=reply)

    data = tools.ok("fx_convert", amount=10, source="EUR", target="JPY")

    assert (data["converted"], data["date"]) == ("1791.8", "2026-09-11")


def test_each_weekend_rate_keeps_its_own_date(tools, recordings):
    reply = recordings.response("general/frankfurter/v2_rates_historical_weekend.json")
    tools.http.get("/rates", params={"date": "2026-09-06"}).mock(return_value=reply)

    data = tools.ok("fx_rates", base="EUR", currencies=["ANG", "USD"], date="2026-09-06")

    assert data["rates"] == [
        {"currency": "ANG", "rate": "2.0813", "date": "2026-09-04"},
        {"currency": "USD", "rate": "1.1627", "date": "2026-09-06"},
    ]
