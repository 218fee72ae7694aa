"""Mastodon, through the user's own server."""

import re
from typing import Annotated, Any, Literal
from urllib.parse import parse_qs, urlsplit

from pydantic import BaseModel, Field

from pegboard import (
    Bearer,
    Card,
    Context,
    Cursor,
    InvalidArguments,
    NotFound,
    Page,
    Plugin,
    Table,
    cursor_number,
    json_list,
    send_thread,
    without_none,
)
from pegboard_mastodon.models import Found, Post, Posted, Profile, Sent, to_post, to_profile
from pegboard_mastodon.text import split_post


class Config(BaseModel):
    instance: str = Field(description='Your server, such as "mastodon.social".')


plugin = Plugin(
    "mastodon",
    title="Mastodon",
    category="social",
    icon="🐘",
    keywords=["fediverse", "toot", "social media", "activitypub"],
    evidence="recorded replies",
    config=Config,
    base_url="{instance}/api",
    auth=Bearer(env="MASTODON_ACCESS_TOKEN", help="https://docs.joinmastodon.org/client/token/"),
    pace="300/5 minutes",
    private=True,
    instructions="For a topic, read its hashtag's timeline: most servers search few posts. Give "
    "long text whole, and it goes as a thread. Set ping only to notify the people named.",
)

Count = Annotated[int, Field(ge=1, le=40)]
PROFILE_URL = re.compile(r"https?://([^/]+)/@([^/@?#]+)(?:@([^/?#]+))?")


@plugin.tool(
    title="Search Mastodon",
    keywords=["find people", "who to follow", "toots about", "look up"],
    examples=[{"query": "birdwatching"}],
)
async def mastodon_search(
    ctx: Context,
    query: Annotated[str, Field(min_length=1, max_length=500)],
    kind: Literal["posts", "accounts", "hashtags"] = "posts",
    limit: Count = 10,
    cursor: Cursor = None,
) -> Found:
    """Find posts, accounts or hashtags on Mastodon.

    Args:
        query: Words, a handle, or the address of a post on any server.
        kind: What to look for.
        limit: The most results to return.
    """
    offset, entity = cursor_number(cursor), "statuses" if kind == "posts" else kind
    params = {"q": query, "type": entity, "resolve": True, "limit": limit, "offset": offset}
    found = (await ctx.http.get("/v2/search", params=params)).json()
    return Found(
        posts=[to_post(status) for status in found["statuses"]],
        accounts=[to_profile(account) for account in found["accounts"]],
        hashtags=[tag["name"] for tag in found["hashtags"]],
        next_cursor=str(offset + limit) if len(found[entity]) == limit else None,
    )


@plugin.tool(
    title="Read a timeline",
    keywords=["my feed", "catch up", "latest toots", "people i follow", "what's new"],
    examples=[{"timeline": "#birds", "limit": 2}],
    view=Table("items", ["time", "author", "text"]),
)
async def mastodon_timeline(
    ctx: Context, timeline: str = "home", limit: Count = 10, cursor: Cursor = None
) -> Page[Post]:
    """The latest Mastodon posts from people you follow, your server, a hashtag or one account.

    Args:
        timeline: "home", "local", "public", a "#hashtag" or an "@account".
        limit: The most posts to return.
    """
    name, path = timeline.strip(), {}
    params = {"limit": limit, "max_id": cursor}
    if name.lower() == "home":
        url = "/v1/timelines/home"
    elif name.lower() in ("local", "public"):
        url, params["local"] = "/v1/timelines/public", name.lower() == "local"
    elif name.startswith("#"):
        url, path["tag"] = "/v1/timelines/tag/{tag}", name[1:]
    elif "@" in name:
        url, path["id"] = "/v1/accounts/{id}/statuses", (await find_account(ctx, name))["id"]
    else:
        raise InvalidArguments(
            f'{name!r} is not a timeline. Give "home", "local", "public", "#{name}" or "@{name}".'
        )
    reply = await ctx.http.get(url, path=path, params=params)
    older = reply.links.get("next")
    return Page(
        items=[to_post(status) for status in json_list(reply)],
        next_cursor=parse_qs(urlsplit(older["url"]).query)["max_id"][0] if older else None,
    )


@plugin.tool(
    title="Mastodon profile",
    keywords=["who is", "followers", "my account", "user details"],
    examples=[{"account": "@ada@example.org"}],
    view=Card("handle"),
)
async def mastodon_profile(ctx: Context, account: str | None = None) -> Profile:
    """A Mastodon account's name, bio and follower counts.

    Args:
        account: A handle such as "@ada@example.org", or a profile's address. Yours by default.
    """
    if account:
        return to_profile(await find_account(ctx, account))
    return to_profile((await ctx.http.get("/v1/accounts/verify_credentials")).json())


@plugin.tool(
    title="Post to Mastodon",
    effect="write",
    keywords=["publish", "share", "announce", "send a toot", "status update"],
    examples=[{"text": "The first swifts are back over the river. #birds"}],
    timeout=120,
)
async def mastodon_post(
    ctx: Context,
    text: str,
    visibility: Literal["public", "unlisted", "private", "direct"] | None = None,
    content_warning: Annotated[str, Field(max_length=200)] | None = None,
    reply_to: str | None = None,
    ping: bool = False,
) -> Posted:
    """Post or reply on Mastodon. Long text goes as a thread.

    Args:
        text: What to say, as plain text.
        visibility: Who may see it; "private" is followers. By default that of the post being
            answered, or else the account's own setting.
        content_warning: A line behind which the text is folded.
        reply_to: The id of the post to answer, from a timeline or a search.
        ping: Notify the @handles in the text.
    """
    if reply_to and not visibility:  # a private post must not get a public answer by default
        parent = await ctx.http.get("/v1/statuses/{id}", path={"id": reply_to})
        visibility = parent.json()["visibility"]
    server = (await ctx.http.get("/v2/instance", cache=3600)).json()
    limits = server["configuration"]["statuses"]
    room = limits["max_characters"] - len(content_warning or "")
    parts = split_post(text, room, limits["characters_reserved_per_url"], ping=ping)
    if visibility == "direct" and not (ping and len(parts) == 1):
        raise InvalidArguments(
            "A direct post reaches only the people whom it mentions, so nothing was sent. Name "
            f"them, set ping, and keep each post within {room} characters."
        )

    async def send(part: str, sent: list[Sent]) -> Sent:
        body = {
            "status": part,
            "visibility": visibility,
            "spoiler_text": content_warning,
            "in_reply_to_id": sent[-1].id if sent else reply_to,
        }
        headers = {"Idempotency-Key": f"{ctx.call_id}-{len(sent)}"}
        reply = await ctx.http.post("/v1/statuses", json=without_none(body), headers=headers)
        return Sent.model_validate(reply.json())

    return Posted(posts=await send_thread(parts, send, lambda post: post.id))


async def find_account(ctx: Context, name: str) -> Any:
    handle = name.strip().lstrip("@")
    if link := PROFILE_URL.match(handle):
        handle = f"{link[2]}@{link[3] or link[1]}"
    reply = await ctx.http.get("/v1/accounts/lookup", params={"acct": handle}, accept=(404,))
    if reply.status_code == 404:
        raise NotFound(
            f"Your server does not know @{handle}. Look for it with mastodon_search and "
            'kind="accounts", which also asks other servers.'
        )
    return reply.json()
