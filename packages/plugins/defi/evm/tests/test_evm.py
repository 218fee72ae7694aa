import json
import logging

import httpx
import pytest
from eth_utils import keccak

from pegboard import (
    InvalidArguments,
    NotConfigured,
    NotFound,
    PermissionDenied,
    RateLimitExceeded,
    UpstreamError,
)
from pegboard.testing import FAKE_KEY

WALLET, OTHER = "0x" + "a1" * 20, "0x" + "b2" * 20
USDC = "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"
HASH = "0x" + "5e" * 32
SENT = {"from": WALLET, "to": USDC.lower(), "value": "0x0", "input": "0x", "blockNumber": "0x10"}


def word(value):
    return "0x" + value[2:].zfill(64)


def refusal(message, code=-32000):
    return httpx.Response(200, json={"error": {"code": code, "message": message}})


def mined(node, **receipt):
    paid = {"gasUsed": hex(50_000), "effectiveGasPrice": hex(2 * 10**9)}
    receipt = {"blockNumber": "0x10", "status": "0x1", "logs": [], **paid, **receipt}
    node.answers |= {
        "eth_getTransactionByHash": SENT,
        "eth_getTransactionReceipt": receipt,
        "eth_getBlockByNumber": {"timestamp": hex(1767225600)},
    }


def transfer_log(token, *more_topics, data=None):
    event = "0x" + keccak(text="Transfer(address,address,uint256)").hex()
    topics = [event, word(WALLET), word(OTHER), *more_topics]
    return {"address": token, "topics": topics, "data": data or word(hex(2_500_000))}


def test_balance_is_exact(tools, node):
    node.answers["eth_getBalance"] = hex(123456789012345678901)

    data = tools.ok("evm_balance", address=WALLET)

    assert node.asked == [["eth_getBalance", WALLET, "latest"]]
    assert (data["balance"], data["symbol"]) == ("123.456789012345678901", "ETH")
    assert data["wei"] == "123456789012345678901"


@pytest.mark.parametrize("answer", [None, "0x", refusal("header not found")])
def test_no_answer_is_not_a_balance_of_zero(tools, node, answer):
    node.answers["eth_getBalance"] = answer
    tools.fails("evm_balance", UpstreamError, address=WALLET)


@pytest.mark.parametrize(
    ("address", "says"), [("ada.eth", "ENS"), (HASH, "40 hex"), (USDC[:-1] + "9", "checksum")]
)
def test_a_bad_address_is_not_sent(tools, address, says):
    assert HASH not in tools.fails("evm_balance", InvalidArguments, says, address=address).message


def test_the_users_node_is_used_for_its_chain_and_stays_secret(tools, node, caplog):
    caplog.set_level(logging.DEBUG)
    url = "https://polygon.example.org/v2/a-key-that-is-long-and-secret"
    tools.configure(nodes={"polygon": url})
    results = [httpx.Response(200, json={"result": value}) for value in ("0x89", hex(10**18))]
    tools.http.post(url).mock(side_effect=[*results, refusal(f"no credit for {url}")])
    node.answers["eth_getBalance"] = "0x0"

    data = tools.ok("evm_balance", address=WALLET, chain="polygon")
    error = tools.fails("evm_balance", UpstreamError, "no credit", address=WALLET, chain="polygon")

    assert (data["balance"], data["symbol"]) == ("1", "POL")
    assert tools.ok("evm_balance", address=WALLET)["balance"] == "0"
    assert "long-and-secret" not in json.dumps(error.to_json()) + caplog.text


def test_a_node_for_an_unknown_chain_is_not_ignored(tools):
    tools.configure(nodes={"mainnet": "https://node.example.org"})
    tools.fails("evm_balance", NotConfigured, "nodes", address=WALLET)


def test_token(tools, node):
    node.token()
    data = tools.ok("evm_token", token=USDC)
    assert (data["name"], data["symbol"], data["decimals"]) == ("USD Coin", "USDC", 6)
    assert data["total_supply"] == "44512972097.186081"


@pytest.mark.parametrize(
    ("answer", "symbol"),
    [("0x" + b"MKR".hex().ljust(64, "0"), "MKR"), ("0x", None), ("0x" + "ff" * 64, None)],
)
def test_a_symbol_that_is_no_string(tools, node, answer, symbol):
    node.token()
    node.answers["0x95d89b41"] = answer
    assert tools.ok("evm_token", token=USDC)["symbol"] == symbol


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        ("0x", NotFound),
        (word(hex(256)), NotFound),
        (refusal("execution reverted"), NotFound),
        (refusal("busy"), UpstreamError),
    ],
)
def test_decimals_are_never_assumed(tools, node, answer, error):
    node.token()
    node.answers["0x313ce567"] = answer
    tools.fails("evm_token_balance", error, address=WALLET, tokens=[USDC])


def test_token_balance(tools, node):
    node.token()
    balances = tools.ok("evm_token_balance", address=WALLET, tokens=[USDC])["balances"]
    call = {"to": USDC.lower(), "data": "0x70a08231" + word(WALLET)[2:]}
    assert node.asked[-1] == ["eth_call", call, "latest"]
    assert balances == [{"token": USDC.lower(), "symbol": "USDC", "balance": "1.5", "error": None}]


def test_one_unreadable_token_is_unknown_beside_the_rest(tools, node):
    node.token(decimals=18, balance=2**256 - 1)
    node.answers[OTHER] = "0x"

    tokens = [USDC, OTHER, USDC.lower()]
    largest, unknown = tools.ok("evm_token_balance", address=WALLET, tokens=tokens)["balances"]

    assert largest["balance"].replace(".", "") == str(2**256 - 1)
    assert (unknown["balance"], "ERC-20" in unknown["error"]) == (None, True)


def test_transaction_lists_tokens_but_not_nfts(tools, node):
    node.token()
    mined(node, logs=[transfer_log(USDC.lower()), transfer_log(OTHER, word("0x7"), data="0x")])

    data = tools.ok("evm_transaction", hash=HASH)

    assert (data["status"], data["fee"], data["block"]) == ("succeeded", "0.0001", 16)
    assert (data["time"], data["token_transfer_count"]) == ("2026-01-01T00:00:00Z", 1)
    assert data["token_transfers"] == [
        {
            "sender": WALLET,
            "recipient": OTHER,
            "token": USDC.lower(),
            "symbol": "USDC",
            "amount": "2.5",
            "base_units": "2500000",
        }
    ]


def test_a_rollups_fee_includes_its_data(tools, node):
    mined(node, l1Fee=hex(5 * 10**13))
    assert tools.ok("evm_transaction", hash=HASH)["fee"] == "0.00015"


def test_a_node_without_old_state_gives_no_reason(tools, node):
    mined(node, status="0x0")
    node.answers["eth_call"] = refusal("missing trie node")
    data = tools.ok("evm_transaction", hash=HASH)
    assert (data["status"], data["likely_reason"], node.asked[-1][2]) == ("failed", None, "0xf")


@pytest.mark.parametrize(("block", "status"), [(None, "pending"), ("0x10", "unknown")])
def test_no_receipt(tools, node, block, status):
    node.answers["eth_getTransactionByHash"] = SENT | {"blockNumber": block}
    node.answers["eth_getTransactionReceipt"] = None
    data = tools.ok("evm_transaction", hash=HASH)
    assert (data["status"], data["fee"]) == (status, None)


def test_gas_can_be_a_fraction_of_a_gwei(tools, node):
    node.answers["eth_feeHistory"] = {
        "baseFeePerGas": [hex(10**8)] * 3 + [hex(4 * 10**8)],
        "reward": [[hex(n * 10**7), hex(n * 10**8), hex(n * 10**9)] for n in (1, 90, 1)],
    }

    data = tools.ok("evm_gas", chain="ethereum")

    assert node.asked == [["eth_feeHistory", "0xa", "latest", [25, 50, 75]]]
    assert [price["total_gwei"] for price in data["prices"]] == ["0.41", "0.5", "1.4"]
    assert data["prices"][1]["transfer_cost"] == "0.0000105"


def etherscan(tools, result, status="1", message="OK"):
    tools.configure(token=FAKE_KEY)
    body = {"status": status, "message": message, "result": result}
    return tools.http.get("/api").respond(json=body)


def row(**more):
    moved = {"from": OTHER, "to": WALLET, "value": "2500000", "contractAddress": USDC.lower()}
    return {"blockNumber": "900", "timeStamp": "1767225600", "hash": HASH, **moved, **more}


def test_token_transfers(tools):
    rows = [row(tokenSymbol="USDC", tokenDecimal="6"), row(tokenSymbol="", tokenDecimal="")]
    route = etherscan(tools, rows)

    data = tools.ok("evm_transfers", address=WALLET, kind="token")

    assert dict(route.calls.last.request.url.params) == {
        "chainid": "1",
        "module": "account",
        "action": "tokentx",
        "address": WALLET,
        "sort": "desc",
        "page": "1",
        "offset": "10",
        "apikey": FAKE_KEY,
    }
    assert [item["amount"] for item in data["items"]] == ["2.5", None]
    assert data["next_cursor"] is None


def test_later_pages_are_not_shifted_by_new_blocks_or_a_new_limit(tools):
    route = etherscan(tools, [row(isError="1"), row(isError="0", blockNumber="800")])

    first = tools.ok("evm_transfers", address=WALLET, limit=2)
    tools.ok("evm_transfers", address=WALLET, limit=50, cursor=first["next_cursor"])

    asked = route.calls.last.request.url.params
    assert (asked["endblock"], asked["page"], asked["offset"]) == ("900", "2", "2")
    assert [item["failed"] for item in first["items"]] == [True, False]
    tools.fails("evm_transfers", InvalidArguments, "cursor", address=WALLET, cursor="2")


def test_an_empty_history_only_looks_like_an_error(tools):
    etherscan(tools, [], "0", "No transactions found")
    assert tools.ok("evm_transfers", address=WALLET)["items"] == []


@pytest.mark.parametrize(
    ("message", "result", "error"),
    [
        ("NOTOK", "Max calls per sec rate limit reached (3/sec)", RateLimitExceeded),
        ("NOTOK", "Too many invalid api key attempts, please try again later", RateLimitExceeded),
        ("NOTOK", "Invalid API Key", NotConfigured),
        ("NOTOK", "Free API access is not supported for this chain.", PermissionDenied),
        ("NOTOK", "Error! Invalid address format", UpstreamError),
        ("Query Timeout occured", None, UpstreamError),
        ("Query Timeout occured", [], UpstreamError),
    ],
)
def test_etherscans_errors_arrive_as_http_200(tools, message, result, error):
    etherscan(tools, result, "0", message)
    tools.fails("evm_transfers", error, result or message, address=WALLET)


def test_a_result_that_is_no_list_is_not_an_empty_history(tools):
    etherscan(tools, "")
    tools.fails("evm_transfers", UpstreamError, address=WALLET)


def test_history_needs_a_key(tools):
    tools.fails("evm_transfers", NotConfigured, "pegboard login evm", address=WALLET)


def test_a_verified_proxy(tools, node):
    node.answers |= {"eth_getCode": "0x60806040", "eth_getStorageAt": word(OTHER)}
    abi = [
        {"type": "function", "name": "upgradeTo", "inputs": [{"type": "address"}]},
        {"type": "function", "name": "admin", "inputs": [], "stateMutability": "view"},
        {"type": "fallback"},
    ]
    source = {"SourceCode": "contract P {}", "ABI": json.dumps(abi), "Implementation": ""}
    etherscan(tools, [source | {"ContractName": "TokenProxy", "CompilerVersion": "v0.8.28"}])

    data = tools.ok("evm_contract", address=USDC)

    slot = int.from_bytes(keccak(text="eip1967.proxy.implementation")) - 1
    assert node.asked[-1] == ["eth_getStorageAt", USDC.lower(), hex(slot), "latest"]
    assert (data["kind"], data["code_bytes"], data["runs_code_of"]) == ("contract", 4, OTHER)
    assert (data["verified"], data["functions"]) == (True, ["upgradeTo(address)"])


def test_a_refusal_does_not_mean_unverified(tools, node):
    node.answers |= {"eth_getCode": "0x60806040", "eth_getStorageAt": word("0x0")}
    etherscan(tools, "Max rate limit reached", "0", "NOTOK")
    data = tools.ok("evm_contract", address=OTHER)
    assert (data["verified"], "rate limit" in data["note"]) == (None, True)
