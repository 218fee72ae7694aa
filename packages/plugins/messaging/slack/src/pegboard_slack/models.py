"""What the tools return."""

from datetime import datetime

from pydantic import BaseModel, Field


class Channel(BaseModel):
    id: str
    name: str
    purpose: str | None
    private: bool | None
    members: int | None
    joined: bool | None = Field(description="The bot reads only the channels that it has joined.")


class Person(BaseModel):
    id: str
    username: str
    name: str | None
    display_name: str | None
    title: str | None
    timezone: str | None
    bot: bool


class Message(BaseModel):
    id: str
    time: datetime
    author: str | None
    author_id: str | None
    text: str
    thread: str | None = Field(description="The id of the message that starts its thread.")
    replies: int | None
    reactions: dict[str, int]
    files: list[str]


class Match(BaseModel):
    id: str
    time: datetime
    channel: str
    channel_id: str
    author: str | None
    text: str
    url: str


class Sent(BaseModel):
    channel_id: str
    message_ids: list[str] = Field(description="One for each part, in order.")
    time: datetime


class Reaction(BaseModel):
    channel_id: str
    message_id: str
    emoji: str
