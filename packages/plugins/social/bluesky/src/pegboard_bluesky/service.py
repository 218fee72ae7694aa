"""Requests to Bluesky: public ones, and those that need a session."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, Field, SecretStr

from pegboard import Context, Env, InvalidArguments, NotConfigured, NotFound, explanation

if TYPE_CHECKING:
    import httpx

PROFILE_URL = re.compile(r"https://bsky\.app/profile/([^/?#]+)")
POST_ADDRESS = re.compile(
    r"(?:https://bsky\.app/profile/|at://)([^/]+)/(?:app\.bsky\.feed\.)?post/([^/?#]+)"
)


class Config(BaseModel):
    handle: Annotated[str | None, Env("BLUESKY_HANDLE")] = Field(
        default=None, description='Your handle, such as "ada.bsky.social".'
    )
    app_password: Annotated[SecretStr | None, Env("BLUESKY_APP_PASSWORD")] = Field(
        default=None, description="From https://bsky.app/settings/app-passwords."
    )
    pds_url: str = Field(
        default="https://bsky.social",
        pattern="^https?://",
        description="Your account's data server.",
    )


class SessionExpired(NotConfigured):
    """The server no longer takes the session's token."""


@dataclass(frozen=True)
class Session:
    did: str
    token: str = field(repr=False)


def check_response(response: "httpx.Response") -> None:
    """Bluesky answers 400 for what other services call 401 and 404."""
    if response.status_code != 400:
        return
    reason = explanation(response)
    if '"ExpiredToken"' in response.text:
        raise SessionExpired("Bluesky ended the session. Run `pegboard login bluesky`.")
    if "not found" in reason.lower():
        raise NotFound(f"Bluesky answered: {reason}. Check the handle or address.")


async def session(ctx: Context[Config]) -> Session:
    # Logins are rationed, so one is shared between calls.
    current = await ctx.remember("session", lambda: log_in(ctx), seconds=3600)
    ctx.hide(current.token)
    return current


async def log_in(ctx: Context[Config]) -> Session:
    handle, password = ctx.config.handle, ctx.config.app_password
    remedy = "Run `pegboard login bluesky`, or set handle and app_password in [plugins.bluesky]."
    if not handle or not password:
        raise NotConfigured(f"Searching and posting need an account. {remedy}")
    reply = await ctx.http.post(
        own_server(ctx, "com.atproto.server.createSession"),
        json={"identifier": actor_name(handle), "password": password.get_secret_value()},
        read_only=True,
        accept=(401,),
    )
    if reply.status_code == 401:
        raise NotConfigured(f"Bluesky refused the login: {explanation(reply)}. {remedy}")
    created = reply.json()
    return Session(created["did"], created["accessJwt"])


async def signed(ctx: Context[Config], verb: str, method: str, **options: Any) -> Any:
    """Call a method as the user. A request that an expired token spoilt did nothing."""

    async def attempt() -> Any:
        headers = {"Authorization": f"Bearer {(await session(ctx)).token}"}
        reply = await ctx.http.request(verb, own_server(ctx, method), headers=headers, **options)
        return reply.json()

    try:
        return await attempt()
    except SessionExpired:
        ctx.forget("session")
        return await attempt()


def own_server(ctx: Context[Config], method: str) -> str:
    return f"{ctx.config.pds_url.rstrip('/')}/xrpc/{method}"


async def fetch_profile(ctx: Context[Config], actor: str) -> Any:
    return (await ctx.http.get("/app.bsky.actor.getProfile", params={"actor": actor})).json()


async def fetch_thread(ctx: Context[Config], post: str, *, depth: int, parents: int) -> Any:
    if not (address := POST_ADDRESS.match(post.strip())):
        raise InvalidArguments(f"{post!r} is not a post. Give its bsky.app address.")
    author, key = address.groups()
    did = author if author.startswith("did:") else (await fetch_profile(ctx, author))["did"]
    uri = f"at://{did}/app.bsky.feed.post/{key}"
    params = {"uri": uri, "depth": depth, "parentHeight": parents}
    thread = (await ctx.http.get("/app.bsky.feed.getPostThread", params=params)).json()["thread"]
    if "post" not in thread:
        raise NotFound("That post is deleted or blocked. Check the address.")
    return thread


def actor_name(name: str) -> str:
    """A handle or DID from what a person wrote. A bare name is on bsky.social."""
    name = name.strip().lstrip("@")
    if link := PROFILE_URL.match(name):
        return link[1]
    return name if "." in name or name.startswith("did:") else f"{name}.bsky.social"
