import httpx
import pytest


@pytest.fixture
def node(tools):
    """Routes one method. Further arguments must match the request's parameters."""

    def route(method, answer, *params, url="https://api.mainnet-beta.solana.com"):
        if not isinstance(answer, httpx.Response):
            answer = httpx.Response(200, json={"jsonrpc": "2.0", "id": 1, "result": answer})
        match = {f"json__params__{place}": value for place, value in enumerate(params)}
        return tools.http.post(url, json__method=method, **match).mock(return_value=answer)

    return route
