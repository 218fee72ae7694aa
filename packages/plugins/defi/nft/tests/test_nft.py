import pytest

from pegboard import InvalidArguments, NotConfigured, NotFound
from pegboard.testing import FAKE_KEY

WALLET, CONTRACT = "0x" + "a1" * 20, "0x" + "b2" * 20


def about(slug="papercranes", name="Paper Cranes", status="verified"):
    return {
        "collection": slug,
        "name": name,
        "description": "A thousand folded birds.",
        "safelist_status": status,
        "is_disabled": False,
        "opensea_url": f"https://opensea.io/collection/{slug}",
        "contracts": [{"chain": "polygon", "address": CONTRACT}],
        "total_supply": 1000,
    }


def collection_is(tools, floor, symbol):
    total = {"floor_price": floor, "floor_price_symbol": symbol, "num_owners": 412, "sales": 2300}
    stats = {"total": total, "intervals": [{"interval": "one_day", "sales": 7}]}
    tools.http.get("/collections/papercranes").respond(json=about())
    tools.http.get("/collections/papercranes/stats").respond(json=stats)


def test_a_name_is_searched_and_the_floor_keeps_its_currency(tools):
    hits = [about("crane-pets", "Paper Cranes Pets"), about(), about("paper-cranes")]
    results = [{"type": "collection", "collection": hit} for hit in hits]
    route = tools.http.get("/search", params={"query": "Paper Cranes"})
    route.respond(json={"results": results})
    collection_is(tools, 42.1, "POL")

    data = tools.ok("nft_collection", collection="Paper Cranes")

    assert route.calls.last.request.headers["x-api-key"] == FAKE_KEY
    assert (data["slug"], data["other_matches"]) == ("papercranes", ["paper-cranes", "crane-pets"])
    assert (data["floor_price"], data["floor_currency"], data["verified"]) == ("42.1", "POL", True)
    assert data["sales"] == {"one_day": 7, "all_time": 2300}


@pytest.mark.parametrize(("floor", "symbol"), [(0, ""), (None, None), (0.0, "ETH"), (3, "")])
def test_no_listing_or_no_currency_is_no_floor(tools, floor, symbol):
    collection_is(tools, floor, symbol)
    data = tools.ok("nft_collection", collection="https://opensea.io/collection/papercranes?tab=a")
    assert (data["floor_price"], data["floor_currency"]) == (None, None)


def test_an_unknown_collection(tools):
    tools.http.get("/search").respond(json={"results": []})
    tools.fails("nft_collection", NotFound, "nothing", collection="nothing")


def test_an_expired_key(tools):
    tools.http.get("/collections/trending").respond(401, json={"errors": ["Invalid API key"]})
    tools.fails("nft_trending", NotConfigured, "Invalid API key")


def test_trending_pages(tools):
    tools.http.get("/collections/trending", params={"cursor": "more"}).respond(
        json={"collections": []}
    )
    rows = [about(), about("tin-robots", "Tin Robots", "not_requested")]
    tools.http.get("/collections/trending?timeframe=one_day&chains=ethereum&limit=10").respond(
        json={"collections": rows, "next": "more"}
    )

    first = tools.ok("nft_trending", period="1d", chain="ethereum")
    rest = tools.ok("nft_trending", cursor=first["next_cursor"])

    assert [item["verified"] for item in first["items"]] == [True, False]
    assert (rest["items"], rest["next_cursor"]) == ([], None)


def test_wallet_pages_and_keeps_long_ids(tools):
    path = f"/chain/ethereum/account/{WALLET}/nfts"
    item = {"collection": "papercranes", "contract": CONTRACT, "is_disabled": False}
    unnamed = item | {"identifier": str(2**255), "name": None}
    tools.http.get(path, params={"next": "more"}).respond(json={"nfts": [unnamed]})
    named = item | {"identifier": "7", "name": "Crane #7"}
    tools.http.get(path, params={"limit": 15}).respond(json={"nfts": [named], "next": "more"})

    first = tools.ok("nft_wallet", address=WALLET)
    rest = tools.ok("nft_wallet", address=WALLET, cursor=first["next_cursor"])

    assert (first["items"][0]["name"], rest["items"][0]["token_id"]) == ("Crane #7", str(2**255))
    tools.fails("nft_wallet", InvalidArguments, "solana", address=WALLET, chain="solana")


@pytest.mark.parametrize(("name", "floor"), [("Paper Cranes", "42.1"), ("Tin Robots", "0.01")])
def test_an_imitator_with_the_short_name_loses_to_a_verified_namesake(tools, name, floor):
    copy = about("cranes", "Cranes", "not_requested")
    results = [{"type": "collection", "collection": hit} for hit in (about(name=name), copy)]
    total = {"floor_price": 0.01, "floor_price_symbol": "ETH", "num_owners": 3, "sales": 1}
    tools.http.get("/search").respond(json={"results": results})
    tools.http.get("/collections/cranes").respond(json=copy)
    tools.http.get("/collections/cranes/stats").respond(json={"total": total, "intervals": []})
    collection_is(tools, 42.1, "POL")

    data = tools.ok("nft_collection", collection="Cranes")

    assert data["floor_price"] == floor
    assert {data["slug"], *data["other_matches"]} == {"cranes", "papercranes"}
