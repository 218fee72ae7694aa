"""The authorization-code flow with PKCE, on a loopback redirect."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl, urlsplit

from aiohttp import web
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
from authlib.oauth2.rfc7636 import create_s256_code_challenge

from pegboard import NotConfigured
from pegboard.runtime.secrets import OAuthAccount
from pegboard_host.oauth.tokens import Tokens, request_tokens

DEFAULT_PORT = 8976
_SECONDS_TO_SIGN_IN = 300


def redirect_address(port: int) -> str:
    return f"http://127.0.0.1:{port}/callback"


async def sign_in(
    account: OAuthAccount, port: int, present: Callable[[str], Awaitable[str | None]]
) -> Tokens:
    """`present` shows the sign-in address, and may return where the browser ended up."""
    state, verifier = secrets.token_urlsafe(24), secrets.token_urlsafe(64)
    answer: asyncio.Future[dict[str, str]] = asyncio.get_running_loop().create_future()

    def take(address: str) -> bool:
        query = dict(parse_qsl(urlsplit(address).query))
        if (ours := query.get("state") == state) and not answer.done():
            answer.set_result(query)
        return ours

    async def callback(request: web.BaseRequest) -> web.Response:
        if take(request.raw_path):
            return web.Response(text="Pegboard has the answer. You can close this tab.")
        return web.Response(status=400, text="This is not the sign-in that Pegboard started.")

    async def by_hand(address: str) -> None:
        if (pasted := await present(address)) and not take(pasted):
            answer.set_result({"error": "that address is not the answer to this sign-in"})

    listener = web.ServerRunner(web.Server(callback, access_log=None), shutdown_timeout=1)
    await listener.setup()
    await web.TCPSite(listener, "127.0.0.1", port).start()
    redirect = redirect_address(listener.addresses[0][1])
    address = prepare_grant_uri(
        account.flow["authorize_url"],
        account.client_id,
        "code",
        redirect,
        account.flow["scopes"],
        state,
        code_challenge=create_s256_code_challenge(verifier),
        code_challenge_method="S256",
        **account.flow["authorize_params"],
    )
    presenting = asyncio.ensure_future(by_hand(address))
    try:
        query = await asyncio.wait_for(answer, _SECONDS_TO_SIGN_IN)
    except TimeoutError:
        query = {"error": "no answer came in five minutes"}
    finally:
        presenting.cancel()
        await listener.cleanup()
    if "code" not in query:
        reason = query.get("error_description") or query.get("error")
        raise NotConfigured(f"Not signed in: {reason}. Run `pegboard login {account.name}` again.")
    fields = {"code": query["code"], "redirect_uri": redirect, "code_verifier": verifier}
    return await request_tokens(account, "authorization_code", **fields)
