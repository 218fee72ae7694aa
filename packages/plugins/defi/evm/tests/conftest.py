import json

import httpx
import pytest
from eth_abi import encode

REVERTED = {"error": {"code": 3, "message": "execution reverted", "data": "0x"}}


class FakeNode:
    """Answers by method, and `eth_call` by selector. A `Response` is sent as it is."""

    def __init__(self):
        self.answers, self.asked = {}, []

    def token(self, *, symbol="USDC", decimals=6, balance=1_500_000):
        functions = {
            "0x06fdde03": ("string", "USD Coin"),
            "0x95d89b41": ("string", symbol),
            "0x313ce567": ("uint256", decimals),
            "0x18160ddd": ("uint256", 44_512_972_097_186_081),
            "0x70a08231": ("uint256", balance),
        }
        for selector, (kind, value) in functions.items():
            self.answers[selector] = "0x" + encode([kind], [value]).hex()

    def __call__(self, request):
        body = json.loads(request.content)
        method, params = body["method"], body["params"]
        self.asked.append([method, *params])
        keys = [params[0]["to"], params[0]["data"][:10]] if method == "eth_call" else []
        reverted = httpx.Response(200, json=REVERTED)
        answer = next((self.answers[k] for k in (*keys, method) if k in self.answers), reverted)
        if isinstance(answer, httpx.Response):
            return httpx.Response(answer.status_code, content=answer.content)
        return httpx.Response(200, json={"jsonrpc": "2.0", "id": 1, "result": answer})


@pytest.fixture
def node(tools):
    fake = FakeNode()
    tools.http.post("https://ethereum-rpc.publicnode.com").mock(side_effect=fake)
    return fake
