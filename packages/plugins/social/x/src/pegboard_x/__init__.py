"""X, through its API v2."""

import re
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from pegboard import (
    Bearer,
    Card,
    Context,
    Cursor,
    InvalidArguments,
    NotConfigured,
    NotFound,
    OAuth,
    Page,
    Plugin,
    Table,
    UpstreamError,
    explanation,
    send_thread,
)
from pegboard_x.models import (
    POST_FIELDS,
    USER_FIELDS,
    Post,
    Posted,
    Profile,
    Sent,
    post_url,
    to_post,
    to_profile,
)
from pegboard_x.text import split_post

if TYPE_CHECKING:
    import httpx


def check_response(response: "httpx.Response") -> None:
    """A reply with HTTP 200 may hold nothing but errors."""
    if not response.is_success or "data" in (reply := response.json()) or "errors" not in reply:
        return
    missing = reply["errors"][0]["type"].endswith("/resource-not-found")
    error = NotFound if missing else UpstreamError
    raise error(f"X answered: {explanation(response).rstrip('.')}. Check the name or id.")


plugin = Plugin(
    "x",
    title="X",
    category="social",
    icon="✖️",
    keywords=["twitter", "tweet", "tweets", "social media"],
    evidence="recorded replies",
    needs_one_of=["bearer_token", "token"],
    base_url="https://api.x.com/2",
    auth=[
        OAuth(
            authorize_url="https://x.com/i/oauth2/authorize",
            token_url="https://api.x.com/2/oauth2/token",
            scopes=["tweet.read", "tweet.write", "users.read", "offline.access"],
            env="X",
            help="https://developer.x.com",
            optional=True,
        ),
        Bearer(
            setting="bearer_token",
            env="X_BEARER_TOKEN",
            help="https://developer.x.com",
            optional=True,
        ),
    ],
    check_response=check_response,
    private=True,  # a user's token also reads the protected accounts that they follow
    instructions="X bills for every post read or written, so ask for few. Give long text whole, "
    "and it goes as a thread. Set ping only to notify the people named.",
)

POSTS = Table("items", ["time", "author", "text", "likes"])
SITE = r"https?://(?:www\.|mobile\.)?(?:x|twitter)\.com/"
USERNAME = re.compile(rf"(?:@|{SITE})?(\w{{1,15}})(?:[/?].*)?", re.ASCII)
POST_ID = re.compile(rf"(?:{SITE}[\w/]+/status/)?(\d{{1,19}})(?:[/?].*)?", re.ASCII)


@plugin.tool(
    title="Search X",
    keywords=["what people are saying", "hashtag", "mentions of", "buzz", "sentiment"],
    examples=[{"query": "swifts lang:en -is:retweet"}],
    cache=60,
    view=POSTS,
)
async def x_search(
    ctx: Context,
    query: Annotated[str, Field(min_length=1, max_length=4096)],
    sort: Literal["recency", "relevancy"] = "recency",
    limit: Annotated[int, Field(ge=10, le=100)] = 10,
    cursor: Cursor = None,
) -> Page[Post]:
    """Find posts on X from the last seven days.

    Args:
        query: Words, with X's operators if wanted: "a phrase", from:name, lang:en, -is:retweet.
        sort: The order.
        limit: The most posts to return. X gives no fewer than 10 at a time.
    """
    params = {"query": query, "sort_order": sort, "max_results": limit, "next_token": cursor}
    return await fetch_posts(ctx, "/tweets/search/recent", params)


@plugin.tool(
    title="X profile",
    keywords=["who is", "followers", "handle", "my account"],
    examples=[{"username": "@ada"}],
    cache=300,
    view=Card("username"),
)
async def x_profile(ctx: Context, username: str | None = None) -> Profile:
    """An X account's name, bio and follower counts.

    Args:
        username: A handle, or a profile's address. Yours by default.
    """
    return await fetch_profile(ctx, username)


@plugin.tool(
    title="An account's posts",
    keywords=["recent", "what did they say", "feed", "my posts", "engagement"],
    examples=[{"username": "@ada", "limit": 5}],
    view=POSTS,
)
async def x_timeline(
    ctx: Context,
    username: str | None = None,
    limit: Annotated[int, Field(ge=5, le=100)] = 10,
    cursor: Cursor = None,
) -> Page[Post]:
    """The latest posts of an account on X.

    Args:
        username: A handle, or a profile's address. Yours by default.
        limit: The most posts to return. X gives no fewer than 5 at a time.
    """
    user = await fetch_profile(ctx, username)
    params = {"max_results": limit, "pagination_token": cursor}
    return await fetch_posts(ctx, "/users/{id}/tweets", params, id=user.id)


@plugin.tool(
    title="Post to X",
    effect="write",
    keywords=["publish", "share", "announce", "send a tweet", "status update"],
    examples=[{"text": "The first swifts are back over the river. #birds"}],
    timeout=120,
)
async def x_post(
    ctx: Context, text: str, reply_to: str | None = None, ping: bool = False
) -> Posted:
    """Post or reply on X. Long text goes as a thread.

    Args:
        text: What to say, as plain text.
        reply_to: The id or address of the post to answer. X notifies that conversation.
        ping: Notify the @handles in the text.
    """
    key = user_key(ctx)
    parent = extract(POST_ID, reply_to, "post's id") if reply_to else None

    async def send(part: str, sent: list[Sent]) -> Sent:
        body: dict[str, Any] = {"text": part}
        if previous := sent[-1].id if sent else parent:
            body["reply"] = {"in_reply_to_tweet_id": previous}
        post_id = (await ctx.http.post("/tweets", json=body, auth=key)).json()["data"]["id"]
        return Sent(id=post_id, url=post_url(post_id))

    parts = split_post(text, ping=ping)
    return Posted(posts=await send_thread(parts, send, lambda post: post.id))


async def fetch_posts(ctx: Context, url: str, params: dict[str, Any], **path: str) -> Page[Post]:
    reply = await ctx.http.get(url, path=path, params=params | POST_FIELDS, auth=read_key(ctx))
    found = reply.json()
    rows = found["data"] if found["meta"]["result_count"] else []
    usernames = {
        user["id"]: user["username"] for user in found.get("includes", {}).get("users", ())
    }
    return Page(
        items=[to_post(row, usernames) for row in rows], next_cursor=found["meta"].get("next_token")
    )


async def fetch_profile(ctx: Context, username: str | None) -> Profile:
    if username:
        url, key = f"/users/by/username/{extract(USERNAME, username, 'handle')}", read_key(ctx)
    else:
        url, key = "/users/me", user_key(ctx)
    reply = await ctx.http.get(url, params=USER_FIELDS, auth=key, cache=300)
    return to_profile(reply.json()["data"])


def extract(pattern: re.Pattern[str], text: str, what: str) -> str:
    if not (found := pattern.fullmatch(text.strip())):
        raise InvalidArguments(f"{text!r} is not a {what} or its x.com address. Check it.")
    return found[1]


def read_key(ctx: Context) -> str:
    return "bearer_token" if ctx.has_key("bearer_token") else "token"


def user_key(ctx: Context) -> str:
    if not ctx.has_key("token"):
        raise NotConfigured(
            "This needs your own account, which an app's bearer_token does not stand for. Set "
            "client_id in [plugins.x], and run `pegboard login x`."
        )
    return "token"
