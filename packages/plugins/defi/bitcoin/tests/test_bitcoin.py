import pytest

from pegboard import InvalidArguments, NotFound, UpstreamError

ADDRESS = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"
TXID = "5e" * 32


def stats(funded=0, spent=0, count=0):
    return {"funded_txo_sum": funded, "spent_txo_sum": spent, "tx_count": count}


def output(value):
    return {"scriptpubkey_address": ADDRESS, "value": value}


def transaction(**more):
    return {
        "vin": [{"is_coinbase": False, "prevout": output(100_000)}],
        "vout": [{"scriptpubkey_type": "op_return", "value": 0}, output(99_000)],
        "weight": 561,
        "fee": 1_000,
        "status": {"confirmed": True, "block_height": 930_000, "block_time": 1767225600},
        **more,
    }


def test_unconfirmed_spending_is_kept_apart(tools):
    tools.http.get(f"/address/{ADDRESS}").respond(
        json={"chain_stats": stats(250_000_001, 100_000_000, 4), "mempool_stats": stats(0, 7, 1)}
    )
    data = tools.ok("bitcoin_address", address=ADDRESS)
    assert (data["balance_btc"], data["pending_btc"]) == ("1.50000001", "-0.00000007")
    assert (data["received_btc"], data["transactions"]) == ("2.50000001", 4)


@pytest.mark.parametrize("address", [ADDRESS.upper(), "1" + "A" * 33, "3" + "b" * 33])
def test_an_unused_address(tools, address):
    body = {"chain_stats": stats(), "mempool_stats": stats()}
    tools.http.get(f"/address/{address}").respond(json=body)
    assert tools.ok("bitcoin_address", address=address)["balance_btc"] == "0"


@pytest.mark.parametrize(
    "text", ["K" + "x" * 51, "xprv" + "9" * 107, "word " * 12, "0x" + "a" * 40]
)
def test_keys_and_phrases_are_neither_sent_nor_repeated(tools, text):
    assert text not in tools.fails("bitcoin_address", InvalidArguments, address=text).message


def test_errors_are_plain_text(tools):
    tools.http.get(f"/address/{ADDRESS}").respond(400, text="Invalid Bitcoin address")
    tools.http.get(f"/tx/{TXID}").respond(404, text="Transaction not found")
    tools.http.get("/v1/fees/recommended").respond(200, text="Service Unavailable")

    tools.fails("bitcoin_address", UpstreamError, "Invalid Bitcoin address", address=ADDRESS)
    tools.fails("bitcoin_transaction", NotFound, "Transaction not found", txid=TXID)
    tools.fails("bitcoin_fees", UpstreamError)


@pytest.mark.parametrize(("tip", "confirmations"), [(930_005, 6), (930_000, 1), (929_999, 1)])
def test_a_confirmed_transaction(tools, tip, confirmations):
    tools.http.get(f"/tx/{TXID}").respond(json=transaction())
    tools.http.get("/blocks/tip/height").respond(text=str(tip))

    data = tools.ok("bitcoin_transaction", txid=TXID)

    assert (data["confirmations"], data["time"]) == (confirmations, "2026-01-01T00:00:00Z")
    assert (data["fee_btc"], data["fee_sat_per_vbyte"]) == ("0.00001", "7.13")
    assert data["outputs"] == [
        {"address": ADDRESS, "btc": "0.00099"},
        {"address": None, "btc": "0"},
    ]


def test_mined_coins_paid_to_many(tools):
    mined = {"vin": [{"is_coinbase": True, "prevout": None}], "vout": [output(10**7)] * 31}
    tools.http.get(f"/tx/{TXID}").respond(json=transaction(**mined, fee=0))
    tools.http.get("/blocks/tip/height").respond(text="930000")

    data = tools.ok("bitcoin_transaction", txid=TXID.upper())

    assert (data["inputs"], len(data["outputs"]), data["output_count"]) == ([], 20, 31)
    assert data["output_btc"] == "3.1"


def test_fee_rates_can_be_fractions(tools):
    rates = {"fastestFee": 2.1, "halfHourFee": 1.5, "hourFee": 1, "economyFee": 0.2}
    tools.http.get("/v1/fees/recommended").respond(json=rates | {"minimumFee": 0.1})
    data = tools.ok("bitcoin_fees")
    assert (data["next_block"], data["minimum"]) == ("2.1", "0.1")
    assert data["typical_fee_btc"] == "0.00000212"
