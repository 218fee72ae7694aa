"""Bluesky, through the AT Protocol."""

import datetime as dt
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field

from pegboard import (
    Card,
    Context,
    Cursor,
    Limit,
    Page,
    Plugin,
    Table,
    parse_moment,
    send_thread,
    split_message,
)
from pegboard_bluesky.models import Post, Posted, Profile, Thread, post_url, to_post, to_profile
from pegboard_bluesky.service import (
    Config,
    actor_name,
    check_response,
    fetch_profile,
    fetch_thread,
    session,
    signed,
)
from pegboard_bluesky.text import MAX_LENGTH, facets, find_features, post_length

plugin = Plugin(
    "bluesky",
    title="Bluesky",
    category="social",
    icon="🦋",
    keywords=["bsky", "atproto", "skeet", "social media"],
    evidence="vendor spec",
    config=Config,
    base_url="https://public.api.bsky.app/xrpc",
    network=["{pds_url}"],
    check_response=check_response,
    instructions="Refer to a post by its address. Give long text whole, and it goes as a thread. "
    "Set ping only to notify the people named.",
)

POSTS = Table("items", ["time", "author", "text", "likes"])


@plugin.tool(
    title="Bluesky profile",
    keywords=["who is", "followers", "handle", "user details"],
    examples=[{"account": "ada.example.org"}],
    cache=60,
    view=Card("handle"),
)
async def bluesky_profile(ctx: Context[Config], account: str) -> Profile:
    """A Bluesky account's name, bio and follower counts.

    Args:
        account: A handle, a DID or a profile's address.
    """
    return to_profile(await fetch_profile(ctx, actor_name(account)))


@plugin.tool(
    title="An account's posts",
    keywords=["timeline", "recent", "what did they say", "catch up"],
    examples=[{"account": "ada.example.org", "limit": 2}],
    view=POSTS,
)
async def bluesky_feed(
    ctx: Context[Config],
    account: str,
    replies: bool = False,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Page[Post]:
    """The latest posts and reposts of a Bluesky account.

    Args:
        account: A handle, a DID or a profile's address.
        replies: Include its replies.
    """
    params = {
        "actor": actor_name(account),
        "filter": "posts_with_replies" if replies else "posts_no_replies",
        "limit": limit,
        "cursor": cursor,
    }
    found = (await ctx.http.get("/app.bsky.feed.getAuthorFeed", params=params)).json()
    posts = [
        to_post(item["post"], item.get("reason", {}).get("by", {}).get("handle"))
        for item in found["feed"]
    ]
    return Page(items=posts, next_cursor=found.get("cursor"))


@plugin.tool(
    title="Read a Bluesky thread",
    keywords=["conversation", "comments", "responses", "discussion", "unroll", "bsky.app link"],
    examples=[{"post": "https://bsky.app/profile/ada.example.org/post/3kswifts"}],
    view=POSTS,
)
async def bluesky_thread(
    ctx: Context[Config], post: str, limit: Limit = 15, cursor: Cursor = None
) -> Thread:
    """Read a Bluesky post with what it answers and its replies, to ten levels each way.

    Args:
        post: The post's address, or its at:// URI.
        limit: The most replies to return.
    """
    thread = await fetch_thread(ctx, post, depth=10, parents=10)
    replies, earlier = list(replies_below(thread)), list(posts_above(thread))
    return Thread.of(replies, limit, cursor, earlier=earlier, post=to_post(thread["post"]))


@plugin.tool(
    title="Search Bluesky",
    keywords=["what people are saying", "hashtag", "mentions of", "buzz", "reactions"],
    examples=[{"query": "swifts", "limit": 2}],
    view=POSTS,
)
async def bluesky_search(
    ctx: Context[Config],
    query: Annotated[str, Field(min_length=1, max_length=500)],
    sort: Literal["latest", "top"] = "latest",
    author: str | None = None,
    since: str | None = None,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Page[Post]:
    """Find Bluesky posts about a subject. It needs an account.

    Args:
        query: Words, a "quoted phrase" or a #hashtag.
        sort: The order.
        author: Only this account's posts.
        since: The earliest time, or a span back from now such as "7d".
    """
    params = {
        "q": query,
        "sort": sort,
        "author": actor_name(author) if author else None,
        "since": parse_moment(since).isoformat() if since else None,
        "limit": limit,
        "cursor": cursor,
    }
    found = await signed(ctx, "GET", "app.bsky.feed.searchPosts", params=params)
    return Page(items=[to_post(view) for view in found["posts"]], next_cursor=found.get("cursor"))


@plugin.tool(
    title="Post to Bluesky",
    effect="write",
    keywords=["publish", "share", "announce", "status update", "respond"],
    examples=[{"text": "The first swifts are back over the river. #birds"}],
    timeout=120,
)
async def bluesky_post(
    ctx: Context[Config], text: str, reply_to: str | None = None, ping: bool = False
) -> Posted:
    """Post or reply on Bluesky, in public. Long text goes as a thread.

    Args:
        text: What to say, as plain text.
        reply_to: The address of the post to answer. Its author is notified.
        ping: Notify the full @handles in the text.
    """
    parts = split_message(text, MAX_LENGTH, post_length)
    did = (await session(ctx)).did
    features = await find_features(ctx, text, ping=ping)
    above = await root_and_parent(ctx, reply_to) if reply_to else []

    async def send(part: str, sent: list[Any]) -> Any:
        record = {
            "$type": "app.bsky.feed.post",
            "text": part,
            "facets": facets(part, features),
            "createdAt": dt.datetime.now(dt.UTC),
        }
        if chain := above + sent:
            record["reply"] = {"root": chain[0], "parent": chain[-1]}
        body = {"repo": did, "collection": "app.bsky.feed.post", "record": record}
        return reference(await signed(ctx, "POST", "com.atproto.repo.createRecord", json=body))

    posts = await send_thread(parts, send, lambda post: post_url(post["uri"]))
    return Posted(urls=[post_url(post["uri"]) for post in posts])


async def root_and_parent(ctx: Context[Config], post: str) -> list[Any]:
    """A reply names both the post that it answers and the first of that thread."""
    parent = (await fetch_thread(ctx, post, depth=0, parents=0))["post"]
    root = parent["record"]["reply"]["root"] if "reply" in parent["record"] else parent
    return [reference(root), reference(parent)]


def reference(post: Any) -> dict[str, str]:
    return {"uri": post["uri"], "cid": post["cid"]}


def posts_above(node: Any) -> Iterator[Post]:
    if "post" in node.get("parent", ()):  # a deleted or blocked one has only an address
        yield from posts_above(node["parent"])
        yield to_post(node["parent"]["post"])


def replies_below(node: Any) -> Iterator[Post]:
    """Oldest first, so that a new reply moves as few others between pages as it can."""
    visible = [reply for reply in node.get("replies", ()) if "post" in reply]
    for reply in sorted(visible, key=lambda reply: reply["post"]["indexedAt"]):
        yield to_post(reply["post"])
        yield from replies_below(reply)
