"""Making sense of received mail."""

import email
import email.policy
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from email.message import EmailMessage, Message
from email.utils import getaddresses
from functools import cached_property
from typing import cast

from pegboard import html_to_text, page_text
from pegboard_email.models import Attachment, Contact, Mail, Summary

POLICY = email.policy.default.clone(refold_source="none")
# Mail names its charsets as the web does, not as Python does: "windows-874", or "iso-8859-1" for
# Windows-1252. w3lib knows those names.
CHARSET_IN_HEADER = re.compile(r"(?<==\?)[\w.:-]+(?=\?[BbQq]\?)")
WINDOWS_DEVICE = re.compile(r"(?i)(CON|CONIN\$|CONOUT\$|PRN|AUX|NUL|(COM|LPT)[1-9¹²³]) *(\.|$)")


@dataclass(frozen=True)
class Stored:
    """A message as the server holds it: whole, or only its headers."""

    id: str
    received: datetime
    unread: bool
    source: bytes

    @cached_property
    def headers(self) -> Message:
        # Left unparsed, because the modern parser raises on some malformed headers.
        return email.message_from_bytes(self.source)

    @cached_property
    def content(self) -> EmailMessage:
        return email.message_from_bytes(self.source, EmailMessage, policy=POLICY)

    def raw(self, header: str) -> list[str]:
        return [value for name, value in self.headers.raw_items() if name.lower() == header]

    def contacts(self, header: str) -> list[Contact]:
        # Split before decoding, so that a comma or bracket in an encoded name stays a name.
        return [
            Contact(name=decoded(name) or None, address=decoded(address))
            for name, address in getaddresses(self.raw(header))
            if "@" in address
        ]

    @property
    def subject(self) -> str:
        return decoded(" ".join(self.raw("subject")))


def decoded(header: str) -> str:
    from w3lib.encoding import resolve_encoding

    header = CHARSET_IN_HEADER.sub(lambda name: resolve_encoding(name[0]) or name[0], header)
    return " ".join(POLICY.header_fetch_parse("Subject", header).split())


def summarize(stored: Stored, most_recipients: int = 3) -> Summary:
    return Summary(
        id=stored.id,
        received=stored.received,
        sender=next(iter(stored.contacts("from")), None),
        to=stored.contacts("to")[:most_recipients],
        subject=stored.subject or None,
        unread=stored.unread,
    )


def read_mail(stored: Stored, cursor: str | None) -> Mail:
    text, next_cursor = page_text(body_text(stored.content), cursor)
    return Mail(
        **dict(summarize(stored, most_recipients=100)),
        cc=stored.contacts("cc")[:100],
        reply_to=stored.contacts("reply-to"),
        attachments=[attachment for attachment, _ in attachments(stored)],
        text=text,
        next_cursor=next_cursor,
    )


def body_text(part: EmailMessage) -> str:
    """Of alternatives, the plainest that says anything. Of other parts, all in turn."""
    from w3lib.encoding import html_to_unicode

    if has_parts(part):
        texts = filter(None, map(body_text, children(part)))
        return (
            next(texts, "") if part.get_content_subtype() == "alternative" else "\n\n".join(texts)
        )
    if not is_body(part):
        return ""
    _, text = html_to_unicode(part.get("Content-Type"), payload(part))
    if part.get_content_subtype() == "html":
        return html_to_text(text)
    return text.replace("\r\n", "\n").strip()


def attachments(stored: Stored) -> list[tuple[Attachment, bytes]]:
    found = []
    for number, part in enumerate(attached_parts(stored.content), 1):
        name, data = safe_name(part.get_filename("")) or f"attachment-{number}", payload(part)
        kind = part.get_content_type()
        found.append((Attachment(number=number, name=name, type=kind, size_bytes=len(data)), data))
    return found


def attached_parts(part: EmailMessage) -> Iterator[EmailMessage]:
    if has_parts(part):
        for child in children(part):
            yield from attached_parts(child)
    elif not is_body(part):
        yield part


def has_parts(part: EmailMessage) -> bool:
    return part.get_content_maintype() == "multipart" and part.is_multipart()


def children(part: EmailMessage) -> Iterator[EmailMessage]:
    return cast(Iterator[EmailMessage], part.iter_parts())


def is_body(part: EmailMessage) -> bool:
    # A multipart gets here only if its boundary is missing, and is then shown as it came.
    is_text = part.get_content_type().startswith(("text/plain", "text/html", "multipart/"))
    return is_text and not part.is_attachment() and not part.get_filename()


def payload(part: EmailMessage) -> bytes:
    if part.is_multipart():  # an attached message
        return b"".join(child.as_bytes() for child in children(part))
    return cast(bytes, part.get_payload(decode=True))


def safe_name(name: str) -> str:
    """The sender chose it, so it must not be a path, a hidden file or a Windows device."""
    name = re.split(r"[/\\]", name)[-1]
    name = "".join(c if c.isprintable() and c not in '<>:"|?*' else "_" for c in name)
    stem, suffix = os.path.splitext(name.strip(". "))
    name = stem[:50] + suffix[:10]  # at most 255 bytes in any alphabet
    return f"_{name}" if WINDOWS_DEVICE.match(name) else name
