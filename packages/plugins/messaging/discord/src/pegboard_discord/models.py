"""What the tools return, and how it is read from Discord's objects."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from pegboard import Page

ORDINARY, REPLY = 0, 19  # the other types of message are notices
CONTENT_FIELDS = ("content", "attachments", "embeds", "sticker_items", "poll", "message_snapshots")


class Channel(BaseModel):
    id: str
    name: str
    server: str
    topic: str | None

    @property
    def full_name(self) -> str:
        return f"{self.server}/{self.name}"


class Message(BaseModel):
    id: str
    time: datetime
    author: str
    author_id: str
    forwarded: bool = Field(description="The author passed on what someone else wrote.")
    text: str
    embeds: list[str]
    files: list[str]
    reactions: dict[str, int]
    reply_to: str | None


class History(Page[Message]):
    """Messages, newest first. Pass next_cursor back as cursor for more."""

    channel: str
    other_matches: list[str] = Field(description="Channels that the name could also have meant.")
    warning: str | None


class Sent(BaseModel):
    channel_id: str
    message_ids: list[str] = Field(description="One for each part, in order.")
    time: datetime


class Reaction(BaseModel):
    channel_id: str
    message_id: str
    emoji: str


def read_message(row: dict[str, Any]) -> Message:
    # A forward is an empty message around a copy of the original.
    copies = row.get("message_snapshots")
    body = copies[0]["message"] if copies else row
    text = body["content"]
    for person in body["mentions"]:
        text = text.replace(f"<@{person['id']}>", f"@{name_of(person)}")
    return Message(
        id=row["id"],
        time=datetime.fromisoformat(row["timestamp"]).replace(microsecond=0),
        author=name_of(row["author"]),
        author_id=row["author"]["id"],
        forwarded=bool(copies),
        text=text,
        embeds=[words for embed in body["embeds"] if (words := embed_text(embed))],
        files=[file["filename"] for file in body["attachments"]],
        reactions={
            item["emoji"]["name"] or item["emoji"]["id"]: item["count"]
            for item in row.get("reactions", ())
        },
        # Forwards, pins and crossposts hold a reference too.
        reply_to=row["message_reference"]["message_id"] if row["type"] == REPLY else None,
    )


def name_of(person: dict[str, Any]) -> str:
    return str(person.get("global_name") or person["username"])


def embed_text(embed: dict[str, Any]) -> str:
    fields = (f"{field['name']}: {field['value']}" for field in embed.get("fields", ()))
    return "\n".join(filter(None, [embed.get("title"), embed.get("description"), *fields]))


def is_withheld(row: dict[str, Any]) -> bool:
    """Nobody can send an empty message, so Discord has kept its content from this bot."""
    return row["type"] in (ORDINARY, REPLY) and not any(map(row.get, CONTENT_FIELDS))
