"""Read-only JSON-RPC 2.0 over `ctx.http`."""

from typing import Any

from pegboard.capabilities.context import Context
from pegboard.core.errors import RateLimitExceeded, UpstreamError
from pegboard.helpers.amounts import exact_json


async def json_rpc(ctx: Context[Any], url: str, method: str, *params: Any) -> Any:
    """Call a method that changes nothing, and return its result.

    An error, which arrives with HTTP 200, is raised with its `code` and `data` in `details`.
    """
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    response = await ctx.http.post(url, json=body, read_only=True)
    reply = exact_json(response)
    if not (error := reply.get("error")):
        return reply["result"]
    error = error if isinstance(error, dict) else {"message": error}
    said = f"{response.url.host} refused {method}: {error.get('message')}."
    details = {
        "code": error.get("code"),
        "message": error.get("message"),
        "data": error.get("data"),
    }
    if error.get("code") == 429:
        raise RateLimitExceeded(f"{said} Wait, or configure another node.", details=details)
    raise UpstreamError(f"{said} Check the arguments, or try another node.", details=details)
