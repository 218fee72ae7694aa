"""Results, and how they are made from X's objects. X leaves out any field that it withholds."""

import datetime as dt
import html
from typing import Any

from pydantic import BaseModel, Field

POST_FIELDS = {
    "post.fields": "created_at,public_metrics,note_post",
    "expansions": "author_id",
    "user.fields": "username",
}
USER_FIELDS = {"user.fields": "created_at,description,location,protected,public_metrics"}


class Post(BaseModel):
    id: str
    url: str
    author: str | None
    time: dt.datetime | None
    text: str
    replies: int | None
    reposts: int | None
    likes: int | None
    views: int | None


class Profile(BaseModel):
    id: str
    username: str
    name: str
    url: str
    bio: str | None
    location: str | None
    followers: int | None
    following: int | None
    posts: int | None
    joined: dt.datetime | None
    protected: bool | None


class Sent(BaseModel):
    id: str
    url: str


class Posted(BaseModel):
    posts: list[Sent] = Field(description="In order; more than one is a thread.")


def to_post(row: Any, usernames: dict[str, str]) -> Post:
    counts = row.get("public_metrics", {})
    whole = row.get("note_post", row)  # the plain text of a long post is cut
    return Post(
        id=row["id"],
        url=post_url(row["id"]),
        author=usernames.get(row.get("author_id")),
        time=row.get("created_at"),
        text=html.unescape(whole["text"]),
        replies=counts.get("reply_count"),
        reposts=counts.get("repost_count"),
        likes=counts.get("like_count"),
        views=counts.get("impression_count"),
    )


def to_profile(row: Any) -> Profile:
    counts = row.get("public_metrics", {})
    return Profile(
        id=row["id"],
        username=row["username"],
        name=row["name"],
        url=f"https://x.com/{row['username']}",
        bio=row.get("description") or None,
        location=row.get("location") or None,
        followers=counts.get("followers_count"),
        following=counts.get("following_count"),
        posts=counts.get("post_count", counts.get("tweet_count")),  # its older name
        joined=row.get("created_at"),
        protected=row.get("protected"),
    )


def post_url(post_id: str) -> str:
    return f"https://x.com/i/status/{post_id}"
