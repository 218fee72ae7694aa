import pytest


def replay(tools, recordings, path, name):
    reply = recordings.response(f"crypto/mempool-space/{name}.json")
    tools.http.get(path).mock(return_value=reply)


def test_a_balance_is_funded_less_spent(tools, recordings):
    address = "1" + "A" * 33
    replay(tools, recordings, f"/address/{address}", "address_litecoinspace_fork")
    data = tools.ok("bitcoin_address", address=address)
    assert (data["balance_btc"], data["received_btc"]) == ("0.00075763", "11374203.76400653")


@pytest.mark.parametrize(
    ("name", "rate", "paid"),
    [("tx_unconfirmed", "4.29", "0.0004904"), ("tx_cached", "80.49", "2.53008854")],
)
def test_unconfirmed_transactions(tools, recordings, name, rate, paid):
    replay(tools, recordings, f"/tx/{'5e' * 32}", name)
    data = tools.ok("bitcoin_transaction", txid="5e" * 32)
    assert (data["confirmations"], data["block"]) == (0, None)
    assert (data["fee_sat_per_vbyte"], data["output_btc"]) == (rate, paid)


def test_fees(tools, recordings):
    replay(tools, recordings, "/v1/fees/recommended", "ws_fees")
    data = tools.ok("bitcoin_fees")
    assert (data["next_block"], data["economy"], data["minimum"]) == ("8", "4", "2")
