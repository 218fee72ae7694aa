"""What the tools return, and how it is read from the Bot API's objects."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from pegboard import Page, from_unix

# An animation also carries `document`, so the order matters.
ATTACHMENTS = (
    *("animation", "photo", "video", "video_note", "voice", "audio", "document", "sticker"),
    *("location", "contact", "poll"),
)


class Chat(BaseModel):
    id: str
    type: str = Field(description="private, group, supergroup or channel.")
    name: str | None
    username: str | None


class ChatDetails(Chat):
    description: str | None
    pinned_text: str | None


class Sent(BaseModel):
    chat: Chat
    message_ids: list[str] = Field(description="One for each part, in order.")
    time: datetime


class Message(BaseModel):
    id: str
    chat: Chat
    sender: str | None
    time: datetime
    text: str | None
    attachment: str | None = Field(description="Its kind, such as photo or document.")
    reply_to: str | None


class Updates(Page[Message]):
    """Messages, newest first. Pass next_cursor back as cursor for more."""

    newer_may_exist: bool = Field(description="Telegram shows only its oldest 100 updates.")


def name_of(party: dict[str, Any]) -> str | None:
    """The name of a person, group or channel."""
    parts = (party.get(field) for field in ("title", "first_name", "last_name"))
    return " ".join(filter(None, parts)) or None


def read_chat(row: dict[str, Any]) -> Chat:
    return Chat(
        id=str(row["id"]), type=row["type"], name=name_of(row), username=row.get("username")
    )


def read_sent(rows: list[dict[str, Any]]) -> Sent:
    return Sent(
        chat=read_chat(rows[0]["chat"]),
        message_ids=[str(row["message_id"]) for row in rows],
        time=from_unix(rows[0]["date"]),
    )


def read_message(row: dict[str, Any]) -> Message:
    # Whoever posts as a channel or group has a stand-in under `from`.
    sender = row.get("sender_chat") or row.get("from")
    answered = row.get("reply_to_message")
    return Message(
        id=str(row["message_id"]),
        chat=read_chat(row["chat"]),
        sender=name_of(sender) if sender else None,
        time=from_unix(row["date"]),
        text=row.get("text") or row.get("caption"),
        attachment=next((kind for kind in ATTACHMENTS if kind in row), None),
        reply_to=str(answered["message_id"]) if answered else None,
    )
