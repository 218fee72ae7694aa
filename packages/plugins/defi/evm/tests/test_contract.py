import pytest

from pegboard import NotConfigured, NotFound, UpstreamError
from pegboard.testing import FAKE_KEY

ADDRESS, HASH = "0x" + "a1" * 20, "0x" + "5e" * 32


@pytest.fixture
def replay(node, recordings):
    def answer(**names):
        for method, name in names.items():
            prefix = "" if name.startswith(("live_", "mainnet_")) else f"{method}_"
            node.answers[method] = recordings.response(f"crypto/ethereum-rpc/{prefix}{name}.json")

    return answer


@pytest.mark.parametrize(
    ("name", "balance"),
    [
        ("mainnet_eth_getBalance", "6.631771748663559991"),
        ("get_balance_blockhash", "0.000000000000000086"),
        ("get_balance_default_block", "0.000000000000000118"),
        ("get_balance_unknown_account", "0"),
    ],
)
def test_balances(tools, replay, name, balance):
    replay(eth_getBalance=name)
    assert tools.ok("evm_balance", address=ADDRESS)["balance"] == balance


def test_another_chains_id(tools, recordings):
    tools.configure(nodes={"ethereum": "https://node.example.org"})
    reply = recordings.response("crypto/ethereum-rpc/eth_chainId_get_chain_id.json")
    tools.http.post("https://node.example.org").mock(return_value=reply)
    tools.fails("evm_balance", NotConfigured, "3503995874084926", address=ADDRESS)


@pytest.mark.parametrize(
    "name", ["contract", "eip7702_delegation", "revert_abi_error", "revert_abi_panic"]
)
def test_calls_that_give_no_decimals(tools, replay, name):
    replay(eth_call=f"call_{name}")
    tools.fails("evm_token", NotFound, "ERC-20", token=ADDRESS)


@pytest.mark.parametrize("name", ["call_callenv", "call_callenv_options_eip1559"])
def test_a_number_is_the_first_word_returned(tools, node, replay, name):
    node.token()
    del node.answers["0x70a08231"]
    replay(eth_call=name)
    data = tools.ok("evm_token_balance", address=ADDRESS, tokens=[ADDRESS])
    assert data["balances"][0]["balance"] == "0.000054"


@pytest.mark.parametrize(("name", "reason"), [("error", "user error"), ("panic", "assert(false)")])
def test_revert_reasons(tools, node, replay, recordings, name, reason):
    receipt = recordings.json("crypto/ethereum-rpc/eth_getTransactionReceipt_get_setcode_tx.json")
    node.answers["eth_getTransactionReceipt"] = receipt["result"] | {"status": "0x0"}
    replay(eth_getTransactionByHash="get_setcode_tx", eth_call=f"call_revert_abi_{name}")
    replay(eth_getBlockByNumber="get_block_prague_fork")
    assert (
        tools.ok("evm_transaction", hash=HASH)["likely_reason"] == f"execution reverted: {reason}"
    )


@pytest.mark.parametrize(
    ("name", "value", "fee", "second_transfer"),
    [
        ("contract_call", "0", "0.0002971636462182", "2617203845882250416"),
        ("v3_swap", "0.018", "0.000350081161001334", "512854887193301"),
    ],
)
def test_mainnet_transactions(tools, replay, name, value, fee, second_transfer):
    replay(eth_getTransactionByHash=f"live_tx_{name}", eth_getBlockByNumber="get_block_notfound")
    replay(eth_getTransactionReceipt=f"live_receipt_{name}")

    data = tools.ok("evm_transaction", hash=HASH)

    assert (data["status"], data["value"], data["fee"]) == ("succeeded", value, fee)
    assert (data["time"], data["token_transfer_count"]) == (None, 3)
    transfer = data["token_transfers"][1]
    assert (transfer["base_units"], transfer["amount"]) == (second_transfer, None)


@pytest.mark.parametrize(
    ("sent", "receipt", "status", "wei"),
    [
        ("access_list", "access_list", "succeeded", 0xCA9C),
        ("blob_tx", "blob_tx", "succeeded", 0xCA9C * 0x813F23C + 0x20000),
        ("dynamic_fee", "dynamic_fee", "succeeded", 0xCA9C * 0x3B9ACA01),
        ("setcode_tx", "setcode_tx", "succeeded", 0x8FC0 * 0x56A9214),
        ("legacy_create", "legacy_contract", "unknown", 0x102D3),
        ("legacy_input", "legacy_input", "unknown", 0x102D3),
        ("legacy_tx", "legacy_receipt", "unknown", 21_000),
    ],
)
def test_each_type_of_transaction(tools, replay, sent, receipt, status, wei):
    replay(eth_getTransactionByHash=f"get_{sent}", eth_getTransactionReceipt=f"get_{receipt}")
    replay(eth_getBlockByNumber="get_latest")
    data = tools.ok("evm_transaction", hash=HASH)
    assert (data["status"], data["fee"]) == (status, f"0.{wei:018}".rstrip("0"))


@pytest.mark.parametrize("name", ["get_empty_tx", "get_notfound_tx"])
def test_null_answers(tools, replay, name):
    replay(eth_getTransactionByHash=name)
    tools.fails("evm_transaction", NotFound, hash=HASH)

    replay(eth_getTransactionByHash="get_legacy_tx", eth_getTransactionReceipt=name)
    assert tools.ok("evm_transaction", hash=HASH)["status"] == "unknown"


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("genesis", "00:00"),
        ("block_london_fork", "04:30"),
        ("block_merge_fork", "06:00"),
        ("block_shanghai_fork", "06:30"),
        ("block_cancun_fork", "07:00"),
        ("block_prague_fork", "07:30"),
        ("finalized", "09:00"),
        ("latest", "09:00"),
    ],
)
def test_block_times(tools, replay, name, time):
    replay(eth_getTransactionByHash="get_blob_tx", eth_getTransactionReceipt="get_blob_tx")
    replay(eth_getBlockByNumber=f"get_{name}")
    assert tools.ok("evm_transaction", hash=HASH)["time"] == f"1970-01-01T00:{time}Z"


def test_gas(tools, replay):
    replay(eth_feeHistory="live_eth_feeHistory")
    data = tools.ok("evm_gas")
    assert data["base_fee_gwei"] == "2.540463647"
    assert [price["tip_gwei"] for price in data["prices"]] == ["0.089", "0.7", "1"]


def test_a_fee_history_for_other_percentiles_is_not_misread(tools, replay):
    replay(eth_feeHistory="fee_history")
    tools.fails("evm_gas", UpstreamError)


@pytest.mark.parametrize(
    ("name", "kind", "target"),
    [
        ("unknown_account", "wallet", None),
        ("eip7702_delegation", "delegated wallet", "0x8c2319620d7c348bb4e2b2a0b230c81f310e9561"),
    ],
)
def test_wallets(tools, replay, name, kind, target):
    replay(eth_getCode=f"get_code_{name}")
    data = tools.ok("evm_contract", address=ADDRESS)
    assert (data["kind"], data["runs_code_of"]) == (kind, target)


def etherscan(tools, recordings, name):
    tools.configure(token=FAKE_KEY)
    tools.http.get("/api").mock(return_value=recordings.response(f"crypto/etherscan/{name}.json"))


def test_an_unverified_contract(tools, node, replay, recordings):
    replay(eth_getCode="get_code_default_block")
    node.answers["eth_getStorageAt"] = "0x0"
    etherscan(tools, recordings, "v1_getsourcecode_not_verified")
    data = tools.ok("evm_contract", address=ADDRESS)
    assert (data["kind"], data["verified"], data["functions"]) == ("contract", False, None)


@pytest.mark.parametrize(
    ("name", "kind", "count", "amount", "recipient"),
    [
        ("v1_txlist", "coin", 1, "0 ETH", "0xe7f1725E"),
        ("v1_txlist_2020", "coin", 10, "10000 ETH", "0xddbd2b93"),
        ("v1_txlistinternal_2020", "internal", 10, "0 ETH", "0x2c1ba59d"),
        ("v1_tokentx_2020", "token", 35, "5901.522149285533025181 MKR", "0x4e833624"),
    ],
)
def test_transfers(tools, recordings, name, kind, count, amount, recipient):
    etherscan(tools, recordings, name)
    items = tools.ok("evm_transfers", address=ADDRESS, kind=kind, limit=100)["items"]
    assert (len(items), f"{items[0]['amount']} {items[0]['symbol']}") == (count, amount)
    assert items[0]["recipient"].startswith(recipient)
