import pytest

from pegboard import InvalidArguments, NotFound, PermissionDenied, UpstreamError

BINANCE = "https://fapi.binance.com"
NOON = 1788436800000


@pytest.fixture
def hyperliquid(tools):
    markets = [
        ({"name": "OLD", "isDelisted": True}, "0.0", "0.0", "0.3"),
        ({"name": "BTC"}, "0.0000125", "25000.5", "80000.0"),
        ({"name": "ETH"}, "-0.00002", "400000.0", "2500.0"),
        ({"name": "kPEPE"}, "0.0", "2000000.0", "0.01"),
    ]
    states = [
        {"funding": funding, "openInterest": size, "markPx": price, "midPx": None}
        for _, funding, size, price in markets
    ]
    body = [{"universe": [market for market, *_ in markets]}, states]
    tools.http.post("/info", json={"type": "metaAndAssetCtxs"}).respond(json=body)


@pytest.fixture
def binance(tools):
    common = {"markPrice": "0.01", "lastFundingRate": "0.0001", "time": NOON}
    rows = [
        common | {"symbol": symbol, "nextFundingTime": NOON + 4 * 3_600_000}
        for symbol in ("1000CATUSDT", "CATUSDT", "BTCUSDT", "BTCUSDC", "1000PEPEUSDT", "1INCHUSDT")
    ]
    rows.append(common | {"symbol": "BTCUSDT_261225", "lastFundingRate": "", "nextFundingTime": 0})
    rows.append(common | {"symbol": "OLDUSDT", "nextFundingTime": 0})
    tools.http.get(f"{BINANCE}/fapi/v1/premiumIndex").respond(json=rows)
    tools.http.get(f"{BINANCE}/fapi/v1/fundingInfo").respond(
        json=[{"symbol": "1000PEPEUSDT", "fundingIntervalHours": 4}]
    )


def terms(data):
    fields = ("contract", "rate_percent", "interval_hours", "yearly_percent", "who_pays")
    return [tuple(row[field] for field in fields) for row in data["items"]]


def test_funding_states_its_interval_and_who_pays(tools, hyperliquid):
    assert terms(tools.ok("derivatives_funding", coins=["BTC", "ETH"])) == [
        ("ETH", "-0.002", 1, -17.52, "shorts pay longs"),
        ("BTC", "0.00125", 1, 10.95, "longs pay shorts"),
    ]


def test_all_live_contracts_are_paged(tools, hyperliquid):
    first = tools.ok("derivatives_funding", limit=2)
    second = tools.ok("derivatives_funding", limit=2, cursor=first["next_cursor"])
    assert (first["total"], terms(second)) == (3, [("kPEPE", "0", 1, 0, "nobody")])


def test_binances_interval_varies_by_contract(tools, binance):
    data = tools.ok("derivatives_funding", coins=["btc", "PEPE", "OLD"], exchange="binance")
    assert terms(data) == [
        ("1000PEPEUSDT", "0.01", 4, 21.9, "longs pay shorts"),
        ("BTCUSDT", "0.01", 8, 10.95, "longs pay shorts"),
    ]
    assert (data["items"][0]["next_payment"], data["unknown"]) == ("2026-09-03T16:00:00Z", ["OLD"])


@pytest.mark.parametrize(("body", "says"), [({"code": -1000, "msg": "Down."}, "Down"), ({}, "")])
def test_the_interval_is_never_guessed(tools, binance, body, says):
    tools.http.get(f"{BINANCE}/fapi/v1/fundingInfo").respond(json=body)
    tools.fails("derivatives_funding", UpstreamError, says, exchange="binance")


def test_a_delisted_coin_is_not_reported_as_zero(tools, hyperliquid):
    tools.fails("derivatives_funding", NotFound, "OLD", coins=["OLD"])


def test_lists_that_do_not_pair_up_are_refused(tools):
    tools.http.post("/info").respond(json=[{"universe": [{"name": "BTC"}]}, []])
    tools.fails("derivatives_funding", UpstreamError)


def test_open_interest_is_in_coins_and_dollars(tools, hyperliquid):
    (bitcoin,) = tools.ok("derivatives_open_interest", coins=["BTC"])["items"]
    *_, pepe = tools.ok("derivatives_open_interest")["items"]

    assert (bitcoin["coins"], bitcoin["value"]) == ("25000.5", "2000040000")
    assert (pepe["coin"], pepe["coins"], pepe["value"]) == ("PEPE", "2000000000", "20000")


@pytest.mark.parametrize(
    ("coin", "symbol", "coins"),
    [
        ("pepe", "1000PEPEUSDT", "500000"),
        ("1000PEPE", "1000PEPEUSDT", "500000"),
        ("1INCH", "1INCHUSDT", "500"),
    ],
)
def test_binances_lots(tools, binance, coin, symbol, coins):
    route = tools.http.get(f"{BINANCE}/fapi/v1/openInterest", params={"symbol": symbol})
    route.respond(json={"openInterest": "500"})
    (row,) = tools.ok("derivatives_open_interest", coins=[coin], exchange="binance")["items"]
    assert (row["coins"], row["value"], row["currency"]) == (coins, "5", "USDT")


def test_binance_needs_coins_for_open_interest(tools):
    tools.fails("derivatives_open_interest", InvalidArguments, "Name the", exchange="binance")


def test_long_short(tools, binance):
    rows = [
        {"longAccount": "0.6", "shortAccount": "0.4", "longShortRatio": "1.5", "timestamp": NOON},
        {"longAccount": "0.5", "shortAccount": "0.5", "longShortRatio": "1"}
        | {"timestamp": NOON - 3_600_000},
    ]
    url = f"{BINANCE}/futures/data/globalLongShortAccountRatio"
    tools.http.get(url, params={"symbol": "BTCUSDT", "period": "1h", "limit": 2}).respond(json=rows)
    tools.http.get(url).respond(json=[])

    data = tools.ok("derivatives_long_short", coin="BTC", interval="1h", limit=2)

    assert [(p["long_percent"], p["ratio"]) for p in data["points"]] == [(50, 1), (60, 1.5)]
    tools.fails("derivatives_long_short", NotFound, "no ratios", coin="PEPE")
    tools.fails("derivatives_long_short", NotFound, "for CATUSDT", coin="CAT")


def test_a_blocked_location(tools):
    tools.http.get(f"{BINANCE}/fapi/v1/premiumIndex").respond(451, json={"code": 0, "msg": "No"})
    tools.fails("derivatives_funding", PermissionDenied, "hyperliquid", exchange="binance")
