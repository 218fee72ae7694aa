"""Results, and how they are made from Bluesky's views."""

import datetime as dt
from typing import Any

from pydantic import BaseModel, Field

from pegboard import Page


class Profile(BaseModel):
    handle: str
    did: str
    name: str | None
    url: str
    bio: str | None
    followers: int | None
    following: int | None
    posts: int | None
    joined: dt.datetime | None


class Post(BaseModel):
    url: str
    author: str
    reposted_by: str | None
    time: dt.datetime
    text: str
    links: list[str] = Field(description="Whole addresses; the text may shorten them.")
    reply_to: str | None
    replies: int | None
    reposts: int | None
    likes: int | None


class Thread(Page[Post]):
    """items are the replies, each followed by its own."""

    earlier: list[Post] = Field(description="What the post answers, oldest first.")
    post: Post


class Posted(BaseModel):
    urls: list[str] = Field(description="In order; more than one is a thread.")


def to_profile(view: Any) -> Profile:
    return Profile(
        handle=view["handle"],
        did=view["did"],
        name=view.get("displayName") or None,
        url=f"https://bsky.app/profile/{view['handle']}",
        bio=view.get("description") or None,
        followers=view.get("followersCount"),
        following=view.get("followsCount"),
        posts=view.get("postsCount"),
        joined=view.get("createdAt"),
    )


def to_post(view: Any, reposted_by: str | None = None) -> Post:
    record = view["record"]
    targets = [feature for facet in record.get("facets", ()) for feature in facet["features"]]
    targets.append(view.get("embed", {}).get("external", {}))  # a link card
    return Post(
        url=post_url(view["uri"]),
        author=view["author"]["handle"],
        reposted_by=reposted_by,
        time=view["indexedAt"],  # createdAt is whatever the author's app claimed
        text=record["text"],
        links=list(dict.fromkeys(target["uri"] for target in targets if "uri" in target)),
        reply_to=post_url(record["reply"]["parent"]["uri"]) if "reply" in record else None,
        replies=view.get("replyCount"),
        reposts=view.get("repostCount"),
        likes=view.get("likeCount"),
    )


def post_url(uri: str) -> str:
    did, _, key = uri.removeprefix("at://").split("/")
    return f"https://bsky.app/profile/{did}/post/{key}"
