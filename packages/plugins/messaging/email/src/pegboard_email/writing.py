"""Composing mail, so that no text can become a header or a recipient."""

import email.policy
import mimetypes
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.header import Header
from email.message import EmailMessage
from email.utils import formataddr, formatdate, make_msgid

from pegboard import InvalidArguments
from pegboard_email.account import Config
from pegboard_email.models import Contact
from pegboard_email.reading import Stored

POLICY = email.policy.SMTP.clone(refold_source="none", cte_type="7bit")
ADDRESS = r"[A-Za-z0-9.!#$%&'*+/=?^_`{|}~-]+@[A-Za-z0-9.-]+"
MESSAGE_ID = r"<[!-;=?-~]+>"


@dataclass
class Letter:
    """A message to send or to keep as a draft."""

    text: str
    subject: str
    to: list[Contact]
    cc: list[Contact] = field(default_factory=list)
    bcc: list[Contact] = field(default_factory=list)
    thread: list[str] = field(default_factory=list)  # the Message-IDs before it, oldest first
    files: list[tuple[str, bytes]] = field(default_factory=list)

    @property
    def recipients(self) -> list[str]:
        return list(dict.fromkeys(contact.address for contact in self.to + self.cc + self.bcc))


def parse_contacts(texts: Iterable[str] | None) -> list[Contact]:
    return [parse_contact(text) for text in texts or ()]


def parse_contact(text: str) -> Contact:
    """Stricter than `parseaddr`, which finds some address in almost anything."""
    found = re.fullmatch(rf"([^<>@\r\n]*)<({ADDRESS})>|({ADDRESS})", text.strip())
    if not found:
        raise InvalidArguments(
            f'{text!r} is not one address. Write "ada@example.org" or "Ada <ada@example.org>", '
            "with one in each item."
        )
    return Contact(name=(found[1] or "").strip('" ') or None, address=found[2] or found[3])


def reply(original: Stored, text: str, me: str, *, to_all: bool) -> Letter:
    def others(contacts: list[Contact], *known: str) -> list[Contact]:
        left_out = {address.lower() for address in (me, *known)}
        return [contact for contact in contacts if contact.address.lower() not in left_out]

    senders = original.contacts("from")
    to = original.contacts("reply-to") or senders
    if senders and not others(senders + to):  # one's own is followed up with the same people
        to = original.contacts("to")
    if not to:
        raise InvalidArguments("That message names nobody to answer. Use email_send.")
    copied = original.contacts("to") + original.contacts("cc") if to_all else []
    earlier = original.raw("references") or original.raw("in-reply-to")
    subject = original.subject
    return Letter(
        text=text,
        subject=subject if subject.lower().startswith("re:") else f"Re: {subject}",
        to=to,
        cc=others(copied, *(contact.address for contact in to)),
        thread=re.findall(MESSAGE_ID, " ".join(earlier + original.raw("message-id"))),
    )


def compose(config: Config, letter: Letter) -> bytes:
    headers = {
        "From": address_list([Contact(name=config.name, address=config.address)]),
        "To": address_list(letter.to),
        "Cc": address_list(letter.cc),
        "Subject": encoded_subject(letter.subject),
        "Date": formatdate(localtime=True),
        "Message-ID": make_msgid(domain=config.domain),
        "In-Reply-To": "".join(letter.thread[-1:]),
        "References": "\n ".join(letter.thread),
    }
    message = EmailMessage(POLICY)
    for name, value in headers.items():
        # Assigned in the usual way, a value is decoded first, which can yield a line break, and a
        # long Message-ID is encoded, which breaks the thread.
        if value:
            message.set_raw(name, value)
    message.set_content(letter.text)
    for name, data in letter.files:
        kind, packing = mimetypes.guess_type(name)
        if not kind or packing or kind.startswith("message/"):  # base64 is not valid for those
            kind = "application/octet-stream"
        main, sub = kind.split("/")
        filename = one_line(name).replace("=?", "=_")  # or it would be decoded, as above
        message.add_attachment(data, maintype=main, subtype=sub, filename=filename)
    return message.as_bytes()


def address_list(contacts: list[Contact]) -> str:
    for contact in contacts:
        if not re.fullmatch(ADDRESS, contact.address):
            raise InvalidArguments(f"{contact.address!r} is not a usable address. Give another.")
    return ",\n ".join(formataddr((one_line(c.name or ""), c.address)) for c in contacts)


def encoded_subject(subject: str) -> str:
    subject = one_line(subject)
    plain = subject.isascii() and "=?" not in subject
    return Header(subject, "us-ascii" if plain else "utf-8", header_name="Subject").encode()


def one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f]+", " ", text).strip()
