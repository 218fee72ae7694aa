"""Three wallets, read through the real evm, solana, bitcoin and defillama plugins."""

import json
import time

import httpx
import pytest

USDC = "0xa0b86991c6218b36c1d19d4a2e9eb0ce3606eb48"
WALLETS = {
    "main": "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed",
    "phone": "Ada" + "1" * 41,
    "cold": "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4",
}


class World:
    """The services. As it starts: 1.5 ETH, 250 USDC, 10 SOL and 0.1 BTC, worth $10,250."""

    def __init__(self):
        self.wallets = dict(WALLETS)
        self.wei, self.lamports, self.satoshis = 15 * 10**17, 10 * 10**9, 10**7
        self.erc20 = {USDC: 250_000_000}  # each calls itself USDC, and has six decimals
        self.spl = {}
        self.prices = {
            "coingecko:ethereum": {"price": 2000, "symbol": "ETH"},
            "coingecko:solana": {"price": 100, "symbol": "SOL"},
            "coingecko:bitcoin": {"price": 60000, "symbol": "BTC"},
            f"ethereum:{USDC}": {"price": 1, "symbol": "USDC"},
        }
        self.down = set()
        self.requests = []

    def __call__(self, request):
        asked = f"{request.url} {request.content.decode()}"
        self.requests.append(asked)
        if any(part in asked for part in self.down):
            return httpx.Response(503, json={"message": f"cannot serve {asked}"})
        if request.url.host == "coins.llama.fi":
            fresh = {"timestamp": int(time.time()), "confidence": 0.99}
            keys = request.url.path.rpartition("/")[2].split(",")
            coins = {key: fresh | self.prices[key] for key in keys if key in self.prices}
            return httpx.Response(200, json={"coins": coins})
        if request.url.host == "mempool.space":
            empty = {"funded_txo_sum": 0, "spent_txo_sum": 0, "tx_count": 0}
            funded = empty | {"funded_txo_sum": self.satoshis}
            return httpx.Response(200, json={"chain_stats": funded, "mempool_stats": empty})
        body = json.loads(request.content)
        return httpx.Response(200, json={"result": self.rpc(body["method"], body["params"])})

    def rpc(self, method, params):
        match method, params:
            case "eth_getBalance", _:
                return hex(self.wei)
            case "eth_call", [{"to": token}, _] if token not in self.erc20:
                return "0x"
            case "eth_call", [{"to": token, "data": data}, _]:
                words = {"0x313ce567": 6, "0x95d89b41": int.from_bytes(b"USDC".ljust(32, b"\0"))}
                return f"0x{words.get(data, self.erc20[token]):064x}"
            case "getBalance", _:
                return {"value": self.lamports}
            case "getTokenAccountsByOwner", [_, {"programId": program}, _]:
                held = self.spl if program.startswith("Tokenkeg") else {}
                return {"value": [token_account(mint, shown) for mint, shown in held.items()]}
        raise AssertionError(method)


def token_account(mint, shown):
    amount = {"amount": "200", "decimals": 2, "uiAmountString": shown}
    return {"account": {"data": {"parsed": {"info": {"mint": mint, "tokenAmount": amount}}}}}


@pytest.fixture
def world(tools):
    made = World()
    tools.config["wallets"] = made.wallets
    tools.config["grants"] = {"portfolio": {"wallets": list(made.wallets)}}
    tools.configure(chains=["ethereum"])
    tools.http.route().mock(side_effect=made)
    return made
