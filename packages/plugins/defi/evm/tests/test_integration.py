import httpx
import pytest
from eth_abi import encode
from eth_utils import function_signature_to_4byte_selector as selector
from eth_utils import keccak

from pegboard import NotConfigured, NotFound

pytestmark = pytest.mark.integration

ADA, BOB, TOKEN = ("0x" + pair * 20 for pair in ("a1", "b2", "c3"))
OPCODES = {
    "add": 0x01,
    "sub": 0x03,
    "lt": 0x10,
    "eq": 0x14,
    "shr": 0x1C,
    "caller": 0x33,
    "calldataload": 0x35,
    "mstore": 0x52,
    "sload": 0x54,
    "sstore": 0x55,
    "jumpi": 0x57,
    "log3": 0xA3,
    "return": 0xF3,
    "revert": 0xFD,
}


def assemble(program):
    """A number is pushed, "name:" is a label and "@name" pushes its place."""
    code, labels, uses = bytearray(), {}, {}
    for step in program:
        if isinstance(step, int):
            code += b"\x7f" + step.to_bytes(32)
        elif step.endswith(":"):
            labels[step[:-1]] = len(code)
            code.append(0x5B)
        elif step.startswith("@"):
            uses[len(code) + 1] = step[1:]
            code += b"\x61\0\0"
        else:
            code.append(OPCODES[step])
    for place, label in uses.items():
        code[place : place + 2] = labels[label].to_bytes(2)
    return "0x" + code.hex()


def finish(data, how="return"):
    words = {at: data[at : at + 32].ljust(32, b"\0") for at in range(0, len(data), 32)}
    stores = [step for at, word in words.items() for step in (int.from_bytes(word), at, "mstore")]
    return [*stores, len(data), 0, how]


def token_code():
    """An ERC-20 with six decimals, which keeps each balance in the slot of its holder's address."""
    who, amount, held = [4, "calldataload"], [36, "calldataload"], ["caller", "sload"]
    event = int.from_bytes(keccak(text="Transfer(address,address,uint256)"))
    functions = {
        "name()": finish(encode(["string"], ["Test Dollar"])),
        "symbol()": finish(encode(["string"], ["TUSD"])),
        "decimals()": finish(encode(["uint8"], [6])),
        "totalSupply()": finish(encode(["uint256"], [1_000_000_001])),
        "balanceOf(address)": [*who, "sload", 0, "mstore", 32, 0, "return"],
        "transfer(address,uint256)": [
            *(*amount, *held, "lt", "@short", "jumpi"),
            *(*amount, *held, "sub", "caller", "sstore"),
            *(*amount, *who, "sload", "add", *who, "sstore"),
            *(*amount, 0, "mstore", *who, "caller", event, 32, 0, "log3"),
            *finish(encode(["bool"], [True])),
        ],
    }
    program = []
    for name in functions:
        program += [0, "calldataload", 224, "shr", int.from_bytes(selector(name)), "eq"]
        program += [f"@{name}", "jumpi"]
    program += [0, 0, "revert"]
    for name, body in functions.items():
        program += [f"{name}:", *body]
    reason = selector("Error(string)") + encode(["string"], ["balance too low"])
    return assemble([*program, "short:", *finish(reason, "revert")])


@pytest.fixture(scope="module")
def url(servers):
    port = servers.free_port()
    options = ["--chain-id", 1, "--auto-impersonate", "--no-mining", "--accounts", 0]
    servers.start(["anvil", "--host", "127.0.0.1", "--port", port, *options], port)
    return f"http://127.0.0.1:{port}"


@pytest.fixture
def anvil(tools, url):
    """Calls anvil itself, on a chain where Ada has 1,000 ETH and all of the token."""
    tools.use_loopback()
    tools.configure(nodes={"ethereum": url, "base": url})
    with httpx.Client(trust_env=False) as client:

        def ask(method, *params):
            body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            reply = client.post(url, json=body).json()
            assert "error" not in reply
            return reply["result"]

        before = ask("evm_snapshot")
        ask("anvil_setBalance", ADA, hex(1000 * 10**18))
        ask("anvil_setCode", TOKEN, token_code())
        ask("anvil_setStorageAt", TOKEN, ADA, f"0x{1_000_000_001:064x}")
        yield ask
        ask("evm_revert", before)


def send_tokens(anvil, units):
    data = selector("transfer(address,uint256)") + encode(["address", "uint256"], [BOB, units])
    call = {"from": ADA, "to": TOKEN, "gas": hex(100_000), "data": "0x" + data.hex()}
    sent = anvil("eth_sendTransaction", call)
    anvil("evm_mine")
    return sent


def token_balance(tools, address):
    return tools.ok("evm_token_balance", address=address, tokens=[TOKEN])["balances"][0]["balance"]


def test_a_payment_from_pending_to_exact_balances(tools, anvil):
    sent = anvil(
        "eth_sendTransaction", {"from": ADA, "to": BOB, "value": hex(123456789012345678901)}
    )
    assert tools.ok("evm_transaction", hash=sent)["status"] == "pending"
    assert tools.ok("evm_balance", address=BOB)["balance"] == "0"
    anvil("evm_mine")

    paid, received = tools.ok("evm_transaction", hash=sent), tools.ok("evm_balance", address=BOB)

    assert (paid["status"], paid["value"]) == ("succeeded", "123.456789012345678901")
    assert received["balance"] == "123.456789012345678901"
    assert received["wei"] == "123456789012345678901"
    fee = 1000 * 10**18 - 123456789012345678901 - int(tools.ok("evm_balance", address=ADA)["wei"])
    assert paid["fee"] == f"0.{fee:018}".rstrip("0")


def test_a_token_with_six_decimals(tools, anvil):
    token = tools.ok("evm_token", token=TOKEN)
    (moved,) = tools.ok("evm_transaction", hash=send_tokens(anvil, 2_500_000))["token_transfers"]

    assert (token["name"], token["symbol"], token["decimals"]) == ("Test Dollar", "TUSD", 6)
    assert token["total_supply"] == "1000.000001"
    assert (moved["sender"], moved["recipient"], moved["amount"]) == (ADA, BOB, "2.5")
    assert (token_balance(tools, ADA), token_balance(tools, BOB)) == ("997.500001", "2.5")


def test_a_revert(tools, anvil):
    anvil("evm_mine")

    data = tools.ok("evm_transaction", hash=send_tokens(anvil, 10**12))

    assert (data["status"], data["token_transfers"]) == ("failed", [])
    assert data["likely_reason"] == "execution reverted: balance too low"
    assert token_balance(tools, ADA) == "1000.000001"


def test_what_is_not_there(tools, anvil):
    tools.fails("evm_transaction", NotFound, hash="0x" + "5e" * 32)
    tools.fails("evm_token", NotFound, "ERC-20", token=BOB)


def test_gas_is_for_the_next_block(tools, anvil):
    send_tokens(anvil, 1)
    gwei = tools.ok("evm_gas")["base_fee_gwei"]
    anvil("evm_mine")
    wei = int(anvil("eth_getBlockByNumber", "latest", False)["baseFeePerGas"], 16)
    assert gwei == f"0.{wei:09}".rstrip("0")


def test_contracts_and_wallets(tools, anvil):
    contract = tools.ok("evm_contract", address=TOKEN)
    assert (contract["kind"], contract["verified"]) == ("contract", None)
    assert tools.ok("evm_contract", address=BOB)["kind"] == "wallet"


def test_a_node_of_another_chain_is_refused(tools, anvil):
    tools.fails("evm_balance", NotConfigured, "chain 1, not 8453", address=ADA, chain="base")
