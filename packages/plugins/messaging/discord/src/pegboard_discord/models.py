"""What the tools return, and how it is read from Discord's objects."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from pegboard import Page

WRITTEN_BY_PEOPLE = (0, 19)  # an ordinary message and a reply; the other types are notices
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
    text = row["content"]
    for person in row["mentions"]:
        text = text.replace(f"<@{person['id']}>", f"@{name_of(person)}")
    return Message(
        id=row["id"],
        time=datetime.fromisoformat(row["timestamp"]).replace(microsecond=0),
        author=name_of(row["author"]),
        author_id=row["author"]["id"],
        text=text,
        embeds=[words for embed in row["embeds"] if (words := embed_text(embed))],
        files=[file["filename"] for file in row["attachments"]],
        reactions={
            item["emoji"]["name"] or item["emoji"]["id"]: item["count"]
            for item in row.get("reactions", ())
        },
        reply_to=row.get("message_reference", {}).get("message_id"),
    )


def name_of(person: dict[str, Any]) -> str:
    return str(person.get("global_name") or person["username"])


def embed_text(embed: dict[str, Any]) -> str:
    fields = (f"{field['name']}: {field['value']}" for field in embed.get("fields", ()))
    return "\n".join(filter(None, [embed.get("title"), embed.get("description"), *fields]))


def is_withheld(row: dict[str, Any]) -> bool:
    """Nobody can send an empty message, so Discord has kept its content from this bot."""
    return row["type"] in WRITTEN_BY_PEOPLE and not any(map(row.get, CONTENT_FIELDS))
