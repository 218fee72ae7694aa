"""The mailbox, over IMAP. Folders are only ever opened read-only, so nothing is marked as read."""

import re
from collections.abc import Callable
from datetime import UTC, date
from email.parser import BytesHeaderParser
from email.utils import quote
from typing import Any, Concatenate, ParamSpec, TypeVar

from pegboard import (
    InvalidArguments,
    NotFound,
    OutcomeUnknown,
    OutputTooLarge,
    Page,
    cursor_number,
    in_thread,
    only_match,
)
from pegboard_email.account import SILENCE_SECONDS, Config, imap_server, tls_context
from pegboard_email.models import Folder, Summary
from pegboard_email.reading import Stored, summarize
from pegboard_email.writing import one_line

P = ParamSpec("P")
T = TypeVar("T")
Client = Any  # IMAPClient ships no types
Term = tuple[str, str | date | None]  # a search key, and its value if it takes one

MAX_MESSAGE_BYTES = 60_000_000
# Each role's flag in RFC 6154 is its name. These are the folder names of servers without flags.
ROLES = {
    "inbox": ("inbox",),
    "sent": ("sent", "sent items", "sent messages"),
    "drafts": ("drafts", "draft"),
    "junk": ("junk", "spam"),
    "trash": ("trash", "deleted messages"),
    "archive": ("archive",),
    "all": (),
}


async def run(
    config: Config, work: Callable[Concatenate[Client, P], T], *args: P.args, **kwargs: P.kwargs
) -> T:
    """Log in, do `work` in a thread, and log out."""

    def session() -> T:
        from imapclient import IMAPClient, exceptions  # type: ignore[import-untyped]

        server, context = imap_server(config), tls_context(config)
        options = {"ssl": server.security == "tls", "ssl_context": context}
        try:
            with IMAPClient(server.host, server.port, timeout=SILENCE_SECONDS, **options) as client:
                client.normalise_times = False
                if server.security == "starttls":
                    client.starttls(context)
                # LOGIN is the one way that every server has, but it takes only ASCII.
                log_in = (
                    client.login if "".join(config.credentials).isascii() else client.plain_login
                )
                log_in(*config.credentials)
                return work(client, *args, **kwargs)
        except exceptions.LoginError as error:
            raise server.refused_login(error) from None
        except (OSError, exceptions.IMAPClientError) as error:
            raise server.failure(error) from None

    return await in_thread(session)


def folder_roles(client: Client) -> dict[str, str | None]:
    """Every folder that can hold mail, with its role. The inbox comes first."""
    listed = {
        name: {flag.decode().lstrip("\\").lower() for flag in flags}
        for flags, _, name in client.list_folders()
    }
    names = [name for name, flags in listed.items() if "noselect" not in flags]
    names.sort(key=lambda name: (name.lower() != "inbox", name.lower()))
    roles: dict[str, str | None] = dict.fromkeys(names)
    for role, usual in ROLES.items():
        flagged = [name for name in names if role in listed[name]]
        named = [name for name in names if re.sub("^inbox[./]", "", name.lower()) in usual]
        for name in (flagged or named)[:1]:
            roles[name] = role
    return roles


def find_folder(client: Client, wanted: str) -> str:
    roles = folder_roles(client)
    by_role = {role: name for name, role in roles.items()}
    if wanted in roles:
        return wanted
    return by_role.get(wanted.lower()) or only_match(
        wanted, roles, lambda name: (name, re.split("[./]", name)[-1]), what="folder"
    )


def folders(client: Client, limit: int, cursor: str | None) -> Page[Folder]:
    def count(name: str, role: str | None) -> Folder:
        status = client.folder_status(name, ["MESSAGES", "UNSEEN"])
        return Folder(name=name, role=role, messages=status[b"MESSAGES"], unread=status[b"UNSEEN"])

    page = Page.of(list(folder_roles(client).items()), limit, cursor)
    items = [count(name, role) for name, role in page.items]
    return Page(items=items, next_cursor=page.next_cursor, total=page.total)


def matching(client: Client, terms: list[Term]) -> list[int]:
    """The UIDs that meet every term, newest first."""
    from imapclient.datetime_util import format_criteria_date  # type: ignore[import-untyped]

    # In a list, IMAPClient would leave text such as "{9}" or "a)" unquoted, so it is quoted here.
    # Text beyond ASCII cannot be quoted: it goes as a counted literal, in a search of its own.
    criteria, literals = ["UNDELETED"], []
    for key, value in terms:
        if value is None:
            criteria.append(key)
        elif isinstance(value, date):
            criteria.append(f"{key} {format_criteria_date(value).decode()}")
        elif (text := one_line(value)).isascii():
            criteria.append(f'{key} "{quote(text)}"')
        else:
            literals.append([key, text])
    found = set(client.search(" ".join(criteria)))
    for literal in literals:
        found &= set(client.search(literal, "UTF-8"))
    return sorted(found, reverse=True)


def search(
    client: Client,
    folder: str,
    terms: list[Term],
    limit: int,
    cursor: str | None,
) -> Page[Summary]:
    place = open_folder(client, find_folder(client, folder))
    found = matching(client, terms)
    left = [uid for uid in found if not cursor or uid < cursor_number(cursor)]
    return Page(
        items=[summarize(stored) for stored in fetch(client, place, left[:limit], "HEADER")],
        next_cursor=str(left[limit - 1]) if len(left) > limit else None,
        total=len(found),
    )


def message(client: Client, id: str, section: str = "") -> Stored:
    """One message, whole or only the `section` "HEADER"."""
    parsed = re.fullmatch(r"((.+):[0-9]+):([1-9][0-9]{0,9})", id)
    if not parsed:
        raise InvalidArguments(f"{id!r} is not a message id. Pass one from email_search.")
    place, folder, uid = parsed[1], parsed[2], int(parsed[3])
    if folder in folder_roles(client) and open_folder(client, folder) == place:
        if not section and client.search(["UID", uid, "LARGER", MAX_MESSAGE_BYTES]):
            raise OutputTooLarge("That message is over 60 MB. Open it in a mail app.")
        if found := fetch(client, place, [uid], section):
            return found[0]
    raise NotFound("That message has been moved or deleted. Search for it again.")


def open_folder(client: Client, folder: str) -> str:
    """Returns the start of its messages' ids. When UIDVALIDITY changes, UIDs may be reused."""
    return f"{folder}:{client.select_folder(folder, readonly=True)[b'UIDVALIDITY']}"


def fetch(client: Client, place: str, uids: list[int], section: str) -> list[Stored]:
    rows = client.fetch(uids, ["FLAGS", "INTERNALDATE", f"BODY.PEEK[{section}]"])
    return [
        Stored(
            id=f"{place}:{uid}",
            received=row[b"INTERNALDATE"].astimezone(UTC),
            unread=rb"\Seen" not in row[b"FLAGS"],
            source=row[f"BODY[{section}]".encode()],
        )
        for uid in uids
        if (row := rows.get(uid))
    ]


def keep_draft(client: Client, source: bytes) -> str:
    from imapclient.exceptions import IMAPClientAbortError  # type: ignore[import-untyped]

    folder = find_folder(client, "drafts")
    try:
        client.append(folder, source, [r"\Draft", r"\Seen"])
    except (OSError, IMAPClientAbortError) as error:
        raise OutcomeUnknown(
            f"The server did not confirm the draft ({error}). Look in {folder} before trying again."
        ) from None
    return folder


def keep_sent(client: Client, source: bytes) -> None:
    """Some providers, such as Gmail, have filed a copy already."""
    folder = find_folder(client, "sent")
    open_folder(client, folder)
    message_id = BytesHeaderParser().parsebytes(source)["Message-ID"]
    if not matching(client, [("HEADER Message-ID", message_id)]):
        client.append(folder, source, [r"\Seen"])
