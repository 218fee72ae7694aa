"""What the tools return."""

from datetime import datetime

from pydantic import BaseModel, Field


class Folder(BaseModel):
    name: str
    role: str | None = Field(description="Such as inbox, sent, drafts, junk or trash.")
    messages: int
    unread: int


class Contact(BaseModel):
    name: str | None
    address: str


class Summary(BaseModel):
    id: str
    received: datetime
    sender: Contact | None
    to: list[Contact] = Field(description="A search lists only the first few.")
    subject: str | None
    unread: bool


class Attachment(BaseModel):
    number: int
    name: str
    type: str
    size_bytes: int


class Mail(Summary):
    cc: list[Contact]
    reply_to: list[Contact] = Field(description="If any, a reply goes here, not to the sender.")
    attachments: list[Attachment]
    text: str
    next_cursor: str | None = Field(description="Pass it back as cursor for the rest of the text.")


class Saved(BaseModel):
    path: str
    size_bytes: int


class Draft(BaseModel):
    folder: str
    recipients: list[str]
    subject: str


class Sent(BaseModel):
    recipients: list[str]
    subject: str
    warning: str | None
