import pytest

from pegboard import UpstreamError

BINANCE = "https://fapi.binance.com"


@pytest.fixture
def replay(tools, recordings):
    def mock(path, name):
        reply = recordings.response(f"crypto/binance-futures/{name}.json")
        tools.http.get(BINANCE + path).mock(return_value=reply)

    return mock


@pytest.fixture
def bitcoin(tools, recordings):
    """Recorded alone, this is one row of the list that the plugin asks for."""
    row = recordings.json("crypto/binance-futures/premiumIndex_1.json")
    tools.http.get(f"{BINANCE}/fapi/v1/premiumIndex").respond(json=[row])
    return row


def test_hyperliquid(tools, recordings):
    reply = recordings.response("crypto/hyperliquid/metaAndAssetCtxs_full.json")
    tools.http.post("/info").mock(return_value=reply)

    funding = tools.ok("derivatives_funding", coins=["BTC", "MATIC"])
    interest = tools.ok("derivatives_open_interest")

    (rate,) = funding["items"]
    ether, bitcoin, *_ = interest["items"]
    assert ether["coins"] == "1082156.5716"
    assert (rate["rate_percent"], rate["yearly_percent"]) == ("0.00125", 10.95)
    assert (bitcoin["coins"], bitcoin["value"]) == ("25877.14916", "2926188027")
    assert (funding["unknown"], interest["total"]) == (["MATIC"], 171)


def test_binances_funding(tools, replay):
    replay("/fapi/v1/premiumIndex", "premiumIndex_2")
    replay("/fapi/v1/fundingInfo", "fundingInfo_1")
    (row,) = tools.ok("derivatives_funding", coins=["EOS"], exchange="binance")["items"]
    assert (row["rate_percent"], row["interval_hours"]) == ("0.01", 8)
    assert row["next_payment"] == "2020-10-16T08:00:00Z"


def test_a_contract_that_pays_every_four_hours(tools, replay, bitcoin):
    tools.http.get(f"{BINANCE}/fapi/v1/premiumIndex").respond(
        json=[bitcoin | {"symbol": "LPTUSDT"}]
    )
    replay("/fapi/v1/fundingInfo", "fundingInfo_1")
    (row,) = tools.ok("derivatives_funding", exchange="binance")["items"]
    assert (row["interval_hours"], row["yearly_percent"]) == (4, 2.68)


def test_binances_open_interest(tools, replay, bitcoin):
    replay("/fapi/v1/openInterest", "openInterest_1")
    (row,) = tools.ok("derivatives_open_interest", coins=["BTC"], exchange="binance")["items"]
    assert (row["coins"], row["value"]) == ("83782.317", "2243759352")


def test_binances_error_sent_as_a_success(tools, replay, bitcoin):
    replay("/fapi/v1/openInterest", "error_ticker_24hr_1")
    arguments = {"coins": ["BTC"], "exchange": "binance"}
    tools.fails("derivatives_open_interest", UpstreamError, "Invalid symbol", **arguments)


@pytest.mark.parametrize(
    ("group", "name", "count", "long_percent"),
    [
        ("all_accounts", "globalLongShortAccountRatio_1", 30, 56.47),
        ("all_accounts", "globalLongShortAccountRatio_2", 10, 59.36),
        ("top_accounts", "topLongShortAccountRatio_1", 2, 51.41),
        ("top_accounts", "topLongShortAccountRatio_2", 2, 51.63),
        ("top_positions", "topLongShortPositionRatio_1", 30, 53.37),
        ("top_positions", "topLongShortPositionRatio_2", 3, 53.1),
    ],
)
def test_long_short(tools, replay, bitcoin, group, name, count, long_percent):
    replay(f"/futures/data/{name[:-2]}", name)
    points = tools.ok("derivatives_long_short", coin="BTC", group=group, limit=30)["points"]
    assert (len(points), points[-1]["long_percent"]) == (count, long_percent)
