"""Results, and how they are made from the server's entities."""

import datetime as dt
from typing import Any

from pydantic import BaseModel, Field

from pegboard import html_to_text


class Attachment(BaseModel):
    kind: str
    url: str | None
    description: str | None


class Post(BaseModel):
    id: str
    url: str
    author: str
    boosted_by: str | None
    time: dt.datetime
    visibility: str
    content_warning: str | None
    text: str
    attachments: list[Attachment]
    reply_to: str | None
    replies: int
    boosts: int
    favourites: int


class Profile(BaseModel):
    handle: str = Field(description="It has no server's name if it is on the user's own.")
    name: str | None
    url: str
    bio: str | None
    fields: dict[str, str]
    followers: int
    following: int
    posts: int
    joined: dt.date
    bot: bool


class Found(BaseModel):
    """Only the kind that was asked for is filled."""

    posts: list[Post]
    accounts: list[Profile]
    hashtags: list[str]
    next_cursor: str | None


class Sent(BaseModel):
    id: str
    url: str
    visibility: str


class Posted(BaseModel):
    posts: list[Sent] = Field(description="In order; more than one is a thread.")


def to_post(entry: Any) -> Post:
    status = entry["reblog"] or entry  # a boost is an empty post around the original
    return Post(
        id=status["id"],
        url=status["url"] or status["uri"],
        author=status["account"]["acct"],
        boosted_by=entry["account"]["acct"] if entry["reblog"] else None,
        time=status["created_at"],
        visibility=status["visibility"],
        content_warning=status["spoiler_text"] or None,
        text=html_to_text(status["content"]),
        attachments=[
            Attachment(kind=item["type"], url=item["url"], description=item["description"])
            for item in status["media_attachments"]
        ],
        reply_to=status["in_reply_to_id"],
        replies=status["replies_count"],
        boosts=status["reblogs_count"],
        favourites=status["favourites_count"],
    )


def to_profile(account: Any) -> Profile:
    return Profile(
        handle=account["acct"],
        name=account["display_name"] or None,
        url=account["url"],
        bio=html_to_text(account["note"]) or None,
        fields={field["name"]: html_to_text(field["value"]) for field in account["fields"]},
        followers=account["followers_count"],
        following=account["following_count"],
        posts=account["statuses_count"],
        joined=account["created_at"][:10],
        bot=account["bot"],
    )
