import pytest

WALLET = "0x" + "a1" * 20


def replay(tools, recordings, path, name):
    tools.http.get(path).mock(return_value=recordings.response(f"crypto/opensea/{name}.json"))


@pytest.mark.parametrize(
    ("name", "title", "verified", "supply"),
    [
        ("civitas", "Ever Fragments of Civitas", False, None),
        ("gem", "Bored Ape Yacht Club", True, 9998),
    ],
)
def test_collections(tools, recordings, name, title, verified, supply):
    replay(tools, recordings, "/collections/any", f"collection_{name}")
    slug = recordings.json(f"crypto/opensea/collection_{name}.json")["collection"]
    replay(tools, recordings, f"/collections/{slug}/stats", "collection_stats_civitas")

    data = tools.ok("nft_collection", collection="opensea.io/collection/any")

    assert (data["name"], data["verified"], data["supply"]) == (title, verified, supply)
    assert (data["floor_price"], data["floor_currency"], data["owners"]) == ("0.008", "ETH", 866)
    assert (data["sales"]["one_day"], data["sales"]["all_time"]) == (28, 969)


@pytest.mark.parametrize(
    ("name", "count", "token_id"), [("nfts_civitas", 1, "150000000367"), ("assets_gem", 100, "7")]
)
def test_wallets(tools, recordings, name, count, token_id):
    replay(tools, recordings, f"/chain/ethereum/account/{WALLET}/nfts", name)
    data = tools.ok("nft_wallet", address=WALLET, limit=100)
    assert (len(data["items"]), data["items"][0]["token_id"]) == (count, token_id)
    assert data["next_cursor"] == recordings.json(f"crypto/opensea/{name}.json")["next"]
